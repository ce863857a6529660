"""A table of patients, with what is known about it."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from uuid import uuid4

import numpy as np
import pandas as pd


@dataclass(frozen=True, eq=False)
class Cohort:
    name: str
    table: pd.DataFrame  # a row for each patient
    _: KW_ONLY
    notes: tuple[str, ...] = ()  # what was left out or read as missing
    units: Mapping[str, str] = field(default_factory=dict)  # by column, where the header doesn't say
    levels: tuple[str, ...] = ()  # texts, such as NA, that were not read as blanks
    decimal_marks: tuple[str, ...] = ()  # those in use in its file
    written: pd.DataFrame | None = None  # the cells before they were typed, if they were asked for
    credit: str = ""
    synthetic: bool = False
    flow: tuple[tuple[str, int], ...] = ()  # if it was extracted: the stays at first, then each exclusion
    key: str = field(default_factory=lambda: uuid4().hex)

    def only(self, rows: np.ndarray) -> "Cohort":
        """The patients that `rows` flags."""
        return replace(self, table=self.table[rows])
