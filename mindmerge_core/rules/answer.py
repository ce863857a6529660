"""A patient's short-term risk, and the rules behind it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real

import numpy as np
import pandas as pd

from mindmerge_core.errors import InputError
from mindmerge_core.network.risk import Risk
from mindmerge_core.records.records import HOUR, Records
from mindmerge_core.rules.findings import Abnormality
from mindmerge_core.rules.fitted_rules import FittedRules
from mindmerge_core.rules.rule_settings import FEWEST_PATIENTS, LANDMARK, MOST_TIMES
from mindmerge_core.rules.rules import Rules
from mindmerge_core.rules.selection import by_causality, mean_of_best, most_confident
from mindmerge_core.rules.windows import onsets
from mindmerge_core.runtime.checks import check_number
from mindmerge_core.variables.names import find_name

MOST_LISTED = 200


@dataclass(frozen=True)
class Answer:
    """A patient's short-term risk, and the rules behind it.

    Attributes
    ----------
    risk : Risk
        Recalibrated, with its interval. It is the base rate if no rule applies.
    base_rate : float
        The share of all past windows that the outcome followed.
    findings : list of str
        The patient's findings, in words.
    rules : pandas.DataFrame
        The rules that the risk rests on, the best first, with their counts, confidence and causality ratio.
    dropped : pandas.DataFrame
        The most confident of the other rules, each with the ``reason``.
    drop_counts : dict of str to int
        How many candidate rules each reason dropped.
    uncalibrated : dict of str to float
        Each way of choosing rules, with its own answer. NaN where it has no rule.
    """

    risk: Risk
    base_rate: float
    findings: list[str]
    rules: pd.DataFrame
    dropped: pd.DataFrame
    drop_counts: dict[str, int]
    uncalibrated: dict[str, float]


def explain(fitted: FittedRules, findings: Mapping[str, int]) -> Answer:
    """`findings` counts each one in the look-back, as in {"lactate high": 3, "pH low": 1}."""
    times = np.zeros(len(fitted.abnormalities), int)
    tests = dict.fromkeys(abnormality.test for abnormality in fitted.abnormalities)
    for text, count in findings.items():
        test, _, side = str(text).replace(":", " ").strip().rpartition(" ")
        wanted = Abnormality(find_name(test, tests, "test in use called") if test else "", side.lower())
        if wanted not in fitted.abnormalities:
            raise InputError(
                f"{text!r} is not a finding. Write one as 'lactate high', on a side that has a limit."
            )
        if not isinstance(count, Real | np.bool_) or float(count) < 0 or not float(count).is_integer():
            raise InputError(f"Give {text!r} the whole number of times that it occurred, not {count!r}.")
        times[fitted.abnormalities.index(wanted)] = min(float(count), MOST_TIMES)
    return _answer(fitted, times, without=-1)


def explain_stay(fitted: FittedRules, records: Records, stay_id: str, hour: float) -> Answer:
    """At that hour of a stay of these records. Its patient is no evidence."""
    check_number("hour", hour)
    stay = find_stay(records, stay_id)
    end = records.column("end")[stay]
    onset = onsets(records, fitted.settings)[stay]
    minute = np.round(hour * HOUR)
    if not 0 <= minute <= end:
        raise InputError(f"This stay is observed from hour 0 to hour {end / HOUR:.1f}.")
    if onset == -np.inf:
        raise InputError(
            "There is nothing to predict: this patient is a child, or for AKI has end-stage kidney disease."
        )
    if onset <= minute:
        raise InputError(
            f"There is nothing to predict: this patient had the outcome at hour {onset / HOUR:.1f}."
        )
    if fitted.settings.is_at_landmark and hour != LANDMARK:
        raise InputError(f"Hospital death is predicted at hour {LANDMARK} only.")
    case = fitted.cases(records, np.array([stay]), np.array([minute]))
    return _answer(fitted, case.counts[:, 0], without=case.patient[0])


def find_stay(records: Records, stay_id: str) -> int:
    found = np.flatnonzero(records.stays["stay_id"] == str(stay_id))
    if not len(found):
        raise InputError(f"{records.name} has no stay {stay_id!r}.")
    return int(found[0])


def _answer(fitted: FittedRules, times: np.ndarray, without: int) -> Answer:
    n_top = fitted.settings.n_top
    words = [
        abnormality.in_words(int(count))
        for abnormality, count in zip(fitted.abnormalities, times, strict=True)
        if count
    ]
    rules = fitted.past.rules(times, without)
    ranked = by_causality(rules, FEWEST_PATIENTS)
    used = ranked.rules[:n_top]
    others = np.setdiff1d(np.arange(len(rules.members)), used, assume_unique=True)
    # Each of the others is dropped for the first of these that holds.
    reasons = [
        "its ratio is under 1",
        f"fewer than {FEWEST_PATIENTS} patients",
        f"not among the best {n_top}",
    ]
    reason = np.select([~(rules.ratio >= 1), rules.patients < FEWEST_PATIENTS], [0, 1], 2)
    drop_counts = {"never followed by the outcome": (1 << len(words)) - 1 - len(rules.members)}
    drop_counts |= zip(reasons, np.bincount(reason[others], minlength=len(reasons)).tolist(), strict=True)
    dropped = others[np.argsort(-rules.confidence[others], kind="stable")[:MOST_LISTED]]
    listed = np.r_[used, dropped]
    rules.patients[listed] = fitted.past.patients(times, rules.members[listed], without)
    shown = mean_of_best(rules.confidence[used], np.array([n_top, 1]))
    return Answer(
        risk=fitted.calibration.risk(shown),
        base_rate=fitted.base_rate,
        findings=words,
        rules=_table(rules, used, words).assign(
            confidence_rank=ranked.by_confidence[:n_top], ratio_rank=ranked.by_ratio[:n_top]
        ),
        dropped=_table(rules, dropped, words).assign(reason=np.array(reasons)[reason[dropped]]),
        drop_counts=drop_counts,
        uncalibrated={"shown": float(shown[0]), **_other_methods(rules, n_top)},
    )


def _other_methods(rules: Rules, n_top: int) -> dict[str, float]:
    (causality,) = mean_of_best(rules.confidence[by_causality(rules).rules], np.array([n_top]))
    confidence, cba = mean_of_best(most_confident(rules), np.array([n_top, 1]))
    return {"causality": float(causality), "confidence": float(confidence), "cba": float(cba)}


def _table(rules: Rules, chosen: np.ndarray, words: Sequence[str]) -> pd.DataFrame:
    def in_words(members: int) -> str:
        return " and ".join(word for bit, word in enumerate(words) if members >> bit & 1)

    return pd.DataFrame(
        {
            "rule": [in_words(members) for members in rules.members[chosen].tolist()],
            "windows": rules.windows[chosen],
            "events": rules.events[chosen],
            "patients": rules.patients[chosen],
            "support": rules.events[chosen] / rules.all_windows,
            "confidence": rules.confidence[chosen],
            "ratio": rules.ratio[chosen],
        }
    )
