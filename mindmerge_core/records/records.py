"""The one form that every source of time-stamped records is read into."""

import tomllib
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from mindmerge_core.records.track import NO_EVENTS, Track
from mindmerge_core.resources import ASSETS

HOUR = 60
DAY = 1440
IDS = ("stay_id", "patient_id", "hospital_id")
# The columns of `Records.stays` that are not predictors.
BOOKKEEPING = (*IDS, "end", "length", "death", "is_lost", "esrd")


@dataclass(frozen=True, eq=False)
class Records:
    """Time-stamped records of many stays, as `read_records` gives them.

    Attributes
    ----------
    name : str
        The source's name.
    stays : pandas.DataFrame
        A row for each stay: its ids, what was true before admission (such as age), and in minutes the ``end``
        of observation, the ``length`` of stay and any ``death`` in hospital. ``is_lost`` flags the stays of
        which nobody knows what followed the end.
    tracks : dict of str to Track
        Each variable's events.
    notes : tuple of str
        What was left out or assumed.
    credit : str
        Where the data come from.
    death_precision : int
        The minutes to which a death's time is known.
    synthetic : bool
        Whether the stays are made up.
    has_fixed_length : bool
        Whether every record stops at the same hour, whatever became of the patient.
    """

    name: str
    stays: pd.DataFrame
    tracks: dict[str, Track]
    notes: tuple[str, ...] = ()
    credit: str = ""
    death_precision: int = 1
    synthetic: bool = False
    has_fixed_length: bool = False

    def track(self, name: str) -> Track:
        return self.tracks.get(name, NO_EVENTS)

    def column(self, name: str, otherwise: Any = np.nan) -> np.ndarray:
        return self.stays[name].to_numpy() if name in self.stays else np.full(len(self.stays), otherwise)

    @property
    def n_events(self) -> int:
        return sum(len(track.stay) for track in self.tracks.values())

    @property
    def headline(self) -> str:
        return f"{self.name}: {len(self.stays):,} stays and {self.n_events:,} events."


@cache
def source_definition(source: str) -> dict[str, Any]:
    return tomllib.loads((ASSETS / "sources.toml").read_text(encoding="utf-8"))[source]
