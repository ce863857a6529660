"""Validating a recipe: all of it is learned again inside each fold, and comparators get the same folds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mindmerge_core.errors import InputError
from mindmerge_core.evaluation.comparison import (
    Predictions,
    compare_models,
    learn_and_predict,
    planned_outcome,
    subgroup_rows,
)
from mindmerge_core.evaluation.folds import Fold, make_folds, patient_numbers
from mindmerge_core.evaluation.performance import HeldOut
from mindmerge_core.evaluation.schemes import SCHEMES, model_name
from mindmerge_core.evaluation.validation import Validation
from mindmerge_core.model.recipe import Recipe
from mindmerge_core.preparation.roles import site_column
from mindmerge_core.runtime.runner import Runner


def validate(recipe: Recipe, scheme: str, compare: Sequence[str], runner: Runner) -> Validation:
    if scheme not in SCHEMES:
        raise InputError(f"There is no scheme {scheme!r}. Choose from {', '.join(SCHEMES)}.")
    plan = recipe.plan
    recipe = planned_outcome(recipe)
    cohort = recipe.cohort.table[plan.rows]
    events = plan.events(cohort)
    folds = make_folds(scheme, cohort, events, recipe.settings.seed)
    if scheme == "sites":
        recipe = recipe.changed(
            choices=replace(recipe.choices, exclude=(*recipe.choices.exclude, site_column(cohort) or ""))
        )
    tested = np.concatenate([np.flatnonzero(fold.testing) for fold in folds])
    numbers = np.repeat(np.arange(len(folds)), [fold.testing.sum() for fold in folds])
    held = HeldOut(
        events[tested], patient_numbers(cohort)[tested], numbers, subgroup_rows(plan, cohort.iloc[tested])
    )

    def predict(name: str) -> Predictions:
        task = _FoldTask(
            name, recipe.changed(cohort=replace(recipe.cohort, table=cohort)), runner.inside(len(folds))
        )
        risks, flagged = zip(
            *runner.spread(f"{model_name(name)}: learning in each fold", task, folds), strict=True
        )
        return np.concatenate(risks), np.concatenate(flagged)

    return compare_models(scheme, held, [recipe.settings.method, *compare], predict, runner)


@dataclass(frozen=True)
class _FoldTask:
    name: str
    recipe: Recipe
    runner: Runner

    def __call__(self, fold: Fold) -> Predictions:
        cohort = self.recipe.cohort
        training = self.recipe.changed(cohort=replace(cohort, table=cohort.table[fold.training]))
        return learn_and_predict(self.name, training, cohort.table[fold.testing], self.runner)
