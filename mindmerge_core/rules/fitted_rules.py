"""Lab rules that are ready to answer: the past windows, and the recalibration that they gave."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from mindmerge_core.errors import InputError
from mindmerge_core.records.records import Records
from mindmerge_core.rules.calibration import Calibration, calibrate
from mindmerge_core.rules.confidences import Cases, mean_confidences
from mindmerge_core.rules.findings import Abnormality, abnormalities, count_findings
from mindmerge_core.rules.past_windows import PastWindows
from mindmerge_core.rules.rule_settings import HOSPITAL_DEATH, RuleSettings
from mindmerge_core.rules.windows import Windows, make_windows, outcomes, patient_ids
from mindmerge_core.runtime.runner import Runner
from mindmerge_core.variables.names import find_name

# Recalibration uses up to this many windows without the outcome, and with it.
MOST_WITHOUT_OUTCOME = 9000
MOST_WITH_OUTCOME = 3000


@dataclass(frozen=True, eq=False)
class FittedRules:
    settings: RuleSettings
    records: Records
    windows: Windows
    abnormalities: list[Abnormality]
    past: PastWindows
    calibration: Calibration

    @property
    def base_rate(self) -> float:
        return self.calibration.base_rate

    @property
    def heading(self) -> str:
        known = outcomes(self.records)
        name = find_name(self.settings.outcome, known)
        if name == HOSPITAL_DEATH:
            return known[name]
        return f"{known[name]} within {self.settings.horizon:g} hours"

    def cases(self, records: Records, stay: np.ndarray, minute: np.ndarray) -> Cases:
        """The findings at these moments of any records. A patient of ours is no evidence for their own."""
        counts = count_findings(records, self.abnormalities, self.settings.look_back, stay, minute)
        return Cases(counts, self._patients.get_indexer(patient_ids(records)[stay]))

    @cached_property
    def _patients(self) -> pd.Index:
        return pd.Index(pd.unique(patient_ids(self.records)))


def fit_rules(
    records: Records, settings: RuleSettings, runner: Runner, stays: np.ndarray | None = None
) -> FittedRules:
    """`stays` flags those to learn from; by default, all."""
    runner.progress.begin("Making the windows")
    windows = make_windows(records, settings)
    if stays is not None:
        windows = windows.where(stays[windows.stay])
    events = windows.events
    if events.all() or not events.any():
        raise InputError(
            f"{events.sum():,} of the {len(events):,} windows are followed by the outcome, "
            "so there is nothing to learn."
        )
    wanted = abnormalities(records, settings.tests)
    counts = count_findings(records, wanted, settings.look_back, windows.stay, windows.minute)
    past = PastWindows(counts, events, windows.patient)
    return FittedRules(
        settings=settings,
        records=records,
        windows=windows,
        abnormalities=wanted,
        past=past,
        calibration=_calibration(past, counts, windows, settings.n_top, runner),
    )


def _calibration(
    past: PastWindows, counts: np.ndarray, windows: Windows, n_top: int, runner: Runner
) -> Calibration:
    """The best of many rules overstate the risk, so each window is scored without its own patient."""
    random = np.random.default_rng(0)
    negatives = np.flatnonzero(~windows.events)
    positives = np.flatnonzero(windows.events)
    drawn_negatives = random.permutation(negatives)[:MOST_WITHOUT_OUTCOME]
    drawn_positives = random.permutation(positives)[:MOST_WITH_OUTCOME]
    rows = np.concatenate([drawn_negatives, drawn_positives])
    oversampling = np.log(len(drawn_positives) / len(positives) * len(negatives) / len(drawn_negatives))
    cases = Cases(counts[:, rows], windows.patient[rows])
    stage = "Recalibrating on held-out stays"
    shown = mean_confidences(past, cases, n_top=n_top, compared=(), runner=runner, stage=stage).shown
    return calibrate(shown, windows.events[rows], cases.patient, float(windows.events.mean()), oversampling)
