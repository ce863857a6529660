"""One model's measures and curves on held-out patients."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mindmerge_core.measures import prediction
from mindmerge_core.measures.estimate import Estimate, Measure, flattened
from mindmerge_core.measures.hosmer_lemeshow import held_out_test

CURVE_POINTS = 101
BOOTSTRAPS = 50
FEWEST_IN_SUBGROUP = 10
SITE = "Site"  # the variable of the subgroups that are sites
Curve = list[list[float]]  # x, y, and for calibration the interval of y


@dataclass(frozen=True)
class HeldOut:
    """The tested patients."""

    events: np.ndarray
    patients: np.ndarray
    fold: np.ndarray
    subgroups: dict[tuple[str, str], np.ndarray]


@dataclass(frozen=True)
class Performance:
    measures: dict[str, Estimate]
    hosmer_lemeshow: tuple[float, float]
    lead: Estimate  # its AUC less that of the model being validated
    repeats: list[float]  # its AUC in each fold, or in each bootstrap resample
    curves: dict[str, Curve]

    def as_json(self) -> dict[str, float | None]:
        statistic, p = self.hosmer_lemeshow
        flat = flattened({**self.measures, "auc_lead": self.lead})
        return {**flat, "hosmer_lemeshow": statistic, "hosmer_lemeshow_p": p}


@dataclass(frozen=True)
class Subgroup:
    variable: str
    group: str
    n_patients: int
    n_events: int
    mean_risk: float
    measures: dict[str, Estimate]  # empty with too few patients of either kind

    def as_json(self) -> dict[str, Any]:
        counts = {name: value for name, value in vars(self).items() if name != "measures"}
        return {**counts, **flattened(self.measures)}


def performance(held: HeldOut, risks: np.ndarray, flagged: np.ndarray, our_risks: np.ndarray) -> Performance:
    """`our_risks` are those of the model being validated."""
    events = held.events
    patients = held.patients
    measures = prediction.risk_measures(events, risks, patients)
    measures["recall"] = prediction.share(flagged, events).estimate(patients, is_share=True)
    measures["precision"] = prediction.share(events, flagged).estimate(patients, is_share=True)
    theirs = prediction.auc(events, risks)
    ours = prediction.auc(events, our_risks)
    return Performance(
        measures=measures,
        hosmer_lemeshow=held_out_test(events, risks, patients, held.fold),
        lead=Measure(theirs.value - ours.value, theirs.influence - ours.influence).estimate(patients),
        repeats=[float(prediction.auc(events[rows], risks[rows]).value) for rows in _repeats(held)],
        curves=_curves(events, risks, patients),
    )


def _repeats(held: HeldOut) -> list[np.ndarray]:
    """The rows of each fold, or with too few folds those of bootstrap resamples. All models get the same."""
    folds = [np.flatnonzero(held.fold == fold) for fold in np.unique(held.fold)]
    folds = [rows for rows in folds if 0 < held.events[rows].mean() < 1]
    if len(folds) >= 3:
        return folds
    random = np.random.default_rng(0)
    sides = [np.flatnonzero(held.events == side) for side in (False, True)]
    return [np.concatenate([random.choice(rows, len(rows)) for rows in sides]) for _ in range(BOOTSTRAPS)]


def calibration_curve(events: np.ndarray, risks: np.ndarray, groups: np.ndarray) -> Curve:
    bins = prediction.deciles(events, risks)
    observed = [
        prediction.share(events, bins.group == n).estimate(groups, is_share=True)
        for n in range(len(bins.sizes))
    ]
    return [(bins.expected / bins.sizes).tolist(), *np.transpose(observed).tolist()]


def _curves(events: np.ndarray, risks: np.ndarray, patients: np.ndarray) -> dict[str, Curve]:
    ranking = prediction.rank(events, risks)
    grid = np.linspace(0, 1, CURVE_POINTS)
    hits = np.cumsum(ranking.events)
    false = np.cumsum(ranking.others)
    reached = np.searchsorted(hits / hits[-1], grid[1:] - 1e-12)
    thresholds = grid[1:] * min(0.95, max(4 * events.mean(), 0.2))
    curves = {
        "roc": [
            np.r_[0, grid],
            np.r_[0, np.interp(grid, np.r_[0, false / false[-1]], np.r_[0, hits / hits[-1]])],
        ],
        "precision_recall": [grid[1:], (hits / (hits + false))[reached]],
        "decision": [thresholds, prediction.net_benefit(events, risks, thresholds)],
    }
    return {
        "calibration": calibration_curve(events, risks, patients),
        **{name: np.round(xy, 5).tolist() for name, xy in curves.items()},
    }


def subgroups(held: HeldOut, risks: np.ndarray) -> list[Subgroup]:
    found = []
    for (variable, group), rows in held.subgroups.items():
        if not rows.any():
            continue
        events = held.events[rows]
        measures = {}
        if min(events.sum(), (~events).sum()) >= FEWEST_IN_SUBGROUP:
            measures = prediction.risk_measures(events, risks[rows], held.patients[rows])
        found.append(
            Subgroup(
                variable=variable,
                group=group,
                n_patients=len(events),
                n_events=int(events.sum()),
                mean_risk=float(risks[rows].mean()),
                measures=measures,
            )
        )
    return found
