"""Hybrid parents and children (Gasse, Aussem and Elghazel 2014). The steps are named as in the paper."""

from typing import NamedTuple

import numpy as np

from mindmerge_core.discovery.boundary import Boundary, iamb_fdr, make_boundary
from mindmerge_core.discovery.independence import LOG_ALPHA, log_p_value
from mindmerge_core.discovery.separation import is_separable, remove_at
from mindmerge_core.discovery.statistics import Statistics
from mindmerge_core.runtime.compilation import compiled, kernel
from mindmerge_core.runtime.pointers import by_reference

_MARGINAL = -1
_UNSEPARATED = -2


class Workspace(NamedTuple):
    separator: np.ndarray  # [target, other] -> the variable that separates them, or one of the marks above
    weakest: np.ndarray  # [target, other] -> the largest ln p that DE-PCS saw for them
    strongest: np.ndarray  # the two of the target's superset that its boundary searches start from
    nearby: np.ndarray  # [variable] -> whether it is in the current target's supersets
    members: np.ndarray
    strength: np.ndarray
    given: np.ndarray
    boundary: Boundary


def hpc_skeleton(statistics: Statistics, candidates: np.ndarray) -> np.ndarray:
    """The candidate pairs whose variables each find the other."""
    d = len(candidates)
    linked = candidates.copy()
    work = Workspace(
        separator=np.full((d, d), _MARGINAL),
        weakest=np.empty((d, d)),
        strongest=np.empty(2, np.int64),
        nearby=np.empty(d, bool),
        members=np.empty(d, np.int64),
        strength=np.empty(d),
        given=np.empty(2, np.int64),
        boundary=make_boundary(d),
    )
    _run(statistics, work, linked)
    return linked


@compiled
def _run(statistics: Statistics, work: Workspace, linked: np.ndarray) -> None:
    for target in range(len(linked)):
        _parents_and_children_superset(by_reference(statistics), by_reference(work), target)
        for other in range(len(linked)):
            if work.separator[target, other] != _UNSEPARATED:
                linked[target, other] = linked[other, target] = False
    for target in range(len(linked)):
        _confirm_neighbours(by_reference(statistics), by_reference(work), target, linked)


@kernel
def _confirm_neighbours(statistics: Statistics, work: Workspace, target: int, linked: np.ndarray) -> None:
    """Unlink what HPC does not find for the target. Pairs that the other side rejected need no tests."""
    d = len(linked)
    n_superset = 0
    n_doubtful = 0
    for other in range(d):
        work.nearby[other] = work.separator[target, other] == _UNSEPARATED
        n_superset += work.nearby[other]
    if n_superset < 2:
        return
    _find_strongest(work, target)
    work.nearby[target] = True
    for member in range(d):
        if work.separator[target, member] == _UNSEPARATED:
            _add_spouses_superset(statistics, work, target, member)
    n_others = -1
    for is_nearby in work.nearby:
        n_others += is_nearby
    if n_others == 2:
        return
    size = iamb_fdr(statistics, work.boundary, target, work.nearby, work.strongest)
    for other in range(d):
        if linked[target, other] and not _is_direct(statistics, target, work.boundary.members[:size], other):
            work.members[n_doubtful] = other
            n_doubtful += 1
    # The decentralised search: a neighbour that the target missed may still find the target.
    for other in work.members[:n_doubtful]:
        size = iamb_fdr(statistics, work.boundary, other, work.nearby, work.strongest)
        if not _is_direct(statistics, other, work.boundary.members[:size], target):
            linked[target, other] = linked[other, target] = False


@kernel
def _find_strongest(work: Workspace, target: int) -> None:
    """bnlearn starts from these two as well, and with few rows the start decides what is found."""
    first = -1
    second = -1
    weakest = work.weakest[target]
    for other in range(len(weakest)):
        if work.nearby[other]:
            if first < 0 or weakest[other] < weakest[first]:
                first, second = other, first
            elif second < 0 or weakest[other] < weakest[second]:
                second = other
    work.strongest[0] = first
    work.strongest[1] = second


@kernel
def _is_direct(statistics: Statistics, target: int, boundary: np.ndarray, other: int) -> bool:
    """FDR-IAPC: whether `other` is in the target's Markov boundary, and not merely as a spouse."""
    for position in range(len(boundary)):
        if boundary[position] == other:
            return not is_separable(statistics, target, boundary, position)
    return False


@kernel
def _parents_and_children_superset(statistics: Statistics, work: Workspace, target: int) -> None:
    """DE-PCS: mark what no single variable separates from the target. The weakest are tried first."""
    members = work.members
    strength = work.strength
    size = 0
    for other in range(len(members)):
        log_p = log_p_value(statistics, target, other, members[:0]) if other != target else 0.0
        if log_p <= LOG_ALPHA:
            position = size
            while position and strength[position - 1] > log_p:
                members[position] = members[position - 1]
                strength[position] = strength[position - 1]
                position -= 1
            members[position] = other
            strength[position] = log_p
            work.separator[target, other] = _UNSEPARATED
            work.weakest[target, other] = log_p
            size += 1
    for position in range(size - 1, -1, -1):
        member = members[position]
        for other in range(size):
            if other != position:
                log_p = log_p_value(statistics, target, member, members[other : other + 1])
                work.weakest[target, member] = max(work.weakest[target, member], log_p)
                if log_p > LOG_ALPHA:
                    work.separator[target, member] = members[other]
                    size = remove_at(members, size, position)
                    break


@kernel
def _add_spouses_superset(statistics: Statistics, work: Workspace, target: int, child: int) -> None:
    """DE-SPS: add to `nearby` the separated variables that `child` ties to the target again."""
    spouses = work.members
    given = work.given
    size = 0
    given[0] = child
    for other in range(len(spouses)):
        separator = work.separator[target, other]
        given[1] = separator
        if other != target and separator != _UNSEPARATED and separator != child:
            n_given = 1 if separator == _MARGINAL else 2
            if log_p_value(statistics, target, other, given[:n_given]) <= LOG_ALPHA:
                spouses[size] = other
                size += 1
    for position in range(size - 1, -1, -1):
        for other in range(size):
            given[1] = spouses[other]
            if other != position and log_p_value(statistics, target, spouses[position], given) > LOG_ALPHA:
                size = remove_at(spouses, size, position)
                break
    for spouse in spouses[:size]:
        work.nearby[spouse] = True
