"""What a validation did, noted as it runs, so that a report says that and nothing else."""

import platform
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, version
from typing import NamedTuple

import numpy as np
import pandas as pd

from mindmerge_core.preparation.encoding import encode
from mindmerge_core.preparation.plan import Plan
from mindmerge_core.preparation.roles import patient_column, site_column

_PACKAGES = (
    "mindmerge",
    "numpy",
    "scipy",
    "pandas",
    "numba",
    "scikit-learn",
    "c50py",
    "xgboost",
    "xgboost-cpu",
)


class FoldSize(NamedTuple):
    n_learned: int
    n_learned_events: int
    n_tested: int
    n_tested_events: int


@dataclass(frozen=True, kw_only=True)
class Protocol:
    folds: list[FoldSize]  # a split or another cohort is one fold
    n_repeats: int  # rows that repeat a patient, in the cohort that the tested rows came from
    id_column: str | None  # what told of the repeats; without one, they are exact copies
    n_distinct_tested: int  # the patients behind the tested rows
    n_sites: int  # 0 without a column of sites
    n_without_site: int  # rows
    tested_has_blanks: bool
    software: dict[str, str]  # the version of each package that was installed


def note_protocol(
    plan: Plan, table: pd.DataFrame, patients: np.ndarray, tested: np.ndarray, folds: list[FoldSize]
) -> Protocol:
    """`patients` numbers each row of `table`, and `tested` lists the rows that were predicted."""
    sites = site_column(table)
    return Protocol(
        folds=folds,
        n_repeats=len(patients) - len(np.unique(patients)),
        id_column=patient_column(table),
        n_distinct_tested=len(np.unique(patients[tested])),
        n_sites=table[sites].nunique() if sites else 0,
        n_without_site=int(table[sites].isna().sum()) if sites else 0,
        tested_has_blanks=bool((encode(plan.variables, table.iloc[tested]) < 0).any()),
        software=_software(),
    )


def fold_size(learned_events: np.ndarray, tested_events: np.ndarray) -> FoldSize:
    return FoldSize(
        n_learned=len(learned_events),
        n_learned_events=int(learned_events.sum()),
        n_tested=len(tested_events),
        n_tested_events=int(tested_events.sum()),
    )


def _software() -> dict[str, str]:
    versions = {"Python": platform.python_version()}
    for package in _PACKAGES:
        # A comparator's package may be absent, and XGBoost comes under one of two names.
        with suppress(PackageNotFoundError):
            versions[package.removesuffix("-cpu")] = version(package)
    return versions
