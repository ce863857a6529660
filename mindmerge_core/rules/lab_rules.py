"""Lab rules for the Python API."""

from collections.abc import Mapping, Sequence
from typing import Self

from mindmerge_core.errors import InputError
from mindmerge_core.records.records import Records
from mindmerge_core.rules.answer import Answer, explain, explain_stay
from mindmerge_core.rules.fitted_rules import FittedRules, fit_rules
from mindmerge_core.rules.rule_settings import RuleSettings
from mindmerge_core.rules.rules_evaluation import RulesEvaluation, evaluate
from mindmerge_core.runtime.checks import as_dict, as_tuple, as_whole_number
from mindmerge_core.runtime.runner import Runner


class LabRules:
    """Short-term risk from temporal association rules on the last hours of lab results.

    A finding is a test that was low or high at least so many times in the look-back. Each subset of a
    patient's findings is a candidate rule, counted over the past stays. The best are averaged, and the mean
    is recalibrated on held-out patients.

    Parameters
    ----------
    outcome : str, default="death"
        ``"death"``, ``"hospital-death"`` (after hour 48), ``"aki"``, or an event of the records.
    horizon : float, default=6
        The hours within which the outcome must follow. Hospital death has none.
    look_back : float, default=24
        The hours in which results count as findings.
    tests : list of str, optional
        Up to 30 tests with a reference range. By default, the 12 most frequent labs.
    n_top : int, default=10
        How many of the best rules are averaged.
    criteria : {"all", "creatinine", "urine"}, default="all"
        The KDIGO criteria, if the outcome is AKI.

    Attributes
    ----------
    base_rate_ : float
        The share of the past windows that the outcome followed.

    References
    ----------
    Cheng and Wang, ACM BCB 2015, doi:10.1145/2808719.2808759.

    Examples
    --------
    >>> from mindmerge_core import LabRules, read_records
    >>> rules = LabRules("death", 6).fit(read_records("example:rules"))
    >>> answer = rules.explain({"lactate high": 3, "pH low": 1})
    >>> answer.rules["rule"][0]
    'pH low and Lactate high at least 3 times'
    >>> answer.risk.value > 10 * rules.base_rate_
    True
    """

    def __init__(
        self,
        outcome: str = "death",
        horizon: float = 6,
        look_back: float = 24,
        tests: Sequence[str] | None = (),
        n_top: int = 10,
        criteria: str = "all",
    ) -> None:
        self.outcome = outcome
        self.horizon = horizon
        self.look_back = look_back
        self.tests = tests
        self.n_top = n_top
        self.criteria = criteria
        # A mistake is refused at once, rather than after the records are read.
        self._settings()

    def fit(self, records: Records) -> Self:
        """Make the past windows, and recalibrate on them.

        Parameters
        ----------
        records : Records
            As `read_records` gives them.

        Returns
        -------
        LabRules
            These rules, fitted.

        Raises
        ------
        InputError
            If the records can't tell the outcome, or have no test with a reference range.
        """
        self._rules = fit_rules(_checked(records), self._settings(), Runner())
        self.base_rate_ = self._rules.base_rate
        return self

    def explain(self, findings: Mapping[str, int] | None) -> Answer:
        """Give the risk for typed findings, and the rules behind it.

        Parameters
        ----------
        findings : dict of str to int
            How often each occurred in the look-back, as in ``{"lactate high": 3, "pH low": 1}``.

        Returns
        -------
        Answer
            Its ``risk``, ``rules``, ``dropped`` and ``uncalibrated``.
        """
        return explain(self._fitted(), as_dict("findings", findings))

    def explain_stay(self, stay_id: str, hour: float, records: Records | None = None) -> Answer:
        """Give the risk at one hour of a stay. Its patient is no evidence for it.

        Parameters
        ----------
        stay_id : str
            The stay.
        hour : float
            Hours since its admission.
        records : Records, optional
            The records that hold the stay. By default, those given to `fit`.

        Returns
        -------
        Answer
            As for `explain`.
        """
        fitted = self._fitted()
        return explain_stay(fitted, fitted.records if records is None else _checked(records), stay_id, hour)

    def evaluate(self, records: Records) -> RulesEvaluation:
        """Measure how these rules do on other records.

        Parameters
        ----------
        records : Records
            Other stays. A patient who is in both is no evidence for themselves.

        Returns
        -------
        RulesEvaluation
            Its ``as_json()`` gives what ``mindmerge rules --json`` prints.
        """
        return evaluate(self._fitted(), _checked(records), Runner())

    def _settings(self) -> RuleSettings:
        return RuleSettings(
            outcome=self.outcome,
            horizon=self.horizon,
            look_back=self.look_back,
            tests=as_tuple("tests", self.tests),
            n_top=as_whole_number("number of rules", self.n_top),
            criteria=self.criteria,
        )

    def _fitted(self) -> FittedRules:
        if not hasattr(self, "_rules"):
            raise InputError("These LabRules are not fitted yet. Call fit with the records first.")
        return self._rules


def _checked(records: object) -> Records:
    if not isinstance(records, Records):
        raise InputError(f"Give the records as read_records returns them, not as {type(records).__name__}.")
    return records
