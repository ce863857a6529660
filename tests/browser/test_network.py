import pytest
from playwright.sync_api import expect

from mindmerge_core.formats.bif import write_bif
from mindmerge_core.formats.model_file import open_model, parse_model
from mindmerge_core.views.exports import export
from tests.browser.user import LONG
from tests.oracles import SPRINKLER

VIEW = "[view.network.getScale(), view.network.getViewPosition(), view.network.getPositions()]"


def test_setting_a_node_moves_the_bars_but_no_node_and_not_the_zoom(visit, server):
    user = visit(f"{server}/network")
    model = open_model("example:icu")
    user.click_on_graph("bun")
    user.sees("Markov blanket")
    user.page.mouse.wheel(0, -120)
    user.page.wait_for_function("() => document.querySelector('.mm-canvas').view.isMoved")
    before = user.graph(VIEW)
    user.type("BUN (mg/dL)", "34")
    user.page.wait_for_function(
        "() => document.querySelector('.mm-canvas').view.data.nodes.some(n => n.caption == '= 34 mg/dL')"
    )
    assert user.graph("view.data.nodes.find(node => node.name == 'aki').bars[1]") == pytest.approx(
        model.risk({"bun": 34}).value
    )
    assert user.graph(VIEW) == before


def test_an_arc_shows_its_evidence_and_the_threshold_previews_its_cut(user):
    user.go("Network")
    user.click_on_graph("age", "bun")
    for text in ("Age → BUN", "Credibility", "H2PC", "Prior knowledge settles its direction"):
        user.sees(text)
    user.page.get_by_role("slider").press("End")
    user.sees("Below the threshold")
    user.sees("The answers still come from the fitted graph")
    user.unfold("Only the target's ancestors")
    assert 2 < user.graph("view.data.nodes.length") < 30


def test_an_arc_is_forbidden_reversed_and_restored(user):
    user.go("Ensemble")
    user.click("Use the synthetic teaching cohort")
    user.learn()
    user.go("Network")
    original = user.arcs()
    arc = next(arc for arc in original if set(arc) == {"ct", "xray"})
    for edit, left in (("Forbid", set()), ("Reverse", {arc[::-1]})):
        user.click_on_graph(*arc)
        user.click(edit)
        expect(user.page.get_by_role("button", name="Undo")).to_be_enabled(timeout=LONG)
        user.settle()
        assert user.arcs() & {arc, arc[::-1]} == left
        user.click("Undo")
        assert user.arcs() == original


def test_a_bif_network_is_opened_and_exported(user, tmp_path):
    user.go("Network")
    user.click("Open a model", "tab")
    (path := tmp_path / "sprinkler.bif").write_bytes(write_bif(SPRINKLER))
    user.upload(path)
    user.sees("choose the variable to ask about")
    user.pick("Risk of", "wet")
    user.sees("wet = yes")
    user.click("Save or export", "tab")
    assert set(parse_model(user.download("XMLBIF"), "n.xmlbif").network.graph.edges) == set(
        SPRINKLER.graph.edges
    )
    user.page.goto("about:blank")
    user.page.set_content(export(parse_model(path.read_bytes(), path.name), ".html").decode())
    assert user.arcs() == set(SPRINKLER.graph.edges)


def test_benchmarks_put_our_table_beside_the_printed_one(user, data):
    user.go("Benchmarks")
    user.pick("Known network", "Cancer")
    user.type("Samples", "2")
    user.click("Run every method")
    user.sees("0.727 (0.077)", LONG)
    for tab, text in (
        ("Learned over true", "On the first sample"),
        ("similarity", "cosine"),
        ("Sensitivity", "θ"),
        ("Cycle", "MIGGA"),
    ):
        user.click(tab, "tab")
        user.sees(text)
    user.click("Step through a run", "tab")
    for step, text in (
        ("Fusion", "at least once"),
        ("Threshold", "must reach 0.85"),
        ("Cycles", "on cycles"),
        ("DAG", "CBAMN"),
    ):
        user.unfold(step)
        user.sees(text)
