"""Validating a recipe: all of it is learned again inside each fold, and comparators get the same folds."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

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
from mindmerge_core.evaluation.protocol import fold_size, note_protocol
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
    cohort = recipe.cohort.only(plan.rows)
    events = plan.events(cohort.table)
    folds = make_folds(scheme, cohort.table, events, recipe.settings.seed)
    choices = recipe.choices
    if scheme == "sites":
        choices = replace(choices, exclude=(*choices.exclude, site_column(cohort.table) or ""))
    in_folds = recipe.changed(cohort=cohort, choices=choices)
    tested = np.concatenate([np.flatnonzero(fold.testing) for fold in folds])
    patients = patient_numbers(cohort.table)
    sizes = [fold_size(events[fold.training], events[fold.testing]) for fold in folds]
    protocol = note_protocol(plan, cohort.table, patients, tested, sizes)
    held = HeldOut(
        events=events[tested],
        patients=patients[tested],
        fold=np.repeat(np.arange(len(folds)), [fold.testing.sum() for fold in folds]),
        subgroups=subgroup_rows(plan, cohort.table.iloc[tested]),
    )

    def predict(name: str) -> Predictions:
        task = partial(_predict_fold, name, in_folds, runner.inside(len(folds)))
        by_fold = runner.spread(f"{model_name(name)}: learning in each fold", task, folds)
        return Predictions(
            risks=np.concatenate([predictions.risks for predictions in by_fold]),
            flagged=np.concatenate([predictions.flagged for predictions in by_fold]),
        )

    return compare_models(scheme, protocol, held, [recipe.settings.method, *compare], predict, runner)


def _predict_fold(name: str, recipe: Recipe, runner: Runner, fold: Fold) -> Predictions:
    training = recipe.changed(cohort=recipe.cohort.only(fold.training))
    return learn_and_predict(name, training, recipe.cohort.table[fold.testing], runner)
