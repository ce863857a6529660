"""Tabu search over DAGs by adding, deleting and reversing arcs. Without patience it is hill climbing."""

from typing import NamedTuple

import numpy as np

from mindmerge_core.discovery.constraints import MAX_PARENTS, MAX_TABLE_CELLS, Constraints
from mindmerge_core.discovery.scores import family_score
from mindmerge_core.discovery.statistics import Statistics, n_configurations
from mindmerge_core.runtime.compilation import compiled, kernel
from mindmerge_core.runtime.pointers import by_reference

TABU_LENGTH = 10
ADD = 0
DELETE = 1
REVERSE = 2


class Search(NamedTuple):
    score: int
    constraints: Constraints
    arcs: np.ndarray  # [source, target]
    best: np.ndarray  # [source, target]
    parents: np.ndarray  # [child, position]
    n_parents: np.ndarray  # [child]
    add_gain: np.ndarray  # [source, target] -> change of score; −inf where the move is barred
    delete_gain: np.ndarray  # [source, target]
    recent: np.ndarray  # keys of the last graphs visited; the current one is first
    stack: np.ndarray  # workspace
    seen: np.ndarray  # workspace


class Move(NamedTuple):
    gain: float
    kind: int
    source: int
    target: int


def tabu_search(
    statistics: Statistics, score: int, constraints: Constraints, start: np.ndarray, patience: int
) -> np.ndarray:
    """The best DAG seen, stopping after `patience` steps in a row without a new best."""
    d = len(start)
    search = Search(
        score=score,
        constraints=Constraints(
            np.ascontiguousarray(constraints.allowed),
            np.ascontiguousarray(constraints.required),
            constraints.max_parents,
        ),
        arcs=start.copy(),
        best=start.copy(),
        parents=np.empty((d, MAX_PARENTS + 1), np.int64),
        n_parents=np.zeros(d, np.int64),
        add_gain=np.empty((d, d)),
        delete_gain=np.empty((d, d)),
        recent=np.zeros(TABU_LENGTH, np.uint64),
        stack=np.empty(d + MAX_PARENTS + 1, np.int64),
        seen=np.empty(d, bool),
    )
    _run(statistics, search, patience)
    return search.best


@compiled
def _run(statistics: Statistics, search: Search, patience: int) -> None:
    _climb(by_reference(statistics), by_reference(search), patience)


@kernel
def _climb(statistics: Statistics, search: Search, patience: int) -> None:
    d = len(search.arcs)
    for child in range(d):
        _rescore(statistics, search, child)
    # Equivalent graphs tie but for rounding, which grows with the number of rows.
    tolerance = 1e-8 + 1e-12 * statistics.counter.codes.shape[1]
    lead = 0.0
    idle = 0
    while True:
        move = _best_move(statistics, search, tolerance)
        lead += move.gain
        idle = 0 if lead > tolerance else idle + 1
        if idle > patience or move.gain == -np.inf:
            return
        _apply(statistics, search, move)
        if idle == 0:
            lead = 0.0
            for source in range(d):
                for target in range(d):
                    search.best[source, target] = search.arcs[source, target]


@kernel
def _apply(statistics: Statistics, search: Search, move: Move) -> None:
    key = _key_after(statistics, search, move.kind, move.source, move.target)
    for age in range(TABU_LENGTH - 1, 0, -1):
        search.recent[age] = search.recent[age - 1]
    search.recent[0] = key
    search.arcs[move.source, move.target] = move.kind == ADD
    _rescore(statistics, search, move.target)
    if move.kind == REVERSE:
        search.arcs[move.target, move.source] = True
        _rescore(statistics, search, move.source)


@kernel
def _rescore(statistics: Statistics, search: Search, child: int) -> None:
    """Refresh the child's parents, and the gain of each change to them."""
    score = search.score
    constraints = search.constraints
    parents = search.parents[child]
    fewer = search.stack
    k = 0
    for source in range(len(search.arcs)):
        search.add_gain[source, child] = search.delete_gain[source, child] = -np.inf
        if search.arcs[source, child]:
            parents[k] = source
            k += 1
    search.n_parents[child] = k
    current = family_score(statistics, score, child, parents[:k])
    arity = statistics.counter.arity
    room = MAX_TABLE_CELLS / (n_configurations(statistics, parents[:k]) * arity[child])
    n_sources = len(search.arcs) if k < constraints.max_parents else 0
    for source in range(n_sources):
        if constraints.allowed[source, child] and not search.arcs[source, child] and arity[source] <= room:
            parents[k] = source
            search.add_gain[source, child] = (
                family_score(statistics, score, child, parents[: k + 1]) - current
            )
    for dropped in range(k):
        source = parents[dropped]
        if not constraints.required[source, child]:
            for position in range(k - 1):
                fewer[position] = parents[position + (position >= dropped)]
            search.delete_gain[source, child] = (
                family_score(statistics, score, child, fewer[: k - 1]) - current
            )


@kernel
def _best_move(statistics: Statistics, search: Search, tolerance: float) -> Move:
    """Of equal moves the first wins: additions, then deletions, then reversals, by source and target."""
    best = Move(-np.inf, ADD, 0, 0)
    d = len(search.arcs)
    for source in range(d):
        for target in range(d):
            gain = search.add_gain[source, target]
            if gain > best.gain + tolerance and _is_open(statistics, search, ADD, source, target):
                best = Move(gain, ADD, source, target)
    for kind in (DELETE, REVERSE):
        for target in range(d):
            for source in search.parents[target, : search.n_parents[target]]:
                gain = search.delete_gain[source, target]
                if kind == REVERSE:
                    gain += search.add_gain[target, source]
                earlier = kind == best.kind and source < best.source
                bar = best.gain - tolerance if earlier else best.gain + tolerance
                if gain > bar and _is_open(statistics, search, kind, source, target):
                    best = Move(gain, kind, source, target)
    return best


@kernel
def _is_open(statistics: Statistics, search: Search, kind: int, source: int, target: int) -> bool:
    """Whether the move leads to an acyclic graph that was not visited lately."""
    key = _key_after(statistics, search, kind, source, target)
    for visited in search.recent:
        if visited == key:
            return False
    if kind == ADD:
        return not search.arcs[target, source] and not _has_indirect_path(search, target, source)
    return kind == DELETE or not _has_indirect_path(search, source, target)


@kernel
def _key_after(statistics: Statistics, search: Search, kind: int, source: int, target: int) -> np.uint64:
    tails = statistics.keys[1]
    heads = statistics.keys[2]
    key = search.recent[0] ^ (tails[source] * heads[target])
    return key ^ (tails[target] * heads[source]) if kind == REVERSE else key


@kernel
def _has_indirect_path(search: Search, start: int, end: int) -> bool:
    search.seen[:] = False
    search.stack[0] = end
    height = 1
    while height:
        height -= 1
        node = search.stack[height]
        for parent in search.parents[node, : search.n_parents[node]]:
            if parent == start:
                if node != end:
                    return True
            elif not search.seen[parent]:
                search.seen[parent] = True
                search.stack[height] = parent
                height += 1
    return False
