"""Whether an arc's direction is settled, and by what."""

import numpy as np

from mindmerge_core.discovery.constraints import Constraints
from mindmerge_core.measures.graphs import compelled_arcs

BY_DATA = "data"
BY_KNOWLEDGE = "prior knowledge"
UNSETTLED = "unsettled"
# The share of the graphs with the link that must point it the same way.
AGREEMENT = 2 / 3


def direction_status(dag: np.ndarray, votes: np.ndarray, constraints: Constraints) -> np.ndarray:
    """`[source, target]` -> the status of each arc of the DAG.

    An arc is settled if no equivalent graph reverses it and the resamples mostly agree.
    """
    given = dag & ~constraints.allowed.T
    support = votes.sum(axis=0)
    agreed = support >= AGREEMENT * (support + support.T)
    conditions = [given, compelled_arcs(dag) & agreed, compelled_arcs(dag, given) & agreed]
    return np.select(conditions, [BY_KNOWLEDGE, BY_DATA, BY_KNOWLEDGE], UNSETTLED)
