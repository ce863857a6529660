"""The Hosmer–Lemeshow test for held-out risks, which may come from folds and from repeated patients."""

import numpy as np
from scipy.special import chdtrc

from mindmerge_core.measures.prediction import pearson_terms, tenths

# Refitting cancels the slope's term only in the limit. In simulations, about this much of it is left.
_SLOPE_LEFT = 0.5


def held_out_test(
    events: np.ndarray, risks: np.ndarray, patients: np.ndarray, fold: np.ndarray
) -> tuple[float, float]:
    """χ² and p. With several folds, each one's risks were learned from all the others.

    With one fold and no repeats this is the usual test, with as many degrees of freedom as groups.
    """
    # Pooled tenths would sort alike patients by their fold's noise, which is opposite to their own.
    tenth = np.empty(len(risks), int)
    for number in np.unique(fold):
        tenth[fold == number] = tenths(risks[fold == number])
    group = np.unique(tenth, return_inverse=True)[1]
    statistic = float(pearson_terms(events, risks, group).sum())
    weights = _null_weights(np.bincount(fold), group.max() + 1)
    if not weights.any():
        return statistic, 1.0
    # Satterthwaite's approximation to a weighted sum of χ²₁.
    scale = weights @ weights / weights.sum()
    independent = statistic / _design_effect(events - risks, patients, group)
    return statistic, float(chdtrc(weights.sum() / scale, independent / scale))


def _null_weights(fold_sizes: np.ndarray, n_groups: int) -> np.ndarray:
    """The variance of each of the statistic's terms, if the risks are calibrated.

    A patient's chance outcome counts once in their own fold, and against that in each fold whose model it
    moved. In the level and the slope, which every model fits, equal folds cancel it altogether.
    """
    weights = np.ones(n_groups)
    if len(fold_sizes) > 1:
        tested_per_learned = fold_sizes / (fold_sizes.sum() - fold_sizes)
        net = 1 - (tested_per_learned.sum() - tested_per_learned)
        weights[:2] = np.average(net**2, weights=fold_sizes)
        weights[1:2] += _SLOPE_LEFT
    return np.where(weights > 1e-3, weights, 0)


def _design_effect(residuals: np.ndarray, patients: np.ndarray, group: np.ndarray) -> float:
    """How much patients' repeated rows inflate the statistic (Rao and Scott's first-order correction)."""
    centred = residuals - (np.bincount(group, residuals) / np.bincount(group))[group]
    pairs, pair = np.unique(patients * (group.max() + 1) + group, return_inverse=True)
    by_patient = np.bincount(pairs % (group.max() + 1), np.bincount(pair, centred) ** 2)
    by_row = np.bincount(group, centred**2)
    varies = by_row > 1e-12
    return max(float(np.mean(by_patient[varies] / by_row[varies])), 1.0) if varies.any() else 1.0
