"""Bands of a measurement: their limits, their labels, and which one a value is in."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise
from math import inf, isfinite, nextafter

import numpy as np
import pandas as pd

from mindmerge_core.errors import InputError
from mindmerge_core.variables.cells import parse_numbers
from mindmerge_core.variables.concept import Concept, Unit

MAX_BANDS = 12
ADULT_AGE = 18


@dataclass(frozen=True)
class Cut:
    value: float
    in_upper: bool  # which band holds a value exactly on the cut
    male_value: float | None = None  # where ranges differ by sex, `value` is for women

    def at(self, male: bool) -> float:
        return self.male_value if male and self.male_value is not None else self.value


@dataclass(frozen=True)
class Bands:
    """Numbers are in the cohort's own unit."""

    cuts: tuple[Cut, ...]
    levels: tuple[str, ...]  # each band's "low", "normal" or "high"; empty strings without a reference range
    plausible: tuple[float, float] = (-inf, inf)
    unit: str = ""
    whole_numbers: bool = False

    @property
    def by_sex(self) -> bool:
        return any(cut.male_value is not None for cut in self.cuts)

    def is_plausible(self, values: np.ndarray) -> np.ndarray:
        # The slack admits a bound that sits on a limit, such as "<0.1".
        return (values >= self.plausible[0] - 1e-9) & (values <= self.plausible[1] + 1e-9)

    def edges(self, male: bool = False) -> list[float]:
        """The smallest value of each band but the first."""
        return [cut.at(male) if cut.in_upper else nextafter(cut.at(male), inf) for cut in self.cuts]

    def index(self, values: np.ndarray, male: bool = False) -> np.ndarray:
        return np.searchsorted(self.edges(male), values, side="right")

    def named_sets(self) -> dict[str, np.ndarray]:
        """Flags the bands that are low, normal, high and abnormal, as far as there are any."""
        levels = np.array(self.levels)
        if "normal" not in levels or "" in levels:
            return {}
        sets = {level: levels == level for level in ("low", "normal", "high")}
        sets["abnormal"] = levels != "normal"
        return {name: members for name, members in sets.items() if members.any()}

    def labels(self) -> tuple[str, ...]:
        """Such as "normal (7–20)" and "high (>20)". The band that shows a limit without < or > holds it."""
        labels = []
        for (low, high), level in zip(pairwise((None, *self.cuts, None)), self.levels, strict=True):
            female = self._span(low, high, male=False)
            male = self._span(low, high, male=True)
            span = female if female == male else f"F {female}, M {male}"
            labels.append(f"{level} ({span})" if level else span)
        return tuple(labels)

    def _span(self, low: Cut | None, high: Cut | None, male: bool) -> str:
        if low and high:
            return self._between(low, high, male)
        if high:
            return self._below(high, male)
        if low:
            return self._above(low, male)
        return "any"

    def _below(self, high: Cut, male: bool) -> str:
        if self.whole_numbers and high.in_upper and isfinite(self.plausible[0]):
            return self._between(Cut(self.plausible[0], True), high, male)
        sign = "<" if high.in_upper else "≤"
        return f"{sign}{high.at(male):.10g}"

    def _above(self, low: Cut, male: bool) -> str:
        start = low.at(male)
        if start == self.plausible[1]:
            return f"{start:.10g}"
        sign = "≥" if low.in_upper else ">"
        return f"{sign}{start:.10g}"

    def _between(self, low: Cut, high: Cut, male: bool) -> str:
        start = low.at(male)
        end = high.at(male)
        is_open = high.in_upper
        if self.whole_numbers and is_open and float(end).is_integer():
            end -= 1
            is_open = False
        if start == end:
            return f"{start:.10g}"
        first = f"{start:.10g}" if low.in_upper else f">{start:.10g}"
        last = f"<{end:.10g}" if is_open else f"{end:.10g}"
        dash = "–" if low.in_upper and not is_open and start >= 0 else " to "
        return f"{first}{dash}{last}"

    def with_cut(self, value: float) -> "Bands":
        """One band split in two. The value goes with the side nearer to normal, as a range's ends do."""
        band = int(self.index(np.array(value)))
        cut = Cut(value, in_upper=self.whole_numbers or self.levels[band] != "high")
        cuts = (*self.cuts[:band], cut, *self.cuts[band:])
        return replace(self, cuts=cuts, levels=(*self.levels[: band + 1], *self.levels[band:]))

    def with_limits(self, values: list[float]) -> "Bands":
        """Bands at the user's own limits. One that lies within a single reference level keeps that name."""
        limits = sorted(set(values))
        low, high = self.plausible
        if not 1 <= len(limits) < MAX_BANDS or not all(low < limit <= high for limit in limits):
            within = f", between {low:g} and {high:g} {self.unit}".rstrip() if isfinite(low) else ""
            given = "; ".join(f"{limit:g}" for limit in limits) or "none"
            raise InputError(f"Give from 1 to {MAX_BANDS - 1} band limits{within}. These are: {given}.")
        finer = self
        for value in limits:
            if value not in [cut.value for cut in finer.cuts]:
                finer = finer.with_cut(value)
        kept = [position for position, cut in enumerate(finer.cuts) if cut.value in limits]
        cuts = [finer.cuts[position] for position in kept]
        levels = []
        for below, above in pairwise((-1, *kept, len(finer.cuts))):
            merged = set(finer.levels[below + 1 : above + 1])
            levels.append(merged.pop() if len(merged) == 1 else "")
        if any(first.at(male=True) >= second.at(male=True) for first, second in pairwise(cuts)):
            cuts = [replace(cut, male_value=None) for cut in cuts]
            levels = [""] * len(levels)
        return replace(self, cuts=tuple(cuts), levels=tuple(levels))


def parse_limits(text: str) -> tuple[float, ...]:
    """Limits as a user types them, such as "7; 20; 40" or "3,5; 5,1"."""
    words = re.split(r"\s*;\s*|,\s+|\s+", text.strip(" ;,"))
    limits = parse_numbers(pd.Series(words, dtype="str"), "limits")
    if np.isnan(limits).any():
        raise InputError(f"{words[np.isnan(limits).argmax()]!r} is not a number. Write limits as 7; 20; 40.")
    return tuple(limits.tolist())


def round_to(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")


def clinical_bands(concept: Concept, unit: Unit, knows_sex: bool) -> Bands:
    """The catalogue's bands in `unit`. It may have no cuts. Without the sex, normal is normal for either."""

    def convert(value: float) -> float:
        if unit == concept.units[0]:
            return float(value)
        return round_to(unit.from_standard(value), 4 if unit.offset else 3)

    def end_of_normal(female: float, male: float, is_lower: bool) -> Cut:
        if knows_sex and female != male:
            return Cut(convert(female), in_upper=is_lower, male_value=convert(male))
        widest = min(female, male) if is_lower else max(female, male)
        return Cut(convert(widest), in_upper=is_lower)

    cuts = [Cut(convert(float(cut[1:])), in_upper=cut[0] == "<") for cut in concept.cuts]
    levels = list(concept.levels or [""] * (len(cuts) + 1))
    if concept.normal:
        female_low, female_high = concept.normal
        male_low, male_high = concept.normal_male or concept.normal
        levels = ["normal"]
        if isfinite(female_low):
            cuts.append(end_of_normal(female_low, male_low, is_lower=True))
            levels.insert(0, "low")
        if isfinite(female_high):
            cuts.append(end_of_normal(female_high, male_high, is_lower=False))
            levels.append("high")
    low, high = map(convert, concept.plausible)
    return Bands(
        cuts=tuple(cuts),
        levels=tuple(levels),
        plausible=(low, high),
        unit=unit.names[0],
        whole_numbers=concept.whole_numbers,
    )


def adult_bands(concept: Concept, unit: Unit, knows_sex: bool) -> Bands:
    """The clinical bands of a cohort without children, in which an age under 18 is out of bounds."""
    bands = clinical_bands(concept, unit, knows_sex)
    if concept.key != "age":
        return bands
    return replace(
        bands, cuts=bands.cuts[1:], levels=bands.levels[1:], plausible=(ADULT_AGE, bands.plausible[1])
    )


def quantile_bands(values: np.ndarray, blank: Bands | None = None) -> Bands:
    """Thirds at readable limits, within the limits and unit of `blank`."""
    blank = blank or Bands((), ("",))
    values = values[blank.is_plausible(values)]
    exact = np.quantile(values, [1 / 3, 2 / 3], method="inverted_cdf")
    # A value that most patients share, such as zero, gets a band of its own.
    exact = np.unique(np.maximum(exact, values[values > values.min()].min(initial=values.max())))
    limits = sorted({readable(value, values) for value in exact})
    return replace(blank, cuts=tuple(Cut(limit, True) for limit in limits), levels=("",) * (len(limits) + 1))


def readable(limit: float, values: np.ndarray) -> float:
    """The limit to as few digits as move under 2% of the values across it."""
    below = np.mean(values < limit)
    for digits in range(2, 10):
        rounded = round_to(limit, digits)
        if abs(np.mean(values < rounded) - below) < 0.02 and values.min() < rounded <= values.max():
            return rounded
    return float(limit)
