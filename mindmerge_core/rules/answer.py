"""A patient's short-term risk, and the rules behind it."""

from dataclasses import dataclass

import pandas as pd

from mindmerge_core.network.risk import Risk


@dataclass(frozen=True)
class Answer:
    risk: Risk  # recalibrated; the base rate if no rule applies
    base_rate: float
    findings: list[str]
    rules: pd.DataFrame  # those that the risk rests on, the best first
    dropped: pd.DataFrame  # the most confident of the others, each with the reason
    drop_counts: dict[str, int]  # reason -> how many of the candidates
    uncalibrated: dict[str, float]  # each selection method's own answer; NaN if it has no rule
