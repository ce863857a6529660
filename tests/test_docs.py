import re
import shlex
from functools import cache
from importlib import import_module
from pathlib import Path

import networkx as nx
import pytest

from benchmarks.__main__ import MODULES
from benchmarks.preparation import write_events
from mindmerge_core import read_records
from mindmerge_core.discovery.method_names import LEARNER_NAMES
from mindmerge_core.discovery.settings import METHODS
from mindmerge_core.evaluation.experiment import run_experiment
from mindmerge_core.measures.graphs import compelled_arcs
from mindmerge_core.model.teaching import teaching_cohort, teaching_model, walkthrough
from mindmerge_core.network.inference import marginals
from mindmerge_core.runtime.runner import Runner
from mindmerge_core.study.scenario import Scenario
from mindmerge_core.views import scenario
from mindmerge_core.views.recovery import over_truth, stages

ROOT = Path(__file__).parents[1]
PAGES = {
    path.name: path
    for path in (ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md")))
}


def blocks(name, language):
    found = re.findall(
        r"^```(\w*)\n(.*?)^```", PAGES[name].read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    )
    return [text for marked, text in found if marked == language]


@pytest.mark.parametrize("name", [name for name in PAGES if blocks(name, "bash") or blocks(name, "python")])
@pytest.mark.slow
def test_the_examples_run(name, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed, file in enumerate(("cohort.csv", "other.csv")):
        teaching_cohort(600, seed).to_csv(file, index=False)
    write_events(tmp_path / "events.csv", 5000)
    for line in "".join(blocks(name, "bash")).splitlines():
        status, _, err = command(*shlex.split(line.partition(" > ")[0])[1:])
        assert status == 0, err
    for code in blocks(name, "python"):
        exec(code, {})


@pytest.mark.parametrize("name", PAGES)
def test_every_link_leads_somewhere(name):
    for file, anchor in re.findall(
        r"\]\((?!https?:)([^)#]+)#?([^)]*)\)", PAGES[name].read_text(encoding="utf-8")
    ):
        assert (target := PAGES[name].parent / file).is_file()
        assert not anchor or f"# {anchor.replace('-', ' ')}\n" in target.read_text(encoding="utf-8").lower()


def test_every_benchmark_that_the_docs_name_can_be_run():
    headings = re.findall(r"^#+ .*", PAGES["benchmarks.md"].read_text(encoding="utf-8"), re.MULTILINE)
    named = set(re.findall(r"`(\w+)`", "\n".join(headings)))
    known = {run.__name__ for name in MODULES for run in import_module(f"benchmarks.{name}").BENCHMARKS}
    assert named
    assert named <= known


def test_the_long_file_of_the_formats_page_reads_as_it_says(tmp_path):
    (path := tmp_path / "events.csv").write_text(blocks("formats.md", "")[0], encoding="utf-8")
    records = read_records(path)
    assert records.stays.iloc[0][["age", "end"]].tolist() == [68, 78 * 60]
    assert records.tracks["ct"].is_marker
    assert records.tracks["creatinine"].value == pytest.approx([97 / 88.4])


LESSON = PAGES["lesson.md"].read_text(encoding="utf-8")
ROWS = dict(re.findall(r"^\| (\d+–\d+) \|(.*)", LESSON, re.MULTILINE))
HIGH_POTASSIUM = Scenario({"potassium": "high"}, intervened=frozenset({"potassium"}))


@cache
def benchmark(n_rows):
    """Benchmarks draws the graphs of its first sample, whose seed is 0."""
    return run_experiment("teaching", teaching_model().network, n_rows, [0], Runner())


def test_each_row_of_the_lesson_has_its_test_below():
    assert list(ROWS) == ["0–4", "4–7", "7–11", "11–14", "14–18", "18–20"]


def test_the_lesson_names_only_what_the_dashboard_has():
    files = [ROOT / "app.py", *(ROOT / "pages").glob("*.py"), *ROOT.glob("mindmerge_core/dashboard/**/*.py")]
    source = "".join(file.read_text(encoding="utf-8") for file in files)
    assert [name for name in re.findall(r"\*\*(.+?)\*\*", LESSON) if f'"{name}"' not in source] == []


def test_the_lessons_walkthrough_gives_its_three_risks():
    model = teaching_model()
    shown = [scenario.brief(model, Scenario(step["see"]), model.default_target) for step in walkthrough()]
    risks = [re.search(r'mm-figure">(.*?)<', panel.markup)[1] for panel in shown]
    assert "from {} to {} to {}".format(*risks) in ROWS["0–4"]
    assert "finding and treating an obstruction" in walkthrough()[-1]["text"]


def test_the_finding_that_the_lesson_asks_about_is_the_starred_one():
    model = teaching_model()
    step, label = re.search(r"step (\d).*Why is (\w+) starred", ROWS["4–7"]).groups()
    findings = walkthrough()[int(step) - 1]["see"]
    why = scenario.why(model, Scenario(findings), model.default_target)
    assert re.findall(r">([^<>:]+): [^<>]+ \*</th>", why.markup) == [label]
    assert list(nx.all_simple_paths(model.network.graph, "ct", "aki")) == [["ct", "xray", "aki"]]
    assert "xray" in findings


def test_in_the_lesson_seeing_high_potassium_raises_the_risk_and_setting_it_does_nothing():
    model = teaching_model()
    panel = scenario.observe_or_intervene(model, HIGH_POTASSIUM.query(model, model.default_target)).markup
    seen, done, effect = re.findall(r'mm-figure">([\d.]+)', panel)
    assert float(seen) > float(done)
    assert float(effect) == 0
    assert "news about what leads to it (BUN)" in panel
    assert "no effect of its own" in panel


def test_in_the_lesson_asthma_explains_pulmonary_disease_away():
    model = teaching_model()
    # The potassium of the row before is still set.
    ill = HIGH_POTASSIUM.with_finding(model.network.variable("pulmonary_disease"), "yes")
    before, with_disease, with_asthma = (
        marginals(model.network, findings.query(model, model.default_target))["hco3"][-1]
        for findings in (HIGH_POTASSIUM, ill, ill.with_finding(model.network.variable("asthma"), "yes"))
    )
    assert model.network.variable("hco3").states[-1].startswith("high")
    assert before < with_asthma < with_disease


@pytest.mark.slow
def test_in_the_lesson_the_learners_disagree_and_most_cycles_are_links_found_both_ways():
    experiment = benchmark(1000)
    steps = stages(experiment.first.names, experiment.first_runs["paper"], "paper")
    graphs = {frozenset(steps[name].arcs) for name in LEARNER_NAMES.values()}
    on_cycles = {(arc.source, arc.target) for arc in steps["Cycles"].arcs if arc.style == "cycle"}
    both_ways = [arc for arc in on_cycles if arc[::-1] in on_cycles]
    assert len(graphs) > 1
    assert len(both_ways) > len(on_cycles) / 2


@pytest.mark.slow
def test_in_the_lesson_more_rows_miss_fewer_arcs_but_leave_a_direction_open():
    def mistakes(n_rows, style):
        experiment = benchmark(n_rows)
        arcs = over_truth(
            experiment.first.names, experiment.first_runs[METHODS[0]].dag, experiment.first.truth
        )
        return [(arc.source, arc.target) for arc in arcs if arc.style == style]

    sample = benchmark(5000).first
    assert len(mistakes(5000, "missed")) < len(mistakes(1000, "missed"))
    assert ("hco3", "paco2") in mistakes(1000, "reversed")
    assert ("hco3", "paco2") in mistakes(5000, "reversed")
    assert not compelled_arcs(sample.truth)[sample.names.index("paco2"), sample.names.index("hco3")]
