"""Finding the column or variable that a user means."""

from collections.abc import Iterable
from difflib import get_close_matches

from mindmerge_core.errors import InputError
from mindmerge_core.variables.catalogue import recognise
from mindmerge_core.variables.cells import tidy


def find_name(wanted: str, names: Iterable[str], what: str = "column") -> str:
    """The name that `wanted` means, whatever its letter case and spacing."""
    known = list(names)
    if wanted in known:
        return wanted
    same = [name for name in known if tidy(name).casefold() == tidy(wanted).casefold()]
    if not same and (concept := recognise(str(wanted))[0]) and not recognise(str(wanted))[1]:
        same = [name for name in known if recognise(name)[0] == concept]
    if len(same) == 1:
        return same[0]
    close = same or get_close_matches(str(wanted), known, 1)
    hint = (
        f"Did you mean {close[0]!r}?"
        if close
        else f"There are: {', '.join(known[:12])}{', …' * (len(known) > 12)}."
    )
    raise InputError(f"There is no {what} {wanted!r}. {hint}")
