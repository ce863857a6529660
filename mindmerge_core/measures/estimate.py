"""A measure with its 95% interval."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

Z_95 = 1.959964


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


class Measure(NamedTuple):
    value: float
    influence: np.ndarray  # [row] -> the measure's derivative by the row's weight

    def estimate(self, groups: np.ndarray | None = None, is_share: bool = False) -> Estimate:
        totals = self.influence if groups is None else np.bincount(groups, self.influence)
        value = float(self.value)
        spread = Z_95 * float(np.sqrt(totals @ totals))
        if not is_share:
            return Estimate(value, value - spread, value + spread)
        if not 0 < value < 1:
            return Estimate(value, np.nan, np.nan)
        return share_estimate(value, spread)


def share_estimate(share: float, spread: float) -> Estimate:
    """`share` ± `spread`, carried to the log odds by the delta method so that it stays between 0 and 1."""
    centre = logit(share)
    spread /= share * (1 - share)
    return Estimate(share, float(expit(centre - spread)), float(expit(centre + spread)))


def flattened(estimates: dict[str, Estimate]) -> dict[str, float | None]:
    """As JSON has them: `auc`, `auc_low`, `auc_high` and so on, with null for what is undefined."""
    flat = {}
    for name, estimate in estimates.items():
        flat[name] = finite_or_none(estimate.value)
        flat[f"{name}_low"] = finite_or_none(estimate.low)
        flat[f"{name}_high"] = finite_or_none(estimate.high)
    return flat


def finite_or_none(number: float) -> float | None:
    return float(number) if np.isfinite(number) else None
