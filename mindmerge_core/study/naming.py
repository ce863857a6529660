"""Names for what a user keeps."""

from collections.abc import Container
from itertools import count


def unused_name(wanted: str, taken: Container[str]) -> str:
    """The name itself, or else the first free one of "name (2)", "name (3)" and so on."""
    if wanted not in taken:
        return wanted
    numbered = (f"{wanted} ({number})" for number in count(2))
    return next(name for name in numbered if name not in taken)
