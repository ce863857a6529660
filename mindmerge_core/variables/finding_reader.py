"""The states that a finding allows. One patient's findings and a table's are all read here."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mindmerge_core.variables.bands import Bands
from mindmerge_core.variables.cells import BLANKS, BLANKS_AMONG_NUMBERS, format_number, level_key, tidy
from mindmerge_core.variables.written_cells import WrittenCells, listed_in

Conversion = Callable[[np.ndarray], np.ndarray]
_BLANKS = BLANKS | BLANKS_AMONG_NUMBERS
_SAME_SIGN = str.maketrans({"–": "-", "—": "-", "−": "-", " ": ""})


class Verdict(IntEnum):
    """A list gets the highest of its parts'."""

    BLANK = 0
    USABLE = 1
    IMPLAUSIBLE = 2
    UNREADABLE = 3


class Allowed(NamedTuple):
    # [sex, state, finding]. The first axis has a woman and a man if the bands differ, and else one reading.
    flags: np.ndarray  # all set unless the finding is usable
    verdicts: np.ndarray  # [finding]

    def given(self, is_female: Any, is_male: Any) -> np.ndarray:
        """`[state, finding]`. Where the sex is unknown, the states of either are allowed."""
        if len(self.flags) == 1:
            return self.flags[0]
        as_female, as_male = self.flags
        return (as_female & np.logical_not(is_male)) | (as_male & np.logical_not(is_female))


@dataclass(frozen=True, eq=False)
class FindingReader:
    """A finding is a blank, a number, a bound, a state, the name of a set of bands, or a list of these."""

    name: str
    states: tuple[str, ...]
    bands: Bands | None

    def read_one(self, finding: Any) -> Allowed:
        # A word or a plain number is spared the milliseconds that parsing a text takes.
        is_word = isinstance(finding, str) and (finding in self.states or finding[:1].isalpha())
        if is_word and (flags := self._states_named(finding)) is not None:
            return Allowed(flags[None, :, None], np.array([Verdict.USABLE]))
        is_plain = isinstance(finding, float) or (type(finding) is int and finding.bit_length() < 64)
        if is_plain or finding is None:
            return self.read(WrittenCells(np.zeros(1, int), np.array([finding], float)))
        return self.read(WrittenCells.of_values([finding], self.name, self._marks(())))

    def cells_of(self, column: pd.Series, marks: Collection[str] = ()) -> WrittenCells:
        """`marks` are the decimal marks in use in the column's file."""
        return WrittenCells.of_column(column, self._marks(marks))

    def _marks(self, in_use: Collection[str]) -> Collection[str]:
        """Among categories "<1,000" is a name, so its comma needs no settling."""
        return in_use if self.bands or len(in_use) == 1 else (".",)

    def read(self, cells: WrittenCells, convert: Conversion | None = None) -> Allowed:
        """Each row's finding. `convert` brings its numbers into the unit of the bands."""
        allowed = self._banded(cells, convert) if self.bands else self._numbered(cells)
        if cells.texts is not None:
            lists = {**self._read_words(cells.texts, allowed, is_converted=bool(convert)), **cells.lists}
            if lists:
                self._read_lists(lists, cells, convert, allowed)
        allowed.flags[...] |= allowed.verdicts != Verdict.USABLE
        if cells.texts is None:
            return allowed
        return Allowed(allowed.flags.take(cells.positions, axis=2), allowed.verdicts[cells.positions])

    def _banded(self, cells: WrittenCells, convert: Conversion | None) -> Allowed:
        """A number is in one band, and a bound allows every band that it reaches."""
        assert self.bands
        signs = cells.signs()
        values = cells.numbers
        if convert:
            values = convert(values)
            # That rounded a strict bound back onto its limit.
            values = np.nextafter(values, np.select([signs == "<", signs == ">"], [-np.inf, np.inf], values))
        reaches_down = (signs == "<") | (signs == "≤")
        reaches_up = (signs == ">") | (signs == "≥")
        states = np.arange(len(self.states), dtype=np.int8)[:, None]
        sexes = (False, True) if self.bands.by_sex else (False,)
        bands = np.array([self.bands.index(values, male) for male in sexes], np.int8)[:, None]
        flags = states == bands
        if reaches_down.any() or reaches_up.any():
            flags |= ((states < bands) & reaches_down) | ((states > bands) & reaches_up)
        return Allowed(flags, _verdicts(values, np.isfinite(values) & self.bands.is_plausible(values)))

    def _numbered(self, cells: WrittenCells) -> Allowed:
        """Among categories a number can only be a state's name."""
        positions, numbers = pd.factorize(cells.numbers)
        named = np.array([*(self._state_named(format_number(number)) for number in numbers), -1])[positions]
        named = np.where(np.isin(cells.signs(), list("<≤>≥")), -1, named)
        flags = np.arange(len(self.states))[:, None] == named
        return Allowed(flags[None], _verdicts(cells.numbers, named >= 0, Verdict.UNREADABLE))

    def _read_words(
        self, texts: pd.Series, allowed: Allowed, is_converted: bool
    ) -> dict[int, tuple[str, ...]]:
        """Enters the states, sets and blanks among the texts into `allowed`, and returns the lists."""
        is_pending = allowed.verdicts != Verdict.USABLE
        # A state's name beats the number that it spells, unless that is in another unit.
        if self.bands is None or not is_converted:
            is_pending |= texts.isin(self.states).to_numpy()
        is_pending &= (texts != "").to_numpy()
        lists = {}
        for cell, text in zip(np.flatnonzero(is_pending).tolist(), texts[is_pending].tolist(), strict=True):
            if (flags := self._states_named(text)) is not None:
                allowed.flags[:, :, cell] = flags
                allowed.verdicts[cell] = Verdict.USABLE
            elif allowed.verdicts[cell] == Verdict.BLANK and text.lower() not in _BLANKS:
                allowed.verdicts[cell] = Verdict.UNREADABLE
                lists[cell] = listed_in(text)
        return lists

    def _read_lists(
        self,
        lists: dict[int, tuple[Any, ...]],
        cells: WrittenCells,
        convert: Conversion | None,
        allowed: Allowed,
    ) -> None:
        """Enters into `allowed` what any part of each list allows."""
        allowed.verdicts[list(lists)] = Verdict.UNREADABLE
        filled = {cell: parts for cell, parts in lists.items() if parts}
        if not filled:
            return
        every_part = [part for parts in filled.values() for part in parts]
        by_part = self.read(WrittenCells.of_values(every_part, self.name, cells.marks), convert)
        starts = np.cumsum([0, *map(len, filled.values())])[:-1]
        allowed.flags[:, :, list(filled)] = np.logical_or.reduceat(by_part.flags, starts, axis=2)
        allowed.verdicts[list(filled)] = np.maximum.reduceat(by_part.verdicts, starts)

    def _states_named(self, text: str) -> np.ndarray | None:
        if (state := self._state_named(text)) >= 0:
            return np.arange(len(self.states)) == state
        return self._sets.get(text.casefold())

    def _state_named(self, text: str) -> int:
        """The one state that the text spells, as exactly as is needed to tell it from the others, or -1."""
        for spell, by_spelling in self._spellings:
            if len(states := by_spelling.get(spell(text), [])) == 1:
                return states[0]
        return -1

    @cached_property
    def _spellings(self) -> list[tuple[Callable[[str], str], dict[str, list[int]]]]:
        return [(spell, _positions(map(spell, self.states))) for spell in (str, tidy, level_key, _loose_key)]

    @cached_property
    def _sets(self) -> dict[str, np.ndarray]:
        return self.bands.named_sets() if self.bands else {}


def _verdicts(values: np.ndarray, is_usable: np.ndarray, otherwise: int = Verdict.IMPLAUSIBLE) -> np.ndarray:
    verdicts = np.full(len(values), otherwise, np.int8)
    verdicts[is_usable] = Verdict.USABLE
    verdicts[np.isnan(values)] = Verdict.BLANK
    return verdicts


def _positions(keys: Iterable[str]) -> dict[str, list[int]]:
    positions: dict[str, list[int]] = {}
    for position, key in enumerate(keys):
        positions.setdefault(key, []).append(position)
    return positions


def _loose_key(text: str) -> str:
    """The same for a label as it is shown and as it is typed: "normal (1.4–2)" and "Normal(1,4-2)"."""
    key = level_key(text).replace("<=", "≤").replace(">=", "≥")
    # A space between digits stays, or "1 2" would be twelve.
    return re.sub(r"(?<=\d) (?=\d)", "_", key).translate(_SAME_SIGN).replace(",", ".")
