"""Equivalence classes of DAGs, and distances between them. A graph is a Boolean `[source, target]` matrix."""

from typing import NamedTuple

import numpy as np


class Recovery(NamedTuple):
    recall: float
    precision: float
    f1: float
    cpdag_distance: int


def compelled_arcs(dag: np.ndarray, known: np.ndarray | None = None) -> np.ndarray:
    """The arcs that point the same way in every equivalent DAG that has the `known` arcs (Meek 1995)."""
    apart = ~(dag | dag.T | np.eye(len(dag), dtype=bool))
    compelled = dag & (apart.astype(float) @ dag > 0)  # colliders whose tails are not adjacent
    if known is not None:
        compelled |= dag & known
    changed = True
    while changed:
        changed = False
        for a, b in np.argwhere(dag & ~compelled):
            if _follows(a, b, dag, compelled, apart):
                compelled[a, b] = True
                changed = True
    return compelled


def _follows(a: int, b: int, dag: np.ndarray, compelled: np.ndarray, apart: np.ndarray) -> bool:
    """Whether one of Meek's four rules turns a — b into a → b."""
    into_b = compelled[:, b]
    if (compelled[:, a] & apart[b]).any() or (compelled[a] & into_b).any():
        return True
    beside_a = dag[a] | dag[:, a]
    open_to_a = beside_a & ~compelled[a] & ~compelled[:, a]
    third = apart[np.ix_(open_to_a & into_b, open_to_a & into_b)].any()
    return bool(third or compelled[np.ix_(open_to_a & apart[b], into_b & beside_a)].any())


def cpdag(dag: np.ndarray) -> np.ndarray:
    """The DAG's equivalence class, with an open direction marked both ways."""
    return dag | (dag & ~compelled_arcs(dag)).T


def cpdag_distance(first: np.ndarray, second: np.ndarray) -> int:
    """The number of pairs that the two equivalence classes join differently."""
    differs = cpdag(first) != cpdag(second)
    return int((differs | differs.T).sum()) // 2


def recovery(learned: np.ndarray, truth: np.ndarray) -> Recovery:
    """An arc counts only with the right direction."""
    right = int((learned & truth).sum())
    found = int(learned.sum())
    real = int(truth.sum())
    return Recovery(
        recall=right / max(real, 1),
        precision=right / max(found, 1),
        f1=2 * right / max(found + real, 1),
        cpdag_distance=cpdag_distance(learned, truth),
    )


def cosine_similarity(first: np.ndarray, second: np.ndarray) -> float:
    return float((first & second).sum() / np.sqrt(max(first.sum() * second.sum(), 1)))
