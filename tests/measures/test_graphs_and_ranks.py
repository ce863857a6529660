from itertools import permutations

import numpy as np
import pytest

from mindmerge_core.evaluation.known_networks import random_network
from mindmerge_core.measures.graphs import compelled_arcs, cosine_similarity, recovery
from mindmerge_core.measures.ranking import scott_knott_ranks


def colliders(dag):
    triples = permutations(range(len(dag)), 3)
    return {(a, b, c) for a, b, c in triples if dag[a, c] and dag[b, c] and not dag[a, b] and not dag[b, a]}


@pytest.mark.parametrize("seed", range(12))
def test_compelled_arcs_are_those_shared_by_every_equivalent_dag(seed):
    dag = random_network(6, seed).adjacency
    known = dag & (np.random.default_rng(seed).random((6, 6)) < 0.2)
    candidates = ((dag | dag.T) & np.less.outer(order, order) for order in permutations(range(6)))
    true_colliders = colliders(dag)
    equivalent = [other for other in candidates if colliders(other) == true_colliders]
    assert (compelled_arcs(dag) == np.all(equivalent, axis=0)).all()
    assert (compelled_arcs(dag, known) == np.all([e for e in equivalent if e[known].all()], axis=0)).all()


def test_recovery_counts_an_arc_only_in_its_true_direction():
    truth, learned = np.zeros((2, 4, 4), bool)
    truth[0, 2] = truth[1, 2] = truth[2, 3] = True
    learned[0, 2] = learned[2, 1] = True
    # The learned chain has no compelled arc, so all three pairs differ.
    assert recovery(learned, truth) == pytest.approx((1 / 3, 1 / 2, 2 / 5, 3))
    assert cosine_similarity(learned, truth) == pytest.approx(1 / np.sqrt(6))


def test_methods_share_a_rank_only_when_their_difference_is_negligible():
    noise = np.array([-1.0, 0, 1])[:, None]  # its SD is 1, so each difference is Cohen's d
    assert scott_knott_ranks(noise + np.array([0.0, 5.0, 0.1, 5.19, 2.0, 2.3])).tolist() == [4, 1, 4, 1, 3, 2]
    assert scott_knott_ranks(np.ones((1, 3))).tolist() == [1, 1, 1]
