"""The log score of one family: a child and its parents."""

from math import exp, log

import numpy as np

from mindmerge_core.discovery.gamma import LOG, LOG_GAMMA, N_SIZES, GammaTables, log_rising, prior_slot
from mindmerge_core.discovery.statistics import (
    DIRICHLET_SUM,
    ENTROPY_SUM,
    Statistics,
    copy_to_scratch,
    memo_slot,
    n_configurations,
    set_key,
    set_sum,
)
from mindmerge_core.runtime.compilation import inlined, kernel
from mindmerge_core.runtime.contingency import tabulate

BIC = 1
BDEU = 2
BDLA = 3
K2 = 4


@kernel
def family_score(statistics: Statistics, score: int, child: int, parents: np.ndarray) -> float:
    """Fastest when successive calls differ only in the last parent."""
    if score == BIC:
        free = n_configurations(statistics, parents) * (statistics.counter.arity[child] - 1)
        log_n = statistics.gamma.by_count[statistics.counter.codes.shape[1], LOG]
        return _conditional_sum(statistics, child, parents, ENTROPY_SUM) - 0.5 * log_n * free
    if score == BDEU:
        return _conditional_sum(statistics, child, parents, DIRICHLET_SUM)
    key = set_key(statistics, parents) ^ statistics.keys[score, child]
    entry = statistics.memo[memo_slot(statistics, key)]
    if entry.key != key:
        entry.key = key
        entry.value = _bdla(statistics, child, parents) if score == BDLA else _k2(statistics, child, parents)
    return entry.value


@kernel
def _conditional_sum(statistics: Statistics, child: int, parents: np.ndarray, which: int) -> float:
    """The family's sum less the parents' sum: the log-likelihood, or BDeu with size 1."""
    family = statistics.scratch
    n_parents = len(parents)
    copy_to_scratch(statistics, parents)
    family[n_parents] = child
    if n_parents:
        # The parent that changes between calls goes last, where it costs no new split.
        family[n_parents - 1] = child
        family[n_parents] = parents[-1]
    return set_sum(statistics, family[: n_parents + 1], which) - set_sum(statistics, parents, which)


@kernel
def _k2(statistics: Statistics, child: int, parents: np.ndarray) -> float:
    """Cooper and Herskovits (1992): a Dirichlet prior of 1 in every cell."""
    counter = statistics.counter
    by_count = statistics.gamma.by_count
    arity = counter.arity[child]
    total = 0.0
    for group in range(tabulate(counter, parents, child)):
        size = counter.group_sizes[len(parents), group]
        total += by_count[arity, LOG_GAMMA] - by_count[size + arity, LOG_GAMMA]
        for cell in range(group * arity, (group + 1) * arity):
            total += by_count[counter.cells[cell] + 1, LOG_GAMMA]
    return total


@kernel
def _bdla(statistics: Statistics, child: int, parents: np.ndarray) -> float:
    """Cano et al. (2013): in each parent configuration, the mean BDeu likelihood over five prior sizes."""
    counter = statistics.counter
    gamma = statistics.gamma
    arity = counter.arity[child]
    configurations = n_configurations(statistics, parents)
    cell_slot = prior_slot(gamma, configurations * arity, 0)
    group_slot = prior_slot(gamma, configurations, 1)
    total = 0.0
    product = 1.0
    for group in range(tabulate(counter, parents, child)):
        a, b, c, d, e = _for_each_size(gamma, group_slot, counter.group_sizes[len(parents), group])
        a = -a
        b = -b
        c = -c
        d = -d
        e = -e
        for cell in range(group * arity, (group + 1) * arity):
            terms = _for_each_size(gamma, cell_slot, counter.cells[cell])
            a += terms[0]
            b += terms[1]
            c += terms[2]
            d += terms[3]
            e += terms[4]
        if len(parents) == 0:
            # As in bnlearn, on which the published figures rest, a root averages the logarithms.
            return (a + b + c + d + e) / N_SIZES
        top = max(a, b, c, d, e)
        total += top
        product *= (exp(a - top) + exp(b - top) + exp(c - top) + exp(d - top) + exp(e - top)) / N_SIZES
        if product < 1e-200:
            total += log(product)
            product = 1.0
    return total + log(product)


@inlined
def _for_each_size(gamma: GammaTables, slot: int, n: int) -> tuple[float, float, float, float, float]:
    return (
        log_rising(gamma, slot, n, 0),
        log_rising(gamma, slot, n, 1),
        log_rising(gamma, slot, n, 2),
        log_rising(gamma, slot, n, 3),
        log_rising(gamma, slot, n, 4),
    )
