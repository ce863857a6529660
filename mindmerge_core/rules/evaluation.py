"""How the rules do on stays that they were not learned from."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mindmerge_core.errors import InputError
from mindmerge_core.evaluation.folds import assign_folds
from mindmerge_core.evaluation.performance import Curve, calibration_curve
from mindmerge_core.measures import prediction
from mindmerge_core.measures.estimate import Estimate, flattened
from mindmerge_core.records.records import Records
from mindmerge_core.rules.lab_rules import LabRules
from mindmerge_core.rules.windows import Windows, make_windows, onsets, patient_ids
from mindmerge_core.runtime.runner import Runner

N_TOPS = (1, 2, 3, 5, 10, 20, 50)
MOST_WINDOWS = 50_000
BOOTSTRAPS = 1000
# With fewer patients who had the outcome, the figures are only a report.
FEW_EVENTS = 100
METHODS = {
    "shown": "Shown: recalibrated",
    "causality": "Causality-based",
    "confidence": "Most confident",
    "cba": "CBA",
}


@dataclass(frozen=True)
class RulesEvaluation:
    n_windows: int
    n_events: int
    n_patients_with_event: int
    without_rule: float  # the share of windows that got the base rate
    base_rate_brier: float
    measures: dict[str, Estimate]  # of the risk shown
    methods: pd.DataFrame  # a row for each method and N_top
    calibration: dict[str, Curve]  # by method, at the N_top in use

    def as_json(self) -> dict[str, Any]:
        counts = {name: value for name, value in vars(self).items() if isinstance(value, int | float)}
        methods = self.methods.astype(object).where(self.methods.notna(), None).to_dict("records")
        return {
            **flattened(self.measures),
            **counts,
            **{k: v for k, v in methods[0].items() if k.startswith("hosmer")},
            "methods": methods,
        }


def evaluate_held_out(rules: LabRules, records: Records, runner: Runner) -> RulesEvaluation:
    """Learn afresh from two thirds of the patients, and test on the rest."""
    patients = pd.factorize(patient_ids(records))[0]
    is_tested = assign_folds(patients, np.isfinite(onsets(records, rules.settings)), 3, 0) == 0
    windows = make_windows(records, rules.settings)
    learner = LabRules(**vars(rules.settings))
    return _evaluate(
        learner.fit(records, runner, ~is_tested), records, windows.where(is_tested[windows.stay]), runner
    )


def evaluate(rules: LabRules, records: Records, runner: Runner | None = None) -> RulesEvaluation:
    """Fitted rules on other records. A patient who is in both is no evidence for themselves."""
    return _evaluate(rules, records, make_windows(records, rules.settings), runner or Runner())


def _evaluate(rules: LabRules, records: Records, windows: Windows, runner: Runner) -> RulesEvaluation:
    windows = windows.where(np.random.default_rng(0).permutation(len(windows.stay)) < MOST_WINDOWS)
    events = windows.events
    patients = windows.patient
    n_top = rules.settings.n_top
    if events.all() or not events.any():
        raise InputError(
            f"{events.sum():,} of the {len(events):,} held-out windows are followed by the outcome, "
            "so nothing can be measured."
        )
    tops = sorted({*N_TOPS, n_top})
    raw = rules.raw_risks(
        rules.findings_in(records, windows),
        rules.known_patients(records)[windows.stay],
        tops,
        runner,
        "Scoring held-out stays",
    )
    risks = {("shown", n_top): rules.recalibrated(raw.shown), ("cba", 1): raw.confidence[:, 0]}
    risks |= {
        (method, top): getattr(raw, method)[:, n]
        for method in ("causality", "confidence")
        for n, top in enumerate(tops)
    }
    risks = {key: np.nan_to_num(own, nan=rules.base_rate_) for key, own in risks.items()}
    measures = {key: prediction.risk_measures(events, own, patients) for key, own in risks.items()}
    rows = [
        {
            "method": method,
            "n_top": top,
            **flattened(measures[method, top]),
            **_hosmer_lemeshow(events, own, patients),
        }
        for (method, top), own in risks.items()
    ]
    return RulesEvaluation(
        len(events),
        int(events.sum()),
        len(np.unique(patients[events])),
        float(np.isnan(raw.shown[:, 0]).mean()),
        float(np.mean((rules.base_rate_ - events) ** 2)),
        measures["shown", n_top],
        pd.DataFrame(rows),
        {
            method: calibration_curve(events, risks[method, 1 if method == "cba" else n_top], patients)
            for method in METHODS
        },
    )


def _hosmer_lemeshow(events: np.ndarray, risks: np.ndarray, patients: np.ndarray) -> dict[str, float]:
    """One patient's windows are not independent, so p also comes from resampling whole patients."""
    statistic, p = prediction.hosmer_lemeshow(events, risks)
    bins = prediction.deciles(events, risks)
    patients = np.unique(patients, return_inverse=True)[1]
    residuals = np.zeros((patients.max() + 1, len(bins.sizes)))
    np.add.at(residuals, (patients, bins.group), events - risks)
    # Centred, the residuals are those of a calibrated model with this much dependence.
    residuals -= residuals.mean(axis=0)
    random = np.random.default_rng(0)
    redrawn = np.array(
        [
            np.bincount(random.integers(len(residuals), size=len(residuals)), minlength=len(residuals))
            @ residuals
            for _ in range(BOOTSTRAPS)
        ]
    )
    variances = (bins.expected * (1 - bins.expected / bins.sizes)).clip(1e-6)
    by_patient = (1 + ((redrawn**2 / variances).sum(axis=1) >= statistic).sum()) / (1 + BOOTSTRAPS)
    return {
        "hosmer_lemeshow": statistic,
        "hosmer_lemeshow_p": float(by_patient),
        "hosmer_lemeshow_p_independent": p,
    }
