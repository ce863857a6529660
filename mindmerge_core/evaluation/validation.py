"""What a validation found. It holds curves and counts, and nothing of any one patient."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mindmerge_core.evaluation.performance import Performance, Subgroup
from mindmerge_core.evaluation.protocol import Protocol
from mindmerge_core.evaluation.schemes import EXTERNAL, SCHEMES
from mindmerge_core.measures.estimate import Estimate, flattened
from mindmerge_core.measures.ranking import scott_knott_ranks
from mindmerge_core.model.validation_summary import ValidationSummary


@dataclass(frozen=True)
class Transfer:
    """What else another hospital shows. The tables are rows of text under their headers."""

    name: str
    shifts: list[dict[str, str]]
    notes: list[str]
    arcs: list[dict[str, str]] = field(default_factory=list)
    recalibrated: dict[str, Estimate] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Validation:
    scheme: str
    n_patients: int
    n_events: int
    models: dict[str, Performance]  # the first is the one being validated
    subgroups: list[Subgroup]
    transfer: Transfer | None = None
    unavailable: dict[str, str] = field(default_factory=dict)  # comparator -> why it did not run
    protocol: Protocol | None = None  # None if it was stored by a release that noted none

    @property
    def description(self) -> str:
        if self.transfer:
            return f"the frozen model on {self.transfer.name}"
        return SCHEMES.get(self.scheme, EXTERNAL)

    @property
    def pools_folds(self) -> bool:
        return self.scheme in ("cv", "sites")

    @property
    def validated_name(self) -> str:
        return next(iter(self.models))

    @property
    def measures(self) -> dict[str, Estimate]:
        """Those of the model being validated."""
        return self.models[self.validated_name].measures

    @property
    def comparators(self) -> list[str]:
        """The other models that ran."""
        return list(self.models)[1:]

    @property
    def ranks(self) -> dict[str, int]:
        repeats = np.column_stack([measured.repeats for measured in self.models.values()])
        return dict(zip(self.models, scott_knott_ranks(repeats).tolist(), strict=True))

    @property
    def headline(self) -> ValidationSummary:
        flat = flattened(self.measures)
        return ValidationSummary(
            scheme=self.scheme,
            description=self.description,
            n_patients=self.n_patients,
            auc=flat["auc"],
            auc_low=flat["auc_low"],
            auc_high=flat["auc_high"],
            calibration_slope=flat["calibration_slope"],
            calibration_intercept=flat["calibration_intercept"],
        )

    def as_json(self) -> dict[str, Any]:
        ranks = self.ranks
        external = None
        if self.transfer:
            external = {**vars(self.transfer), "recalibrated": flattened(self.transfer.recalibrated)}
        return {
            "scheme": self.scheme,
            "n_patients": self.n_patients,
            "n_events": self.n_events,
            "models": {
                name: {**measured.as_json(), "rank": ranks[name]} for name, measured in self.models.items()
            },
            "subgroups": [subgroup.as_json() for subgroup in self.subgroups],
            "external": external,
            "unavailable": self.unavailable,
        }
