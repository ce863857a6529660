"""From a reader's rows to tracks: known names, standard units, plausible values, nothing after the end."""

from collections import Counter
from collections.abc import Mapping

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
        groups = self.database.frame(
            "select name, unit, count(*) as size, approx_quantile(value, "
            "0.5) as median from events group by all order by all"
        )
        if groups["size"].sum() > MAX_EVENTS:
            raise InputError(
                f"The source has {groups['size'].sum():,} usable events; the limit is {MAX_EVENTS:,}."
            )
        spellings: dict[str, list[tuple[str, str, Unit]]] = {}
        for name, unit, _, median in groups.to_numpy():
            concept, in_name = recognise(name)
            if concept or keeps_unknown:
                conversion = (
                    self._unit(name, concept, in_name or unit, median, is_strict=keeps_unknown)
                    if concept and concept.units
                    else Unit(("",))
                )
                spellings.setdefault(concept.key if concept else name, []).append((name, unit, conversion))
        dropped = {"late": Counter[str](), "implausible": Counter[str]()}
        tracks = {}
        for number, (variable, own) in enumerate(spellings.items()):
            self.database.progress.begin("Sorting the events", len(spellings), number)
            concept = concepts().get(variable)
            is_marker = own[0][0] in markers or bool(concept and concept.kind == "procedure")
            track = Track(*self._fetch(own), (levels or {}).get(own[0][0], ()), is_marker)
            low, high = concept.plausible if concept and concept.units else (-np.inf, np.inf)
            faults = {
                "late": track.minute > self.stays["end"].to_numpy()[track.stay],
                "implausible": (track.value < low) | (track.value > high),
            }
            for fault, flags in faults.items():
                dropped[fault] += {variable: int(flags.sum())}
            kept = ~faults["late"] & ~faults["implausible"] & ((track.value != 0) | (not is_marker))
            tracks[variable] = track if kept.all() else track.where(kept)
        if late := dropped["late"].total():
            self.notes.append(f"{late:,} event(s) after the end of their stay were left out.")
        if implausible := dropped["implausible"]:
            self.notes.append(
                "Implausible values left out: "
                f"{', '.join(f'{v} {n:,}' for v, n in implausible.most_common())}."
            )
        return tracks

    def _fetch(self, spellings: list[tuple[str, str, Unit]]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        one = "select stay, minute, round(value * ? + ?, 9) as value from events where name = ? and unit = ?"
        parameters = [
            each for name, unit, to in spellings for each in (float(to.factor), float(to.offset), name, unit)
        ]
        found = self.database.run(
            f"{' union all '.join([one] * len(spellings))} order by all", *parameters
        ).fetchnumpy()
        return np.asarray(found["stay"]), np.asarray(found["minute"]), np.asarray(found["value"])

    def _unit(self, name: str, concept: Concept, stated: str, median: float, is_strict: bool) -> Unit:
        """The stated unit, or else the one in which the values are typical, or else the standard one.

        The databases spell the standard units in their own ways. In a user's file, an unknown one is a doubt.
        """
        if stated and (unit := concept.unit_named(stated)):
            return unit
        standard = concept.units[0]
        fitting = concept.units_fitting(median)
        if (
            stated
            and is_strict
            and standard.names[0]
            and (concept.key in _STAGING or standard not in fitting)
        ):
            known = " or ".join(unit.names[0] for unit in concept.units)
            raise InputError(f"{name} is in {stated}, which can't be converted. Give each value in {known}.")
        if fitting and standard not in fitting:
            self.notes.append(f"{name}: the values look like {fitting[0].names[0]}, and were converted.")
            return fitting[0]
        if standard.names[0] and ((stated and is_strict) or (len(fitting) > 1 and not stated)):
            self.notes.append(f"{name}: the values were taken to be in {standard.names[0]}.")
        return standard
