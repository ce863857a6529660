from dataclasses import replace
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from pgmpy.inference import VariableElimination

from mindmerge_core.cohort.cohort import Cohort
from mindmerge_core.errors import InputError
from mindmerge_core.evaluation.known_networks import random_network
from mindmerge_core.formats.exchange import to_pgmpy
from mindmerge_core.model.model import Model
from mindmerge_core.model.scoring import score_patients
from mindmerge_core.model.teaching import teaching_model, walkthrough
from mindmerge_core.network.explanation import shapley_contributions, swings
from mindmerge_core.network.inference import ImpossibleFindings, marginals, probability
from mindmerge_core.network.network import Network
from mindmerge_core.network.query import make_query
from tests.oracles import SPRINKLER, enumerate_risk, network_of


def random_findings(seed, sets=True):
    random = np.random.default_rng(seed)
    network = random_network(8, seed)
    target, *others = (network.variables[n] for n in random.permutation(8))
    see = {
        v.name: list(random.choice(v.states, 1 + random.integers(2) if sets else 1))
        for v in others[: random.integers(5)]
    }
    do = {v.name: random.choice(v.states) for v in others[4 : 4 + random.integers(3)]}
    return network, see, do, {target.name: target.states[0]}


@pytest.mark.parametrize("seed", range(40))
def test_risks_and_marginals_equal_enumeration(seed):
    network, *findings = random_findings(seed)
    query = make_query(network, *findings)
    assert probability(network, query) == pytest.approx(enumerate_risk(network, query), abs=1e-9)
    for name, chances in marginals(network, query).items():
        each = [
            enumerate_risk(network, replace(query, target=name, event=e))
            for e in np.eye(len(chances), dtype=bool)
        ]
        assert chances == pytest.approx(each, abs=1e-9)


@pytest.mark.parametrize("seed", range(25))
def test_risks_equal_pgmpys_on_the_cut_network(seed):
    network, see, do, target = random_findings(seed, sets=False)
    query = make_query(network, see, do, target)
    nodes = dict(network.nodes)
    for name, state in query.do.items():
        nodes[name] = replace(nodes[name], parents=(), table=state.astype(float))
    evidence = {name: states[0] for name, states in see.items()}
    theirs = VariableElimination(to_pgmpy(Network(nodes))).query(list(target), evidence, show_progress=False)
    assert probability(network, query) == pytest.approx(theirs.get_value(**target), abs=1e-9)


@pytest.mark.parametrize("blank", [0, 0.3, 0.9])
def test_a_batch_equals_single_questions(fitted, patients, blank):
    rows = patients.head(60).drop(columns=["patient_id", "aki"])
    rows = rows.mask(np.random.default_rng(0).random(rows.shape) < blank)
    singly = [fitted.risk(see=row).value for row in rows.to_dict("records")]
    assert fitted.predict_proba(rows)[:, 1] == pytest.approx(singly, abs=1e-9)


def test_an_intervention_does_not_change_its_causes():
    assert Model(SPRINKLER).risk(do={"sprinkler": "yes"}, target={"cloudy": "yes"}).value == pytest.approx(
        0.5
    )


def test_an_intervention_with_evidence_on_a_descendant_uses_the_cut_network():
    model = Model(SPRINKLER)
    assert model.risk({"rain": "yes"}, {"sprinkler": "yes"}, {"wet": "yes"}).value == pytest.approx(0.99)
    assert model.risk({"wet": "yes"}, {"sprinkler": "yes"}, {"rain": "yes"}).value == pytest.approx(
        0.99 / 1.89
    )


def test_impossible_findings_get_a_message_and_no_number(standard):
    model = Model(standard("asia"))
    see = {"either": "yes", "lung": "no", "tub": "no"}
    with pytest.raises(ImpossibleFindings, match="can't occur together"):
        model.risk(see, target={"asia": "yes"})
    scores = score_patients(
        model.network, Cohort("", pd.DataFrame([see, {"lung": "no"}])), {"dysp": "yes"}
    ).table
    assert scores["risk"].isna().tolist() == [True, False]
    assert "can't occur together" in scores["note"][0]


def test_hundreds_of_findings_do_not_underflow():
    children = {f"c{n}": (["root"], [[0.999, 0.001], [0.999, 0.001]]) for n in range(300)}
    model = Model(network_of(root=((), [0.7, 0.3]), **children))
    assert model.risk(dict.fromkeys(children, "yes"), target={"root": "yes"}).value == pytest.approx(0.3)


def test_a_network_too_dense_is_refused_before_it_takes_memory():
    roots = {f"r{n}": ((), [0.2] * 5) for n in range(16)}
    pairs = {f"{a}{b}": ([a, b], np.full((5, 5, 2), 0.5)) for a in roots for b in roots if a < b}
    with pytest.raises(InputError, match="too dense"):
        Model(network_of(**roots, **pairs)).risk(dict.fromkeys(pairs, "yes"), target={"r0": "s0"})


def test_the_teaching_network_gives_the_papers_worked_example():
    assert [round(100 * teaching_model().risk(step["see"]).value) for step in walkthrough()] == [33, 51, 10]


def test_a_set_of_bands_conditions_on_all_of_them():
    network = teaching_model().network
    query = make_query(network, {"bun": "abnormal"})
    chances = marginals(network, query.without_findings())["bun"]
    low, _, high = chances
    each = [teaching_model().risk({"bun": state}).value for state in ("low", "high")]
    assert query.see["bun"].tolist() == [True, False, True]
    assert chances.sum() == pytest.approx(1)
    assert probability(network, query) == pytest.approx((low * each[0] + high * each[1]) / (low + high))


@pytest.mark.parametrize("name", ["age", "sex"])
def test_nobody_intervenes_on_age_or_sex(name):
    with pytest.raises(InputError, match="Nobody can intervene"):
        teaching_model().risk(do={name: {"age": 40, "sex": "F"}[name]})


def test_shapley_shares_equal_the_mean_over_every_order():
    network = random_network(7, 5)
    query = make_query(network, dict.fromkeys(("x1", "x2", "x4", "x6"), "s1"), target={"x7": "s2"})

    def given(names):
        return enumerate_risk(network, replace(query, see={name: query.see[name] for name in names}))

    for share in shapley_contributions(network, query):
        before = [order[: order.index(share.name)] for order in permutations(query.see)]
        assert share.change == pytest.approx(
            np.mean([given((*b, share.name)) - given(b) for b in before]), abs=1e-9
        )


def test_sampled_shares_still_add_up_and_repeat(patients):
    network = teaching_model().network
    query = make_query(network, patients.drop(columns=["patient_id", "aki"]).dropna().iloc[0].to_dict())
    shares = shapley_contributions(network, query)
    change = probability(network, query) - probability(network, query.without_findings())
    assert len(shares) == 19
    assert shares == shapley_contributions(network, query)
    assert sum(share.change for share in shares) == pytest.approx(change, abs=1e-12)
    assert {share.name for share in shares if not share.is_redundant} == set(network.nodes["aki"].parents)


def test_swings_give_each_states_risk_and_the_mutual_information():
    network = network_of(
        test=((), [0.5, 0.5]), noise=((), [0.3, 0.7]), ill=(["test"], [[0.9, 0.1], [0.1, 0.9]])
    )
    test, noise = swings(network, make_query(network, target={"ill": "yes"}))
    assert test.risks == pytest.approx([0.1, 0.9])
    assert test.information == pytest.approx(1 + 0.1 * np.log2(0.1) + 0.9 * np.log2(0.9))
    assert noise.information == pytest.approx(0)
    assert noise.width == pytest.approx(0)


def test_a_variable_with_thousands_of_children_is_summed_out_last():
    children = {f"c{n}": (["root"], [[0.9, 0.1], [0.2, 0.8]]) for n in range(1500)}
    network = network_of(root=((), [0.5, 0.5]), **children)
    chances = marginals(network, make_query(network, {"c0": "yes"}, target={"c1": "yes"}))
    assert chances["c1499"][1] == pytest.approx((0.1 * 0.1 + 0.8 * 0.8) / (0.1 + 0.8))
