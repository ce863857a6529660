"""How good risks are: discrimination, calibration and usefulness, with 95% intervals.

An interval comes from each row's influence on the measure (the infinitesimal jackknife). For the AUC this is
DeLong's method. The influences of one patient's rows are added up first, so repeats don't count as news.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, expit, log_expit, logit

from mindmerge_core.measures.estimate import Estimate, Measure

# A risk of exactly 0 or 1, as trees give, has no log odds.
_SMALLEST_RISK = 1e-6


class Ranking(NamedTuple):
    """Counts at each distinct risk, the highest first."""

    risks: np.ndarray
    events: np.ndarray
    others: np.ndarray
    place: np.ndarray  # [row] -> its risk's position


def rank(events: np.ndarray, risks: np.ndarray) -> Ranking:
    negated, place = np.unique(-risks, return_inverse=True)
    return Ranking(-negated, np.bincount(place, events), np.bincount(place, ~events), place)


def auc(events: np.ndarray, risks: np.ndarray) -> Measure:
    _, hits, others, place = rank(events, risks)
    beaten = 1 - (np.cumsum(others) - others / 2) / others.sum()
    above = (np.cumsum(hits) - hits / 2) / hits.sum()
    value = beaten @ hits / hits.sum()
    return Measure(
        value, np.where(events, (beaten[place] - value) / hits.sum(), (above[place] - value) / others.sum())
    )


def average_precision(events: np.ndarray, risks: np.ndarray) -> Measure:
    _, hits, others, place = rank(events, risks)
    flagged = np.cumsum(hits + others)
    precision = np.cumsum(hits) / flagged
    value = precision @ hits / hits.sum()
    # A row also moves the precision at every lower risk.
    gain = _sums_from_the_end(hits / flagged)[place]
    loss = _sums_from_the_end(hits * precision / flagged)[place]
    as_event = np.where(events, precision[place] - value + gain, 0)
    return Measure(value, (as_event - loss) / hits.sum())


def _sums_from_the_end(values: np.ndarray) -> np.ndarray:
    return np.cumsum(values[::-1])[::-1]


def share(flags: np.ndarray, among: np.ndarray) -> Measure:
    value = flags[among].mean() if among.any() else np.nan
    return Measure(value, np.where(among, flags - value, 0) / max(among.sum(), 1))


def brier(events: np.ndarray, risks: np.ndarray) -> Measure:
    return share((risks - events) ** 2, np.ones(len(events), bool))


def log_odds(risks: np.ndarray) -> np.ndarray:
    return logit(risks.clip(_SMALLEST_RISK, 1 - _SMALLEST_RISK))


def logistic_fit(
    events: np.ndarray, design: np.ndarray, offset: np.ndarray | float = 0.0, prior: np.ndarray | None = None
) -> list[Measure]:
    """The most probable coefficient of each of `design[term, row]`. NaN if there is no single best.

    `prior` is the precision of a Gaussian prior around 0.
    """
    weights = np.zeros(len(design))
    precision = np.zeros((len(design), len(design))) if prior is None else prior
    signs = np.where(events, 1.0, -1.0)

    def fit(trial: np.ndarray) -> float:
        return log_expit(signs * (trial @ design + offset)).sum() - trial @ precision @ trial / 2

    for _ in range(60):
        fitted = expit(weights @ design + offset)
        information = design * (fitted * (1 - fitted)) @ design.T + precision
        if np.linalg.cond(information) > 1e12:
            break
        influence = np.linalg.solve(information, design * (events - fitted))
        step = influence.sum(axis=1) - np.linalg.solve(information, precision @ weights)
        if np.abs(step).max() < 1e-8:
            return [Measure(*pair) for pair in zip(weights, influence, strict=True)]
        while fit(weights + step) < fit(weights) - 1e-9:
            step /= 2
        weights += step
    return [Measure(np.nan, np.zeros(len(events)))] * len(design)


def calibration_line(events: np.ndarray, risks: np.ndarray) -> list[Measure]:
    """The intercept and the slope that would make the risks' log odds right."""
    return logistic_fit(events, np.stack([np.ones(len(risks)), log_odds(risks)]))


def calibration_intercept(events: np.ndarray, risks: np.ndarray) -> Measure:
    """With the slope held at 1. Above 0, the risks are too low on the whole."""
    return logistic_fit(events, np.ones((1, len(risks))), log_odds(risks))[0]


class Deciles(NamedTuple):
    sizes: np.ndarray
    observed: np.ndarray
    expected: np.ndarray
    group: np.ndarray  # [row]


def tenths(risks: np.ndarray) -> np.ndarray:
    """Each risk's tenth, from 0 to 9. Equal risks stay together, so some tenths can be empty."""
    return np.searchsorted(np.quantile(risks, np.arange(1, 10) / 10), risks)


def deciles(events: np.ndarray, risks: np.ndarray) -> Deciles:
    _, group = np.unique(tenths(risks), return_inverse=True)
    return Deciles(np.bincount(group), np.bincount(group, events), np.bincount(group, risks), group)


def pearson_terms(events: np.ndarray, risks: np.ndarray, group: np.ndarray) -> np.ndarray:
    """Each group's squared gap between observed and expected events, over its variance."""
    expected = np.bincount(group, risks.clip(_SMALLEST_RISK, 1 - _SMALLEST_RISK))
    return (np.bincount(group, events) - expected) ** 2 / (expected * (1 - expected / np.bincount(group)))


def hosmer_lemeshow(events: np.ndarray, risks: np.ndarray) -> tuple[float, float]:
    """χ² and p for independent rows and one model that saw none of them."""
    terms = pearson_terms(events, risks, deciles(events, risks).group)
    return float(terms.sum()), float(chdtrc(len(terms), terms.sum()))


def youden_threshold(events: np.ndarray, risks: np.ndarray) -> float:
    """The lowest risk to flag, for the largest recall + specificity."""
    ranking = rank(events, risks)
    lead = np.cumsum(ranking.events) / ranking.events.sum() - np.cumsum(ranking.others) / ranking.others.sum()
    return float(ranking.risks[lead.argmax()])


def net_benefit(events: np.ndarray, risks: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """Vickers and Elkin (2006): true alarms less false ones weighted by the threshold's odds, per patient."""
    true_alarms = _count_at_least(risks[events], thresholds)
    false_alarms = _count_at_least(risks[~events], thresholds)
    return (true_alarms - false_alarms * thresholds / (1 - thresholds)) / len(events)


def _count_at_least(values: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    return len(values) - np.searchsorted(np.sort(values), thresholds)


def risk_measures(
    events: np.ndarray, risks: np.ndarray, groups: np.ndarray | None = None
) -> dict[str, Estimate]:
    """`groups` numbers each row's patient. There must be rows with and without the event."""
    shares = {"auc": auc, "auprc": average_precision, "brier": brier}
    return {
        **{name: measure(events, risks).estimate(groups, is_share=True) for name, measure in shares.items()},
        "calibration_slope": calibration_line(events, risks)[1].estimate(groups),
        "calibration_intercept": calibration_intercept(events, risks).estimate(groups),
    }
