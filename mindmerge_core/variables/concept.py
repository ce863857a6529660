"""What the catalogue knows of one clinical variable."""

import re
from dataclasses import dataclass
from typing import Any

from mindmerge_core.variables.cells import folded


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
        wanted = _squash_unit(name)
        return next((unit for unit in self.units if wanted in map(_squash_unit, unit.names)), None)

    def units_fitting(self, median: float) -> list[Unit]:
        """The units in which this median is typical."""
        fitting = []
        for unit in self.units:
            low, high = unit.typical or [unit.from_standard(end) for end in self.typical]
            if low <= median <= high and not unit.only_if_stated:
                fitting.append(unit)
        return fitting


def _squash_unit(name: str) -> str:
    return re.sub(r"^x(?=10)|[\s_/^*°×]", "", folded(name).replace("μ", "u").replace("mc", "u"))
