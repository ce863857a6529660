from itertools import combinations

import networkx as nx
import numpy as np
import pytest

from mindmerge_core.discovery import samples
from mindmerge_core.discovery.ensemble import discover
from mindmerge_core.discovery.settings import BASELINES, LEARNERS, METHODS, Settings
from mindmerge_core.errors import Cancelled, InputError
from mindmerge_core.evaluation.known_networks import random_network
from mindmerge_core.evaluation.sample import Sample, draw_sample
from mindmerge_core.measures.graphs import recovery
from mindmerge_core.model.knowledge import Knowledge
from mindmerge_core.runtime.runner import Runner

SAMPLE = draw_sample(random_network(20, 3), 1000, 0)


def test_there_are_twelve_baselines_and_no_learner_is_a_copy_of_another():
    sample = draw_sample(random_network(50, 1), 1000, 0)
    graphs = [sample.discover(learner, Runner()).dag for learner in LEARNERS]
    assert len(BASELINES) == 12
    assert all((first != second).any() for first, second in combinations(graphs, 2))


@pytest.mark.parametrize("method", METHODS)
def test_prior_knowledge_holds_in_every_learner_and_in_the_result(method):
    names = SAMPLE.names
    arcs = np.argwhere(SAMPLE.truth)
    a, b = arcs[0]
    c, d = arcs[-1]
    late = [n for n in range(8) if n not in (a, b)]
    knowledge = Knowledge(
        [names[8:], [names[n] for n in late]], [(names[c], names[d])], [(names[b], names[a])], 2
    )
    run = discover(
        SAMPLE.codes[None],
        SAMPLE.arity,
        knowledge.constraints(names, SAMPLE.arity),
        Settings(method, 8),
        Runner(),
    )
    for dag in (run.dag, *run.first_graphs):
        assert dag[b, a]
        assert not dag[c, d]
        assert not dag[late, 8:].any()
        assert dag.sum(axis=0).max() <= 2
        assert nx.is_directed_acyclic_graph(nx.from_numpy_array(dag, create_using=nx.DiGraph))


def test_required_arcs_that_form_a_cycle_are_refused_by_name():
    with pytest.raises(InputError, match="a → b → c → a"):
        Knowledge(required=[("a", "b"), ("b", "c"), ("c", "a")]).constraints("abc", np.full(3, 2))


def test_sixteen_required_parents_are_refused_by_the_nodes_name():
    names = [*(f"p{n}" for n in range(16)), "child"]
    with pytest.raises(InputError, match=r"'child'.*cells"):
        Knowledge(required=[(name, "child") for name in names[:-1]]).constraints(names, np.full(17, 3))


def test_the_graph_does_not_depend_on_column_order_row_order_or_jobs():
    random = np.random.default_rng(1)
    columns = random.permutation(20)
    rows = random.permutation(1000)
    shuffled = Sample(SAMPLE.names, SAMPLE.codes[columns][:, rows], SAMPLE.arity[columns], SAMPLE.truth, 0)
    first = SAMPLE.discover("mindmerge", Runner(1))
    second = shuffled.discover("mindmerge", Runner(2))
    assert (first.dag[np.ix_(columns, columns)] == second.dag).all()
    assert (first.fusion.credibility[np.ix_(columns, columns)] == second.fusion.credibility).all()


@pytest.mark.parametrize("n_rows", [200, 1000, 5000])
@pytest.mark.parametrize("seed", range(4))
def test_thirty_independent_columns_give_at_most_one_arc(n_rows, seed):
    random = np.random.default_rng(seed)
    arity = random.integers(2, 5, 30)
    codes = np.array(
        [random.choice(size, n_rows, p=random.dirichlet([4] * size)) for size in arity], np.uint8
    )
    noise = Sample([str(n) for n in range(30)], codes, arity, np.zeros((30, 30), bool), seed)
    assert noise.discover("mindmerge", Runner()).dag.sum() <= 1


@pytest.mark.slow
def test_the_default_recovers_alarm_far_better_than_the_published_method(standard):
    drawn = [draw_sample(standard("alarm"), 2000, seed) for seed in range(8)]
    default, paper = (
        np.mean([recovery(s.discover(m, Runner()).dag, s.truth) for s in drawn], axis=0) for m in METHODS[:2]
    )
    assert default[2] >= 0.90
    assert default[3] <= 4
    assert default[3] < paper[3] / 3


@pytest.mark.parametrize("method", ["mindmerge", "paper"])
def test_a_cohort_above_the_row_bounds_is_still_recovered(monkeypatch, method):
    monkeypatch.setattr(samples, "MOST_TESTED", 1500)
    monkeypatch.setattr(samples, "MOST_RESAMPLED", 3000)
    sample = draw_sample(random_network(12, 4), 6000, 0)
    dag = sample.discover(method, Runner()).dag
    assert ((dag | dag.T) & sample.truth).sum() >= 0.9 * sample.truth.sum()


def test_a_cancelled_run_stops():
    runner = Runner()
    runner.progress.cancelled.set()
    with pytest.raises(Cancelled):
        SAMPLE.discover("paper", runner)
