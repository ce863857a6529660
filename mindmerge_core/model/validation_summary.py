"""The part of a validation that travels with its model."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ValidationSummary:
    """How a model did on patients that it had not seen. None stands for what could not be estimated."""

    scheme: str
    description: str
    n_patients: int
    auc: float | None
    auc_low: float | None
    auc_high: float | None
    calibration_slope: float | None
    calibration_intercept: float | None
