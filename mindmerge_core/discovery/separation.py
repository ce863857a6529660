"""The bounded search for separating sets that both skeleton algorithms use."""

import numpy as np

from mindmerge_core.discovery.independence import LOG_ALPHA, log_p_value
from mindmerge_core.discovery.statistics import Statistics
from mindmerge_core.runtime.compilation import kernel

# A search tries subsets from the smallest up and stops after this many: all of them for up to 8 variables.
MAX_SUBSETS = 256


@kernel
def next_subset(positions: np.ndarray, size: int, n_items: int) -> int:
    """Step `positions[:size]` to the next subset, by size and then in order. Returns its size, or 0."""
    for slot in range(size - 1, -1, -1):
        if positions[slot] < n_items - size + slot:
            positions[slot] += 1
            for later in range(slot + 1, size):
                positions[later] = positions[later - 1] + 1
            return size
    if size == n_items:
        return 0
    for slot in range(size + 1):
        positions[slot] = slot
    return size + 1


@kernel
def remove_at(items: np.ndarray, length: int, position: int) -> int:
    for later in range(position + 1, length):
        items[later - 1] = items[later]
    return length - 1


@kernel
def is_separable(statistics: Statistics, target: int, members: np.ndarray, position: int) -> bool:
    """Whether some subset of the other members makes `members[position]` independent of the target."""
    positions = statistics.subset[0]
    given = statistics.subset[1]
    size = 0
    for _ in range(MAX_SUBSETS):
        for slot in range(size):
            given[slot] = members[positions[slot] + (positions[slot] >= position)]
        if log_p_value(statistics, target, members[position], given[:size]) > LOG_ALPHA:
            return True
        size = next_subset(positions, size, len(members) - 1)
        if size == 0:
            break
    return False
