"""The methods by name, and their settings. Nothing heavy is imported here."""

from dataclasses import dataclass
from numbers import Integral

from mindmerge_core.errors import InputError

LEARNERS = ("bic", "bdeu", "bdla", "mmhc", "h2pc")
BASELINES = (*LEARNERS, *(f"{learner}-en" for learner in LEARNERS), "het-en", "voting")
METHODS = ("mindmerge", "paper", *BASELINES)
CYCLE_BREAKERS = ("cbamn", "dfs", "weakest")
MAX_RESAMPLES = 2000
# The default method selects variables only above this many.
MOST_UNSELECTED = 40
# The default method thresholds a pair's credibility. The others threshold an arc's weight, as published.
CREDIBILITY_THRESHOLD = 0.02
WEIGHT_THRESHOLD = 0.85


@dataclass(frozen=True)
class Settings:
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
                f"The number of resamples must be from 1 to {MAX_RESAMPLES}, not {self.resamples}."
            )
        if not isinstance(self.seed, Integral) or self.seed < 0:
            raise InputError(f"The seed must be a whole number from 0 up, not {self.seed}.")
        if not (self.lambda1 > 0 and self.lambda2 >= 0 and self.cutoff >= 0):
            raise InputError("λ₁ must be above 0, and λ₂ and the threshold at least 0.")
        if self.method == "mindmerge" and self.cutoff > 1:
            raise InputError("The default method's threshold is a credibility, from 0 to 1.")

    @property
    def cutoff(self) -> float:
        default = CREDIBILITY_THRESHOLD if self.method == "mindmerge" else WEIGHT_THRESHOLD
        return default if self.threshold is None else self.threshold

    @property
    def learners(self) -> tuple[str, ...]:
        learner = self.method.removesuffix("-en")
        return (learner,) if learner in LEARNERS else LEARNERS

    def selects_among(self, n_variables: int) -> bool:
        by_method = self.method != "mindmerge" or n_variables > MOST_UNSELECTED
        return by_method if self.select is None else self.select

    @property
    def has_threshold(self) -> bool:
        return self.method not in (*LEARNERS, "voting")

    @property
    def is_resampled(self) -> bool:
        return self.method not in (*LEARNERS, "het-en")
