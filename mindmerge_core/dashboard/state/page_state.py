"""What the pages show beyond the study. It lasts across pages and a refresh, but is not saved."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd

from mindmerge_core.cohort.cohort import Cohort
from mindmerge_core.dashboard.state.upload import Upload
from mindmerge_core.preparation.plan import Plan
from mindmerge_core.records.records import Records
from mindmerge_core.rules.rule_settings import RuleSettings
from mindmerge_core.study.entry import Validated

if TYPE_CHECKING:
    # These import numba, which the first screen must not wait for.
    from mindmerge_core.evaluation.experiment import Experiment
    from mindmerge_core.rules.fitted_rules import FittedRules
    from mindmerge_core.rules.rules_evaluation import RulesEvaluation

Selection = tuple[str, ...]  # nothing, a node, or an arc's two ends


class ComparedImputations(NamedTuple):
    plan: Plan
    distances: pd.DataFrame


class EvaluatedRules(NamedTuple):
    rules: "FittedRules"
    evaluation: "RulesEvaluation"


class GivenCohort(NamedTuple):
    """The reading of an upload that the study was last given."""

    upload: Upload
    options: dict[str, Any]
    cohort: Cohort


@dataclass
class RulesPatient:
    """Whom Lab rules is asked about. It stays the same while the settings change."""

    is_typed: bool = False
    stay_id: str | None = None
    hour: int | None = None
    findings: list[str] = field(default_factory=list)


@dataclass
class BenchmarkChoices:
    network: str = "teaching"
    n_nodes: int = 30
    n_rows: int = 1000
    n_samples: int = 10
    seed: int = 0


@dataclass
class PageState:
    uploads: dict[str, Upload] = field(default_factory=dict)  # by the uploader's key
    # What if: the variables that have a field, by the entry's key and the target.
    finding_rows: dict[tuple[str, str], list[str]] = field(default_factory=dict)
    scenario_name: str = ""  # of the next one to be saved
    # Network
    selected: Selection = ()
    # Lab rules
    rules_use_own_records: bool = True
    rule_settings: dict[Records, RuleSettings] = field(default_factory=dict)
    rules_patients: dict[Records, RulesPatient] = field(default_factory=dict)
    wanted_rules: tuple[Records, RuleSettings] | None = None
    rules: "FittedRules | None" = None
    evaluated_rules: EvaluatedRules | None = None
    # Cohort and Bands
    given: GivenCohort | None = None
    records_options: dict[str, Any] = field(default_factory=dict)  # how a long file is to be read
    imputations: ComparedImputations | None = None
    notes_on_bands: list[str] = field(default_factory=list)
    # Validation
    shown_validation: Validated | None = None
    # Benchmarks
    benchmark: BenchmarkChoices = field(default_factory=BenchmarkChoices)
    experiment: "Experiment | None" = None
