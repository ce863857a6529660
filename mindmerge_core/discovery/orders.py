"""Search over variable orders, in which each variable takes its best family among those before it.

One move can turn many arcs at once, so this escapes the optima that trap a search over single arcs
(Teyssier and Koller 2005; Andrews et al. 2023).
"""

from collections.abc import Sequence
from functools import reduce
from math import exp
from typing import NamedTuple

import networkx as nx
import numpy as np
from scipy.sparse.csgraph import connected_components

from mindmerge_core.discovery.families import Families
from mindmerge_core.runtime.compilation import compiled, kernel
from mindmerge_core.runtime.pointers import by_reference
from mindmerge_core.runtime.runner import Runner

# Each of the restarts shuffles a ball of up to BALL variables ROUNDS times per variable.
RESTARTS = 8
ROUNDS = 4
BALL = 10
SWEEPS = 6
_TOLERANCE = 1e-6


class OrderSearch(NamedTuple):
    first_family: np.ndarray  # [child] -> its first entry in `members` and `scores`, best first
    members: np.ndarray  # a family's parents, as bits of the child's candidates
    scores: np.ndarray
    bit: np.ndarray  # [child, parent] -> the parent's bit, or 0 if it is no candidate
    first_neighbour: np.ndarray  # [variable] -> its first entry in `neighbours`
    neighbours: np.ndarray  # candidates in either direction
    times: np.ndarray  # [variable] -> its place in the order
    kept_times: np.ndarray
    earlier: np.ndarray  # [child] -> the candidates now before it, as bits
    gaps: np.ndarray  # workspace: the score of each gap between a variable's neighbours
    ball: np.ndarray  # workspace: the variables being reordered
    random: np.ndarray  # the state of a xorshift generator


class Optimum(NamedTuple):
    dag: np.ndarray
    scores: np.ndarray  # [child] -> its family's score


def best_dag(families: Sequence[Families], start: np.ndarray, seed: int, runner: Runner) -> np.ndarray:
    """The best DAG found from the order of the DAG `start` and from random orders."""
    d = len(families)
    bit = np.zeros((d, d), np.uint64)
    for child, family in enumerate(families):
        bit[child, family.candidates] = np.uint64(1) << np.arange(len(family.candidates), dtype=np.uint64)
    adjacent = (bit | bit.T) > 0
    first_family = np.cumsum([0, *(len(family.scores) for family in families)])
    members = np.concatenate([family.members for family in families])
    scores = np.concatenate([family.scores for family in families])
    first_neighbour = np.cumsum([0, *adjacent.sum(axis=1)])
    neighbours = np.nonzero(adjacent)[1]
    first_order = np.argsort(list(nx.topological_sort(nx.from_numpy_array(start, create_using=nx.DiGraph))))

    def search_from(restart: int) -> Optimum:
        random = np.random.default_rng([seed, restart])
        search = OrderSearch(
            first_family=first_family,
            members=members,
            scores=scores,
            bit=bit,
            first_neighbour=first_neighbour,
            neighbours=neighbours.copy(),
            times=(random.permutation(d) if restart else first_order) / d,
            kept_times=np.empty(d),
            earlier=np.zeros(d, np.uint64),
            gaps=np.empty(d + 1),
            ball=np.empty(BALL + 2, np.int64),
            random=random.integers(1, 2**64, 1, np.uint64),
        )
        chosen = np.empty(d, np.int64)
        _run(search, ROUNDS * d, chosen)
        return Optimum(((bit & members[chosen, None]) > 0).T.copy(), scores[chosen])

    return reduce(_combine, runner.map("Searching over orders", search_from, range(RESTARTS))).dag


def _combine(first: Optimum, second: Optimum) -> Optimum:
    """The better graph, with each separate region in which the other is better, if that makes no cycle."""
    is_second_better = second.scores.sum() > first.scores.sum() + _TOLERANCE
    best = second if is_second_better else first
    other = first if is_second_better else second
    _, region = connected_components(best.dag != other.dag, directed=False)
    for label in np.flatnonzero(np.bincount(region, other.scores - best.scores) > _TOLERANCE):
        dag = np.where(region == label, other.dag, best.dag)
        if connected_components(dag, connection="strong")[0] == len(dag):
            best = Optimum(dag, np.where(region == label, other.scores, best.scores))
    return best


@compiled
def _run(state: OrderSearch, rounds: int, chosen: np.ndarray) -> None:
    """Iterated local search: shuffle a few connected variables, let them settle, keep what is no worse."""
    search = by_reference(state)
    d = len(chosen)
    best = -np.inf
    for variable in range(d):
        _place(search, variable, search.times[variable])
    for attempt in range(rounds + 1):
        if attempt:
            _reorder_ball(search, _gather_ball(search, int(_uniform(search) * d)))
        score = 0.0
        for variable in range(d):
            score += _best_score(search, variable, search.earlier[variable])
        for variable in range(d):
            if score >= best - _TOLERANCE:
                search.kept_times[variable] = search.times[variable]
            elif search.times[variable] != search.kept_times[variable]:
                _place(search, variable, search.kept_times[variable])
        best = max(best, score)
        if attempt % 8 == 0:
            _spread_times(search)
    for variable in range(d):
        chosen[variable] = _best_family(search, variable, search.earlier[variable])


@kernel
def _gather_ball(search: OrderSearch, centre: int) -> int:
    """Grow a random set from the centre along the arcs of the current graph, and return its size."""
    ball = search.ball
    size = 1
    wanted = 2 + int(_uniform(search) * BALL)
    ball[0] = centre
    for _ in range(8 * wanted):
        inner = ball[int(_uniform(search) * size)]
        around = search.neighbours[search.first_neighbour[inner] : search.first_neighbour[inner + 1]]
        if size == wanted or len(around) == 0:
            break
        outer = around[int(_uniform(search) * len(around))]
        is_new = _is_parent(search, inner, outer) or _is_parent(search, outer, inner)
        for member in ball[:size]:
            is_new &= member != outer
        if is_new:
            ball[size] = outer
            size += 1
    return size


@kernel
def _reorder_ball(search: OrderSearch, size: int) -> None:
    for variable in search.ball[:size]:
        _place(search, variable, _uniform(search))
    for sweep in range(SWEEPS):
        for variable in search.ball[:size]:
            _move(search, variable, 2.0 if sweep < SWEEPS - 2 else 1e-3)


@kernel
def _move(search: OrderSearch, variable: int, temperature: float) -> None:
    """Put the variable into a gap between its neighbours, drawn by the gaps' scores."""
    around = search.neighbours[search.first_neighbour[variable] : search.first_neighbour[variable + 1]]
    times = search.times
    gaps = search.gaps
    for sorted_up_to in range(1, len(around)):
        position = sorted_up_to
        while position and times[around[position - 1]] > times[around[position]]:
            around[position - 1], around[position] = around[position], around[position - 1]
            position -= 1
    earlier = np.uint64(0)
    others = 0.0
    gaps[0] = _best_score(search, variable, earlier)
    top = gaps[0]
    for passed in range(len(around)):
        other = around[passed]
        earlier |= search.bit[variable, other]
        family = _best_family(search, other, search.earlier[other] | search.bit[other, variable])
        if search.members[family] & search.bit[other, variable]:
            without = search.earlier[other] & ~search.bit[other, variable]
            others += _best_score(search, other, without) - search.scores[family]
        gaps[passed + 1] = others + _best_score(search, variable, earlier)
        top = max(top, gaps[passed + 1])
    total = 0.0
    gap = 0
    for candidate in range(len(around) + 1):
        if gaps[candidate] > top - 20 * temperature:
            weight = exp((gaps[candidate] - top) / temperature)
            total += weight
            if _uniform(search) * total < weight:
                gap = candidate
    low = times[around[gap - 1]] if gap else 0.0
    high = times[around[gap]] if gap < len(around) else 1.0
    _place(search, variable, low + (high - low) * _uniform(search))


@kernel
def _place(search: OrderSearch, variable: int, time: float) -> None:
    search.times[variable] = time
    search.earlier[variable] = 0
    for other in search.neighbours[search.first_neighbour[variable] : search.first_neighbour[variable + 1]]:
        if _precedes(search, other, variable):
            search.earlier[variable] |= search.bit[variable, other]
            search.earlier[other] &= ~search.bit[other, variable]
        else:
            search.earlier[other] |= search.bit[other, variable]


@kernel
def _precedes(search: OrderSearch, first: int, second: int) -> bool:
    times = search.times
    return times[first] < times[second] or (times[first] == times[second] and first < second)


@kernel
def _spread_times(search: OrderSearch) -> None:
    """Space the order evenly again, since repeated moves crowd variables together."""
    d = len(search.times)
    for variable in range(d):
        rank = 0
        for other in range(d):
            rank += _precedes(search, other, variable)
        search.kept_times[variable] = (rank + 0.5) / d
    for variable in range(d):
        search.times[variable] = search.kept_times[variable]


@kernel
def _best_family(search: OrderSearch, child: int, earlier: np.uint64) -> int:
    """Every list ends with the empty family, so one always fits."""
    family = search.first_family[child]
    while search.members[family] & ~earlier:
        family += 1
    return family


@kernel
def _best_score(search: OrderSearch, child: int, earlier: np.uint64) -> float:
    return search.scores[_best_family(search, child, earlier)]


@kernel
def _is_parent(search: OrderSearch, parent: int, child: int) -> bool:
    return search.members[_best_family(search, child, search.earlier[child])] & search.bit[child, parent] != 0


@kernel
def _uniform(search: OrderSearch) -> float:
    word = search.random[0]
    word ^= word << np.uint64(13)
    word ^= word >> np.uint64(7)
    word ^= word << np.uint64(17)
    search.random[0] = word
    return (word >> np.uint64(11)) * 2.0**-53
