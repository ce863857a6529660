"""Excel and OpenDocument workbooks."""

import io
import zipfile
import zlib

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook

from mindmerge_core.cohort.limits import check_shape, check_workbook
from mindmerge_core.errors import InputError

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")


def sheet_names(data: bytes) -> list[str]:
    try:
        return _open(data).sheet_names
    except (CalamineError, zipfile.BadZipFile, zlib.error):
        return []


def read_sheet(data: bytes, sheet: str | None) -> tuple[pd.DataFrame, list[str]]:
    """The named sheet, or else the largest, as a grid of text, and notes."""
    book = _open(data)
    if sheet is not None and sheet not in book.sheet_names:
        raise InputError(f"There is no sheet {sheet!r}. The workbook has {', '.join(book.sheet_names)}.")
    sheets = [
        book.get_sheet_by_name(name, load_merged_cells=False)
        for name in ([sheet] if sheet else book.sheet_names)
    ]
    largest = max(sheets, key=lambda each: each.height * each.width)
    check_shape(largest.height - 1, largest.width)
    grid = pd.DataFrame([[_cell_text(cell) for cell in row] for row in largest.iter_rows()], dtype="str")
    notes = []
    if len(sheets) > 1:
        notes.append(f"Read the largest of {len(sheets)} sheets, {largest.name!r}.")
    return grid, notes


def _open(data: bytes) -> CalamineWorkbook:
    check_workbook(data)
    return CalamineWorkbook.from_filelike(io.BytesIO(data))


def _cell_text(cell: object) -> str:
    if not isinstance(cell, float):
        return str(cell)
    text = f"{cell:.15g}"
    # A fourth decimal keeps a stored 1.234 from being taken for thousands.
    return text + "0" if text[-4:-3] == "." and "e" not in text else text
