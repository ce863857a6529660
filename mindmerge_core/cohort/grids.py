"""Finding the table in a grid of cells: its header, and the rows that are patients."""

import re

import numpy as np
import pandas as pd

from mindmerge_core.errors import InputError
from mindmerge_core.variables.cells import BLANKS, tidy

_SUMMARY = re.compile(r"(grand )?(totals?|sum|mean|average|median)\b:?", re.IGNORECASE)
_NUMERIC = re.compile(r"[<>≤≥+\-−]? ?[\d.,]*\d[\d.,]*")
_LOOKED_AT = 60


def find_table(grid: pd.DataFrame, every_row: bool = False) -> pd.DataFrame:
    """The patients' rows under their headers. `attrs` holds the notes, and the units if a row gave them."""
    filled = np.column_stack([grid[column].str.strip().ne("").to_numpy() for column in grid] or [[]])
    used = np.flatnonzero(filled.any(axis=1))
    n_empty = int(np.ptp(used)) + 1 - len(used) if len(used) else 0
    grid = grid.loc[filled.any(axis=1), filled.any(axis=0)]
    filled = filled[filled.any(axis=1)][:, filled.any(axis=0)]
    if grid.empty:
        raise InputError("The file is empty.")
    widths = filled.sum(axis=1)
    top = 0 if every_row else _header_row(grid, widths[:_LOOKED_AT])
    header = [tidy(cell) for cell in grid.iloc[top]]
    notes = [f"{top} row(s) above the header were left out."] * bool(top)
    notes += [f"{n_empty:,} empty row(s) were left out."] * bool(n_empty)
    if all(_NUMERIC.fullmatch(cell) for cell in header if cell) and len(set(header)) < len(header):
        raise InputError("The first row holds numbers, not column names. Add a header row.")
    body = grid.iloc[top + 1 :]
    widths = widths[top + 1 :]
    is_repeat = (body.iloc[:, 0] == grid.iloc[top, 0]) & (body.iloc[:, -1] == grid.iloc[top, -1])
    is_repeat[is_repeat] = (body[is_repeat] == grid.iloc[top]).all(axis=1)
    if is_repeat.any() and not every_row:
        notes.append(f"{is_repeat.sum()} repeat(s) of the header were left out.")
        body = body[~is_repeat]
        widths = widths[~is_repeat.to_numpy()]
    units = {} if every_row else _units_row(body, header)
    is_ruled = (
        len(body) > 1 and not every_row and all(re.fullmatch("[-–—=]*", tidy(cell)) for cell in body.iloc[0])
    )
    if units or is_ruled:
        notes.append("The row under the header was read as units.")
        body = body.iloc[1:]
        widths = widths[1:]
    while not every_row and len(body) > 1 and _is_footer(body, widths[len(body) - 1]):
        notes.append("A total or a footnote under the table was left out.")
        body = body.iloc[:-1]
    names = [name or f"column {position + 1}" for position, name in enumerate(header)]
    table = body.set_axis(names, axis=1).reset_index(drop=True)
    table.attrs = {"notes": notes, "units": units}
    return table


def _header_row(grid: pd.DataFrame, widths: np.ndarray) -> int:
    """The first row that is about as full as the fullest. One header may be blank, above a row index."""
    widest = int(widths.max())
    return int(np.argmax(widths >= (widest if widest <= 3 and widths[0] == 1 else widest - 1 - widest // 10)))


def _numeric_columns(rows: pd.DataFrame) -> np.ndarray:
    cells = rows.map(tidy)
    numbers = cells.map(lambda cell: bool(_NUMERIC.fullmatch(cell))).sum()
    return (numbers > 0.8 * cells.map(lambda cell: cell.lower() not in BLANKS).sum()).to_numpy()


def _is_wording(cell: str) -> bool:
    return cell.lower() not in BLANKS and not _NUMERIC.fullmatch(cell)


def _units_row(body: pd.DataFrame, header: list[str]) -> dict[str, str]:
    """The first row's cells, if it has words and no number in the columns that are numeric below it."""
    if len(body) < 3:
        return {}
    cells = [tidy(cell) for cell in body.iloc[0]]
    above_numbers = np.array(cells)[_numeric_columns(body.iloc[1:_LOOKED_AT])]
    if any(map(_NUMERIC.fullmatch, above_numbers)) or sum(map(_is_wording, above_numbers)) < min(
        2, len(above_numbers) or 1
    ):
        return {}
    return {name: cell.strip("()[]") for name, cell in zip(header, cells, strict=True) if _is_wording(cell)}


def _is_footer(body: pd.DataFrame, width: int) -> bool:
    cells = [tidy(cell) for cell in body.iloc[-1]]
    position = next(position for position, cell in enumerate(cells) if cell)
    above = body.iloc[-_LOOKED_AT:-1, [position]]
    if cells[position] in set(above.iloc[:, 0].map(tidy)) or not _is_wording(cells[position]):
        return False
    if width == 1 < len(cells):
        return (
            bool(_numeric_columns(above)[0])
            or cells[position].count(" ") >= 2
            or bool(_SUMMARY.match(cells[position]))
        )
    return bool(_SUMMARY.fullmatch(cells[position]))
