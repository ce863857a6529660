"""Excel and OpenDocument workbooks."""

import pandas as pd

from mindmerge_core.cohort.confinement import confined
from mindmerge_core.cohort.sheet_cells import list_sheets, load_sheet

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")


def sheet_names(data: bytes) -> list[str]:
    """A damaged workbook has none."""
    try:
        return confined(list_sheets, data, file_size=len(data))
    except OSError:
        return []


def read_sheet(data: bytes, name: str | None) -> tuple[pd.DataFrame, list[str]]:
    """The named sheet, or else the largest, as a grid of text, and notes."""
    sheet = confined(load_sheet, data, name, file_size=len(data))
    notes = []
    if sheet.n_compared > 1:
        notes.append(f"Read the largest of {sheet.n_compared} sheets, {sheet.name!r}.")
    return pd.DataFrame(sheet.rows, dtype="str"), notes
