"""Counting every subset of a patient's findings over the past windows, on bit sets."""

from typing import NamedTuple

import numpy as np

from mindmerge_core.errors import InputError
from mindmerge_core.rules.rule_settings import FEWEST_PATIENTS, MAX_FINDINGS, MOST_TIMES
from mindmerge_core.rules.rules import Rules
from mindmerge_core.runtime.bitsets import count_common, count_members, empty_sets, intersect, pack
from mindmerge_core.runtime.compilation import compiled, kernel


class _Marks(NamedTuple):
    """Sets of windows."""

    everything: np.ndarray
    events: np.ndarray  # those followed by the outcome
    lasts: np.ndarray  # each patient's last


class PastWindows:
    """The past windows, as a set for each finding."""

    def __init__(self, counts: np.ndarray, events: np.ndarray, patient: np.ndarray) -> None:
        """`counts[abnormality, window]`. A patient's windows are together, and `patient` rises."""
        self.patient = patient
        self.is_event = events
        self.sets = empty_sets(len(counts) * MOST_TIMES, pack(events[None]).shape[1])
        for row, times in enumerate(counts):
            self.sets[row * MOST_TIMES : (row + 1) * MOST_TIMES] = pack(
                times > np.arange(MOST_TIMES)[:, None]
            )
        is_patients_last = np.diff(patient, append=-1) != 0
        self.marks = _Marks(*pack(np.stack([np.ones_like(events), events, is_patients_last])))
        self.n_events = int(events.sum())

    def rules(self, times: np.ndarray, without: int = -1) -> Rules:
        """`times[abnormality]` are the findings. The windows of the patient `without` don't count."""
        rows = _set_rows(times)
        if len(rows) > MAX_FINDINGS:
            raise InputError(
                f"There are {len(rows)} findings; the limit is {MAX_FINDINGS}. Choose fewer tests."
            )
        start, stop = self.patient.searchsorted((without, without + 1)).tolist()
        found = np.empty((4, 1 << len(rows)), np.int64)
        stack = empty_sets(len(rows) + 1, len(self.marks.events))
        n_found = _enumerate(self.sets, rows, self.marks, (start, stop), stack, found)
        n_events = self.n_events - np.count_nonzero(self.is_event[start:stop])
        members, windows, events, patients = found[:, :n_found]
        n_windows = len(self.patient) - (stop - start)
        return Rules(
            members=members,
            windows=windows,
            events=events,
            patients=patients,
            all_windows=n_windows,
            all_events=int(n_events),
        )

    def patients(self, times: np.ndarray, members: np.ndarray, without: int = -1) -> np.ndarray:
        """The full count of patients for each of these subsets of the findings."""
        sets = self.sets[_set_rows(times)]
        others = pack(self.patient[None] != without)[0]
        holding = (
            np.bitwise_and.reduce(sets[bits >> np.arange(len(sets)) & 1 > 0]) & others
            for bits in members.tolist()
        )
        return np.array([_count_all(windows, self.marks.lasts) for windows in holding], int)


def _set_rows(times: np.ndarray) -> np.ndarray:
    """Where each finding's set is in `PastWindows.sets`."""
    present = np.flatnonzero(times)
    return present * MOST_TIMES + times[present].astype(int) - 1


@compiled
def _count_all(windows: np.ndarray, lasts: np.ndarray) -> int:
    return _count_patients(windows, lasts, 64 * len(windows))


@compiled
def _enumerate(
    sets: np.ndarray,
    rows: np.ndarray,
    marks: _Marks,
    left_out: tuple[int, int],
    stack: np.ndarray,
    found: np.ndarray,
) -> int:
    """Depth first. A subset with no support is not extended, since no larger one can have any."""
    intersect(marks.everything, marks.everything, stack[0])
    for window in range(left_out[0], left_out[1]):
        stack[0, window >> 6] &= ~(np.uint64(1) << np.uint64(window & 63))
    n_found = 0
    depth = 0
    members = 0
    finding = 0
    while depth or finding < len(rows):
        if finding == len(rows):
            # Back to the last finding taken, to go on without it.
            finding -= 1
            while not members >> finding & 1:
                finding -= 1
            depth -= 1
            members ^= 1 << finding
        else:
            size = intersect(stack[depth], sets[rows[finding]], stack[depth + 1])
            hits = count_common(stack[depth + 1], marks.events)
            if hits:
                depth += 1
                members |= 1 << finding
                found[0, n_found] = members
                found[1, n_found] = size
                found[2, n_found] = hits
                found[3, n_found] = _count_patients(stack[depth], marks.lasts, FEWEST_PATIENTS)
                n_found += 1
        finding += 1
    return n_found


@kernel
def _count_patients(windows: np.ndarray, lasts: np.ndarray, enough: int) -> int:
    """Adding ones to a patient's other bits carries into their last bit exactly if one of them is set."""
    total = 0
    carry = np.uint64(0)
    for word in range(len(windows)):
        inner = ~lasts[word]
        partial = (windows[word] & inner) + inner
        summed = partial + carry
        carry = np.uint64((partial < inner) | (summed < partial))
        total += count_members((summed | windows[word]) & lasts[word])
        if total >= enough:
            break
    return total
