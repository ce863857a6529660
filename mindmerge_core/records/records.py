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
# The columns of `Records.stays` that are not predictors.
BOOKKEEPING = ("stay_id", "patient_id", "hospital_id", "end", "length", "death", "is_lost", "esrd")


@dataclass(frozen=True, eq=False)
class Records:
    """`stays` has a row for each stay. In minutes: `end` of observation, `length` of stay, and `death` in
    hospital, if any; `is_lost` if nobody knows what followed the end.
    Its other columns are ids and what is true from before admission, such as age."""

    name: str
    stays: pd.DataFrame
    tracks: dict[str, Track]
    notes: tuple[str, ...] = ()
    credit: str = ""
    death_precision: int = 1  # in minutes
    synthetic: bool = False
    has_fixed_length: bool = False  # every record stops at the same hour, whatever became of the patient

    def track(self, name: str) -> Track:
        return self.tracks.get(name, NO_EVENTS)

    def column(self, name: str, otherwise: Any = np.nan) -> np.ndarray:
        return self.stays[name].to_numpy() if name in self.stays else np.full(len(self.stays), otherwise)

    @property
    def n_events(self) -> int:
        return sum(len(track.stay) for track in self.tracks.values())


@cache
def source_definition(source: str) -> dict[str, Any]:
    return tomllib.loads((ASSETS / "sources.toml").read_text(encoding="utf-8"))[source]
