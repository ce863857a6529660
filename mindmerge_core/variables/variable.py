"""A variable of the network: its states, and how a column or a finding maps to them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from mindmerge_core.errors import InputError
from mindmerge_core.variables.bands import Bands
from mindmerge_core.variables.catalogue import FIXED
from mindmerge_core.variables.cells import (
    BLANKS,
    BLANKS_AMONG_NUMBERS,
    distinct_texts,
    format_number,
    level_key,
    parse_numbers,
    tidy,
)

BLANK = -1
UNREADABLE = -2
MAX_STATES = 50


@dataclass(frozen=True)
class Variable:
    name: str
    states: tuple[str, ...]
    label: str
    kind: str = "other"
    concept: str | None = None  # its key in the catalogue
    bands: Bands | None = None

    @property
    def is_fixed(self) -> bool:
        return self.concept in FIXED

    @property
    def gives_sex(self) -> bool:
        return self.concept == "sex" and {"f", "m"} <= set(map(level_key, self.states))

    @property
    def indicator_states(self) -> range:
        """The states that get a column or a row of their own. Of two, the second says it all."""
        return range(1, 2) if len(self.states) == 2 else range(len(self.states))

    def with_bands(self, bands: Bands) -> "Variable":
        return replace(self, bands=bands, states=bands.labels())

    def state_named(self, value: object) -> int:
        """The position of the state that `value` spells, or UNREADABLE."""
        text = format_number(float(value)) if isinstance(value, float) else str(value)
        if text in self.states:
            return self.states.index(text)
        keys = [level_key(state) for state in self.states]
        return keys.index(level_key(text)) if keys.count(level_key(text)) == 1 else UNREADABLE

    def state_sets(self) -> dict[str, np.ndarray]:
        """The named sets of bands: low, normal, high and abnormal, as far as the variable has them."""
        levels = np.array(self.bands.levels if self.bands else [""])
        if "normal" not in levels or "" in levels:
            return {}
        sets = {level: levels == level for level in ("low", "normal", "high")}
        sets["abnormal"] = levels != "normal"
        return {name: members for name, members in sets.items() if members.any()}

    def choices(self) -> list[str]:
        """What a user can pick: each state, and each named set of several."""
        return [*self.states, *(name for name, members in self.state_sets().items() if members.sum() > 1)]

    def read(self, column: pd.Series) -> tuple[np.ndarray, np.ndarray]:
        """Each cell's state, or BLANK, or UNREADABLE. There are two readings: for a woman and for a man."""
        if self.bands and column.dtype.kind in "iuf":
            return self._band(column.to_numpy(float, na_value=np.nan))
        if column.dtype.kind == "f":
            positions, numbers = pd.factorize(column)
            codes = np.array([*map(self.state_named, numbers.tolist()), BLANK])[positions]
            return codes, codes
        positions, texts = distinct_texts(column)
        blank = texts.str.lower().isin(BLANKS | BLANKS_AMONG_NUMBERS).to_numpy()
        if self.bands is None:
            named = np.array([self.state_named(text) for text in texts])
            codes = np.where((named < 0) & blank, BLANK, named)[positions]
            return codes, codes
        named = pd.Index(self.states).get_indexer(texts)

        def by_name_or_number(banded: np.ndarray) -> np.ndarray:
            as_number = np.where(blank | (banded != BLANK), banded, UNREADABLE)
            return np.where(named >= 0, named, as_number)[positions]

        female, male = self._band(parse_numbers(texts, self.name))
        return by_name_or_number(female), by_name_or_number(male)

    def _band(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        assert self.bands
        unusable = np.where(np.isnan(values), BLANK, UNREADABLE)
        usable = self.bands.is_plausible(values)
        female = np.where(usable, self.bands.index(values), unusable)
        if not self.bands.by_sex:
            return female, female
        return female, np.where(usable, self.bands.index(values, male=True), unusable)

    def states_of(self, finding: Any, is_male: bool | None = None) -> np.ndarray:
        """Flags the states that a finding allows: a number, a state, a set's name, or a list of these."""
        if isinstance(finding, Iterable) and not isinstance(finding, str | Mapping):
            parts = [self.states_of(part, is_male) for part in finding]
            if not parts:
                raise InputError(f"The finding for {self.name} is an empty list.")
            return np.any(parts, axis=0)
        positions = np.arange(len(self.states))
        if not (self.bands and isinstance(finding, Real)):
            if (state := self.state_named(finding)) >= 0:
                return positions == state
            if (members := self.state_sets().get(tidy(finding).casefold())) is not None:
                return members
        low, high = self._range_of(finding)
        sexes = (False, True) if is_male is None else (is_male,)
        assert self.bands
        ends = np.array([self.bands.index(np.array([low, high]), male) for male in sexes])
        return (positions >= ends.min()) & (positions <= ends.max())

    def _range_of(self, finding: Any) -> tuple[float, float]:
        """The values that a number, or a bound such as ">20", allows."""
        text = tidy(finding)
        if self.bands is None or isinstance(finding, bool):
            value = np.nan
        elif isinstance(finding, Real):
            value = float(finding)
        else:
            value = parse_numbers(pd.Series([text]), self.name)[0]
        if self.bands is None or not np.isfinite(value):
            choices = [*self.state_sets(), *self.states]
            if self.bands:
                choices.insert(0, "a number")
            raise InputError(f"{text!r} is not a state of {self.name}. Give one of: {'; '.join(choices)}.")
        if not self.bands.is_plausible(np.array(value)):
            low, high = self.bands.plausible
            unit = f" {self.bands.unit}".rstrip()
            raise InputError(
                f"{self.label} {text} is outside what this model covers, {low:g} to {high:g}{unit}."
            )
        if text[0] in "<≤":
            return -np.inf, value
        if text[0] in ">≥":
            return value, np.inf
        return value, value
