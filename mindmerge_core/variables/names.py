"""Finding the column or variable that a user means."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from mindmerge_core.errors import InputError
from mindmerge_core.variables.catalogue import recognise
from mindmerge_core.variables.cells import tidy


def find_name(wanted: str, names: Iterable[str], what: str = "column") -> str:
    """The name that `wanted` means, whatever its letter case and spacing."""
    known = list(names)
    text = str(wanted)
    if text in known:
        return text
    same = [name for name in known if is_same_name(name, text)]
    if not same:
        concept, unit = recognise(text)
        if concept and not unit:
            same = [name for name in known if recognise(name)[0] == concept]
    if len(same) == 1:
        return same[0]
    close = same or get_close_matches(text, known, 1)
    if close:
        raise InputError(f"There is no {what} {wanted!r}. Did you mean {close[0]!r}?")
    raise InputError(f"There is no {what} {wanted!r}. There are: {shortlist(known)}.")


def is_same_name(first: str, second: str) -> bool:
    return tidy(first).casefold() == tidy(second).casefold()


def shortlist(names: Sequence[str], most: int = 12) -> str:
    if len(names) > most:
        return f"{', '.join(names[:most])}, …"
    return ", ".join(names)
