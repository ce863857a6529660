import io
from dataclasses import replace

import networkx as nx
import pytest

from mindmerge_core.model.model import Model
from mindmerge_core.model.teaching import teaching_model
from mindmerge_core.views.exports import export
from tests.oracles import SPRINKLER

DRAWINGS = [".html", ".svg", ".dot"]


@pytest.mark.parametrize("suffix", DRAWINGS)
def test_a_drawing_says_that_it_is_illustrative_and_gives_its_credit(suffix):
    drawing = export(replace(teaching_model(), title="Pilot", credit="Made in Leeds."), suffix).decode()
    assert "Illustrative: not learned from patients" in drawing
    assert "Made in Leeds." in drawing
    assert "does not say" not in drawing


@pytest.mark.parametrize("suffix", DRAWINGS)
def test_a_drawing_of_another_tools_network_claims_no_causes(suffix):
    drawing = export(Model(SPRINKLER), suffix).decode()
    assert "does not say that its arcs are causes" in drawing
    assert "Illustrative" not in drawing


@pytest.mark.parametrize("suffix", DRAWINGS)
def test_a_drawing_has_a_key_to_its_broken_lines(suffix):
    drawing = export(Model(SPRINKLER, stated_directions={("rain", "wet"): "unsettled"}), suffix).decode()
    assert "direction unsettled" in drawing.lower()
    assert "predictive only" in drawing.lower()


def test_graphml_holds_the_outcome_the_mark_and_the_roles():
    graph = nx.read_graphml(io.BytesIO(export(teaching_model(), ".graphml")))
    foreign = nx.read_graphml(io.BytesIO(export(Model(SPRINKLER), ".graphml")))
    assert graph.graph["illustrative"] is True
    assert graph.graph["outcome_event"] == "yes"
    assert graph.edges["bun", "aki"]["role"] == "causal"
    assert foreign.edges["rain", "wet"]["role"] == "not stated"
