"""A random forest on bit sets, which gives each variable's importance for a yes-or-no outcome."""

from typing import NamedTuple

import numpy as np

from mindmerge_core.runtime.bitsets import count_common, empty_sets, intersect, pack
from mindmerge_core.runtime.compilation import compiled, kernel

DEPTH = 6


class Splits(NamedTuple):
    """The ways to divide the rows in two."""

    first: np.ndarray  # [variable] -> its first entry in `sides`; one more entry marks the end
    sides: np.ndarray  # [split] -> the rows on one side


def make_splits(columns: list[np.ndarray]) -> Splits:
    """Each variable comes as flags `[split, row]`."""
    return Splits(np.cumsum([0, *map(len, columns)]), pack(np.concatenate(columns)))


def importances(splits: Splits, events: np.ndarray, n_trees: int, random: np.random.Generator) -> np.ndarray:
    """The mean decrease in Gini impurity. Each tree sees a random half of the rows."""
    n_variables = len(splits.first) - 1
    n_words = splits.sides.shape[1]
    every_row, had_event = pack(np.stack([np.ones_like(events), events]))
    halves = random.integers(0, 2**64, (n_trees, n_words), np.uint64) & every_row
    tried = random.integers(n_variables, size=(n_trees, 1 << DEPTH, max(2, round(n_variables**0.5))))
    total = np.zeros(n_variables)
    _grow(splits, had_event, halves, tried, empty_sets((2 << DEPTH) + 1, n_words), total)
    return total / n_trees / len(events)


@compiled
def _grow(
    splits: Splits,
    events: np.ndarray,
    halves: np.ndarray,
    tried: np.ndarray,
    nodes: np.ndarray,
    total: np.ndarray,
) -> None:
    """Node n has children 2n and 2n + 1. The unused node 0 holds the events of the node being split."""
    for tree in range(len(halves)):
        intersect(halves[tree], halves[tree], nodes[1])
        for node in range(1, 1 << DEPTH):
            gain, variable, split = _best_split(splits, nodes[node], events, nodes[0], tried[tree, node])
            total[variable] += gain
            for word in range(nodes.shape[1]):
                side = splits.sides[split, word] if gain > 0 else np.uint64(0)
                members = nodes[node, word]
                nodes[2 * node, word] = members & side
                nodes[2 * node + 1, word] = members & ~side


@kernel
def _best_split(
    splits: Splits, rows: np.ndarray, events: np.ndarray, hits: np.ndarray, tried: np.ndarray
) -> tuple[float, int, int]:
    size = count_common(rows, rows)
    n_events = intersect(rows, events, hits)
    best = (0.0, 0, 0)
    if n_events == 0 or n_events == size:
        return best
    for variable in tried:
        for split in range(splits.first[variable], splits.first[variable + 1]):
            left = count_common(rows, splits.sides[split])
            if 0 < left < size:
                excess = count_common(hits, splits.sides[split]) - left * n_events / size
                gain = 2 * excess**2 * size / (left * (size - left))
                if gain > best[0]:
                    best = (gain, variable, split)
    return best
