"""A table whose cells are not typed yet."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd


@dataclass(frozen=True, eq=False)
class RawTable:
    cells: pd.DataFrame
    notes: tuple[str, ...] = ()  # what was left out on the way from the file
    units: Mapping[str, str] = field(default_factory=dict)  # by column, if a row under the header gave them
    levels: tuple[str, ...] = ()  # texts, such as NA, that are not to be read as blanks
