"""One variable's events over all stays."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

# Minutes stay within ± half of this (about 60 years), so a stay and a minute make one sortable number.
_STRIDE = 1 << 26
MAX_MINUTES = _STRIDE // 4


def moment(stay: Any, minute: Any) -> np.ndarray:
    in_range = np.clip(minute, 1 - _STRIDE // 2, _STRIDE // 2 - 1).astype(np.int64)
    return np.asarray(stay, np.int64) * _STRIDE + in_range


@dataclass(frozen=True)
class Track:
    """One variable's events, sorted by stay, minute and value. Measurements are in the catalogue's unit."""

    stay: np.ndarray  # its position in `Records.stays`
    minute: np.ndarray  # since admission, rounded up
    value: np.ndarray
    levels: tuple[str, ...] = ()  # for text, what each value stands for
    is_marker: bool = False  # something that happened, such as a scan, rather than a result

    @cached_property
    def moments(self) -> np.ndarray:
        return moment(self.stay, self.minute)

    def between(self, stay: Any, after: Any, until: Any) -> tuple[np.ndarray, np.ndarray]:
        """Where each stay's events with after < minute ≤ until start and stop."""
        start = np.searchsorted(self.moments, moment(stay, after), side="right")
        stop = np.searchsorted(self.moments, moment(stay, until), side="right")
        return start, stop

    def count(self, stay: Any, after: Any, until: Any) -> np.ndarray:
        start, stop = self.between(stay, after, until)
        return (stop - start).clip(0)

    def latest(self, stay: np.ndarray, after: Any, until: Any) -> np.ndarray:
        """The last value with after < minute ≤ until, or NaN. Of several in one minute, the middle one."""
        start, stop = self.between(stay, after, until)
        values = np.full(len(stay), np.nan)
        found = stop > start
        last = stop[found] - 1
        values[found] = self.value[(np.searchsorted(self.moments, self.moments[last]) + last + 1) // 2]
        return values

    def first_minute(self, n_stays: int) -> np.ndarray:
        """For each stay, or infinity."""
        first = np.full(n_stays, np.inf)
        np.minimum.at(first, self.stay, self.minute)
        return first

    def labelled(self, values: np.ndarray) -> np.ndarray:
        """The values, or for text what they stand for."""
        if not self.levels:
            return values
        return np.array([*self.levels, None], object)[np.nan_to_num(values, nan=-1).astype(int)]

    def where(self, flags: np.ndarray) -> "Track":
        return replace(self, stay=self.stay[flags], minute=self.minute[flags], value=self.value[flags])


NO_EVENTS = Track(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0))
