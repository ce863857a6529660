"""The outcome that a model predicts."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Outcome:
    """What a risk is the risk of."""

    name: str
    event: str  # the state whose probability is the risk
    label: str
    window: str = ""
    population: str = ""
