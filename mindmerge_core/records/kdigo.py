"""The onset and stage of acute kidney injury by the KDIGO criteria (docs/methods.md)."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from mindmerge_core.errors import InputError
from mindmerge_core.records.design import CRITERIA
from mindmerge_core.records.records import DAY, HOUR, Records
from mindmerge_core.records.track import Track
from mindmerge_core.runtime.checks import check_choice

# 1.4 − 1.1 is under 0.3 in floating point, and KDIGO's 26.5 µmol/L converts to 0.2997 mg/dL.
_SLACK = 1e-3
_RATIO_SLACK = 1e-9
# Urine charted after a gap this long leaves an hour unaccounted for.
_GAP = 2 * HOUR
# stage, hours, and the rate in mL/kg/h that the mean must be under; the last is anuria
_OLIGURIA = ((1, 6, 0.5), (2, 12, 0.5), (3, 24, 0.3), (3, 12, 0.0))


class Injury(NamedTuple):
    """For each stay."""

    onset: np.ndarray  # the first minute at which a criterion holds; infinity if none does
    stage: np.ndarray  # the worst, or 0
    is_excluded: np.ndarray  # end-stage kidney disease, or dialysis by admission


def find_injury(records: Records, criteria: str = "all") -> Injury:
    check_choice("criteria", criteria, CRITERIA)
    needed = ("creatinine", "urine") if criteria == "all" else (criteria,)
    if not any(len(records.track(name).stay) for name in needed):
        raise InputError(f"{records.name} has no usable {' or '.join(needed)} values, which KDIGO needs.")
    n_stays = len(records.stays)
    dialysis = records.track("dialysis")
    staged = []
    if "creatinine" in needed:
        staged.append(creatinine_stages(records.track("creatinine")))
    if "urine" in needed:
        staged.append(urine_stages(records.track("urine"), _admission_weights(records)))
    if criteria == "all":
        staged.append(Track(dialysis.stay, dialysis.minute, np.full(len(dialysis.stay), 3)))
    onset = np.full(n_stays, np.inf)
    stage = np.zeros(n_stays, int)
    for track in staged:
        onset = np.minimum(onset, track.where(track.value > 0).first_minute(n_stays))
        np.maximum.at(stage, track.stay, track.value)
    has_esrd = pd.Series(records.column("esrd")).isin(["yes", 1]).to_numpy()
    return Injury(onset, stage, has_esrd | (dialysis.first_minute(n_stays) <= 0))


def staging_notes(records: Records, criteria: str) -> list[str]:
    """What kept a criterion from being applied."""
    stays = np.arange(len(records.stays))
    notes = []
    has = {
        name: records.track(name).count(stays, -np.inf, np.inf) > 0
        for name in ("creatinine", "urine", "weight")
    }
    if criteria != "urine" and (count := (~has["creatinine"]).sum()):
        notes.append(f"{count:,} stay(s) have no creatinine.")
    if criteria != "creatinine" and (count := (has["urine"] & ~has["weight"]).sum()):
        notes.append(f"{count:,} stay(s) have urine but no weight, so for them only anuria counts.")
    return notes


def onset_table(records: Records, criteria: str = "all") -> pd.DataFrame:
    """`stay_id`, `onset_minute` and `stage` for each stay that is not excluded."""
    injury = find_injury(records, criteria)
    onsets = pd.Series(injury.onset).replace(np.inf, np.nan).astype("Int64")
    table = records.stays[["stay_id"]].assign(onset_minute=onsets, stage=injury.stage)
    return table[~injury.is_excluded].reset_index(drop=True)


def creatinine_stages(creatinine: Track) -> Track:
    """The stage that each value shows."""
    value = creatinine.value
    two_days = _lowest_earlier(creatinine, 2 * DAY)
    week = _lowest_earlier(creatinine, 7 * DAY)
    ratio = value / week + _RATIO_SLACK
    is_acute = (value - two_days >= 0.3 - _SLACK) | (ratio >= 1.5)
    stages = np.select(
        [(ratio >= 3) | (is_acute & (value >= 4 - _SLACK)), ratio >= 2, is_acute], [3, 2, 1], 0
    )
    return Track(creatinine.stay, creatinine.minute, stages)


def _lowest_earlier(track: Track, within: int) -> np.ndarray:
    start, stop = track.between(track.stay, track.minute - within - 1, track.minute - 1)
    if not len(start):
        return np.empty(0)
    lowest = np.minimum.reduceat(track.value, np.column_stack([start, stop]).ravel())[::2]
    return np.where(stop > start, lowest, np.inf)


def urine_stages(urine: Track, weights: np.ndarray) -> Track:
    """The stage at each charting. A volume covers the time since the last one, or after a gap one hour."""
    moments, first = np.unique(urine.moments, return_index=True)
    stay = urine.stay[first]
    totals = np.r_[0, np.cumsum(urine.value)][np.r_[first, len(urine.value)]]
    gaps = np.diff(moments, prepend=moments[:1] - _GAP)
    starts = moments - np.where(gaps < _GAP, gaps, HOUR)
    run = np.cumsum(gaps >= _GAP)
    stages = np.zeros(len(moments), int)
    for stage, hours, rate in _OLIGURIA:
        # The fewest chartings that reach back far enough.
        since = np.searchsorted(starts, moments - hours * HOUR, side="right") - 1
        volume = totals[1:] - totals[since.clip(0)]
        span = (moments - starts[since]) / HOUR
        is_low = (volume < rate * weights[stay] * span - _SLACK) | (volume < _SLACK)
        is_charted = (since >= 0) & (run[since] == run)
        stages = np.maximum(stages, np.where(is_low & is_charted, stage, 0))
    return Track(stay, urine.minute[first], stages)


def _admission_weights(records: Records) -> np.ndarray:
    """The last weight by admission, or else the first after it. Without one, only anuria counts."""
    weight = records.track("weight")
    n_stays = len(records.stays)
    return np.nan_to_num(weight.latest(np.arange(n_stays), -np.inf, weight.first_minute(n_stays).clip(0)))
