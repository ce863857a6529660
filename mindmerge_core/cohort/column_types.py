"""From cells of text to columns of numbers or of levels, with a note of every change."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from mindmerge_core.cohort.cohort import Cohort
from mindmerge_core.cohort.raw_table import RawTable
from mindmerge_core.errors import InputError
from mindmerge_core.runtime.checks import check_decimal_mark
from mindmerge_core.variables.cells import (
    BLANKS,
    BLANKS_AMONG_NUMBERS,
    decimal_marks,
    distinct_texts,
    is_bound,
    level_key,
    parse_numbers,
)

# A column with no more distinct values than this can be a set of categories.
FEW_VALUES = 12
# A column with more distinct values is numeric if this share of its cells are numbers.
MOSTLY = 0.8


def type_columns(raw: RawTable, name: str, decimal: str | None = None) -> Cohort:
    """A cohort with each column as floats, text or dates. What was changed joins its notes."""
    columns = _named_columns(raw)
    texts = {header: distinct_texts(column) for header, column in columns.items() if _holds_text(column)}
    marks = _marks((distinct for _, distinct in texts.values()), decimal)
    notes = list(raw.notes)
    for header, column in columns.items():
        if header in texts:
            positions, distinct = texts[header]
            typed = _type_column(
                header, positions, distinct, marks=marks, levels=set(raw.levels), notes=notes
            )
            columns[header] = typed.set_axis(raw.cells.index)
        elif pd.api.types.is_numeric_dtype(column):
            columns[header] = column.astype(float).replace([np.inf, -np.inf], np.nan)
    table = pd.DataFrame(columns, index=raw.cells.index)
    return Cohort(name, table, notes=tuple(notes), units=raw.units, levels=raw.levels, decimal_marks=marks)


def untyped_cohort(raw: RawTable, name: str, decimal: str | None = None) -> Cohort:
    """A cohort whose cells are as they were written, for each variable of a model to read its own."""
    columns = _named_columns(raw)
    marks = _marks(
        (distinct_texts(column)[1] for column in columns.values() if column.dtype == "str"), decimal
    )
    table = raw.cells.set_axis(list(columns), axis=1)
    return Cohort(name, table, notes=raw.notes, units=raw.units, levels=raw.levels, decimal_marks=marks)


def _named_columns(raw: RawTable) -> dict[str, pd.Series]:
    headers = [str(header) for header in raw.cells.columns]
    if repeated := [header for header in headers if headers.count(header) > 1]:
        raise InputError(f"Two columns are called {repeated[0]!r}. Give each its own name.")
    return {header: raw.cells.iloc[:, position] for position, header in enumerate(headers)}


def _marks(columns: Iterable[pd.Series], decimal: str | None) -> tuple[str, ...]:
    """The decimal mark that the user gave, or else those that the columns' texts prove."""
    check_decimal_mark(decimal)
    if decimal:
        return (decimal,)
    return tuple(sorted({mark for texts in columns for mark in decimal_marks(texts)}))


def _holds_text(column: pd.Series) -> bool:
    return pd.api.types.is_bool_dtype(column) or column.dtype.kind not in "iufMm"


def _type_column(
    name: str,
    positions: np.ndarray,
    texts: pd.Series,
    marks: Iterable[str],
    levels: set[str],
    notes: list[str],
) -> pd.Series:
    counts = np.bincount(positions, minlength=len(texts))
    lower = texts.str.lower()
    lower = lower.mask(lower.isin([level.lower() for level in levels if level]), "a level")
    blank = lower.isin(BLANKS).to_numpy()
    doubtful = lower.isin(BLANKS_AMONG_NUMBERS).to_numpy()
    numbers = parse_numbers(texts, name, marks)
    filled = ~blank & ~doubtful
    is_number = ~np.isnan(numbers)
    if filled.sum() <= FEW_VALUES:
        # "<5" beside "5-12", or "2+" beside 0 and 1, names a level.
        numeric = filled.any() and (is_number & ~is_bound(texts))[filled].all()
    else:
        numeric = counts[is_number].sum() >= MOSTLY * counts[filled].sum()
    if numeric and not texts.str.fullmatch(r"0\d+").any():
        _note_blanks(name, texts, counts, ~is_number, notes)
        return pd.Series(numbers[positions])
    if filled.sum() <= FEW_VALUES and {level_key(text) for text in texts[filled]} in ({"0", "1"}, {"f", "m"}):
        blank = ~filled
    _note_blanks(name, texts, counts, blank, notes)
    return _one_spelling(texts, counts).mask(blank).take(positions)


def _one_spelling(texts: pd.Series, counts: np.ndarray) -> pd.Series:
    """Each level in its commonest spelling."""
    if len(texts) > 1000:
        return texts
    spellings = pd.DataFrame({"text": texts, "key": texts.map(level_key), "count": counts})
    spellings["count"] = spellings.groupby("text")["count"].transform("sum")
    commonest = spellings.sort_values(["count", "text"], ascending=False).drop_duplicates("key")
    return spellings["key"].map(commonest.set_index("key")["text"]).astype("str")


def _note_blanks(
    name: str, texts: pd.Series, counts: np.ndarray, blank: np.ndarray, notes: list[str]
) -> None:
    written = blank & (texts != "").to_numpy()
    if written.any():
        # Free text in a numeric column could identify a patient, so only the known markers are quoted.
        markers = sorted({text for text in texts[written] if text.lower() in BLANKS | BLANKS_AMONG_NUMBERS})
        kinds = [repr(marker) for marker in markers]
        if any(text not in markers for text in texts[written]):
            kinds.append("text that is not a number")
        what = ", ".join(kinds)
        notes.append(f"{name}: {counts[written].sum():,} read as missing ({what}).")
