"""From the chosen rules' confidences to a risk that holds on held-out stays."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from mindmerge_core.measures.estimate import Z_95
from mindmerge_core.measures.prediction import log_odds, logistic_fit
from mindmerge_core.network.risk import Risk

# With fewer windows that had the outcome, only the rules' mean is used.
ENOUGH_FOR_TWO = 100


@dataclass(frozen=True)
class Calibration:
    """A logistic model of the log odds of two confidences: the best rules' mean, and the very best's.

    The mean alone would dilute one strong rule with its own weaker parts.
    """

    base_rate: float
    weights: np.ndarray  # the intercept first; empty if the rules were no help
    covariance: np.ndarray

    @property
    def is_informative(self) -> bool:
        return len(self.weights) > 0

    def risks(self, confidences: np.ndarray) -> np.ndarray:
        """For `[window, 2]`. A window without a rule, which has NaN, gets the base rate."""
        if not self.is_informative:
            return np.full(len(confidences), self.base_rate)
        fitted = expit(self.weights @ _design(confidences)[: len(self.weights)])
        return np.where(np.isnan(confidences[:, 0]), self.base_rate, fitted)

    def risk(self, confidences: np.ndarray) -> Risk:
        if np.isnan(confidences[0]) or not self.is_informative:
            return Risk(self.base_rate)
        point = _design(confidences[None])[: len(self.weights), 0]
        spread = Z_95 * np.sqrt(point @ self.covariance @ point)
        centre = self.weights @ point
        return Risk(float(expit(centre)), float(expit(centre - spread)), float(expit(centre + spread)))


def _design(confidences: np.ndarray) -> np.ndarray:
    return np.vstack([np.ones(len(confidences)), log_odds(confidences).T])


def calibrate(
    confidences: np.ndarray, events: np.ndarray, patients: np.ndarray, base_rate: float, oversampling: float
) -> Calibration:
    """`oversampling` is the log odds ratio by which these windows overstate the outcome."""
    has_rule = ~np.isnan(confidences[:, 0])
    design = _design(confidences[has_rule])
    events = events[has_rule]
    patients = patients[has_rule]
    uninformative = Calibration(base_rate, np.empty(0), np.empty((0, 0)))
    if events.all() or not events.any():
        return uninformative
    for n_terms in (3, 2) if events.sum() >= ENOUGH_FOR_TWO else (2,):
        fitted = logistic_fit(events, design[:n_terms])
        weights = np.array([each.value for each in fitted])
        if weights[1:].sum() > 0 and weights[-1] > 0:
            influence = np.array([np.bincount(patients, each.influence) for each in fitted])
            weights[0] -= oversampling
            return Calibration(base_rate, weights, influence @ influence.T)
    return uninformative
