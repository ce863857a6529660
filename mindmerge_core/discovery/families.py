"""The parent sets worth trying for one variable, with the score that the default method ranks them by.

The score is the mean of two log marginal likelihoods. One is BDeu with size 5, which gives equivalent graphs
the same score but assumes that large tables are nearly deterministic. The other learns how peaked the
family's rows are: it averages over Dirichlet priors whose weight per row runs from 1/8 to 64.
"""

from collections.abc import Sequence
from functools import lru_cache
from math import exp, lgamma, log
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from mindmerge_core.discovery.constraints import MAX_TABLE_CELLS, Constraints
from mindmerge_core.discovery.gamma import UNIT_SIZE, log_rising, prior_slot
from mindmerge_core.discovery.statistics import Statistics, n_configurations
from mindmerge_core.runtime.compilation import compiled, kernel
from mindmerge_core.runtime.contingency import tabulate
from mindmerge_core.runtime.pointers import by_reference

MAX_CANDIDATES = 12
BDEU_SIZE = 5
ROW_WEIGHTS = 2.0 ** np.arange(-3, 7)
# A parent set this far below one of its own subsets is not extended.
MARGIN = 25.0
# The score of a variable that comes before a parent it must have. It is finite so that differences cancel.
VIOLATION = -1e9
_TABULATED = 1024
_CELL = 0
_ROW = 1


class Families(NamedTuple):
    candidates: np.ndarray  # the possible parents
    members: np.ndarray  # each parent set, as bits of the candidates, from the best to the empty one
    scores: np.ndarray


class _Enumeration(NamedTuple):
    child: int
    optional: np.ndarray
    n_required: int
    max_parents: int
    parents: np.ndarray  # starts with the required ones
    priors: np.ndarray  # [cell or row, weight]
    rising: np.ndarray  # [cell or row, n, weight] -> ln Γ(prior + n) − ln Γ(prior)
    likelihoods: np.ndarray  # [weight]
    scores: np.ndarray  # [subset of `optional`] -> −inf if it was not reached
    best_within: np.ndarray  # [subset] -> the best score of it and its subsets


def list_families(
    data_sets: Sequence[Statistics],
    child: int,
    promise: np.ndarray,
    constraints: Constraints,
    arc_penalty: float,
) -> Families:
    """Parent sets that beat all their subsets, among the variables with the highest positive `promise`."""
    required = np.flatnonzero(constraints.required[:, child])
    promise = np.where(constraints.allowed[:, child] & ~constraints.required[:, child], promise, 0)
    optional = np.argsort(-promise, kind="stable")[: min(MAX_CANDIDATES, np.count_nonzero(promise))]
    subsets = np.arange(1 << len(optional), dtype=np.uint64)
    by_copy = [
        score_subsets(statistics, child, optional, required, constraints.max_parents)
        for statistics in data_sets
    ]
    scores = np.mean(by_copy, axis=0) - arc_penalty * np.bitwise_count(subsets)
    best_within = scores.copy()
    for bit in range(len(optional)):
        halves = best_within.reshape(-1, 2, 1 << bit)
        np.maximum(halves[:, 1], halves[:, 0], out=halves[:, 1])
    kept = np.flatnonzero(scores >= best_within)
    kept = kept[np.argsort(-scores[kept], kind="stable")]
    members = subsets[kept] | np.uint64(((1 << len(required)) - 1) << len(optional))
    return Families(
        np.r_[optional, required], np.append(members, np.uint64(0)), np.append(scores[kept], VIOLATION)
    )


def score_subsets(
    statistics: Statistics, child: int, optional: np.ndarray, required: np.ndarray, max_parents: int
) -> np.ndarray:
    """The score of the required parents with each subset of the optional ones, indexed by its bits."""
    priors, rising = _prior_tables(int(statistics.counter.arity[child]))
    scores, best_within = np.empty((2, 1 << len(optional)))
    parents = np.r_[required, optional].astype(np.int64)
    likelihoods = np.empty(len(ROW_WEIGHTS))
    state = _Enumeration(
        child=child,
        optional=optional,
        n_required=len(required),
        max_parents=max_parents,
        parents=parents,
        priors=priors,
        rising=rising,
        likelihoods=likelihoods,
        scores=scores,
        best_within=best_within,
    )
    _run(statistics, state)
    return scores


@lru_cache(maxsize=32)
def _prior_tables(arity: int) -> tuple[np.ndarray, np.ndarray]:
    priors = np.stack([ROW_WEIGHTS / arity, ROW_WEIGHTS])
    return priors, gammaln(priors[:, None] + np.arange(_TABULATED)[:, None]) - gammaln(priors[:, None])


@compiled
def _run(statistics: Statistics, state: _Enumeration) -> None:
    for subset in range(len(state.scores)):
        _visit(by_reference(statistics), by_reference(state), subset)


@kernel
def _visit(statistics: Statistics, state: _Enumeration, subset: int) -> None:
    """Subsets come in counting order, so their own subsets are done and the high bits' splits are in hand."""
    size = state.n_required
    best = -np.inf
    is_open = True
    for bit in range(len(state.optional) - 1, -1, -1):
        if subset >> bit & 1:
            state.parents[size] = state.optional[bit]
            size += 1
            smaller = subset ^ (1 << bit)
            best = max(best, state.best_within[smaller])
            is_open &= state.scores[smaller] > state.best_within[smaller] - MARGIN
    parents = state.parents[:size]
    score = -np.inf
    cells = n_configurations(statistics, parents) * statistics.counter.arity[state.child]
    if is_open and size <= state.max_parents and cells <= MAX_TABLE_CELLS:
        score = _score(statistics, state, parents)
    state.scores[subset] = score
    state.best_within[subset] = max(best, score)


@kernel
def _score(statistics: Statistics, state: _Enumeration, parents: np.ndarray) -> float:
    counter = statistics.counter
    gamma = statistics.gamma
    arity = statistics.counter.arity[state.child]
    rows = n_configurations(statistics, parents)
    cell_slot = prior_slot(gamma, rows * arity / BDEU_SIZE, 0)
    row_slot = prior_slot(gamma, rows / BDEU_SIZE, 1)
    state.likelihoods[:] = 0.0
    bdeu = 0.0
    for group in range(tabulate(counter, parents, state.child)):
        size = counter.group_sizes[len(parents), group]
        bdeu -= log_rising(gamma, row_slot, size, UNIT_SIZE)
        _add_rising(state, _ROW, size, -1.0)
        for count in counter.cells[group * arity : (group + 1) * arity]:
            if count:
                bdeu += log_rising(gamma, cell_slot, count, UNIT_SIZE)
                _add_rising(state, _CELL, count, 1.0)
    top = -np.inf
    total = 0.0
    for likelihood in state.likelihoods:
        top = max(top, likelihood)
    for likelihood in state.likelihoods:
        total += exp(likelihood - top)
    return (bdeu + top + log(total / len(state.likelihoods))) / 2


@kernel
def _add_rising(state: _Enumeration, kind: int, n: int, sign: float) -> None:
    for weight in range(len(state.likelihoods)):
        if n < _TABULATED:
            state.likelihoods[weight] += sign * state.rising[kind, n, weight]
        else:
            prior = state.priors[kind, weight]
            state.likelihoods[weight] += sign * (lgamma(prior + n) - lgamma(prior))
