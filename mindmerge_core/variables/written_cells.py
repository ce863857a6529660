"""Findings as they were written, taken apart as far as can be done without knowing their variable."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from math import inf
from numbers import Real
from sys import float_info
from typing import Any, Self

import numpy as np
import pandas as pd

from mindmerge_core.variables.cells import distinct_texts, format_number, parse_numbers, tidy

# A comma inside a label's parentheses, or between digits, does not part a list.
_BETWEEN_PARTS = re.compile(r"(?:[;|]| or |(?<!\d),|,(?! ?\d))(?![^(]*\))", re.IGNORECASE)
_BETWEEN_ITEMS = re.compile(r",(?![^(]*\))")
_LONGEST_LIST = 1000
_MOST_BRACKETS = 12


@dataclass(frozen=True, eq=False)
class WrittenCells:
    """A column's distinct cells. Each is a number, a text or a list; a text may spell a number or a bound."""

    positions: np.ndarray  # [row] -> its cell
    numbers: np.ndarray  # [cell]; NaN where it has none
    texts: pd.Series | None = (
        None  # [cell], tidied; empty for a number or a list, and None if all are numbers
    )
    lists: Mapping[int, tuple[Any, ...]] = field(default_factory=dict)  # by cell
    marks: Collection[str] = ()  # the decimal marks of the file

    @classmethod
    def of_column(cls, column: pd.Series, marks: Collection[str] = ()) -> Self:
        column = column.infer_objects()
        if column.dtype.kind in "iuf":
            return cls(np.arange(len(column)), column.to_numpy(float, na_value=np.nan))
        if column.dtype == object:
            return cls.of_values(column.tolist(), str(column.name), marks)
        if isinstance(column.dtype, pd.CategoricalDtype) and column.cat.categories.dtype != "str":
            return cls.of_column(column.astype(object), marks)
        positions, texts = distinct_texts(column)
        return cls(positions, _numbers_in(texts, str(column.name), marks), texts, marks=marks)

    @classmethod
    def of_values(cls, values: Iterable[Any], name: str, marks: Collection[str] = ()) -> Self:
        """Python's objects, of any mix. A number stays one, since as text 1.234 could be thousands."""
        hashable = pd.Series(list(map(_hashable, values)), dtype=object)
        positions, distinct = pd.factorize(hashable, use_na_sentinel=False)
        numbers = np.array([cell if isinstance(cell, float) else np.nan for cell in distinct])
        lists = {at: cell for at, cell in enumerate(distinct) if isinstance(cell, tuple)}
        texts = pd.Series([tidy(cell) if isinstance(cell, str) else "" for cell in distinct], dtype="str")
        numbers = np.where(np.isnan(numbers), _numbers_in(texts, name, marks), numbers)
        return cls(positions, numbers, texts, lists, marks)

    def signs(self) -> np.ndarray:
        """Each cell's first character, a bound's being <, ≤, > or ≥. Where there can be none, one blank."""
        if self.texts is None or np.isnan(self.numbers).all():
            return np.array([""])
        starts = self.texts.str.slice(0, 2).str.replace("<=", "≤").str.replace(">=", "≥")
        return starts.to_numpy("U1")


def _numbers_in(texts: pd.Series, name: str, marks: Collection[str]) -> np.ndarray:
    """Parsing takes milliseconds, which a column of words is spared."""
    if texts.str.contains("[0-9０-９]").any():
        return parse_numbers(texts, name, marks)
    return np.full(len(texts), np.nan)


def _is_number(value: Any) -> bool:
    return isinstance(value, Real | Decimal) and not isinstance(value, bool)


def _is_list(value: Any) -> bool:
    return pd.api.types.is_list_like(value) and not isinstance(value, Mapping)


def as_text(value: Any) -> str:
    """How a note or a message shows a finding."""
    if _is_list(value):
        return f"[{', '.join(map(as_text, value))}]"
    return format_number(value) if isinstance(value, float) else tidy(value)


def _hashable(value: Any) -> float | str | tuple[Any, ...]:
    if isinstance(value, str | float):
        return value
    if _is_list(value):
        return tuple(map(_hashable, value))
    if _is_number(value):
        return inf if isinstance(value, int) and abs(value) > float_info.max else float(value)
    return "" if value is None or value is pd.NA or value is pd.NaT else str(value)


def listed_in(text: str) -> tuple[str, ...]:
    """The parts of "low; high", "low or high" or "['low', 'high']". A text that is no list has none."""
    if len(text) > _LONGEST_LIST or text.count("[") > _MOST_BRACKETS:
        return ()
    if text.startswith("[") and text.endswith("]"):
        parts = _BETWEEN_ITEMS.split(text[1:-1])
    elif len(parts := _BETWEEN_PARTS.split(text)) == 1:
        return ()
    return tuple(filter(None, (part.strip(" '\"") for part in parts)))
