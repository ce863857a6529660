"""One model's measures and curves on held-out patients."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from mindmerge_core.measures import prediction
from mindmerge_core.measures.estimate import Estimate, Measure

CURVE_POINTS = 101
BOOTSTRAPS = 50
FEWEST_IN_SUBGROUP = 10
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


@dataclass(frozen=True)
class Subgroup:
    variable: str
    group: str
    n_patients: int
    n_events: int
    mean_risk: float
    measures: dict[str, Estimate]  # empty with too few patients of either kind


def performance(held: HeldOut, risks: np.ndarray, flagged: np.ndarray, own_risks: np.ndarray) -> Performance:
    events = held.events
    patients = held.patients
    at_threshold = {
        "recall": prediction.share(flagged, events),
        "precision": prediction.share(events, flagged),
    }
    theirs = prediction.auc(events, risks)
    ours = prediction.auc(events, own_risks)
    return Performance(
        prediction.risk_measures(events, risks, patients)
        | {name: each.estimate(patients, True) for name, each in at_threshold.items()},
        prediction.hosmer_lemeshow(events, risks),
        Measure(theirs.value - ours.value, theirs.influence - ours.influence).estimate(patients),
        [float(prediction.auc(events[rows], risks[rows]).value) for rows in _repeats(held)],
        _curves(events, risks, patients),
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
        prediction.share(events, bins.group == n).estimate(groups, True) for n in range(len(bins.sizes))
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
    def measures(rows: np.ndarray) -> Mapping[str, Estimate]:
        is_enough = min(held.events[rows].sum(), (~held.events[rows]).sum()) >= FEWEST_IN_SUBGROUP
        return (
            prediction.risk_measures(held.events[rows], risks[rows], held.patients[rows]) if is_enough else {}
        )

    return [
        Subgroup(
            *names,
            int(rows.sum()),
            int(held.events[rows].sum()),
            float(risks[rows].mean()),
            dict(measures(rows)),
        )
        for names, rows in held.subgroups.items()
        if rows.any()
    ]
