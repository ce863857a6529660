"""IAMB-FDR: a Markov boundary with the false discovery rate held at α (Peña 2008)."""

from math import log
from typing import NamedTuple

import numpy as np

from mindmerge_core.discovery.independence import LOG_ALPHA, log_p_value
from mindmerge_core.discovery.separation import remove_at
from mindmerge_core.discovery.statistics import Statistics
from mindmerge_core.runtime.compilation import kernel

MAX_BOUNDARY = 20
MAX_STEPS = 80


class Boundary(NamedTuple):
    members: np.ndarray  # in the order they joined
    inside: np.ndarray  # [variable]
    log_p: np.ndarray  # [variable] -> against the target, given the rest of the boundary
    visited: np.ndarray  # [step] -> the boundary's key
    rest: np.ndarray  # workspace


def make_boundary(d: int) -> Boundary:
    return Boundary(
        members=np.empty(MAX_BOUNDARY, np.int64),
        inside=np.empty(d, np.bool_),
        log_p=np.empty(d),
        visited=np.zeros(MAX_STEPS, np.uint64),
        rest=np.empty(MAX_BOUNDARY, np.int64),
    )


@kernel
def iamb_fdr(
    statistics: Statistics, boundary: Boundary, target: int, nearby: np.ndarray, start: np.ndarray
) -> int:
    """Find the target's boundary among the `nearby` variables, from `start`, and return its size."""
    m = 0
    harmonic = 0.0
    size = 0
    for variable in range(len(nearby)):
        boundary.inside[variable] = False
        boundary.log_p[variable] = np.inf
        if nearby[variable] and variable != target:
            boundary.log_p[variable] = 0.0
            m += 1
            harmonic += 1 / m
    for variable in start:
        if variable != target:
            boundary.members[size] = variable
            boundary.inside[variable] = True
            size += 1
    for step in range(1, MAX_STEPS):
        first_bar = LOG_ALPHA - log(m * harmonic)
        _test_members(statistics, boundary, target, size)
        # A member with p above α leaves whatever the outsiders' tests say, so those can wait.
        variable = _next_change(statistics, boundary, step, first_bar)
        if variable < 0 or not boundary.inside[variable] or boundary.log_p[variable] <= LOG_ALPHA:
            _test_outsiders(statistics, boundary, target, size)
            variable = _next_change(statistics, boundary, step, first_bar)
        if variable < 0 or (size == MAX_BOUNDARY and not boundary.inside[variable]):
            break
        if boundary.inside[variable]:
            position = 0
            while boundary.members[position] != variable:
                position += 1
            size = remove_at(boundary.members, size, position)
        else:
            boundary.members[size] = variable
            size += 1
        boundary.inside[variable] = not boundary.inside[variable]
        boundary.visited[step] = boundary.visited[step - 1] ^ statistics.keys[0, variable]
    return size


@kernel
def _test_outsiders(statistics: Statistics, boundary: Boundary, target: int, size: int) -> None:
    members = boundary.members
    log_p = boundary.log_p
    for variable in range(len(log_p)):
        if log_p[variable] != np.inf and not boundary.inside[variable]:
            log_p[variable] = log_p_value(statistics, target, variable, members[:size])


@kernel
def _test_members(statistics: Statistics, boundary: Boundary, target: int, size: int) -> None:
    members = boundary.members
    log_p = boundary.log_p
    for left_out in range(size - 1, -1, -1):
        for position in range(size - 1):
            boundary.rest[position] = members[position + (position >= left_out)]
        log_p[members[left_out]] = log_p_value(
            statistics, target, members[left_out], boundary.rest[: size - 1]
        )


@kernel
def _next_change(statistics: Statistics, boundary: Boundary, step: int, first_bar: float) -> int:
    """The weakest member that is not significant, or else the strongest outsider that is, or else −1."""
    log_p = boundary.log_p
    leaving = -1
    joining = -1
    for variable in range(len(log_p)):
        inside = boundary.inside[variable]
        if inside == _is_significant(log_p, variable, first_bar):
            continue
        # Sampling noise can add and remove the same variables for ever, so no boundary is visited twice.
        key = boundary.visited[step - 1] ^ statistics.keys[0, variable]
        is_new = True
        for earlier in boundary.visited[:step]:
            is_new &= earlier != key
        if is_new and inside and (leaving < 0 or log_p[variable] > log_p[leaving]):
            leaving = variable
        if is_new and not inside and (joining < 0 or log_p[variable] < log_p[joining]):
            joining = variable
    return leaving if leaving >= 0 else joining


@kernel
def _is_significant(log_p: np.ndarray, variable: int, first_bar: float) -> bool:
    """Benjamini–Yekutieli: the p-value of rank i must not exceed α i / (m Σ 1/k)."""
    if log_p[variable] <= first_bar or log_p[variable] > LOG_ALPHA:
        return log_p[variable] <= first_bar
    rank = 0
    for other in log_p:
        rank += other <= log_p[variable]
    return log_p[variable] <= first_bar + log(rank)
