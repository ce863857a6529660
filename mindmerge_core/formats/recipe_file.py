"""A recipe as JSON and Parquet, for a stored study and for a model file that holds its patients."""

import io
from dataclasses import asdict
from typing import Any

import pandas as pd
from pyarrow import parquet

from mindmerge_core.cohort.cohort import Cohort
from mindmerge_core.cohort.limits import check_parquet
from mindmerge_core.discovery.settings import Settings
from mindmerge_core.model.knowledge import Knowledge
from mindmerge_core.model.recipe import Recipe
from mindmerge_core.preparation.choices import Choices


def frozen(value: Any) -> Any:
    """JSON's lists as the tuples that they were."""
    if isinstance(value, dict):
        return {key: frozen(each) for key, each in value.items()}
    return tuple(map(frozen, value)) if isinstance(value, list) else value


def recipe_entry(recipe: Recipe) -> dict[str, Any]:
    """Everything but the patients' rows."""
    cohort = {name: value for name, value in vars(recipe.cohort).items() if name != "table"}
    return {
        "cohort": cohort,
        **{part: asdict(getattr(recipe, part)) for part in ("choices", "settings", "knowledge")},
    }


def read_recipe(entry: dict[str, Any], cohort: Cohort) -> Recipe:
    return Recipe(
        cohort,
        Choices(**frozen(entry["choices"])),
        Settings(**entry["settings"]),
        Knowledge(**frozen(entry["knowledge"])),
    )


def read_stored_cohort(entry: dict[str, Any], content: bytes) -> Cohort:
    check_parquet(parquet.ParquetFile(io.BytesIO(content)))
    return Cohort(table=pd.read_parquet(io.BytesIO(content)), **frozen(entry["cohort"]))
