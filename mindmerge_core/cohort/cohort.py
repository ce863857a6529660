"""A table of patients, with what is known about it."""

from dataclasses import dataclass, field
from uuid import uuid4

import pandas as pd


@dataclass(frozen=True, eq=False)
class Cohort:
    name: str
    table: pd.DataFrame
    credit: str = ""
    synthetic: bool = False
    flow: tuple[tuple[str, int], ...] = ()  # if it was extracted: the stays at first, then each exclusion
    key: str = field(default_factory=lambda: uuid4().hex)
