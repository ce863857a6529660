"""What the pages show beyond the study. It lasts across pages and a refresh, but is not saved."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd

from mindmerge_core.cohort.cohort import Cohort
from mindmerge_core.preparation.plan import Plan
from mindmerge_core.records.records import Records
from mindmerge_core.rules.rule_settings import RuleSettings

if TYPE_CHECKING:
    # These import numba, which the first screen must not wait for.
    from mindmerge_core.evaluation.experiment import Experiment
    from mindmerge_core.rules.fitted_rules import FittedRules
    from mindmerge_core.rules.rules_evaluation import RulesEvaluation

Selection = tuple[str, ...]  # nothing, a node, or an arc's two ends


class Upload(NamedTuple):
    file_id: str
    options: dict[str, Any]  # how it was read
    cohort: Cohort


class UsedBands(NamedTuple):
    file_id: str
    notes: list[str]


class ComparedImputations(NamedTuple):
    plan: Plan
    distances: pd.DataFrame


class EvaluatedRules(NamedTuple):
    rules: "FittedRules"
    evaluation: "RulesEvaluation"


@dataclass
class PageState:
    uploads: dict[str, Upload] = field(default_factory=dict)  # by the uploader's key
    # What if: the variables that have a field, by the entry's key and the target.
    finding_rows: dict[tuple[str, str], list[str]] = field(default_factory=dict)
    # Network
    selected: Selection = ()
    opened_file_id: str | None = None
    # Lab rules
    wanted_rules: tuple[Records, RuleSettings] | None = None
    rules: "FittedRules | None" = None
    evaluated_rules: EvaluatedRules | None = None
    # Cohort and Bands
    begun_cohort_key: str | None = None
    imputations: ComparedImputations | None = None
    used_bands: UsedBands | None = None
    # Benchmarks
    experiment: "Experiment | None" = None
