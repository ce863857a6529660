"""Between the product's tables and the DataFrames of the Python API and of Parquet files.

Only there do notes, units and levels travel in `DataFrame.attrs`, which pandas drops at a merge.
"""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from mindmerge_core.cohort.cohort import Cohort
from mindmerge_core.cohort.column_types import type_columns
from mindmerge_core.cohort.raw_table import RawTable


def raw_table(frame: pd.DataFrame) -> RawTable:
    cells = frame.copy(deep=False)
    cells.attrs = {}
    return RawTable(
        cells,
        notes=tuple(_attribute(frame, "notes", list)),
        units=_attribute(frame, "units", dict),
        levels=tuple(_attribute(frame, "levels", list)),
    )


def _attribute(frame: pd.DataFrame, name: str, kind: type) -> Any:
    """Another program may keep something else under the same name."""
    value = frame.attrs.get(name)
    return value if isinstance(value, kind) else kind()


def cohort_from_frame(frame: pd.DataFrame, name: str = "") -> Cohort:
    return type_columns(raw_table(frame), name)


def frame_from_cohort(cohort: Cohort) -> pd.DataFrame:
    frame = with_notes(cohort.table, cohort.notes)
    frame.attrs["units"] = dict(cohort.units)
    frame.attrs["levels"] = list(cohort.levels)
    return frame


def with_notes(table: pd.DataFrame, notes: Sequence[str]) -> pd.DataFrame:
    frame = table.copy(deep=False)
    frame.attrs = {"notes": list(notes)}
    return frame
