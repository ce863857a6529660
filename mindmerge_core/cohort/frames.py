"""Between the product's tables and the DataFrames of the Python API and of Parquet files.

Only there do notes, units, levels and lost cells travel in `DataFrame.attrs`, which pandas drops at a merge.
"""

from collections.abc import Sequence

import pandas as pd

from mindmerge_core.cohort.cohort import Cohort
from mindmerge_core.cohort.column_types import type_columns
from mindmerge_core.cohort.lost_cells import LostCells
from mindmerge_core.cohort.raw_table import RawTable

_WRITTEN = "written"
_MARKS = "decimal_marks"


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


def with_lost_cells(frame: pd.DataFrame, raw: RawTable, cohort: Cohort) -> pd.DataFrame:
    """`frame` remembers the bounds and words that typing `raw` turned into numbers and blanks."""
    if lost := LostCells.between(raw.cells, cohort.table, cohort.decimal_marks):
        frame.attrs[_WRITTEN] = lost
    return frame


def with_decimal_marks(frame: pd.DataFrame, cohort: Cohort) -> pd.DataFrame:
    frame.attrs[_MARKS] = list(cohort.decimal_marks)
    return frame


def patients_from_frame(frame: pd.DataFrame, headers: Sequence[str]) -> tuple[Cohort, list[str]]:
    """The patients, with the cells under `headers` as written, and the columns where that failed."""
    raw = raw_table(frame)
    cells = raw.cells
    marks = _texts(frame.attrs.get(_MARKS))
    failed: list[str] = []
    if isinstance(lost := frame.attrs.get(_WRITTEN), LostCells):
        cells, failed = lost.restore(cells, headers)
        marks = lost.marks
    return Cohort("", cells, units=raw.units, decimal_marks=marks), failed


def with_notes(table: pd.DataFrame, notes: Sequence[str]) -> pd.DataFrame:
    frame = table.copy(deep=False)
    frame.attrs = {"notes": list(notes)}
    return frame
