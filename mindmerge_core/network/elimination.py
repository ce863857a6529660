"""Variable elimination, with the derivatives of its result. Every answer of the product comes from here."""

import heapq
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from math import inf, prod
from typing import NamedTuple

import numpy as np

from mindmerge_core.errors import InputError

# All the intermediate tables of one query together: 400 MB.
MAX_CELLS = 50_000_000
# The axis of a batch's rows. It is last in every factor that has it, where numpy's loops are longest.
ROWS = ("rows",)
# From this size a product is worth rearranging as a matrix multiplication.
_LARGE = 20_000
# With more factors than this the product of their probabilities could underflow.
_MANY = 120
# einsum has 52 subscripts. Only variables with a single state can reach this within MAX_CELLS.
_MOST_AXES = 50

Axes = tuple[Hashable, ...]


class TooDense(InputError):
    def __init__(self) -> None:
        super().__init__(
            f"This network is too dense for an exact answer: it would take over {MAX_CELLS:,} table cells, "
            "which is the limit. Learn it again with a parent limit or with fewer variables."
        )


class Factor(NamedTuple):
    values: np.ndarray
    axes: Axes


class Step(NamedTuple):
    """Multiply two earlier factors, and sum out what no later one needs."""

    left: int
    right: int
    axes: Axes


@dataclass(frozen=True)
class Contraction:
    """Σ Π factors, up to a positive scale for each row."""

    factors: list[Factor]  # the inputs, then each step's result
    steps: tuple[Step, ...]
    scales: list[np.ndarray | float]

    @property
    def result(self) -> np.ndarray:
        return self.factors[-1].values

    def gradients(self, seed: np.ndarray) -> list[np.ndarray]:
        """The derivative of Σ seed × result by each input factor, in one backward pass (Darwiche 2003)."""
        n_inputs = len(self.factors) - len(self.steps)
        gradients = {len(self.factors) - 1: seed}
        for number in reversed(range(len(self.steps))):
            step = self.steps[number]
            above = Factor(gradients.pop(n_inputs + number) / self.scales[number], step.axes)
            left = self.factors[step.left]
            right = self.factors[step.right]
            gradients[step.left] = _multiply(above, right, left.axes)
            gradients[step.right] = _multiply(above, left, right.axes)
        return [np.broadcast_to(gradients[i], self.factors[i].values.shape) for i in range(n_inputs)]


def contract(factors: Sequence[Factor], keep: Axes) -> Contraction:
    """Multiply two or more factors and sum out every axis but `keep`."""
    steps, _ = plan(factors, keep)
    made = list(factors)
    scales: list[np.ndarray | float] = []
    for step in steps:
        values = _multiply(made[step.left], made[step.right], step.axes)
        scale: np.ndarray | float = 1.0
        if len(factors) > _MANY:
            largest = values.max(axis=tuple(i for i, axis in enumerate(step.axes) if axis != ROWS))
            scale = np.where(largest > 0, largest, 1.0)
            values = values / scale
        made.append(Factor(values, step.axes))
        scales.append(scale)
    return Contraction(made, steps, scales)


def plan(factors: Sequence[Factor], keep: Axes) -> tuple[tuple[Step, ...], int]:
    """The steps, and the cells that they make for each row. A network too dense is refused here."""
    sizes = {
        axis: size for factor in factors for axis, size in zip(factor.axes, factor.values.shape, strict=True)
    }
    steps, cells = _plan(tuple(factor.axes for factor in factors), tuple({**sizes, ROWS: 1}.items()), keep)
    if cells > MAX_CELLS:
        raise TooDense
    return steps, cells


def _multiply(left: Factor, right: Factor, axes: Axes) -> np.ndarray:
    """An axis of `axes` that neither factor has comes out with length 1."""
    number = {axis: i for i, axis in enumerate(dict.fromkeys(left.axes + right.axes))}
    is_large = max(left.values.size, right.values.size) > _LARGE
    is_row_by_row = ROWS in left.axes and ROWS in right.axes
    values = np.einsum(
        left.values,
        [number[axis] for axis in left.axes],
        right.values,
        [number[axis] for axis in right.axes],
        [number[axis] for axis in axes if axis in number],
        optimize=is_large and not is_row_by_row,
    )
    absent = tuple(i for i, axis in enumerate(axes) if axis not in number)
    return np.expand_dims(values, absent) if absent else values


@lru_cache(maxsize=512)
def _plan(
    scopes: tuple[Axes, ...], sizes: tuple[tuple[Hashable, int], ...], keep: Axes
) -> tuple[tuple[Step, ...], int]:
    size = dict(sizes)
    rank = {axis: (axis == ROWS, position) for position, axis in enumerate(size)}
    live = {number: set(scope) for number, scope in enumerate(scopes)}
    holders: dict[Hashable, set[int]] = {axis: set() for axis in size}
    for number, scope in live.items():
        for axis in scope:
            holders[axis].add(number)
    steps: list[Step] = []

    def merge(numbers: set[int]) -> None:
        """Multiply these factors, the smallest first."""
        queue = sorted(numbers, key=lambda number: (prod(size[axis] for axis in live[number]), number))
        left = queue[0]
        for right in queue[1:]:
            made = len(scopes) + len(steps)
            axes = live.pop(left) | live.pop(right)
            for axis in axes:
                holders[axis] -= {left, right}
            live[made] = {axis for axis in axes if holders[axis] or axis in keep}
            for axis in live[made]:
                holders[axis].add(made)
            steps.append(Step(left, right, tuple(sorted(live[made], key=rank.__getitem__))))
            left = made

    for axis in _elimination_order(scopes, size, keep):
        if holders[axis]:
            merge(holders[axis])
    merge(set(live))
    steps[-1] = steps[-1]._replace(axes=keep)
    return tuple(steps), sum(prod(size[axis] for axis in step.axes) for step in steps)


def _elimination_order(scopes: tuple[Axes, ...], size: dict[Hashable, int], keep: Axes) -> list[Hashable]:
    """Greedily, the axis whose elimination joins the fewest new pairs of states (weighted min-fill)."""
    names = list(size)
    weight = list(size.values())
    position = {axis: i for i, axis in enumerate(names)}
    around: list[set[int]] = [set() for _ in names]
    for scope in scopes:
        members = {position[axis] for axis in scope if axis != ROWS}
        for member in members:
            around[member] |= members - {member}

    def new_links(i: int) -> list[tuple[int, int]]:
        return [(a, b) for a, b in combinations(around[i], 2) if b not in around[a]]

    def cost(i: int) -> tuple[float, float, int]:
        """Infinite for a step past the limits, whose many pairs are then never counted."""
        if len(around[i]) > _MOST_AXES or (cells := prod(weight[a] for a in around[i])) > MAX_CELLS:
            return inf, inf, i
        return sum(weight[a] * weight[b] for a, b in new_links(i)), cells, i

    costs = {i: cost(i) for i, axis in enumerate(names) if axis not in keep and axis != ROWS}
    heap = sorted(costs.values())
    order = []
    while costs:
        entry = heapq.heappop(heap)
        fill, _, i = entry
        if costs.get(i) != entry:
            continue
        if fill == inf:
            raise TooDense
        order.append(names[i])
        del costs[i]
        # A new link also lowers the fill of the axes beside both of its ends.
        affected = around[i].union(*(around[a] & around[b] for a, b in new_links(i)))
        for other in around[i]:
            around[other] |= around[i]
            around[other] -= {other, i}
        for other in affected & costs.keys():
            costs[other] = cost(other)
            heapq.heappush(heap, costs[other])
    return order
