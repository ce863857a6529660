"""An export reopens as the model that it was, or else as a network about which nothing is claimed."""

import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pgmpy.readwrite import XMLBIFReader, XMLBIFWriter

from mindmerge_core.errors import InputError
from mindmerge_core.formats.model_file import model_bytes, parse_model
from mindmerge_core.formats.properties import CHANGED
from mindmerge_core.model.causes import intervention_caveats
from mindmerge_core.model.model import Model
from mindmerge_core.model.teaching import teaching_model
from mindmerge_core.model.validation_summary import ValidationSummary
from mindmerge_core.network.query import make_query
from mindmerge_core.views import arcs, wording
from mindmerge_core.views.exports import export
from tests.oracles import SPRINKLER

SUFFIXES = [".xmlbif", ".bif"]
STEP_2 = {"age": 68, "hypertension": "no", "diabetes": "no", "bun": 34}
TEACHING = {suffix: export(teaching_model(), suffix) for suffix in SUFFIXES}


def reopened(model, *suffixes):
    for suffix in suffixes:
        content = model_bytes(model) if suffix == ".mindmerge" else export(model, suffix)
        model = parse_model(content, f"network{suffix}")
    return model


def roles(model):
    return set(model.arcs[["source", "target", "role", "direction"]].itertuples(index=False))


@pytest.mark.parametrize("route", [[".xmlbif"], [".bif"], [".bif", ".mindmerge", ".xmlbif", ".mindmerge"]])
def test_an_export_reopens_as_the_same_model(model, route):
    summary = ValidationSummary("cv", "10-fold cross-validation", 400, 0.7, 0.6, 0.8, 1.0, None)
    original = replace(model, credit="By us.", illustrative=True, validated=(summary,))
    copy = reopened(original, *route)
    see = {"age": 68, "bmi": 31.5, "Créatinine µmol/L (x)": 34, "size": "<65"}
    assert copy.risk(see).value == pytest.approx(original.risk(see).value, abs=1e-14)
    assert copy.network.outcome == original.network.outcome
    assert copy.network.variables == original.network.variables
    assert roles(copy) == roles(original)
    for field in ("title", "credit", "illustrative", "notes", "validated"):
        assert getattr(copy, field) == getattr(original, field)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_predictive_arc_does_not_reopen_as_a_cause(suffix):
    directions = {("cloudy", "rain"): "unsettled", ("rain", "wet"): "data"}
    copy = reopened(Model(SPRINKLER, stated_directions=directions), suffix, ".mindmerge")
    causes = arcs.causes(copy, "wet").markup
    assert "sprinkler" not in causes
    assert "<td>cloudy</td><td>Indirect, but direction unsettled" in causes
    assert "Predictive only" in arcs.details(copy, "sprinkler", "wet").markup


@pytest.mark.parametrize("route", [[], [".xmlbif"], [".bif", ".mindmerge"]])
def test_another_tools_arcs_are_never_called_causes(route):
    model = reopened(Model(SPRINKLER), *route)
    query = make_query(model.network, do={"rain": "yes"}, target={"wet": "yes"})
    assert set(model.arcs["role"]) == {"not stated"}
    assert "Risk factor" not in arcs.causes(model, "wet").markup
    assert "does not say" in arcs.details(model, "rain", "wet").markup
    assert "does not say" in " ".join(intervention_caveats(model, query))
    assert wording.validation_line(model) == "Its file records no validation."


@pytest.mark.parametrize(
    ("suffix", "old", "new"),
    [
        (".xmlbif", "<OUTCOME>no</OUTCOME>", "<OUTCOME>absent</OUTCOME>"),
        (".xmlbif", "(&gt;20)</OUTCOME>", "(&gt;25)</OUTCOME>"),
        (".xmlbif", "<GIVEN>xray</GIVEN>", "<GIVEN>ct</GIVEN>"),
        (".xmlbif", '"event": "yes"', '"event": "no"'),
        (".xmlbif", '"value": 20.0', '"value": 40.0'),
        (".xmlbif", "mindmerge_checksum", "comment"),
        (".xmlbif", "mindmerge_arcs", "comment"),
        (".bif", "{ no, yes }", "{ yes, no }"),
        (".bif", ", 0.14, 0.31, 0.33, 0.14;", ", 0.31, 0.14, 0.33, 0.14;"),
        (".bif", "%22event%22: %22yes", "%22event%22: %22no"),
    ],
)
def test_a_changed_export_claims_nothing_but_stays_illustrative(suffix, old, new):
    text = TEACHING[suffix].decode()
    assert old in text
    model = reopened(parse_model(text.replace(old, new).encode(), f"changed{suffix}"), ".mindmerge")
    assert model.network.outcome is None
    assert not any(variable.bands for variable in model.network.variables)
    assert set(model.arcs["role"]) == {"not stated"}
    assert model.notes == (CHANGED,)
    assert model.illustrative


def test_another_layout_of_the_same_file_is_no_change():
    text = TEACHING[".xmlbif"].decode()
    first = re.search("<VARIABLE.*?</VARIABLE>", text, re.DOTALL)[0]
    moved = text.replace(first, "").replace("</NETWORK>", f"{first}<PROPERTY>by = me</PROPERTY></NETWORK>")
    model = parse_model(moved.replace("\n", "\r\n").encode(), "moved.xmlbif")
    assert model.risk(STEP_2).value == pytest.approx(0.51, abs=1e-4)


def test_an_export_that_pgmpy_wrote_again_has_no_outcome():
    rewritten = XMLBIFWriter(XMLBIFReader(string=TEACHING[".xmlbif"].decode()).get_model())
    with pytest.raises(InputError, match="no outcome"):
        parse_model(str(rewritten).encode(), "theirs.xmlbif").risk()


@given(st.sampled_from(SUFFIXES), st.floats(0, 1), st.integers(0, 9), st.text('019.,;"{}% ae', max_size=3))
def test_no_edit_of_an_export_gives_another_risk(suffix, place, n_cut, inserted):
    content = TEACHING[suffix]
    at = int(place * len(content))
    try:
        risk = parse_model(content[:at] + inserted.encode() + content[at + n_cut :], f"m{suffix}").risk(
            STEP_2
        )
    except InputError:
        return
    assert risk == teaching_model().risk(STEP_2)
