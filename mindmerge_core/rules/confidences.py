"""The chosen rules' mean confidence in many windows at once, before recalibration."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mindmerge_core.rules.past_windows import PastWindows
from mindmerge_core.rules.rule_settings import FEWEST_PATIENTS, MAX_FINDINGS
from mindmerge_core.rules.selection import by_causality, mean_of_best, most_confident
from mindmerge_core.runtime.runner import Runner

_CASES_AT_ONCE = 500


class Confidences(NamedTuple):
    """NaN where a method has no rule."""

    shown: np.ndarray  # [window] -> of the well-supported rules, the mean of the best and the very best
    causality: np.ndarray  # [window, N_top]
    confidence: np.ndarray  # [window, N_top]


class Cases(NamedTuple):
    """The windows to answer for."""

    counts: np.ndarray  # [abnormality, window]
    patient: np.ndarray  # [window] -> the past patient who is no evidence for it, or −1


def mean_confidences(
    past: PastWindows, cases: Cases, n_top: int, compared: Sequence[int], runner: Runner, stage: str
) -> Confidences:
    """The risk shown uses `n_top`. The other methods are given for each N_top in `compared`."""
    distinct, case = np.unique(np.column_stack([cases.counts.T, cases.patient]), axis=0, return_inverse=True)
    n_tops = np.array(compared, int)
    best_and_very_best = np.array([n_top, 1])

    def answer(one: np.ndarray) -> np.ndarray:
        times = one[:-1].copy()
        # A window with more findings than the limit keeps its most repeated.
        times[np.argsort(-times, kind="stable")[MAX_FINDINGS:]] = 0
        rules = past.rules(times, without=one[-1])
        shown = mean_of_best(rules.confidence[by_causality(rules, FEWEST_PATIENTS).rules], best_and_very_best)
        if not compared:
            return shown
        causality = mean_of_best(rules.confidence[by_causality(rules).rules], n_tops)
        return np.concatenate([shown, causality, mean_of_best(most_confident(rules), n_tops)])

    parts = np.array_split(distinct, 1 + len(distinct) // _CASES_AT_ONCE)
    answers = runner.map(stage, lambda part: [answer(one) for one in part], parts)
    table = np.array([row for part in answers for row in part])[case]
    return Confidences(*np.split(table, [2, 2 + len(n_tops)], axis=1))
