"""Clinical variables from assets/variables.toml: names, units, plausible limits and reference ranges."""

import re
import tomllib
from functools import cache
from typing import Any

from mindmerge_core.resources import ASSETS
from mindmerge_core.variables.cells import folded
from mindmerge_core.variables.concept import Concept, Unit

# No arc points into these, and nobody can intervene on them.
FIXED = ("age", "sex", "race")
_QUALIFIERS = {
    "serum",
    "plasma",
    "blood",
    "level",
    "value",
    "last",
    "first",
    "latest",
    "baseline",
    "admission",
}


@cache
def concepts() -> dict[str, Concept]:
    entries = tomllib.loads((ASSETS / "variables.toml").read_text(encoding="utf-8"))
    return {key: _concept(key, entry) for key, entry in entries.items()}


def _concept(key: str, entry: dict[str, Any]) -> Concept:
    fields = _frozen(entry)
    if "units" in fields:
        others = (Unit(**_frozen(unit)) for unit in fields.pop("other_units", ()))
        fields["units"] = (Unit(fields["units"]), *others)
    return Concept(key, **fields)


def _frozen(entry: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in entry.items()}


def recognise(header: str) -> tuple[Concept | None, str]:
    """The concept that a column header names, and the unit that it states, if any."""
    bracketed = re.fullmatch(r"(.+?)\s*[(\[](.*)[)\]]\s*", header)
    if bracketed:
        return _by_name(bracketed[1]), bracketed[2].strip()
    if concept := _by_name(header):
        return concept, ""
    for gap in re.finditer(r"[\s_,]+", header):
        concept = _by_name(header[: gap.start()])
        rest = header[gap.end() :]
        if concept and concept.unit_named(rest):
            return concept, rest
    return None, ""


def _by_name(name: str) -> Concept | None:
    words = re.findall(r"[^\W_]+", folded(name))
    names = _names()
    return names.get("".join(words)) or names.get("".join(word for word in words if word not in _QUALIFIERS))


@cache
def _names() -> dict[str, Concept]:
    return {
        re.sub(r"[\W_]", "", name): concept
        for concept in concepts().values()
        for name in (concept.key, *concept.synonyms)
    }
