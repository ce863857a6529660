"""What a cell's text means: blank, a number, a bound, or one spelling of a level."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np
import pandas as pd

from mindmerge_core.errors import AmbiguousComma, InputError

BLANKS = frozenset(
    {"", "na", "n/a", "n.a.", "nan", "null", "<na>", "nat", "?", ".", "-", "--", "–", "—", "#n/a", "missing"}
)
# These are blanks among numbers or yes and no, but levels beside "mild" and "severe".
BLANKS_AMONG_NUMBERS = frozenset(
    {"none", "unknown", "not done", "not measured", "nd", "#div/0!", "#value!", "#null!"}
)
_SAME_LEVEL = {
    **dict.fromkeys(("no", "n", "false"), "0"),
    **dict.fromkeys(("yes", "y", "true"), "1"),
    **dict.fromkeys(("female", "woman"), "f"),
    **dict.fromkeys(("male", "man"), "m"),
}
_FULL_WIDTH = str.maketrans("０１２３４５６７８９．，－＋", "0123456789.,-+")
_BOUND = r"^(<=|>=|[<>≤≥])\s*"
_NUMBER = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?"
_EITHER = r"[+-]?[1-9]\d{0,2}[.,]\d{3}"
_DECIMAL_COMMA = r"[+-]?(?:\d*,\d+(?:[eE][+-]?\d+)?|\d{1,3}(?:\.\d{3})+,\d+|\d{1,3}(?:\.\d{3}){2,})"
_DECIMAL_POINT = r"[+-]?(?:\d*\.\d+(?:[eE][+-]?\d+)?|\d{1,3}(?:,\d{3})+\.\d+|\d{1,3}(?:,\d{3}){2,})"


def tidy(text: object) -> str:
    return " ".join(str(text).split())


def tidy_all(texts: pd.Series) -> pd.Series:
    return texts.astype("str").str.replace("[\\s\u00a0\u202f]+", " ", regex=True).str.strip()


def format_number(value: float) -> str:
    return f"{value:.15g}"


def level_key(value: object) -> str:
    """The same key for every spelling of one level: Yes, yes, TRUE and 1.0; M and "male "."""
    text = tidy(value).casefold()
    if re.fullmatch(r"[+-]?\d+\.0+", text):
        return text.partition(".")[0]
    return _SAME_LEVEL.get(text, text)


def _digits(texts: pd.Series) -> pd.Series:
    """Without a bound's sign, a per cent sign, or spaces and apostrophes between thousands."""
    if not texts.str.isascii().all():
        texts = texts.str.translate(_FULL_WIDTH)
    bare = (
        texts.str.replace(_BOUND, "", regex=True).str.replace("−", "-").str.replace(r" ?%$", "", regex=True)
    )
    grouped = bare.str.fullmatch(r"[+-]?\d{1,3}(?:[ '’]\d{3})+(?:[.,]\d+)?")
    return bare.mask(grouped, bare.str.replace("[ '’]", "", regex=True))


def decimal_marks(texts: pd.Series) -> set[str]:
    """The decimal marks that these texts prove to be in use. 1,234 and 1.234 prove nothing."""
    digits = _digits(texts)
    digits = digits[~digits.str.fullmatch(_EITHER)]
    patterns = {",": _DECIMAL_COMMA, ".": _DECIMAL_POINT}
    return {mark for mark, pattern in patterns.items() if digits.str.fullmatch(pattern).any()}


def parse_numbers(texts: pd.Series, column: str, marks: Iterable[str] = ()) -> np.ndarray:
    """Tidied texts as numbers, NaN where they are none. A bound becomes the nearest number that meets it.

    The column's own decimal mark settles what 1,234 means, and failing that the file's `marks`.
    """
    digits = _digits(texts)
    either = digits.str.fullmatch(_EITHER)
    commas = digits.str.fullmatch(_DECIMAL_COMMA) & ~either
    if either.any():
        in_use = decimal_marks(texts) or set(marks)
        unsettled = digits[either & digits.str.contains(",")]
        if len(in_use) != 1 and len(unsettled):
            text = unsettled.iloc[0]
            raise AmbiguousComma(
                f"In column {column!r}, the comma in {text!r} could mark decimals or thousands. "
                "Say which mark the file uses for decimals.",
                text,
            )
        commas |= either & (in_use == {","})
    pointed = digits.mask(commas, digits.str.replace(".", "").str.replace(",", "."))
    pointed = pointed.mask(
        pointed.str.fullmatch(_DECIMAL_POINT) | (either & ~commas), pointed.str.replace(",", "")
    )
    values = pointed.where(pointed.str.fullmatch(_NUMBER)).astype(float).to_numpy(copy=True)
    values[~np.isfinite(values)] = np.nan
    for sign, towards in (("<", -np.inf), (">", np.inf)):
        strict = (texts.str.startswith(sign) & ~texts.str.startswith(sign + "=")).to_numpy()
        values[strict] = np.nextafter(values[strict], towards)
    return values


def is_bound(texts: pd.Series) -> np.ndarray:
    return texts.str.match(_BOUND).to_numpy()


def bound_signs(texts: pd.Series) -> pd.Series:
    """Empty for a text that is no bound."""
    return texts.str.extract(_BOUND, expand=False).fillna("")


def distinct_texts(column: pd.Series) -> tuple[np.ndarray, pd.Series]:
    """Each cell's position among the column's distinct texts, and those texts, tidied. The last is blank."""
    try:
        positions, distinct = pd.factorize(column)
    except TypeError:
        # Lists can't be hashed.
        positions, distinct = pd.factorize(column.astype("str"))
    try:
        texts = pd.Series(distinct).astype("str")
    except UnicodeDecodeError:
        raise InputError(f"Column {column.name!r} holds binary data. Leave it out of the table.") from None
    texts = pd.concat([texts, pd.Series([""], dtype="str")], ignore_index=True)
    return np.where(positions < 0, len(distinct), positions), tidy_all(texts)


def folded(text: str) -> str:
    """Lower case, without accents, and with sub- and superscripts as digits."""
    return "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))
