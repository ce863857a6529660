"""A cohort from records: who is in it, when the prediction is made, and what was known by then."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from mindmerge_core.errors import InputError
from mindmerge_core.records.design import Design
from mindmerge_core.records.kdigo import Injury, find_injury, staging_notes
from mindmerge_core.records.records import BOOKKEEPING, DAY, HOUR, IDS, Records
from mindmerge_core.variables.bands import ADULT_AGE
from mindmerge_core.variables.catalogue import concepts

# These define the outcome or follow from it.
NOT_PREDICTORS = ("creatinine", "egfr", "urine", "dialysis", "aki")
LOOK_BACK = 2 * DAY


@dataclass(frozen=True)
class Extraction:
    table: pd.DataFrame
    flow: tuple[tuple[str, int], ...]  # the stays in the source, then how many each reason took out
    window: str
    population: str
    notes: tuple[str, ...]


class _Timing(NamedTuple):
    """For each stay, in minutes."""

    point: np.ndarray  # when the prediction is made
    until: np.ndarray  # when the follow-up ends
    exclusions: dict[str, np.ndarray]  # reason -> flags the stays


def extract(records: Records, design: Design) -> Extraction:
    injury = find_injury(records, design.criteria)
    timing = _landmark if design.design == "landmark" else _as_published
    point, until, by_design = timing(records, design, injury)
    exclusions = {
        f"under {ADULT_AGE}": records.column("age") < ADULT_AGE,
        "end-stage kidney disease or earlier dialysis": injury.is_excluded,
        **by_design,
    }
    kept = np.ones(len(records.stays), bool)
    flow = [("Stays in the source", len(records.stays))]
    for reason, excluded in exclusions.items():
        flow.append((reason, int((kept & excluded).sum())))
        kept &= ~excluded
    if not kept.any():
        reason, count = max(flow[1:], key=lambda step: step[1])
        raise InputError(
            f"No stay is left under this design. Most ({count:,} of {len(kept):,}) were excluded for: "
            f"{reason}."
        )
    events = np.isfinite(injury.onset) & (injury.onset <= until)
    table = predictors(records, np.flatnonzero(kept), point[kept]).assign(aki=events[kept].astype(int))
    window, population = _wording(records, design, until[kept])
    notes = _notes(records, design, kept & ~events, until)
    return Extraction(table=table, flow=tuple(flow), window=window, population=population, notes=notes)


def _landmark(records: Records, design: Design, injury: Injury) -> _Timing:
    stays = np.arange(len(records.stays))
    end = records.column("end")
    hour = f"hour {design.landmark:g}"
    point = np.full(len(stays), design.landmark * HOUR)
    until = np.minimum(point + design.horizon * HOUR, end)
    name = _followed_by(records, design)
    measured = records.track(name)
    exclusions = {
        f"record ended by {hour}": ~(end > point),
        f"no {name} by {hour}": measured.count(stays, -np.inf, point) == 0,
        f"AKI by {hour}": injury.onset <= point,
        f"no {name} in the follow-up": measured.count(stays, point, np.nan_to_num(until)) == 0,
    }
    return _Timing(point, until, exclusions)


def _as_published(records: Records, design: Design, injury: Injury) -> _Timing:
    stays = np.arange(len(records.stays))
    name = _followed_by(records, design)
    measured = records.track(name)
    last = np.full(len(stays), -np.inf)
    np.maximum.at(last, measured.stay, measured.minute)
    until = np.where(np.isfinite(injury.onset), injury.onset, last)
    point = until - LOOK_BACK
    n_results = np.zeros(len(stays))
    for key, track in records.tracks.items():
        if key not in NOT_PREDICTORS and _goes_stale(records, key):
            n_results += track.count(stays, point - LOOK_BACK - 1, point)
    exclusions = {
        "stay under 2 days": np.fmax(records.column("length"), records.column("end")) < 2 * DAY,
        f"fewer than two {name} values": measured.count(stays, -np.inf, np.inf) < 2,
        "AKI by admission": injury.onset <= 0,
        "nothing measured in the 48 hours before the prediction point": n_results == 0,
    }
    return _Timing(point, until, exclusions)


def _followed_by(records: Records, design: Design) -> str:
    return "urine" if design.criteria == "urine" or "creatinine" not in records.tracks else "creatinine"


def _goes_stale(records: Records, name: str) -> bool:
    concept = concepts().get(name)
    return not records.tracks[name].is_marker and (concept is None or concept.kind in ("lab", "vital"))


def predictors(records: Records, stays: np.ndarray, point: np.ndarray) -> pd.DataFrame:
    """What was known of each stay at its point. Results count for 48 hours, and procedures for good."""
    table = records.stays.iloc[stays].reset_index(drop=True)
    columns = {name: table[name] for name in IDS if name in table}
    columns |= {name: table[name] for name in table if name not in BOOKKEEPING}
    order = {name: position for position, name in enumerate(concepts())}
    names = records.tracks.keys() - set(NOT_PREDICTORS)
    for name in sorted(names, key=lambda name: (order.get(name, len(order)), name)):
        track = records.tracks[name]
        since = point - LOOK_BACK - 1 if _goes_stale(records, name) else -np.inf
        values = track.latest(stays, since, point)
        columns[name] = np.where(np.isnan(values), "no", "yes") if track.is_marker else track.labelled(values)
    known = pd.DataFrame(columns)
    if "height" in known and "weight" in known and "bmi" not in known:
        metres = known.pop("height") / 100
        known = known.rename(columns={"weight": "bmi"})
        known["bmi"] = (known["bmi"] / metres**2).round(1)
    return known.dropna(axis=1, how="all")


def _wording(records: Records, design: Design, until: np.ndarray) -> tuple[str, str]:
    """The outcome's window, and the population."""
    by = {"all": "KDIGO", "creatinine": "KDIGO creatinine", "urine": "KDIGO urine"}[design.criteria]
    if design.design == "paper":
        return f"48 hours later ({by} criteria)", f"adults with a stay of 2 days or more ({records.name})"
    hour = f"{design.landmark:g}"
    window = f"in hours {hour}–{round(until.max() / HOUR, 1):g} of the stay ({by} criteria)"
    population = (
        f"adults with no AKI by hour {hour} ({records.name}); findings are the last values by hour {hour}"
    )
    return window, population


def _notes(records: Records, design: Design, without_aki: np.ndarray, until: np.ndarray) -> tuple[str, ...]:
    notes = staging_notes(records, design.criteria)
    if "age" not in records.stays:
        notes.append("The source gives no ages, so children could not be excluded.")
    if design.design == "paper":
        notes.append(
            "This design picks the prediction point by what happened later, "
            "so its accuracy can't be had in practice."
        )
    elif "death" in records.stays and records.death_precision < DAY:
        deaths = int((without_aki & (records.column("death") <= until)).sum())
        notes.append(
            f"{deaths:,} patient(s) died in the follow-up before any AKI. They count as not having it."
        )
    return tuple(notes)
