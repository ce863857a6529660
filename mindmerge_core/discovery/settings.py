"""The methods by name, and their settings. Nothing heavy is imported here."""

from dataclasses import dataclass
from numbers import Integral

from mindmerge_core.errors import InputError
from mindmerge_core.runtime.checks import check_number

LEARNERS = ("bic", "bdeu", "bdla", "mmhc", "h2pc")
BASELINES = (*LEARNERS, *(f"{learner}-en" for learner in LEARNERS), "het-en", "voting")
METHODS = ("mindmerge", "paper", *BASELINES)
CYCLE_BREAKERS = ("cbamn", "dfs", "weakest")
MAX_RESAMPLES = 2000
# The default method selects variables only above this many.
MOST_UNSELECTED = 40
CREDIBILITY_THRESHOLD = 0.02
WEIGHT_THRESHOLD = 0.85


@dataclass(frozen=True)
class Settings:
    """A method by name, and its numbers. The properties say what the method does at each step."""

    method: str = "mindmerge"
    resamples: int = 50
    threshold: float | None = None
    lambda1: float = 1.0
    lambda2: float = 0.5
    cycle_breaker: str = "cbamn"
    seed: int = 0
    select: bool | None = None  # whether to select variables; None leaves it to the method

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise InputError(f"There is no method {self.method!r}. Choose from {', '.join(METHODS)}.")
        if self.cycle_breaker not in CYCLE_BREAKERS:
            raise InputError(
                f"There is no cycle breaker {self.cycle_breaker!r}. Choose from {', '.join(CYCLE_BREAKERS)}."
            )
        if not isinstance(self.resamples, Integral) or not 1 <= self.resamples <= MAX_RESAMPLES:
            raise InputError(
                f"The number of resamples must be from 1 to {MAX_RESAMPLES}, not {self.resamples!r}."
            )
        if not isinstance(self.seed, Integral) or self.seed < 0:
            raise InputError(f"The seed must be a whole number from 0 up, not {self.seed!r}.")
        check_number("setting λ₁", self.lambda1)
        check_number("setting λ₂", self.lambda2)
        check_number("threshold", self.cutoff)
        if self.lambda1 <= 0 or self.lambda2 < 0 or self.cutoff < 0:
            raise InputError("λ₁ must be above 0, and λ₂ and the threshold at least 0.")
        if self.thresholds_credibility and self.cutoff > 1:
            raise InputError("The default method's threshold is a credibility, from 0 to 1.")

    @property
    def _is_default(self) -> bool:
        return self.method == "mindmerge"

    @property
    def grades_bands(self) -> bool:
        """Whether bands get extra cuts where the outcome supports them."""
        return self._is_default

    def selects_among(self, n_variables: int) -> bool:
        if self.select is not None:
            return self.select
        return not self._is_default or n_variables > MOST_UNSELECTED

    @property
    def ignores_column_order(self) -> bool:
        """The published learners break ties by column position instead."""
        return self._is_default

    @property
    def learners(self) -> tuple[str, ...]:
        learner = self.method.removesuffix("-en")
        return (learner,) if learner in LEARNERS else LEARNERS

    @property
    def is_resampled(self) -> bool:
        return self.method not in (*LEARNERS, "het-en")

    @property
    def subsamples_rows(self) -> bool:
        """Whether resamples are bounded in size, and independence tests see each row at most once."""
        return self._is_default

    @property
    def has_threshold(self) -> bool:
        return self.method not in (*LEARNERS, "voting")

    @property
    def thresholds_credibility(self) -> bool:
        """Whether the threshold is on a pair's credibility. As published, it is on an arc's weight."""
        return self._is_default

    @property
    def cutoff(self) -> float:
        """The threshold in force."""
        if self.threshold is not None:
            return self.threshold
        return CREDIBILITY_THRESHOLD if self.thresholds_credibility else WEIGHT_THRESHOLD

    @property
    def searches_orders(self) -> bool:
        """Whether a search over orders, on all rows, starts the learners off and picks among their arcs."""
        return self._is_default

    @property
    def drops_unsupported_arcs(self) -> bool:
        """Whether an arc must hold on the rows where both of its ends were observed."""
        return self._is_default

    @property
    def models_outcome(self) -> bool:
        """Whether a two-state outcome gets predictive parents, and a logistic table if that does better."""
        return self._is_default
