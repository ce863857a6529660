"""A patient's candidate rules, with their counts."""

from typing import NamedTuple

import numpy as np


class Rules(NamedTuple):
    """The subsets with some support, and the windows that they were counted in."""

    members: np.ndarray  # as bits of the patient's findings
    windows: np.ndarray  # with the subset
    events: np.ndarray  # with the subset and the outcome
    patients: np.ndarray  # with the subset; counting stops once it reaches FEWEST_PATIENTS
    all_windows: int
    all_events: int

    @property
    def confidence(self) -> np.ndarray:
        return self.events / self.windows

    @property
    def ratio(self) -> np.ndarray:
        """Its confidence over that of its absence. One division keeps equal ratios exactly equal."""
        windows_without = self.all_windows - self.windows
        events_without = self.all_events - self.events
        with np.errstate(divide="ignore", invalid="ignore"):
            return self.events * windows_without / (self.windows * events_without)
