"""From a reader's rows to tracks: known names, standard units, plausible values, nothing after the end."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from mindmerge_core.errors import InputError
from mindmerge_core.records.database import Database
from mindmerge_core.records.track import MAX_MINUTES, Track
from mindmerge_core.variables.catalogue import concepts, recognise
from mindmerge_core.variables.concept import Concept, Unit

MAX_EVENTS = 300_000_000
# KDIGO stages rest on these, so their units are never guessed against what the file says.
_STAGING = ("creatinine", "urine", "weight")


class _Spelling(NamedTuple):
    """A name and a unit under which a source has a variable's events."""

    name: str
    unit: str
    conversion: Unit


class Assembly:
    """Collects events in the database. `stays` has at least `stay_id` and `end`."""

    def __init__(self, database: Database, stays: pd.DataFrame) -> None:
        if stays.empty:
            raise InputError("The source holds no stays.")
        if stays["stay_id"].duplicated().any():
            raise InputError("The source lists a stay twice. Keep one copy of each file.")
        by_number = pd.to_numeric(stays["stay_id"], errors="coerce")
        order = np.lexsort((stays["stay_id"].to_numpy(str), by_number.fillna(np.inf)))
        self.database = database
        self.stays = stays.iloc[order].reset_index(drop=True)
        self.notes: list[str] = []
        database.put("positions", self.stays[["stay_id"]].assign(stay=np.arange(len(stays), dtype=np.int32)))
        database.run("create table events (stay int, minute int, name varchar, unit varchar, value double)")

    def add(self, query: str) -> None:
        """`query` gives stay_id, minute, name, unit and value."""
        self.database.run(
            f"""insert into events
            select stay, ceil(minute::double - 1e-6), name, coalesce(trim(unit), ''), value::double
            from ({query}) as rows(stay_id, minute, name, unit, value) join positions using (stay_id)
            where isfinite(value::double) and name is not null and abs(minute::double) < {MAX_MINUTES}"""
        )

    def tracks(
        self,
        keeps_unknown: bool = False,
        levels: Mapping[str, tuple[str, ...]] | None = None,
        markers: frozenset[str] = frozenset(),
    ) -> dict[str, Track]:
        """Names that the catalogue doesn't know are left out, unless `keeps_unknown`."""
        by_variable = self._spellings(keeps_unknown)
        ends = self.stays["end"].to_numpy()
        n_late = 0
        n_implausible: Counter[str] = Counter()
        tracks = {}
        for number, (variable, spellings) in enumerate(by_variable.items()):
            self.database.progress.begin("Sorting the events", len(by_variable), number)
            concept = concepts().get(variable)
            written = spellings[0].name
            is_marker = written in markers or bool(concept and concept.kind == "procedure")
            track = Track(
                *self._fetch(spellings), levels=(levels or {}).get(written, ()), is_marker=is_marker
            )
            low, high = concept.plausible if concept and concept.units else (-np.inf, np.inf)
            is_late = track.minute > ends[track.stay]
            is_implausible = (track.value < low) | (track.value > high)
            n_late += int(is_late.sum())
            n_implausible += {variable: int(is_implausible.sum())}
            kept = ~is_late & ~is_implausible
            if is_marker:
                kept &= track.value != 0
            tracks[variable] = track if kept.all() else track.where(kept)
        if n_late:
            self.notes.append(f"{n_late:,} event(s) after the end of their stay were left out.")
        if n_implausible:
            counts = ", ".join(f"{variable} {count:,}" for variable, count in n_implausible.most_common())
            self.notes.append(f"Implausible values left out: {counts}.")
        return tracks

    def _spellings(self, keeps_unknown: bool) -> dict[str, list[_Spelling]]:
        groups = self.database.frame(
            """select name, unit, count(*) as size, approx_quantile(value, 0.5) as median
            from events group by all order by all"""
        )
        if groups["size"].sum() > MAX_EVENTS:
            raise InputError(
                f"The source has {groups['size'].sum():,} usable events; the limit is {MAX_EVENTS:,}."
            )
        by_variable: dict[str, list[_Spelling]] = {}
        for name, unit, _, median in groups.to_numpy():
            concept, in_name = recognise(name)
            if concept is None and not keeps_unknown:
                continue
            conversion = Unit(("",))
            if concept and concept.units:
                conversion = self._unit(name, concept, in_name or unit, median, is_strict=keeps_unknown)
            by_variable.setdefault(concept.key if concept else name, []).append(
                _Spelling(name, unit, conversion)
            )
        return by_variable

    def _fetch(self, spellings: list[_Spelling]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        one = "select stay, minute, round(value * ? + ?, 9) as value from events where name = ? and unit = ?"
        parameters: list[float | str] = []
        for name, unit, conversion in spellings:
            parameters += [float(conversion.factor), float(conversion.offset), name, unit]
        query = " union all ".join([one] * len(spellings))
        found = self.database.run(f"{query} order by all", *parameters).fetchnumpy()
        return np.asarray(found["stay"]), np.asarray(found["minute"]), np.asarray(found["value"])

    def _unit(self, name: str, concept: Concept, stated: str, median: float, is_strict: bool) -> Unit:
        """The stated unit, or else the one in which the values are typical, or else the standard one.

        The databases spell the standard units in their own ways. In a user's file, an unknown one is a doubt.
        """
        if stated and (unit := concept.unit_named(stated)):
            return unit
        standard = concept.units[0]
        fitting = concept.units_fitting(median)
        is_doubtful = bool(stated and is_strict and standard.names[0])
        if is_doubtful and (concept.key in _STAGING or standard not in fitting):
            known = " or ".join(unit.names[0] for unit in concept.units)
            raise InputError(f"{name} is in {stated}, which can't be converted. Give each value in {known}.")
        if fitting and standard not in fitting:
            self.notes.append(f"{name}: the values look like {fitting[0].names[0]}, and were converted.")
            return fitting[0]
        if is_doubtful or (standard.names[0] and len(fitting) > 1 and not stated):
            self.notes.append(f"{name}: the values were taken to be in {standard.names[0]}.")
        return standard
