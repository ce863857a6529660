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
from mindmerge_core.rules.confidences import Confidences, mean_confidences
from mindmerge_core.rules.fitted_rules import FittedRules, fit_rules
from mindmerge_core.rules.rule_settings import RuleSettings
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
    """How lab rules did on stays that they were not learned from.

    Attributes
    ----------
    n_windows : int
        The windows that were scored.
    n_events : int
        Those that the outcome followed.
    n_patients_with_event : int
        The patients that these belong to.
    without_rule : float
        The share of windows that got the base rate.
    base_rate_brier : float
        The Brier score of giving everyone the base rate.
    measures : dict of str to Estimate
        The AUC, AUPRC, Brier score and calibration of the risk shown, with 95% intervals.
    methods : pandas.DataFrame
        A row of measures for each way of choosing rules and each N_top. The risk shown is first.
    calibration : dict of str to list
        Each method's calibration curve, at the N_top in use.
    """

    n_windows: int
    n_events: int
    n_patients_with_event: int
    without_rule: float
    base_rate_brier: float
    measures: dict[str, Estimate]
    methods: pd.DataFrame
    calibration: dict[str, Curve]

    def as_json(self) -> dict[str, Any]:
        """Give the figures as ``mindmerge rules --json`` prints them.

        Returns
        -------
        dict
            Each measure with its ``_low`` and ``_high``, the counts, and ``methods``. None is undefined.
        """
        counts = {name: value for name, value in vars(self).items() if isinstance(value, int | float)}
        methods = self.methods.astype(object).where(self.methods.notna(), None).to_dict("records")
        hosmer_lemeshow = {name: value for name, value in methods[0].items() if name.startswith("hosmer")}
        return {**flattened(self.measures), **counts, **hosmer_lemeshow, "methods": methods}


def evaluate_held_out(records: Records, settings: RuleSettings, runner: Runner) -> RulesEvaluation:
    """Learn from two thirds of the patients, and test on the rest."""
    patients = pd.factorize(patient_ids(records))[0]
    had_outcome = np.isfinite(onsets(records, settings))
    is_tested = assign_folds(patients, had_outcome, n_parts=3, seed=0) == 0
    windows = make_windows(records, settings)
    fitted = fit_rules(records, settings, runner, stays=~is_tested)
    return _evaluate(fitted, records, windows.where(is_tested[windows.stay]), runner)


def evaluate(fitted: FittedRules, records: Records, runner: Runner) -> RulesEvaluation:
    """Fitted rules on other records. A patient who is in both is no evidence for themselves."""
    return _evaluate(fitted, records, make_windows(records, fitted.settings), runner)


def _evaluate(fitted: FittedRules, records: Records, windows: Windows, runner: Runner) -> RulesEvaluation:
    windows = windows.where(np.random.default_rng(0).permutation(len(windows.stay)) < MOST_WINDOWS)
    events = windows.events
    patients = windows.patient
    n_top = fitted.settings.n_top
    if events.all() or not events.any():
        raise InputError(
            f"{events.sum():,} of the {len(events):,} held-out windows are followed by the outcome, "
            "so nothing can be measured."
        )
    n_tops = sorted({*N_TOPS, n_top})
    cases = fitted.cases(records, windows.stay, windows.minute)
    confidences = mean_confidences(
        fitted.past, cases, n_top=n_top, compared=n_tops, runner=runner, stage="Scoring held-out stays"
    )
    by_method = _risks_by_method(fitted, confidences, n_tops)
    measures = {}
    rows = []
    for (method, top), risks in by_method.items():
        measures[method, top] = prediction.risk_measures(events, risks, patients)
        hosmer_lemeshow = _hosmer_lemeshow(events, risks, patients)
        rows.append({"method": method, "n_top": top, **flattened(measures[method, top]), **hosmer_lemeshow})
    calibration = {}
    for method in METHODS:
        top = 1 if method == "cba" else n_top
        calibration[method] = calibration_curve(events, by_method[method, top], patients)
    return RulesEvaluation(
        n_windows=len(events),
        n_events=int(events.sum()),
        n_patients_with_event=len(np.unique(patients[events])),
        without_rule=float(np.isnan(confidences.shown[:, 0]).mean()),
        base_rate_brier=float(np.mean((fitted.base_rate - events) ** 2)),
        measures=measures["shown", n_top],
        methods=pd.DataFrame(rows),
        calibration=calibration,
    )


def _risks_by_method(
    fitted: FittedRules, confidences: Confidences, n_tops: list[int]
) -> dict[tuple[str, int], np.ndarray]:
    """By method and N_top. A window without a rule gets the base rate."""
    by_method = {
        ("shown", fitted.settings.n_top): fitted.calibration.risks(confidences.shown),
        ("cba", 1): confidences.confidence[:, 0],
    }
    for method, by_top in (("causality", confidences.causality), ("confidence", confidences.confidence)):
        for column, top in enumerate(n_tops):
            by_method[method, top] = by_top[:, column]
    return {key: np.nan_to_num(risks, nan=fitted.base_rate) for key, risks in by_method.items()}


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
    n_patients = len(residuals)
    redrawn = np.empty((BOOTSTRAPS, len(bins.sizes)))
    for row in range(BOOTSTRAPS):
        times_drawn = np.bincount(random.integers(n_patients, size=n_patients), minlength=n_patients)
        redrawn[row] = times_drawn @ residuals
    variances = (bins.expected * (1 - bins.expected / bins.sizes)).clip(1e-6)
    by_patient = (1 + ((redrawn**2 / variances).sum(axis=1) >= statistic).sum()) / (1 + BOOTSTRAPS)
    return {
        "hosmer_lemeshow": statistic,
        "hosmer_lemeshow_p": float(by_patient),
        "hosmer_lemeshow_p_independent": p,
    }
