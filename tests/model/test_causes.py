import networkx as nx
import pytest

from mindmerge_core import MINDMerge
from mindmerge_core.evaluation.known_networks import random_network
from mindmerge_core.model.causes import adjustment_set, intervention_caveats, markov_blanket, risk_factors
from mindmerge_core.model.model import Model
from mindmerge_core.network.query import make_query
from tests.oracles import SPRINKLER


def test_causes_come_with_their_paths_and_adjustment_sets():
    factors = {factor.name: factor for factor in risk_factors(Model(SPRINKLER), "wet")}
    assert [name for name in factors if factors[name].is_direct] == ["rain", "sprinkler"]
    assert sorted(factors["cloudy"].paths) == [["cloudy", "rain", "wet"], ["cloudy", "sprinkler", "wet"]]
    assert adjustment_set(SPRINKLER, "sprinkler", "wet") == ["cloudy"]
    assert factors["cloudy"].adjust_for == []
    assert markov_blanket(SPRINKLER, "rain") == ["cloudy", "sprinkler", "wet"]


@pytest.mark.parametrize("seed", range(5))
def test_adjustment_sets_are_the_minimal_separators_that_networkx_finds(seed):
    network = random_network(16, seed)
    graph = network.graph
    for cause in graph:
        back_doors = nx.restricted_view(graph, [], list(graph.out_edges(cause)))
        for target in nx.descendants(graph, cause):
            theirs = nx.find_minimal_d_separator(
                back_doors, cause, target, restricted=nx.ancestors(graph, cause)
            )
            assert adjustment_set(network, cause, target) == sorted(theirs)


def test_a_predictive_only_parent_is_no_direct_cause_and_an_intervention_on_it_says_so():
    model = MINDMerge.load("example:icu").model_
    predictive = list(model.arcs.query("role == 'predictive only'")["source"])
    assert predictive
    assert not any(f.is_direct for f in risk_factors(model, "aki") if f.name in predictive)
    do = {predictive[0]: model.network.variable(predictive[0]).states[0]}
    caveats = " ".join(intervention_caveats(model, make_query(model.network, do=do)))
    assert "hidden confounding" in caveats
    assert "not found to be causal" in caveats


def test_an_intervention_that_such_patients_never_had_is_called_an_extrapolation(patients):
    never = patients.assign(ct=patients["ct"].where(patients["stroke"] == "no", "no"))
    model = MINDMerge("aki", n_resamples=8, required=[("stroke", "ct")]).fit(never).model_
    caveats = intervention_caveats(model, make_query(model.network, {"stroke": "yes"}, {"ct": "yes"}))
    assert "No such patient(s) had CT yes" in caveats[-1]
