"""The bounds and words that a column of floats can't hold, kept so that scoring can read them."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd

from mindmerge_core.variables.cells import BLANKS, distinct_texts, is_bound


class LostCells(dict[str, int]):
    """By column, their number. That is all that pandas writes to a Parquet file, whose `attrs` are JSON.

    A cell goes back only to its own row, which a hash of each typed cell proves.
    """

    cells: dict[str, pd.Series]  # by column: the cells, under their rows' positions
    hashes: pd.DataFrame
    marks: tuple[str, ...]

    @classmethod
    def between(cls, written: pd.DataFrame, typed: pd.DataFrame, marks: tuple[str, ...]) -> Self:
        lost = cls()
        lost.cells = {}
        lost.marks = marks
        for position, (header, column) in enumerate(typed.items()):
            cells = written.iloc[:, position]
            if cells.dtype.kind not in "iufMmb" and (is_lost := _is_lost(cells, column)).any():
                lost.cells[header] = cells[is_lost]
                lost[header] = int(is_lost.sum())
        lost.hashes = _hashes(typed if lost else typed[[]])
        return lost

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """pandas copies `attrs` at every step, and this never changes."""
        return self

    def restore(self, table: pd.DataFrame, headers: Sequence[str]) -> tuple[pd.DataFrame, list[str]]:
        """The table with the lost cells under `headers`, and the columns whose cells could not be placed."""
        known = [header for header in dict.fromkeys(headers) if header in self.hashes and header in table]
        affected = [header for header in known if header in self.cells]
        if not affected:
            return table, []
        rows = self._original_rows(table[known])
        if rows is None:
            return table, affected
        table = table.copy(deep=False)
        for header in affected:
            cells = self.cells[header].reindex(rows).to_numpy(object)
            table[header] = np.where(pd.isna(cells), table[header].to_numpy(object), cells)
        return table, []

    def _original_rows(self, table: pd.DataFrame) -> np.ndarray | None:
        """Each row's position when it was read: its label, unless the index was replaced."""
        now = _hashes(table).to_numpy()
        then = self.hashes[table.columns].to_numpy()
        labels = self.hashes.index.get_indexer(table.index.to_flat_index())
        if (labels >= 0).all() and np.array_equal(then[labels], now):
            return labels
        return np.arange(len(now)) if np.array_equal(then, now) else None


def _is_lost(cells: pd.Series, typed: pd.Series) -> np.ndarray:
    positions, texts = distinct_texts(cells)
    is_lost = typed.isna().to_numpy() & ~texts.str.lower().isin(BLANKS).to_numpy()[positions]
    return is_lost | is_bound(texts)[positions] if typed.dtype.kind == "f" else is_lost


def _hashes(table: pd.DataFrame) -> pd.DataFrame:
    """Too short to give away a name whose column the user has dropped."""
    hashes = {
        header: pd.util.hash_pandas_object(
            column.astype("str") if column.dtype == object else column, index=False
        )
        .to_numpy()
        .astype(np.uint16)
        for header, column in table.items()
    }
    return pd.DataFrame(hashes, pd.RangeIndex(len(table)))
