"""Between the product's tables and the DataFrames of the Python API and of Parquet files.

Only there do notes, units and levels travel in `DataFrame.attrs`, which pandas drops at a merge.
"""

from collections.abc import Sequence

import pandas as pd

from mindmerge_core.cohort.cohort import Cohort
from mindmerge_core.cohort.column_types import type_columns
from mindmerge_core.cohort.raw_table import RawTable


def raw_table(frame: pd.DataFrame) -> RawTable:
    cells = frame.copy(deep=False)
    cells.attrs = {}
    # Another program may keep something else under the same names.
    units = frame.attrs.get("units")
    return RawTable(
        cells,
        notes=_texts(frame.attrs.get("notes")),
        units=units if isinstance(units, dict) else {},
        levels=_texts(frame.attrs.get("levels")),
    )


def _texts(value: object) -> tuple[str, ...]:
    return tuple(map(str, value)) if isinstance(value, list | tuple) else ()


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
