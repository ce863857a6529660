"""Finding the table in a grid of cells: its header, and the rows that are patients."""

import re

import numpy as np
import pandas as pd

from mindmerge_core.cohort.raw_table import RawTable
from mindmerge_core.errors import InputError
from mindmerge_core.variables.catalogue import recognise
from mindmerge_core.variables.cells import BLANKS, tidy

_SUMMARY = re.compile(r"(grand )?(totals?|sum|mean|average|median)\b:?", re.IGNORECASE)
_NUMERIC = re.compile(r"[<>≤≥+\-−]? ?[\d.,]*\d[\d.,]*")
_BAND = r"(low|normal|high|abnormal)( ?\([^()]*\))?|[<>]= ?[\d.,]+"
_BANDS = re.compile(rf"({_BAND})(( or |[;|,] ?)({_BAND}))?", re.IGNORECASE)
_RATIO = re.compile(r"[^\W\d]/\w|^%$")
_LOOKED_AT = 60
_UNITS_NOTE = "The row under the header was read as units."
_FOOTER_NOTE = "A total or a footnote under the table was left out."


def find_table(grid: pd.DataFrame, every_row: bool = False) -> RawTable:
    """The patients' rows under their headers. With `every_row`, only empty rows are left out."""
    grid, widths = _columns_in_use(grid)
    used = np.flatnonzero(widths)
    grid = grid.iloc[used]
    top, header, notes = _find_header(grid, widths[used], every_row)
    if n_empty := int(np.ptp(used) + 1 - len(used)):
        notes.append(f"{n_empty:,} empty row(s) were left out.")
    body = grid.iloc[top + 1 :]
    units: dict[str, str] = {}
    if not every_row:
        body = _without_repeats(body, grid.iloc[top], notes)
        units = _units_row(body, header)
        if units or _starts_with_rule(body):
            notes.append(_UNITS_NOTE)
            body = body.iloc[1:]
        while len(body) > 1 and _ends_with_footer(body):
            notes.append(_FOOTER_NOTE)
            body = body.iloc[:-1]
    return _named(body, header, notes, units)


def find_rows_to_score(grid: pd.DataFrame, every_row: bool = False) -> RawTable:
    """Every row under the header, empty ones too. Units and footers go only if they can't be a patient."""
    grid, widths = _columns_in_use(grid)
    used = np.flatnonzero(widths)
    top, header, notes = _find_header(grid.iloc[used[:_LOOKED_AT]], widths[used], every_row)
    start = used[top] + 1
    end = len(grid)
    filled = used[top + 1 :]
    units: dict[str, str] = {}
    if not every_row:
        if units := _certain_units(grid.iloc[filled[:_LOOKED_AT]], header):
            notes.append(_UNITS_NOTE)
            start = filled[0] + 1
        while len(filled) > 1 and _ends_with_certain_footer(grid.iloc[filled[-_LOOKED_AT:]]):
            notes.append(_FOOTER_NOTE)
            filled = filled[:-1]
            end = filled[-1] + 1
    return _named(grid.iloc[start:end], header, notes, units)


def _columns_in_use(grid: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
    """The grid without its empty columns, and the number of filled cells in each row."""
    filled = np.column_stack([grid[column].str.strip().ne("").to_numpy() for column in grid] or [[]])
    if not filled.any():
        raise InputError("The file is empty.")
    return grid.loc[:, filled.any(axis=0)], filled.sum(axis=1)


def _find_header(grid: pd.DataFrame, widths: np.ndarray, is_first: bool) -> tuple[int, list[str], list[str]]:
    """In a grid without empty rows: the header's position, its cells, and notes."""
    top = 0 if is_first else _header_row(widths[:_LOOKED_AT])
    header = [tidy(cell) for cell in grid.iloc[top]]
    if all(_NUMERIC.fullmatch(cell) for cell in header if cell) and len(set(header)) < len(header):
        raise InputError("The first row holds numbers, not column names. Add a header row.")
    return top, header, [f"{top} row(s) above the header were left out."] if top else []


def _named(body: pd.DataFrame, header: list[str], notes: list[str], units: dict[str, str]) -> RawTable:
    names = [name or f"column {position + 1}" for position, name in enumerate(header)]
    return RawTable(body.set_axis(names, axis=1).reset_index(drop=True), tuple(notes), units)


def _header_row(widths: np.ndarray) -> int:
    """The first row that is about as full as the fullest. One header may be blank, above a row index."""
    widest = int(widths.max())
    is_narrow_with_title = widest <= 3 and widths[0] == 1
    needed = widest if is_narrow_with_title else widest - 1 - widest // 10
    return int(np.argmax(widths >= needed))


def _without_repeats(body: pd.DataFrame, header: pd.Series, notes: list[str]) -> pd.DataFrame:
    # Comparing two columns first spares comparing every cell.
    is_repeat = (body.iloc[:, 0] == header.iloc[0]) & (body.iloc[:, -1] == header.iloc[-1])
    is_repeat[is_repeat] = (body[is_repeat] == header).all(axis=1)
    if not is_repeat.any():
        return body
    notes.append(f"{is_repeat.sum()} repeat(s) of the header were left out.")
    return body[~is_repeat]


def _starts_with_rule(body: pd.DataFrame) -> bool:
    return len(body) > 1 and all(re.fullmatch("[-–—=]*", tidy(cell)) for cell in body.iloc[0])


def _numeric_columns(rows: pd.DataFrame) -> np.ndarray:
    cells = rows.map(tidy)
    numbers = cells.map(lambda cell: bool(_NUMERIC.fullmatch(cell))).sum()
    return (numbers > 0.8 * cells.map(lambda cell: cell.lower() not in BLANKS).sum()).to_numpy()


def _is_wording(cell: str) -> bool:
    return cell.lower() not in BLANKS and not _NUMERIC.fullmatch(cell) and not _BANDS.fullmatch(cell)


def _units_row(body: pd.DataFrame, header: list[str]) -> dict[str, str]:
    """The first row's cells, if it has words and no number in the columns that are numeric below it."""
    if len(body) < 3:
        return {}
    cells = [tidy(cell) for cell in body.iloc[0]]
    above_numbers = np.array(cells)[_numeric_columns(body.iloc[1:_LOOKED_AT])]
    words_needed = 2 if len(above_numbers) > 1 else 1
    if any(map(_NUMERIC.fullmatch, above_numbers)) or sum(map(_is_wording, above_numbers)) < words_needed:
        return {}
    return _as_units(cells, header)


def _as_units(cells: list[str], header: list[str]) -> dict[str, str]:
    return {name: cell.strip("()[]") for name, cell in zip(header, cells, strict=True) if _is_wording(cell)}


def _certain_units(body: pd.DataFrame, header: list[str]) -> dict[str, str]:
    """The first row's cells, if one is plainly a unit. Other words may be a patient's findings."""
    if len(body) < 2:
        return {}
    cells = [tidy(cell) for cell in body.iloc[0]]
    units = _as_units(cells, header)
    measured = [(recognise(name)[0], unit) for name, unit in units.items()]
    is_known = any(concept and concept.unit_named(unit) for concept, unit in measured)
    if _units_row(body, header):
        above_numbers = np.array(cells)[_numeric_columns(body.iloc[1:])]
        is_units = is_known or any(_RATIO.search(cell) for cell in above_numbers if _is_wording(cell))
    else:
        is_units = is_known and not any(map(_NUMERIC.fullmatch, cells))
    return units if is_units else {}


def _ends_with_footer(body: pd.DataFrame) -> bool:
    cells = [tidy(cell) for cell in body.iloc[-1]]
    filled = [position for position, cell in enumerate(cells) if cell]
    first = cells[filled[0]]
    above = body.iloc[-_LOOKED_AT:-1, filled[:1]]
    if first in set(above.iloc[:, 0].map(tidy)) or not _is_wording(first):
        return False
    if len(filled) == 1 and len(cells) > 1:
        return bool(_numeric_columns(above)[0] or first.count(" ") >= 2 or _SUMMARY.match(first))
    return bool(_SUMMARY.fullmatch(first))


def _ends_with_certain_footer(body: pd.DataFrame) -> bool:
    """A total, or a sentence in the first column that is wordier than any name above it."""
    if not _ends_with_footer(body):
        return False
    first = next(filter(None, map(tidy, body.iloc[-1])))
    spaces = [tidy(cell).count(" ") for cell in body.iloc[:, 0]]
    is_sentence = spaces[-1] >= 2 + 2 * max(spaces[:-1]) and not re.match(r"[\d<>≤≥\[]", first)
    return bool(_SUMMARY.match(first)) or is_sentence
