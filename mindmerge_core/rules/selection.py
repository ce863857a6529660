"""Choosing among a patient's rules: by causality, as the paper proposes, or by confidence alone."""

from typing import NamedTuple

import numpy as np

from mindmerge_core.rules.rules import Rules


class Ranked(NamedTuple):
    """The best first."""

    rules: np.ndarray  # positions among the patient's rules
    by_confidence: np.ndarray
    by_ratio: np.ndarray


def by_causality(rules: Rules, fewest_patients: int = 0) -> Ranked:
    """By the sum of two ranks. Of equal sums, the more confident and then the better supported is first."""
    ratio = rules.ratio
    kept = np.flatnonzero((ratio >= 1) & (rules.patients >= fewest_patients))
    first = _ranks(rules.confidence[kept])
    second = _ranks(ratio[kept])
    order = np.lexsort((rules.members[kept], -rules.events[kept], first, first + second))
    return Ranked(kept[order], first[order], second[order])


def _ranks(values: np.ndarray) -> np.ndarray:
    """One more than the number of larger values, so that equals share a rank."""
    return 1 + np.sort(-values).searchsorted(-values)


def most_confident(rules: Rules) -> np.ndarray:
    """The confidences, the highest first. The first alone is CBA's answer."""
    return np.sort(rules.confidence)[::-1]


def mean_of_best(confidences: np.ndarray, n_tops: np.ndarray) -> np.ndarray:
    """For each N_top, the mean of that many, or of all there are. NaN if there are none."""
    if not len(confidences):
        return np.full(len(n_tops), np.nan)
    taken = np.minimum(n_tops, len(confidences))
    return confidences[: taken.max()].cumsum()[taken - 1] / taken
