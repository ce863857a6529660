"""A variable of the network: its states, and how a column or a finding maps to them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mindmerge_core.errors import AmbiguousComma, InputError
from mindmerge_core.variables.bands import Bands
from mindmerge_core.variables.catalogue import FIXED
from mindmerge_core.variables.cells import (
    BLANKS,
    BLANKS_AMONG_NUMBERS,
    distinct_texts,
    format_number,
    level_key,
    parse_numbers,
)
from mindmerge_core.variables.finding_reader import Allowed, FindingReader, Verdict
from mindmerge_core.variables.written_cells import as_text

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
        return self.bands.named_sets() if self.bands else {}

    def choices(self) -> list[str]:
        """What a user can pick: each state, and each named set of several."""
        return [*self.states, *(name for name, members in self.state_sets().items() if members.sum() > 1)]

    def read(self, column: pd.Series) -> tuple[np.ndarray, np.ndarray]:
        """Each cell's state, or BLANK, or UNREADABLE. There are two readings: for a woman and for a man.

        This is for learning, which counts a patient in one state. Answers read findings, which allow several.
        """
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

    @cached_property
    def finding_reader(self) -> FindingReader:
        return FindingReader(self.name, self.states, self.bands)

    def states_of(self, finding: Any, is_male: bool | None = None) -> np.ndarray:
        """Flags the states that a finding allows. A blank allows them all."""
        is_female = is_male is not None and not is_male
        return self.allowed_by(finding).given(is_female, bool(is_male))[:, 0]

    def allowed_by(self, finding: Any) -> Allowed:
        """One finding, which is refused if it can't be used."""
        try:
            allowed = self.finding_reader.read_one(finding)
        except AmbiguousComma as comma:
            raise InputError(
                f"The comma in {self.label} {comma.text} could mark decimals or thousands. "
                f"Write {comma.text.replace(',', '.')} or {comma.text.replace(',', '')}."
            ) from None
        if self.bands and allowed.verdicts[0] == Verdict.IMPLAUSIBLE:
            low, high = self.bands.plausible
            unit = f" {self.bands.unit}".rstrip()
            raise InputError(
                f"{self.label} {as_text(finding)} is outside what this model covers, "
                f"{low:g} to {high:g}{unit}."
            )
        if allowed.verdicts[0] == Verdict.UNREADABLE:
            choices = [*self.state_sets(), *self.states]
            if self.bands:
                choices.insert(0, "a number")
            raise InputError(
                f"{as_text(finding)!r} is not a state of {self.name}. Give one of: {'; '.join(choices)}."
            )
        return allowed

    def sexes(self, allowed: Allowed) -> tuple[np.ndarray, np.ndarray]:
        """For a variable that gives the sex, flags the findings that say woman, and those that say man."""
        keys = np.array([level_key(state) for state in self.states])
        flags = allowed.flags[0]
        return ~flags[keys != "f"].any(axis=0), ~flags[keys != "m"].any(axis=0)
