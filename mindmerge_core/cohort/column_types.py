"""From cells of text to columns of numbers or of levels, with a note of every change."""

from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd

from mindmerge_core.errors import InputError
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


def type_columns(
    frame: pd.DataFrame, decimal: str | None = None, levels: Collection[str] = ()
) -> pd.DataFrame:
    """The frame with each column as floats, text or dates. What was changed joins `attrs["notes"]`."""
    if decimal not in (None, ".", ","):
        raise InputError(f"The decimal mark must be '.' or ',', not {decimal!r}.")
    names = [str(name) for name in frame.columns]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(f"Two columns are called {repeated[0]!r}. Give each its own name.")
    columns = {name: frame.iloc[:, position] for position, name in enumerate(names)}
    texts = {name: distinct_texts(column) for name, column in columns.items() if _holds_text(column)}
    marks = (
        {decimal} if decimal else {mark for _, distinct in texts.values() for mark in decimal_marks(distinct)}
    )
    notes = list(frame.attrs.get("notes", []))
    for name, column in columns.items():
        if name in texts:
            columns[name] = _type_column(
                name, *texts[name], marks, {*levels, *frame.attrs.get("levels", ())}, notes
            ).set_axis(frame.index)
        elif pd.api.types.is_numeric_dtype(column):
            columns[name] = column.astype(float).replace([np.inf, -np.inf], np.nan)
    typed = pd.DataFrame(columns, index=frame.index)
    typed.attrs = {**frame.attrs, "notes": notes, "levels": [*levels, *frame.attrs.get("levels", ())]}
    return typed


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
        has_other = any(text not in markers for text in texts[written])
        what = ", ".join([*map(repr, markers), *["text that is not a number"] * has_other])
        notes.append(f"{name}: {counts[written].sum():,} read as missing ({what}).")
