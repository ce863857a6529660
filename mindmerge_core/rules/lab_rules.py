"""A patient's short-term risk, and the rules behind it."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
import pandas as pd

from mindmerge_core.errors import InputError
from mindmerge_core.records.records import HOUR, Records
from mindmerge_core.rules.answer import Answer
from mindmerge_core.rules.calibration import calibrate
from mindmerge_core.rules.counting import PastWindows, Rules
from mindmerge_core.rules.findings import Abnormality, abnormalities, count_findings
from mindmerge_core.rules.selection import by_causality, mean_of_best, most_confident
from mindmerge_core.rules.settings import (
    FEWEST_PATIENTS,
    HOSPITAL_DEATH,
    LANDMARK,
    MAX_FINDINGS,
    MOST_TIMES,
    RuleSettings,
)
from mindmerge_core.rules.windows import Windows, make_windows, onsets, outcomes, patient_ids
from mindmerge_core.runtime.runner import Runner
from mindmerge_core.variables.names import find_name

if TYPE_CHECKING:
    from mindmerge_core.rules.evaluation import RulesEvaluation

# Recalibration uses up to this many windows without the outcome, and with it.
CALIBRATION_WINDOWS = (9000, 3000)
MOST_LISTED = 200


class Raw(NamedTuple):
    """Mean confidences before recalibration, by window. NaN where a method has no rule."""

    shown: np.ndarray  # [window] -> of the well-supported rules, the mean of the best and the very best
    causality: np.ndarray  # [window, N_top]
    confidence: np.ndarray  # [window, N_top]


class LabRules:
    """Temporal association rules. The arguments are those of `RuleSettings`; docs/reference.md has them."""

    def __init__(self, outcome: str = "death", **settings: Any) -> None:
        self.settings = RuleSettings(outcome, **settings)

    def fit(self, records: Records, runner: Runner | None = None, stays: np.ndarray | None = None) -> Self:
        """`stays` flags those to learn from; by default, all."""
        runner = runner or Runner()
        runner.progress.begin("Making the windows")
        windows = make_windows(records, self.settings)
        self.records_ = records
        self.windows_ = windows if stays is None else windows.where(stays[windows.stay])
        events = self.windows_.events
        if events.all() or not events.any():
            raise InputError(
                f"{events.sum():,} of the {len(events):,} windows are followed by the outcome, "
                "so there is nothing to learn."
            )
        self.abnormalities_ = abnormalities(records, self.settings.tests)
        counts = self.findings_in(records, self.windows_)
        self._evidence = PastWindows(counts, events, self.windows_.patient)
        self.base_rate_ = float(events.mean())
        self._patients = pd.Index(pd.unique(patient_ids(records)))
        self._calibrate(counts, runner)
        return self

    @property
    def heading(self) -> str:
        known = outcomes(self.records_)
        name = find_name(self.settings.outcome, known)
        return known[name] + f" within {self.settings.horizon:g} hours" * (name != HOSPITAL_DEATH)

    def findings_in(self, records: Records, windows: Windows) -> np.ndarray:
        return count_findings(
            records, self.abnormalities_, self.settings.look_back, windows.stay, windows.minute
        )

    def known_patients(self, records: Records) -> np.ndarray:
        """For each of these stays, its patient's number among ours, or −1."""
        return self._patients.get_indexer(patient_ids(records))

    def explain(self, findings: Mapping[str, int]) -> Answer:
        """`findings` counts each one in the look-back, as in {"lactate high": 3, "pH low": 1}."""
        times = np.zeros(len(self.abnormalities_), int)
        tests = dict.fromkeys(each.test for each in self.abnormalities_)
        for text, count in findings.items():
            test, _, side = text.replace(":", " ").strip().rpartition(" ")
            wanted = Abnormality(find_name(test, tests, "test in use called") if test else "", side.lower())
            if wanted not in self.abnormalities_ or count < 0:
                raise InputError(
                    f"{text!r} is not a finding. Write one as 'lactate high', on a side that has a limit."
                )
            times[self.abnormalities_.index(wanted)] = min(count, MOST_TIMES)
        return self._answer(times, -1)

    def explain_stay(self, stay_id: str, hour: float, records: Records | None = None) -> Answer:
        """At that hour of a stay, in these records or by default in ours. Its patient is no evidence."""
        records = records or self.records_
        if not len(stay := np.flatnonzero(records.stays["stay_id"] == str(stay_id))):
            raise InputError(f"{records.name} has no stay {stay_id!r}.")
        end = records.column("end")[stay[0]]
        onset = onsets(records, self.settings)[stay[0]]
        minute = round(hour * HOUR)
        if not 0 <= minute <= end:
            raise InputError(f"This stay is observed from hour 0 to hour {end / HOUR:.1f}.")
        if onset <= minute:
            why = (
                f"had the outcome at hour {onset / HOUR:.1f}"
                if np.isfinite(onset)
                else "is a child, or for AKI has end-stage kidney disease"
            )
            raise InputError(f"There is nothing to predict: this patient {why}.")
        if self.settings.outcome.lower() == HOSPITAL_DEATH and hour != LANDMARK:
            raise InputError(f"Hospital death is predicted at hour {LANDMARK} only.")
        times = count_findings(
            records, self.abnormalities_, self.settings.look_back, stay, np.array([minute])
        )[:, 0]
        return self._answer(times, self.known_patients(records)[stay[0]])

    def evaluate(self, records: Records) -> "RulesEvaluation":
        """How these rules do on other records."""
        from mindmerge_core.rules.evaluation import evaluate

        return evaluate(self, records)

    def raw_risks(
        self, counts: np.ndarray, without: np.ndarray, n_tops: Sequence[int], runner: Runner, stage: str
    ) -> Raw:
        """For each window of `counts[abnormality, window]`, leaving out the patient `without[window]`."""
        cases, case = np.unique(np.column_stack([counts.T, without]), axis=0, return_inverse=True)
        tops = np.array(n_tops, int)
        own = np.array([self.settings.n_top, 1])

        def answers(one: np.ndarray) -> np.ndarray:
            times = one[:-1].copy()
            # A window with more findings than the limit keeps its most repeated.
            times[np.argsort(-times, kind="stable")[MAX_FINDINGS:]] = 0
            rules = self._evidence.rules(times, one[-1])
            shown = mean_of_best(rules.confidence[by_causality(rules, FEWEST_PATIENTS).rules], own)
            others = (rules.confidence[by_causality(rules).rules], most_confident(rules)) if len(tops) else ()
            return np.concatenate([shown, *(mean_of_best(each, tops) for each in others)])

        parts = runner.map(
            stage, lambda part: [answers(one) for one in part], np.array_split(cases, 1 + len(cases) // 500)
        )
        table = np.array([row for part in parts for row in part])[case]
        return Raw(table[:, :2], table[:, 2 : 2 + len(tops)], table[:, 2 + len(tops) :])

    def recalibrated(self, shown: np.ndarray) -> np.ndarray:
        return self._calibration.risks(shown)

    def _calibrate(self, counts: np.ndarray, runner: Runner) -> None:
        """The best of many rules overstate the risk, so each window is scored without its own patient."""
        events = self.windows_.events
        random = np.random.default_rng(0)
        sides = [np.flatnonzero(events == side) for side in (False, True)]
        drawn = [
            random.permutation(rows)[:most] for rows, most in zip(sides, CALIBRATION_WINDOWS, strict=True)
        ]
        rows = np.concatenate(drawn)
        oversampling = np.log(len(drawn[1]) / len(sides[1]) * len(sides[0]) / len(drawn[0]))
        raw = self.raw_risks(
            counts[:, rows], self.windows_.patient[rows], (), runner, "Recalibrating on held-out stays"
        ).shown
        self._calibration = calibrate(
            raw, events[rows], self.windows_.patient[rows], self.base_rate_, oversampling
        )

    @property
    def is_informative_(self) -> bool:
        """Whether the rules' risks rose with the outcome on held-out stays."""
        return self._calibration.is_informative

    def _answer(self, times: np.ndarray, without: int) -> Answer:
        rules = self._evidence.rules(times, without)
        n_top = self.settings.n_top
        words = [
            each.in_words(int(count)) for each, count in zip(self.abnormalities_, times, strict=True) if count
        ]
        ranked = by_causality(rules, FEWEST_PATIENTS)
        confidences = most_confident(rules)
        used = ranked.rules[:n_top]
        tops = np.array([n_top])
        reasons = np.select(
            [
                np.isin(np.arange(len(rules.members)), used),
                ~(rules.ratio >= 1),
                rules.patients < FEWEST_PATIENTS,
            ],
            [0, 1, 2],
            3,
        )
        names = np.array(
            [
                "",
                "its ratio is under 1",
                f"fewer than {FEWEST_PATIENTS} patients",
                f"not among the best {n_top}",
            ]
        )
        others = np.flatnonzero(reasons)
        others = others[np.argsort(-rules.confidence[others], kind="stable")[:MOST_LISTED]]
        listed = np.r_[used, others]
        rules.patients[listed] = self._evidence.patients(times, rules.members[listed], without)
        counts = {"never followed by the outcome": (1 << len(words)) - 1 - len(reasons)} | {
            str(names[n]): int((reasons == n).sum()) for n in (1, 2, 3)
        }
        raw = mean_of_best(rules.confidence[used], np.array([n_top, 1]))
        uncalibrated = {
            "shown": raw[0],
            "causality": mean_of_best(rules.confidence[by_causality(rules).rules], tops)[0],
            "confidence": mean_of_best(confidences, tops)[0],
            "cba": confidences[0] if len(confidences) else np.nan,
        }
        table = _table(rules, used, words).assign(
            confidence_rank=ranked.by_confidence[:n_top], ratio_rank=ranked.by_ratio[:n_top]
        )
        dropped = _table(rules, others, words).assign(reason=names[reasons[others]])
        return Answer(
            self._calibration.risk(raw),
            self.base_rate_,
            words,
            table,
            dropped,
            counts,
            {name: float(own) for name, own in uncalibrated.items()},
        )


def _table(rules: Rules, chosen: np.ndarray, words: Sequence[str]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "rule": [
                " and ".join(word for bit, word in enumerate(words) if members >> bit & 1)
                for members in rules.members[chosen].tolist()
            ],
            "windows": rules.windows[chosen],
            "events": rules.events[chosen],
            "patients": rules.patients[chosen],
            "support": rules.events[chosen] / rules.all_windows,
            "confidence": rules.confidence[chosen],
            "ratio": rules.ratio[chosen],
        }
    )
