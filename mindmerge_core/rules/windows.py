"""Windows: moments on a regular grid at which a patient is observed and has not had the outcome."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mindmerge_core.errors import InputError
from mindmerge_core.records.kdigo import find_injury
from mindmerge_core.records.records import HOUR, Records
from mindmerge_core.rules.rule_settings import AKI, DEATH, HOSPITAL_DEATH, LANDMARK, MAX_WINDOWS, RuleSettings
from mindmerge_core.variables.bands import ADULT_AGE
from mindmerge_core.variables.catalogue import concepts
from mindmerge_core.variables.names import find_name


@dataclass(frozen=True)
class Windows:
    """Those of one patient are together."""

    stay: np.ndarray
    minute: np.ndarray
    events: np.ndarray  # whether the outcome followed within the horizon
    patient: np.ndarray  # a number for each patient, which rises

    def where(self, flags: np.ndarray) -> "Windows":
        return Windows(self.stay[flags], self.minute[flags], self.events[flags], self.patient[flags])


def outcomes(records: Records) -> dict[str, str]:
    """What can be predicted from these records, with its name in words."""
    known = {}
    if np.isfinite(records.column("death")).any():
        known[DEATH] = "Death"
        known[HOSPITAL_DEATH] = f"Hospital death after hour {LANDMARK}"
    if "creatinine" in records.tracks or "urine" in records.tracks:
        known[AKI] = "AKI onset"
    for name, track in records.tracks.items():
        if track.is_marker:
            known[name] = concepts()[name].label if name in concepts() else name
    return known


def patient_ids(records: Records) -> np.ndarray:
    """For each stay, its patient's id, or else its own."""
    stays = records.stays
    ids = stays.get("patient_id", stays["stay_id"])
    return ids.fillna("stay " + stays["stay_id"]).to_numpy(object)


def onsets(records: Records, settings: RuleSettings) -> np.ndarray:
    """For each stay, the minute of the outcome: infinity if never, and minus infinity if it is excluded."""
    if not (known := outcomes(records)):
        raise InputError(f"{records.name} has no deaths, creatinine, urine or other events to predict.")
    name = find_name(settings.outcome, known, "outcome")
    if name == DEATH and records.death_precision > 1:
        raise InputError(
            f"{records.name} knows the time of death only to the day, "
            "and all its patients outlived the record, so death "
            f"within {settings.horizon:g} hours can't be told. Choose the outcome {HOSPITAL_DEATH}."
        )
    if name in (DEATH, HOSPITAL_DEATH):
        onset = np.nan_to_num(records.column("death"), nan=np.inf)
    elif name in records.tracks and records.tracks[name].is_marker:
        onset = records.tracks[name].first_minute(len(records.stays))
    else:
        injury = find_injury(records, settings.criteria)
        onset = np.where(injury.is_excluded, -np.inf, injury.onset)
    # The reference ranges are for adults.
    return np.where(records.column("age") < ADULT_AGE, -np.inf, onset)


def make_windows(records: Records, settings: RuleSettings) -> Windows:
    onset = onsets(records, settings)
    end = np.nan_to_num(records.column("end"))
    is_lost = records.column("is_lost", False).astype(bool)
    patients = pd.factorize(patient_ids(records))[0]
    order = np.argsort(patients, kind="stable")
    if settings.is_at_landmark:
        stay = order[((end >= LANDMARK * HOUR) & (onset > LANDMARK * HOUR) & ~is_lost)[order]]
        return Windows(stay, np.full(len(stay), LANDMARK * HOUR), np.isfinite(onset[stay]), patients[stay])
    step = round(settings.step * HOUR)
    horizon = settings.horizon * HOUR
    sizes = ((np.ceil(np.minimum(end, onset).clip(0)) - 1) // step).clip(0).astype(int)[order]
    if sizes.sum() > MAX_WINDOWS:
        raise InputError(f"These records make {sizes.sum():,} windows; the limit is {MAX_WINDOWS:,}.")
    stay = np.repeat(order, sizes)
    minute = step * (1 + np.arange(len(stay)) - np.repeat(np.cumsum(sizes) - sizes, sizes))
    events = onset[stay] <= minute + horizon
    is_cut_short = minute + horizon > end[stay]
    # Where every record stops at one hour, keeping the early events of such windows would inflate the risk.
    is_unknown = is_cut_short & (records.has_fixed_length | (is_lost[stay] & ~events))
    return Windows(stay, minute, events, patients[stay]).where(~is_unknown)
