"""Clinical variables from assets/variables.toml: names, units, plausible limits and reference ranges."""

import re
import tomllib
import unicodedata
from dataclasses import dataclass
from functools import cache
from typing import Any

from mindmerge_core.resources import ASSETS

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


@dataclass(frozen=True)
class Unit:
    names: tuple[str, ...]
    factor: float = 1.0
    offset: float = 0.0
    typical: tuple[float, ...] = ()
    only_if_stated: bool = False

    def to_standard(self, value: Any) -> Any:
        return value * self.factor + self.offset

    def from_standard(self, value: Any) -> Any:
        return (value - self.offset) / self.factor


@dataclass(frozen=True)
class Concept:
    """One entry of the catalogue. Numbers are in the first unit; only measurements have units."""

    key: str
    label: str
    kind: str
    synonyms: tuple[str, ...] = ()
    units: tuple[Unit, ...] = ()
    plausible: tuple[float, ...] = ()
    typical: tuple[float, ...] = ()
    normal: tuple[float, ...] = ()
    normal_male: tuple[float, ...] = ()
    cuts: tuple[str, ...] = ()
    levels: tuple[str, ...] = ()
    whole_numbers: bool = False
    source: str = ""

    def unit_named(self, name: str) -> Unit | None:
        return next(
            (unit for unit in self.units if _squash_unit(name) in map(_squash_unit, unit.names)), None
        )

    def units_fitting(self, median: float) -> list[Unit]:
        ranges = {
            unit: unit.typical or [unit.from_standard(end) for end in self.typical] for unit in self.units
        }
        return [
            unit for unit, (low, high) in ranges.items() if low <= median <= high and not unit.only_if_stated
        ]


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
        concept, rest = _by_name(header[: gap.start()]), header[gap.end() :]
        if concept and concept.unit_named(rest):
            return concept, rest
    return None, ""


def _by_name(name: str) -> Concept | None:
    words = re.findall(r"[^\W_]+", _plain(name))
    names = _names()
    return names.get("".join(words)) or names.get("".join(word for word in words if word not in _QUALIFIERS))


@cache
def _names() -> dict[str, Concept]:
    return {
        re.sub(r"[\W_]", "", name): concept
        for concept in concepts().values()
        for name in (concept.key, *concept.synonyms)
    }


def _plain(text: str) -> str:
    """Lower case, without accents, and with sub- and superscripts as digits."""
    return "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))


def _squash_unit(name: str) -> str:
    return re.sub(r"^x(?=10)|[\s_/^*°×]", "", _plain(name).replace("μ", "u").replace("mc", "u"))
