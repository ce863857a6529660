"""MINDMerge: five causal-discovery algorithms fused into one Bayesian network."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mindmerge_core.cohort.reading import read_cohort
    from mindmerge_core.errors import InputError
    from mindmerge_core.estimator import MINDMerge
    from mindmerge_core.records.sources import read_records
    from mindmerge_core.rules.lab_rules import LabRules

__all__ = ["InputError", "LabRules", "MINDMerge", "read_cohort", "read_records"]
_HOMES = {
    "InputError": "errors",
    "MINDMerge": "estimator",
    "read_cohort": "cohort.reading",
    "LabRules": "rules.lab_rules",
    "read_records": "records.sources",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that the command line starts at once."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
