"""A workbook's cells, from calamine. These functions run confined, so they do without pandas."""

import io
from functools import lru_cache
from typing import NamedTuple

from python_calamine import CalamineWorkbook

from mindmerge_core.cohort.limits import MAX_SHEET_CELLS, check_shape, check_workbook
from mindmerge_core.errors import InputError


class Sheet(NamedTuple):
    name: str
    rows: list[list[str]]
    n_compared: int  # the sheets of which it is the largest


def list_sheets(data: bytes) -> list[str]:
    return CalamineWorkbook.from_filelike(io.BytesIO(data)).sheet_names


def load_sheet(data: bytes, wanted: str | None) -> Sheet:
    """The named sheet, or else the largest."""
    check_workbook(data)
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    if wanted is not None and wanted not in book.sheet_names:
        raise InputError(f"There is no sheet {wanted!r}. The workbook has {', '.join(book.sheet_names)}.")
    names = [wanted] if wanted else book.sheet_names
    largest = book.get_sheet_by_name(names[0], load_merged_cells=False)
    n_cells = largest.height * largest.width
    for name in names[1:]:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        n_cells += sheet.height * sheet.width
        if n_cells > MAX_SHEET_CELLS:
            raise InputError(
                f"The workbook's sheets span over {MAX_SHEET_CELLS:,} cells. Name the one to read."
            )
        largest = max(largest, sheet, key=lambda each: each.height * each.width)
    check_shape(largest.height - 1, largest.width, MAX_SHEET_CELLS)
    # A value that many cells share is spelled and sent once.
    text_of = lru_cache(1 << 16, typed=True)(_cell_text)
    rows = [list(map(text_of, row)) for row in largest.iter_rows()]
    return Sheet(largest.name, rows, len(names))


def _cell_text(cell: object) -> str:
    if not isinstance(cell, float):
        return str(cell)
    text = f"{cell:.15g}"
    # A fourth decimal keeps a stored 1.234 from being taken for thousands.
    return text + "0" if text[-4:-3] == "." and "e" not in text else text
