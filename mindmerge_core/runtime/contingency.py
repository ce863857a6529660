"""Contingency tables of coded columns.

The rows are split by one variable after another, and only groups that hold a row are kept, so no table
outgrows the data. The splits stay between calls: a query pays only for the variables in which it differs
from the last one. Few groups are bit sets, counted by AND and popcount; many groups are a label per row.
"""

from typing import NamedTuple

import numpy as np

from mindmerge_core.runtime.bitsets import (
    count_both,
    count_common,
    empty_sets,
    intersect,
    label_members,
    mark_equal,
    pack,
)
from mindmerge_core.runtime.compilation import compiled, kernel

MAX_DEPTH = 24
# Past this many groups, one pass over the rows is cheaper than one pass over each group's bits.
MAX_BIT_GROUPS = 320


class Counter(NamedTuple):
    codes: np.ndarray  # [variable, row]
    arity: np.ndarray  # [variable]
    first_state: np.ndarray  # [variable] -> its first row in `state_bits`
    state_bits: np.ndarray  # [state, word]
    path: np.ndarray  # [level] -> the variable that splits it; -1 ends the splits in hand
    n_groups: np.ndarray  # [level]
    group_sizes: np.ndarray  # [level, group]
    group_bits: np.ndarray  # [level, group, word]
    labelled: np.ndarray  # [level] -> whether `row_groups` is up to date
    row_groups: np.ndarray  # [level, row]
    cells: np.ndarray  # the last table, flat: [group * arity + state]


def make_counter(codes: np.ndarray, arity: np.ndarray) -> Counter:
    """A counter for one thread, over `codes[variable, row]` with values below `arity[variable]`."""
    n_rows = codes.shape[1]
    every_row = pack(np.ones((1, n_rows), bool))[0]
    counter = Counter(
        codes=np.empty(codes.shape, np.uint8),
        arity=arity.astype(np.int64),
        first_state=(np.cumsum(arity) - arity).astype(np.int64),
        state_bits=empty_sets(int(arity.sum()), len(every_row)),
        path=np.full(MAX_DEPTH + 1, -1, np.int64),
        n_groups=np.ones(MAX_DEPTH + 1, np.int64),
        group_sizes=np.empty((MAX_DEPTH + 1, n_rows + 1), np.uint32),
        group_bits=empty_sets(MAX_DEPTH + 1, MAX_BIT_GROUPS + 1, len(every_row)),
        labelled=np.zeros(MAX_DEPTH + 1, bool),
        row_groups=np.empty((MAX_DEPTH + 1, n_rows), np.uint32),
        cells=np.empty(n_rows * int(arity.max()), np.uint32),
    )
    counter.group_sizes[0, 0] = n_rows
    counter.group_bits[0, 0] = every_row
    load_counter(counter, codes, np.arange(n_rows))
    return counter


def load_counter(counter: Counter, codes: np.ndarray, rows: np.ndarray) -> None:
    """Replace the counter's data with as many `rows` of `codes`."""
    _load(counter, np.ascontiguousarray(codes, np.uint8), rows.astype(np.uint32))


@compiled
def _load(counter: Counter, codes: np.ndarray, rows: np.ndarray) -> None:
    counter.path[0] = -1
    counter.labelled[0] = False
    for variable in range(len(codes)):
        source = codes[variable]
        column = counter.codes[variable]
        for row in range(len(rows)):
            column[row] = source[rows[row]]
        for state in range(counter.arity[variable]):
            mark_equal(column, np.uint8(state), counter.state_bits[counter.first_state[variable] + state])


@kernel
def tabulate(counter: Counter, given: np.ndarray, variable: int) -> int:
    """Count `variable` within each occurring configuration of `given`, and return how many there are.

    The counts go to `counter.cells`, and the configurations' sizes to `counter.group_sizes[len(given)]`.
    """
    for level in range(len(given)):
        if counter.path[level] != given[level]:
            _split(counter, level, given[level])
    _count(counter, len(given), variable)
    return counter.n_groups[len(given)]


@kernel
def _count(counter: Counter, level: int, variable: int) -> None:
    n_groups = counter.n_groups[level]
    arity = counter.arity[variable]
    cells = counter.cells
    if n_groups > MAX_BIT_GROUPS:
        _count_by_rows(counter, level, variable)
        return
    first = counter.first_state[variable]
    sets = counter.state_bits
    for group in range(n_groups):
        members = counter.group_bits[level, group]
        rest = np.int64(counter.group_sizes[level, group])
        for state in range(0, arity - 2, 2):
            both = count_both(members, sets[first + state], sets[first + state + 1]) if rest else 0
            cells[group * arity + state] = both & 0xFFFFFFFF
            cells[group * arity + state + 1] = both >> 32
            rest -= (both & 0xFFFFFFFF) + (both >> 32)
        if arity % 2 == 0:
            found = count_common(members, sets[first + arity - 2]) if rest else 0
            cells[group * arity + arity - 2] = found
            rest -= found
        cells[group * arity + arity - 1] = rest


@kernel
def _count_by_rows(counter: Counter, level: int, variable: int) -> None:
    groups = counter.row_groups[level]
    codes = counter.codes[variable]
    cells = counter.cells
    arity = np.uint64(counter.arity[variable])
    for cell in range(counter.n_groups[level] * counter.arity[variable]):
        cells[cell] = 0
    for row in range(len(codes)):
        cells[groups[row] * arity + codes[row]] += 1


@kernel
def _split(counter: Counter, level: int, variable: int) -> None:
    """Make the groups of the next level: the non-empty cells of this level by `variable`."""
    counter.path[level] = variable
    counter.path[level + 1] = -1
    if counter.n_groups[level] > MAX_BIT_GROUPS or not _split_bits(counter, level, variable):
        _split_labels(counter, level, variable)


@kernel
def _split_bits(counter: Counter, level: int, variable: int) -> bool:
    """Gives up, returning False, if there are too many groups."""
    first = counter.first_state[variable]
    made = 0
    for group in range(counter.n_groups[level]):
        members = counter.group_bits[level, group]
        rest = np.int64(counter.group_sizes[level, group])
        state = first
        while rest:
            size = intersect(members, counter.state_bits[state], counter.group_bits[level + 1, made])
            counter.group_sizes[level + 1, made] = size
            rest -= size
            state += 1
            made += size > 0
            if made > MAX_BIT_GROUPS:
                return False
    counter.n_groups[level + 1] = made
    counter.labelled[level + 1] = False
    return True


@kernel
def _split_labels(counter: Counter, level: int, variable: int) -> None:
    groups = counter.row_groups[level]
    codes = counter.codes[variable]
    cells = counter.cells
    if not counter.labelled[level]:
        for group in range(counter.n_groups[level]):
            label_members(counter.group_bits[level, group], group, groups)
        counter.labelled[level] = True
    _count_by_rows(counter, level, variable)
    made = 0
    for cell in range(counter.n_groups[level] * counter.arity[variable]):
        size = cells[cell]
        counter.group_sizes[level + 1, made] = size
        cells[cell] = made
        made += size > 0
    arity = np.uint64(counter.arity[variable])
    finer = counter.row_groups[level + 1]
    for row in range(len(codes)):
        finer[row] = cells[groups[row] * arity + codes[row]]
    counter.n_groups[level + 1] = made
    counter.labelled[level + 1] = True


@kernel
def is_split_by(counter: Counter, variables: np.ndarray) -> bool:
    """Whether the splits in hand start with these variables, so that their table is `group_sizes`."""
    for level in range(len(variables)):
        if counter.path[level] != variables[level]:
            return False
    return True
