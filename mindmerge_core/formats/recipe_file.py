"""A recipe as JSON and Parquet, for a stored study and for a model file that holds its patients."""

from dataclasses import asdict
from typing import Any

from mindmerge_core.cohort.cohort import Cohort
from mindmerge_core.cohort.frames import frame_from_cohort, raw_table
from mindmerge_core.cohort.parquet_files import read_parquet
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
    """Everything that `cohort_bytes` leaves out."""
    cohort = recipe.cohort
    return {
        "cohort": {
            "name": cohort.name,
            "credit": cohort.credit,
            "synthetic": cohort.synthetic,
            "flow": cohort.flow,
            "key": cohort.key,
        },
        "choices": asdict(recipe.choices),
        "settings": asdict(recipe.settings),
        "knowledge": asdict(recipe.knowledge),
    }


def cohort_bytes(cohort: Cohort) -> bytes:
    """The patients' rows as Parquet, with the notes, units and levels in its metadata."""
    return frame_from_cohort(cohort).to_parquet()


def read_recipe(entry: dict[str, Any], cohort: Cohort) -> Recipe:
    return Recipe(
        cohort,
        Choices(**frozen(entry["choices"])),
        Settings(**entry["settings"]),
        Knowledge(**frozen(entry["knowledge"])),
    )


def read_stored_cohort(entry: dict[str, Any], content: bytes, is_own: bool = False) -> Cohort:
    """`is_own` says that the file is from this installation's store, not from a user."""
    stored = raw_table(read_parquet(content, is_own))
    return Cohort(
        table=stored.cells,
        notes=stored.notes,
        units=stored.units,
        levels=stored.levels,
        **frozen(entry["cohort"]),
    )
