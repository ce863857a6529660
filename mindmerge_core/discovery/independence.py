"""The G² test of conditional independence."""

from math import erfc, lgamma, log, sqrt

import numpy as np

from mindmerge_core.discovery.statistics import (
    ENTROPY_SUM,
    LOG_P,
    Statistics,
    copy_to_scratch,
    memo_slot,
    n_configurations,
    set_key,
    set_sum,
)
from mindmerge_core.runtime.compilation import kernel

LOG_ALPHA = log(0.05)


@kernel
def g_squared(statistics: Statistics, target: int, other: int, given: np.ndarray, floor: float) -> float:
    """The statistic, or any value up to `floor` once it is clear that it can't be above.

    Fastest when successive calls differ only in `other`.
    """
    variables = statistics.scratch
    n_given = len(given)
    copy_to_scratch(statistics, given)
    variables[n_given] = target
    with_target = set_sum(statistics, variables[: n_given + 1], ENTROPY_SUM)
    alone = set_sum(statistics, given, ENTROPY_SUM)
    # Mutual information is at most either variable's entropy, which spares the largest table.
    if 2 * (alone - with_target) <= floor:
        return floor
    variables[n_given] = other
    with_other = set_sum(statistics, variables[: n_given + 1], ENTROPY_SUM)
    if 2 * (alone - with_other) <= floor:
        return floor
    variables[n_given] = target
    variables[n_given + 1] = other
    return 2 * (set_sum(statistics, variables[: n_given + 2], ENTROPY_SUM) + alone - with_target - with_other)


@kernel
def log_p_value(statistics: Statistics, target: int, other: int, given: np.ndarray) -> float:
    """ln p, which still ranks dependences whose p underflows. A p above α may be returned as 1."""
    key = set_key(statistics, given) ^ statistics.keys[LOG_P, target] ^ statistics.keys[LOG_P, other]
    entry = statistics.memo[memo_slot(statistics, key)]
    if entry.key != key:
        log_p = _test(statistics, target, other, given)
        entry.key = key
        entry.value = log_p
    return entry.value


@kernel
def _test(statistics: Statistics, target: int, other: int, given: np.ndarray) -> float:
    arity = statistics.counter.arity
    freedom = (arity[target] - 1) * (arity[other] - 1) * n_configurations(statistics, given)
    # Below this, p exceeds α for any degrees of freedom. G² itself is at most 2N ln(states).
    floor = freedom + 2 * sqrt(freedom)
    if freedom == 0 or floor > 2 * statistics.counter.codes.shape[1] * log(arity[target]):
        return 0.0
    statistic = g_squared(statistics, target, other, given, floor)
    return log_chi_squared_tail(statistic, freedom) if statistic > floor else 0.0


@kernel
def log_chi_squared_tail(statistic: float, freedom: float) -> float:
    """ln P(χ² > statistic) for statistic > freedom, by Q(a, x) = Q(a − 1, x) + xᵃ⁻¹e⁻ˣ/Γ(a)."""
    a = freedom / 2
    x = statistic / 2
    log_first_term = (a - 1) * log(x) - x - lgamma(a)
    total = 0.0
    term = 1.0
    while a >= 1 and term > 1e-12:
        total += term
        a -= 1
        term *= a / x
    if a == 0.5:
        # Q(½, x) = erfc(√x), here relative to its leading term; the asymptote takes over before underflow.
        exact = x < 500
        total += term * (erfc(sqrt(x)) * sqrt(np.pi * x) * np.exp(x) if exact else 1 - 0.5 / x + 0.75 / x**2)
    return log_first_term + log(total)
