"""What every scheme of validation shares: each model predicts the same held-out patients."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from mindmerge_core.errors import InputError
from mindmerge_core.evaluation.performance import HeldOut, performance, subgroups
from mindmerge_core.evaluation.schemes import COMPARATORS
from mindmerge_core.evaluation.validation import Validation
from mindmerge_core.measures.prediction import youden_threshold
from mindmerge_core.model.model import Model
from mindmerge_core.model.recipe import Recipe
from mindmerge_core.preparation.encoding import encode
from mindmerge_core.preparation.plan import Plan
from mindmerge_core.preparation.roles import site_column
from mindmerge_core.runtime.runner import Runner

MOST_SITES_SHOWN = 30
# Enough rows to set a threshold by.
_THRESHOLD_ROWS = 50_000
Predictions = tuple[np.ndarray, np.ndarray]  # the risks, and who is flagged at the Youden threshold


def planned_outcome(recipe: Recipe) -> Recipe:
    """The recipe with its event fixed, since a fold on its own might take the other state for it."""
    if (outcome := recipe.plan.outcome) is None:
        raise InputError("Validation needs an outcome. Name the column that holds it.")
    return recipe.changed(choices=replace(recipe.choices, outcome=outcome.name, event=outcome.event))


def learn_and_predict(name: str, recipe: Recipe, new: pd.DataFrame, runner: Runner) -> Predictions:
    """`new` has the cohort's own names and units."""
    if name not in COMPARATORS:
        settings = (
            recipe.settings
            if name == recipe.settings.method
            else replace(recipe.settings, method=name, threshold=None)
        )
        return predict_with(recipe.changed(settings=settings).learn(runner), recipe, new)
    from mindmerge_core.evaluation.comparators import features, fit_and_predict

    plan = recipe.plan
    cohort = recipe.cohort.table[plan.rows]
    variables = [v for v in plan.variables if v.kind != "outcome"]
    fitting = partial(fit_and_predict, name, features(variables, cohort), plan.events(cohort))
    risks, threshold = fitting(features(variables, new), recipe.settings.seed, runner.n_threads)
    return risks, risks >= threshold


def predict_with(model: Model, recipe: Recipe, new: pd.DataFrame) -> Predictions:
    cohort = recipe.cohort.table[recipe.plan.rows]
    cohort = cohort.sample(min(len(cohort), _THRESHOLD_ROWS), random_state=0)
    risks = model.outcome_risks(new)
    return risks, risks >= youden_threshold(recipe.plan.events(cohort), model.outcome_risks(cohort))


def compare_models(
    scheme: str, held: HeldOut, names: Sequence[str], predict: Callable[[str], Predictions], runner: Runner
) -> Validation:
    """The first name is the model being validated. The runner's progress gets each result as it comes."""
    with threadpool_limits(1, "blas"):
        own, flagged = predict(names[0])
        models = {names[0]: performance(held, own, flagged, own)}
        result = Validation(scheme, len(own), int(held.events.sum()), models, subgroups(held, own))
        for name in dict.fromkeys(name for name in names if name not in models):
            runner.progress.so_far = result
            result = replace(result, models={**result.models, name: performance(held, *predict(name), own)})
    return result


def subgroup_rows(plan: Plan, cohort: pd.DataFrame) -> dict[tuple[str, str], np.ndarray]:
    """By sex, age band and site, as far as the cohort has them."""
    variables = [v for concept in ("sex", "age") for v in plan.variables if v.concept == concept]
    groups = {
        (variable.label, state): codes == number
        for variable, codes in zip(variables, encode(variables, cohort).codes, strict=True)
        for number, state in enumerate(variable.states)
    }
    if column := site_column(cohort):
        sites = cohort[column].convert_dtypes()
        groups |= {
            ("Site", str(site)): sites.eq(site).to_numpy(bool, na_value=False)
            for site in sorted(sites.value_counts().index[:MOST_SITES_SHOWN])
        }
    return groups
