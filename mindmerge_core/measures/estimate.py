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
        """A share's interval is made on the log odds, which keeps it between 0 and 1."""
        totals = self.influence if groups is None else np.bincount(groups, self.influence)
        value = float(self.value)
        spread = Z_95 * float(np.sqrt(totals @ totals))
        if not is_share:
            return Estimate(value, value - spread, value + spread)
        if not 0 < value < 1:
            return Estimate(value, np.nan, np.nan)
        return Estimate(
            value, *(float(expit(logit(value) + sign * spread / (value * (1 - value)))) for sign in (-1, 1))
        )


def flattened(estimates: dict[str, Estimate]) -> dict[str, float | None]:
    """As JSON has them: `auc`, `auc_low`, `auc_high` and so on, with null for what is undefined."""
    ends = ("", "_low", "_high")
    return {
        name + end: x if np.isfinite(x) else None
        for name, own in estimates.items()
        for end, x in zip(ends, own, strict=True)
    }
