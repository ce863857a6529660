"""What the rules predict, and from what. Nothing heavy is imported here."""

from collections.abc import Sequence
from dataclasses import dataclass

from mindmerge_core.errors import InputError
from mindmerge_core.records.design import CRITERIA
from mindmerge_core.runtime.checks import check_choice, check_number

DEATH = "death"
HOSPITAL_DEATH = "hospital-death"
AKI = "aki"
# Hospital death is predicted once for each stay, at this hour.
LANDMARK = 48
USUAL_TESTS = 12
MOST_TESTS = 30
# A finding is "at least k times", and k goes no higher.
MOST_TIMES = 5
MAX_FINDINGS = 20
MAX_WINDOWS = 20_000_000
# The risk that is shown uses only rules that rest on this many patients.
FEWEST_PATIENTS = 20


@dataclass(frozen=True)
class RuleSettings:
    """Times are in hours. Without `tests`, the most frequent labs are used."""

    outcome: str = DEATH
    horizon: float = 6
    look_back: float = 24
    tests: Sequence[str] = ()
    n_top: int = 10
    criteria: str = "all"

    def __post_init__(self) -> None:
        check_choice("criteria", self.criteria, CRITERIA)
        if not isinstance(self.outcome, str):
            raise InputError(f"Name an outcome, such as {DEATH} or {AKI}, not {self.outcome!r}.")
        check_number("horizon", self.horizon)
        check_number("look-back", self.look_back)
        if not (1 <= self.horizon < 1e5 and 1 <= self.look_back < 1e5 and self.n_top >= 1):
            raise InputError("The horizon and the look-back must be 1 to 99,999 hours, and N_top at least 1.")
        if len(self.tests) > MOST_TESTS:
            raise InputError(f"There are {len(self.tests)} tests; the limit is {MOST_TESTS}.")

    @property
    def is_at_landmark(self) -> bool:
        """Whether each stay is predicted once, at LANDMARK, rather than in windows."""
        return self.outcome.lower() == HOSPITAL_DEATH

    @property
    def step(self) -> float:
        """The hours between a stay's windows."""
        return min(self.horizon, 6)
