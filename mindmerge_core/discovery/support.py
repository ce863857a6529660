"""Dropping arcs that rest on imputed cells."""

import numpy as np

from mindmerge_core.discovery.constraints import MAX_PARENTS
from mindmerge_core.discovery.families import score_subsets
from mindmerge_core.discovery.statistics import make_statistics


def drop_unsupported(
    dag: np.ndarray, copies: np.ndarray, observed: np.ndarray, arity: np.ndarray, required: np.ndarray
) -> np.ndarray:
    """The DAG without the arcs that lower the score on the rows where both of their ends were observed.

    The searches count imputed cells as if they were real, so a column that is mostly blank would otherwise
    gain an arc from everything that helped to impute it.
    """
    dag = dag.copy()
    for child in range(len(dag)):
        while True:
            optional = np.flatnonzero(dag[:, child] & ~required[:, child]).tolist()
            doubtful = [parent for parent in optional if not observed[[parent, child]].all()]
            gains = [
                _gain(dag, copies, observed[parent] & observed[child], arity, parent, child)
                for parent in doubtful
            ]
            if min(gains, default=1.0) > 0:
                break
            dag[doubtful[int(np.argmin(gains))], child] = False
    return dag


def _gain(
    dag: np.ndarray, copies: np.ndarray, rows: np.ndarray, arity: np.ndarray, parent: int, child: int
) -> float:
    if not rows.any():
        return -np.inf
    family = [child, parent, *(other for other in np.flatnonzero(dag[:, child]).tolist() if other != parent)]
    tables = (make_statistics(copy[family][:, rows], arity[family]) for copy in copies)
    other_parents = np.arange(2, len(family))
    by_copy = [score_subsets(table, 0, np.array([1]), other_parents, MAX_PARENTS) for table in tables]
    without, with_parent = np.mean(by_copy, axis=0)
    return float(with_parent - without)
