"""Which columns can't be variables of the network, and why."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from mindmerge_core.cohort.column_types import FEW_VALUES
from mindmerge_core.errors import InputError
from mindmerge_core.variables.catalogue import recognise
from mindmerge_core.variables.cells import level_key
from mindmerge_core.variables.variable import MAX_STATES

MOST_MISSING = 0.75
IDENTIFIER = "an identifier"
_ID_NAME = re.compile(
    r"(^| )(id|mrn|identifier|index|unnamed \d+)$"
    r"|^(patient|record|subject|stay|case|encounter|admission)( ?(no|nr|nbr|num|number)|\w*id)?$"
)
_DATE_NAME = re.compile(r"date|\b(dob|born|birth|admitted|admission|discharged?|time)\b")
# A spreadsheet keeps the years 1927 to 2064 as these numbers of days.
_DAY_NUMBERS = (10_000, 60_000)
_SITE = re.compile(r"(site|hospital|centre|center)( ?(id|no|number|name|code))?")
_FOLLOW_UP = re.compile(r"time|fu ?time|los|.*(follow ?up|length of stay|survival|(time|days|months) to).*")
_DATE = (
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(\d\d)?"
    r"|\d\d?[- ][A-Za-z]{3,9}[- ]\d{2,4}|[A-Za-z]{3,9}\.? \d\d?,? \d{4})([T ,].*)?"
)
_OUTCOME_NAMES = ("aki", "death", "outcome", "event", "target", "label")
_EVENT_WORDS = {
    "1",
    "positive",
    "pos",
    "present",
    "dead",
    "died",
    "death",
    "deceased",
    "expired",
    "case",
    "event",
}


def _words(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()))


def why_unusable(name: str, column: pd.Series) -> str | None:
    """Why the column can't be a variable, even on request."""
    filled = column.dropna()
    n_values = filled.nunique()
    if filled.empty:
        return "empty"
    if n_values < 2 and len(filled) < len(column):
        return "the same for every patient who has a value"
    if n_values < 2:
        return "the same for every patient"
    is_text = column.dtype.kind not in "fMm"
    if column.dtype.kind in "Mm" or (is_text and filled.iloc[:200].str.fullmatch(_DATE).mean() > 0.8):
        return "a date"
    if is_text and n_values > MAX_STATES:
        looks_like_id = _ID_NAME.search(_words(name)) or (
            not filled.iloc[:200].str.contains(" ").any() and n_values == len(filled)
        )
        return IDENTIFIER if looks_like_id else f"free text, or more than {MAX_STATES} categories"
    return None


def why_unwise(name: str, column: pd.Series, events: pd.Series | None) -> str | None:
    """Why the column is set aside unless the user asks for it. `events` flags the outcome's event."""
    filled = column.dropna()
    n_values = filled.nunique()
    if _DATE_NAME.search(_words(name)) and column.dtype.kind == "f" and filled.between(*_DAY_NUMBERS).all():
        return "a date"
    if _SITE.fullmatch(_words(name)) and n_values > FEW_VALUES:
        return "a site with many values, which only validation uses"
    if _ID_NAME.search(_words(name)) and n_values > min(MAX_STATES, len(filled) / 4):
        return IDENTIFIER
    if n_values == len(column) >= 10 and not recognise(name)[0]:
        steps = np.diff(np.sort(filled)) if column.dtype.kind == "f" else np.ones(1)
        if (steps == 1).all():
            return IDENTIFIER
    if (missing := 1 - len(filled) / len(column)) > MOST_MISSING:
        return f"{missing:.0%} missing"
    return None if events is None else _why_gives_away(name, column, events)


def _why_gives_away(name: str, column: pd.Series, events: pd.Series) -> str | None:
    words = _words(name)
    outcome = _words(str(events.name))
    if _FOLLOW_UP.fullmatch(words):
        return "a follow-up time, which gives the outcome away"
    if re.fullmatch(rf"({re.escape(outcome)}|kdigo) (stage|onset|time|day|date|grade|severity).*", words):
        return "describes the outcome, so gives it away"
    groups = pd.factorize(column)[0] + 1
    if groups.max() >= min(MAX_STATES, len(column) / 10):
        groups = groups.clip(max=1)
    table = np.bincount(2 * groups + events.to_numpy(), minlength=2 * groups.max() + 2).reshape(-1, 2)
    if table.min(axis=1).sum() <= 0.02 * table.sum(axis=0).min():
        return "all but a copy of the outcome"
    return None


def is_id_name(name: str) -> bool:
    """Whether a header names an id of rows or patients, rather than of sites."""
    return bool(_ID_NAME.search(_words(name)) and not _SITE.fullmatch(_words(name)))


def id_column(table: pd.DataFrame) -> str | None:
    return next(filter(is_id_name, table), None)


def patient_column(table: pd.DataFrame) -> str | None:
    """The id that says which rows are one person: a patient's before a stay's."""
    ids = [
        name for name in table if is_id_name(name) and table[name].nunique() > min(MAX_STATES, len(table) / 4)
    ]
    return min(ids, key=lambda name: not re.search("patient|subject|mrn|person", name.lower()), default=None)


def site_column(table: pd.DataFrame) -> str | None:
    return next((name for name in table if _SITE.fullmatch(_words(name)) and table[name].nunique() > 1), None)


def suggest_outcome(cohort: pd.DataFrame) -> str | None:
    """The two-valued column that looks most like an outcome, for the user to confirm."""
    binary = [name for name in cohort if cohort[name].nunique() == 2]
    for wanted in _OUTCOME_NAMES:
        for name in binary:
            concept = recognise(name)[0]
            if wanted in _words(name).split() or (concept and concept.key == wanted):
                return name
    return cohort.columns[-1] if cohort.columns[-1] in binary else None


def suggest_event(name: str, counts: dict[str, int]) -> str:
    """The state that means "it happened": yes, true or 1, or else the rarer of two."""
    if len(counts) != 2:
        states = ", ".join(list(counts)[:8])
        raise InputError(
            f"The outcome {name!r} has {len(counts)} states ({states}). Say which one is the event."
        )
    rarer = min(reversed(counts), key=counts.__getitem__)
    return next((state for state in counts if means_yes(state, counts)), rarer)


def means_yes(state: str, states: Iterable[str]) -> bool:
    """Whether, of two states, this one says by its spelling that the thing happened."""
    key = level_key(state)
    other = next(level_key(each) for each in states if each != state)
    return {key, other} != {"1", "2"} and (
        key in _EVENT_WORDS or bool(re.match(r"0$|(no|not|non|without)\b", other))
    )


def copied_rows(table: pd.DataFrame) -> np.ndarray | None:
    """A number for each row, shared by exact copies. None if coarse rows could match by chance."""
    fine = [
        name
        for name in table
        if table[name].dtype.kind == "f" and table[name].head(2000).nunique() > 2 * FEW_VALUES
    ]
    if len(fine) < 4:
        return None
    hashes = pd.util.hash_pandas_object(table, index=False).to_numpy()
    is_coarse = table[fine].notna().sum(axis=1).to_numpy() < 4
    return pd.factorize(np.where(is_coarse, np.arange(len(table), dtype=np.uint64), hashes))[0]
