"""What a validation found. It holds curves and counts, and nothing of any one patient."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from mindmerge_core.evaluation.performance import Performance, Subgroup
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

    @property
    def description(self) -> str:
        return (
            f"the frozen model on {self.transfer.name}"
            if self.transfer
            else SCHEMES.get(self.scheme, EXTERNAL)
        )

    @property
    def ranks(self) -> dict[str, int]:
        repeats = np.column_stack([own.repeats for own in self.models.values()])
        return dict(zip(self.models, scott_knott_ranks(repeats).tolist(), strict=True))

    @property
    def headline(self) -> ValidationSummary:
        own = next(iter(self.models.values())).measures
        calibration = (own[name].value for name in ("calibration_slope", "calibration_intercept"))
        numbers = [float(x) if np.isfinite(x) else None for x in (*own["auc"], *calibration)]
        return ValidationSummary(self.scheme, self.description, self.n_patients, *numbers)

    def as_json(self) -> dict[str, Any]:
        models = {
            name: {
                **flattened({**own.measures, "auc_lead": own.lead}),
                **dict(zip(("hosmer_lemeshow", "hosmer_lemeshow_p"), own.hosmer_lemeshow, strict=True)),
                "rank": self.ranks[name],
            }
            for name, own in self.models.items()
        }
        subgroups = [
            {**{k: v for k, v in vars(each).items() if k != "measures"}, **flattened(each.measures)}
            for each in self.subgroups
        ]
        transfer = self.transfer and {
            **vars(self.transfer),
            "recalibrated": flattened(self.transfer.recalibrated),
        }
        counts = {"n_patients": self.n_patients, "n_events": self.n_events}
        return {
            "scheme": self.scheme,
            **counts,
            "models": models,
            "subgroups": subgroups,
            "external": transfer,
        }
