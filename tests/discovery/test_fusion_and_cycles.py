import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from mindmerge_core.discovery.cbamn import cbamn
from mindmerge_core.discovery.cycles import break_cycles
from mindmerge_core.discovery.fusion import fuse
from mindmerge_core.discovery.settings import CYCLE_BREAKERS, LEARNERS
from mindmerge_core.model.knowledge import Knowledge

WEIGHTS = st.integers(2, 9).flatmap(
    lambda d: arrays(
        float, (d, d), elements=st.sampled_from([0, 0, 1, 5, 25]) | st.floats(0, 30), fill=st.nothing()
    )
)


def broken(weights, breaker):
    arity = np.full(len(weights), 2)
    return break_cycles(
        weights, breaker, Knowledge().constraints(list("abcdefghi")[: len(weights)], arity), arity, (1, 0.5)
    )


def test_fusion_follows_the_papers_equation():
    # Four variables. One learner finds 0→1, one finds 0→1, 1→2, 2→3 and 0→3, one finds 1→0; two find nothing.
    arcs = np.array([[0, 0, 1], [1, 0, 1], [1, 1, 2], [1, 2, 3], [1, 0, 3], [2, 1, 0]])
    fusion = fuse(LEARNERS, 4, [arcs, np.empty((0, 3), int)])
    # Trust is √(4/1) = 2, √(4/4) = 1 and 2. The weights are 5 × the mean over two resamples.
    assert fusion.weights[0, 1] == pytest.approx(5 * (2 + 1) * 2 / 5 / 2)
    assert fusion.weights[1, 0] == pytest.approx(5 * 2 * 1 / 5 / 2)
    assert fusion.weights[1, 2] == pytest.approx(5 * 1 * 1 / 5 / 2)
    assert fusion.credibility[0, 1] == fusion.credibility[1, 0] == pytest.approx(3 / 5 / 2)


@given(WEIGHTS, st.sampled_from(CYCLE_BREAKERS))
def test_every_breaker_returns_an_acyclic_subgraph(weights, breaker):
    dag = broken(weights, breaker)
    assert nx.is_directed_acyclic_graph(nx.from_numpy_array(dag, create_using=nx.DiGraph))
    assert not (dag & (weights == 0)).any()


@pytest.mark.parametrize("breaker", CYCLE_BREAKERS)
def test_an_exact_tie_keeps_one_direction(breaker):
    assert broken(np.array([[0, 25.0], [25, 0]]), breaker).sum() == 1


def test_cbamn_itself_cuts_the_weakest_arc_of_a_cycle_and_shrinks_the_rest():
    weights = np.zeros((4, 4))
    weights[0, 1] = 20
    weights[1, 2] = 12
    weights[2, 0] = 3
    weights[2, 3] = 8
    weights[0, 3] = 0.9
    expected = np.zeros((4, 4))
    expected[0, 1] = 19.5
    expected[1, 2] = 11.5
    expected[2, 3] = 7.5
    assert cbamn(weights, 1.0, 0.5) == pytest.approx(expected, abs=1e-3)


def test_depth_first_search_cuts_the_back_arc_whatever_its_weight():
    weights = np.array([[0, 2.0, 0], [0, 0, 3], [9, 0, 0]])
    assert np.argwhere(broken(weights, "dfs")).tolist() == [[0, 1], [1, 2]]
    assert np.argwhere(broken(weights, "weakest")).tolist() == [[1, 2], [2, 0]]
