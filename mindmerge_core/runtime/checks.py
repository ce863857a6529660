"""Checks of a caller's arguments. Each refuses with an InputError that names the argument."""

from collections.abc import Iterable
from math import isfinite
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any

from mindmerge_core.errors import InputError


def check_choice(what: str, chosen: object, allowed: tuple[object, ...]) -> None:
    if chosen not in allowed:
        listed = ", ".join(str(choice) for choice in allowed if choice is not None)
        raise InputError(f"The {what} must be one of {listed}, not {chosen!r}.")


def check_number(what: str, value: object) -> None:
    if not isinstance(value, Real) or not isfinite(value):
        raise InputError(f"The {what} must be a number, not {value!r}.")


def check_text(what: str, value: object) -> None:
    """None passes, as it stands for the default."""
    if value is not None and not isinstance(value, str):
        raise InputError(f"The {what} must be text, not {value!r}.")


def check_decimal_mark(mark: object) -> None:
    if mark not in (None, ".", ","):
        raise InputError(f"The decimal mark must be '.' or ',', not {mark!r}.")


def as_tuple(what: str, values: Any) -> tuple[Any, ...]:
    """None is empty, and one text is a list of one."""
    if values is None:
        return ()
    if isinstance(values, str):
        return (values,)
    if not isinstance(values, Iterable):
        raise InputError(f"Give {what} as a list, not {values!r}.")
    return tuple(values)


def as_dict(what: str, values: Any) -> dict[Any, Any]:
    """None is empty. A pandas Series will do."""
    if values is None:
        return {}
    if not hasattr(values, "items"):
        raise InputError(f"Give {what} as a dict by name, not as {type(values).__name__}.")
    return dict(values.items())


def as_path(path: object) -> Path:
    if not isinstance(path, str | PathLike):
        raise InputError(f"Give a file as its path, not as {type(path).__name__}.")
    return Path(path)


def as_whole_number(what: str, value: Any) -> int:
    if not isinstance(value, Real) or not float(value).is_integer():
        raise InputError(f"The {what} must be a whole number, not {value!r}.")
    return int(float(value))
