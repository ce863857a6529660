"""Max-min parents and children (Tsamardinos, Brown and Aliferis 2006)."""

import numpy as np

from mindmerge_core.discovery.independence import LOG_ALPHA, log_p_value
from mindmerge_core.discovery.separation import MAX_SUBSETS, is_separable, next_subset, remove_at
from mindmerge_core.discovery.statistics import Statistics
from mindmerge_core.runtime.compilation import compiled, kernel
from mindmerge_core.runtime.pointers import by_reference

# In bnlearn a smaller p-value is zero, and the first of them wins.
_UNDERFLOW = -744.44


def mmpc_skeleton(statistics: Statistics, candidates: np.ndarray) -> np.ndarray:
    """The candidate pairs whose variables each find the other."""
    linked = candidates.copy()
    _run(statistics, linked, np.empty(len(linked), np.int64), np.empty(len(linked)))
    return linked


@compiled
def _run(statistics: Statistics, linked: np.ndarray, members: np.ndarray, weakest: np.ndarray) -> None:
    shared = by_reference(statistics)
    d = len(linked)
    for target in range(d):
        size = _shrink(shared, target, members[: _grow(shared, target, members, weakest)])
        for other in range(d):
            found = False
            for member in members[:size]:
                found |= member == other
            if not found:
                linked[target, other] = linked[other, target] = False


@kernel
def _grow(statistics: Statistics, target: int, members: np.ndarray, weakest: np.ndarray) -> int:
    """Keep adding the variable whose weakest association with the target (largest ln p) is strongest."""
    for other in range(len(weakest)):
        weakest[other] = log_p_value(statistics, target, other, members[:0]) if other != target else 0.0
    size = 0
    while True:
        strongest = 0
        for other in range(len(weakest)):
            if max(weakest[other], _UNDERFLOW) < max(weakest[strongest], _UNDERFLOW):
                strongest = other
        if weakest[strongest] > LOG_ALPHA:
            return size
        members[size] = strongest
        weakest[strongest] = 0.0
        size += 1
        _weaken(statistics, target, members[:size], weakest)


@kernel
def _weaken(statistics: Statistics, target: int, members: np.ndarray, weakest: np.ndarray) -> None:
    """Test the remaining variables given each subset that holds the newest member."""
    positions = statistics.subset[0]
    given = statistics.subset[1]
    size = 0
    given[0] = members[-1]
    for _ in range(MAX_SUBSETS):
        for slot in range(size):
            given[slot + 1] = members[positions[slot]]
        for other in range(len(weakest)):
            if weakest[other] <= LOG_ALPHA:
                weakest[other] = max(
                    weakest[other], log_p_value(statistics, target, other, given[: size + 1])
                )
        size = next_subset(positions, size, len(members) - 1)
        if size == 0:
            break


@kernel
def _shrink(statistics: Statistics, target: int, members: np.ndarray) -> int:
    size = len(members)
    position = 0
    while position < size:
        if is_separable(statistics, target, members[:size], position):
            size = remove_at(members, size, position)
        else:
            position += 1
    return size
