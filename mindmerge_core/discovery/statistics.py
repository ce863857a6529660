"""Sums over the contingency table of a set of variables, remembered by the set.

BIC, BDeu and G² are all differences of such sums, so the five learners share one another's counting.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from mindmerge_core.discovery.gamma import UNIT_SIZE, GammaTables, log_rising, make_gamma_tables, prior_slot
from mindmerge_core.runtime.compilation import inlined, kernel
from mindmerge_core.runtime.contingency import (
    MAX_DEPTH,
    Counter,
    is_split_by,
    load_counter,
    make_counter,
    tabulate,
)

# What a memo entry holds. The scores of whole families use their own numbers, from 1 to 4.
ENTROPY_SUM = 0
DIRICHLET_SUM = 5
LOG_P = 6
N_ROLES = 8
MEMO_ENTRY = np.dtype([("key", np.uint64), ("value", np.float64)])
_EMPTY_SET = np.uint64(0x9E3779B97F4A7C15)


class Statistics(NamedTuple):
    counter: Counter
    gamma: GammaTables
    keys: np.ndarray  # [role, variable] -> a random word; a set's key is the XOR of its members' words
    memo: np.ndarray  # direct-mapped by key, so that memory stays bounded
    scratch: np.ndarray  # workspace for the variables of one table
    subset: np.ndarray  # workspace for a subset search: positions, and the variables at them


@lru_cache(maxsize=2)
def _random_keys(n_variables: int) -> np.ndarray:
    return np.random.default_rng(0).integers(1, 2**64, (N_ROLES, n_variables), np.uint64)


def make_statistics(codes: np.ndarray, arity: np.ndarray) -> Statistics:
    """One thread's workspace for `codes[variable, row]`."""
    n_variables, n_rows = codes.shape
    memo_bits = int(np.clip(np.log2(64 * n_variables**2), 16, 21))
    return Statistics(
        counter=make_counter(codes, arity),
        gamma=make_gamma_tables(n_rows + int(arity.max())),
        keys=_random_keys(n_variables),
        memo=np.zeros(1 << memo_bits, MEMO_ENTRY),
        scratch=np.empty(MAX_DEPTH + 1, np.int64),
        subset=np.empty((2, MAX_DEPTH), np.int64),
    )


def load_rows(statistics: Statistics, codes: np.ndarray, rows: np.ndarray) -> None:
    """Reuse the workspace for a resample. Fresh memory would cost a tenth of its time in page faults."""
    load_counter(statistics.counter, codes, rows)
    statistics.memo.view(np.uint64).fill(0)


@kernel
def set_key(statistics: Statistics, variables: np.ndarray) -> np.uint64:
    key = _EMPTY_SET
    for variable in variables:
        key ^= statistics.keys[0, variable]
    return key


@kernel
def memo_slot(statistics: Statistics, key: np.uint64) -> np.uint64:
    return key & np.uint64(len(statistics.memo) - 1)


@kernel
def n_configurations(statistics: Statistics, variables: np.ndarray) -> float:
    product = 1.0
    for variable in variables:
        product *= statistics.counter.arity[variable]
    return product


@kernel
def set_sum(statistics: Statistics, variables: np.ndarray, which: int) -> float:
    """Σ n ln n, or Σ ln Γ(a + n) − ln Γ(a) with a = 1 / cells, over the cells of the variables' table."""
    key = _sum_key(statistics, variables, which)
    entry = statistics.memo[memo_slot(statistics, key)]
    if entry.key != key:
        value = _sum_cells(statistics, variables, which)
        entry.key = key
        entry.value = value
    return entry.value


@kernel
def _sum_cells(statistics: Statistics, variables: np.ndarray, which: int) -> float:
    counter = statistics.counter
    gamma = statistics.gamma
    if is_split_by(counter, variables):
        cells = counter.group_sizes[len(variables), : counter.n_groups[len(variables)]]
    else:
        n_groups = tabulate(counter, variables[:-1], variables[-1])
        cells = counter.cells[: n_groups * counter.arity[variables[-1]]]
    entropy = _look_up_and_add(gamma.n_log_n, cells)
    dirichlet = 0.0
    if which == ENTROPY_SUM:
        return entropy
    # With the table in hand, leave the entropy for the learners that come later.
    key = _sum_key(statistics, variables, ENTROPY_SUM)
    entry = statistics.memo[memo_slot(statistics, key)]
    entry.key = key
    entry.value = entropy
    slot = prior_slot(gamma, n_configurations(statistics, variables), 0)
    for cell in range(len(cells)):
        dirichlet += log_rising(gamma, slot, cells[cell], UNIT_SIZE)
    return dirichlet


@inlined
def _look_up_and_add(table: np.ndarray, cells: np.ndarray) -> float:
    """Four running sums, since each addition to a single one would wait for the last."""
    a = b = c = d = 0.0
    for quarter in range(len(cells) // 4):
        at = np.uint64(4 * quarter)
        a += table[cells[at]]
        b += table[cells[at + np.uint64(1)]]
        c += table[cells[at + np.uint64(2)]]
        d += table[cells[at + np.uint64(3)]]
    for cell in range(len(cells) - len(cells) % 4, len(cells)):
        a += table[cells[cell]]
    return (a + b) + (c + d)


@kernel
def _sum_key(statistics: Statistics, variables: np.ndarray, which: int) -> np.uint64:
    return set_key(statistics, variables) ^ (np.uint64(which) * _EMPTY_SET)


@kernel
def copy_to_scratch(statistics: Statistics, variables: np.ndarray) -> None:
    for position in range(len(variables)):
        statistics.scratch[position] = variables[position]
