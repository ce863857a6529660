"""A cohort as discovery sees it. It is apart from the other tables since imputation is slow to import."""

from mindmerge_core.model.recipe import Recipe
from mindmerge_core.preparation.pipeline import prepared_table
from mindmerge_core.runtime.runner import Runner
from mindmerge_core.views.row_labels import with_ids
from mindmerge_core.views.tables import inert_csv


def prepared_csv(recipe: Recipe, runner: Runner) -> str:
    """The cohort banded and imputed once."""
    patients = recipe.cohort.table
    return inert_csv(with_ids(patients, prepared_table(patients, recipe.plan, recipe.settings, runner)))
