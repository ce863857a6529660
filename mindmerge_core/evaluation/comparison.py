"""What every scheme of validation shares: each model predicts the same held-out patients."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from mindmerge_core.errors import InputError
from mindmerge_core.evaluation.performance import SITE, HeldOut, performance, subgroups
from mindmerge_core.evaluation.protocol import Protocol
from mindmerge_core.evaluation.schemes import COMPARATORS, Unavailable
from mindmerge_core.evaluation.validation import Validation
from mindmerge_core.measures.prediction import youden_threshold
from mindmerge_core.model.model import Model
from mindmerge_core.model.recipe import Recipe
from mindmerge_core.model.scoring import outcome_risks
from mindmerge_core.preparation.encoding import encode
from mindmerge_core.preparation.plan import Plan
from mindmerge_core.preparation.roles import site_column
from mindmerge_core.runtime.runner import Runner

MOST_SITES_SHOWN = 30
# Enough rows to set a threshold by.
_THRESHOLD_ROWS = 50_000


class Predictions(NamedTuple):
    risks: np.ndarray
    flagged: np.ndarray  # at the Youden threshold


def planned_outcome(recipe: Recipe) -> Recipe:
    """The recipe with its event fixed, since a fold on its own might take the other state for it."""
    if (outcome := recipe.plan.outcome) is None:
        raise InputError("Validation needs an outcome. Name the column that holds it.")
    return recipe.changed(choices=replace(recipe.choices, outcome=outcome.name, event=outcome.event))


def learn_and_predict(name: str, recipe: Recipe, new: pd.DataFrame, runner: Runner) -> Predictions:
    """`new` has the cohort's own names and units."""
    if name in COMPARATORS:
        return _predict_with_comparator(name, recipe, new, runner)
    if name != recipe.settings.method:
        # The methods' thresholds are on different scales.
        recipe = recipe.changed(settings=replace(recipe.settings, method=name, threshold=None))
    return predict_with(recipe.learn(runner), recipe, new)


def _predict_with_comparator(name: str, recipe: Recipe, new: pd.DataFrame, runner: Runner) -> Predictions:
    # scikit-learn's estimators take a second to import.
    from mindmerge_core.evaluation.comparators import features, fit_and_predict

    plan = recipe.plan
    training = recipe.cohort.table[plan.rows]
    variables = [variable for variable in plan.variables if variable.kind != "outcome"]
    risks, threshold = fit_and_predict(
        name,
        x=features(variables, training),
        events=plan.events(training),
        new=features(variables, new),
        seed=recipe.settings.seed,
        jobs=runner.n_threads,
    )
    return Predictions(risks, risks >= threshold)


def predict_with(model: Model, recipe: Recipe, new: pd.DataFrame) -> Predictions:
    training = recipe.cohort.table[recipe.plan.rows]
    training = training.sample(min(len(training), _THRESHOLD_ROWS), random_state=0)
    threshold = youden_threshold(recipe.plan.events(training), outcome_risks(model.network, training))
    risks = outcome_risks(model.network, new)
    return Predictions(risks, risks >= threshold)


def compare_models(
    scheme: str,
    protocol: Protocol,
    held: HeldOut,
    names: Sequence[str],
    predict: Callable[[str], Predictions],
    runner: Runner,
) -> Validation:
    """The first name is the model being validated. The runner's progress gets each result as it comes."""
    validated, *others = dict.fromkeys(names)
    with threadpool_limits(1, "blas"):
        ours = predict(validated)
        result = Validation(
            scheme=scheme,
            n_patients=len(held.events),
            n_events=int(held.events.sum()),
            models={validated: performance(held, ours.risks, ours.flagged, ours.risks)},
            subgroups=subgroups(held, ours.risks),
            protocol=protocol,
        )
        for name in others:
            runner.progress.so_far = result
            try:
                theirs = predict(name)
            except Unavailable as error:
                result = replace(result, unavailable={**result.unavailable, name: str(error)})
            else:
                measured = performance(held, theirs.risks, theirs.flagged, ours.risks)
                result = replace(result, models={**result.models, name: measured})
    return result


def subgroup_rows(plan: Plan, cohort: pd.DataFrame) -> dict[tuple[str, str], np.ndarray]:
    """By sex, age band and site, as far as the cohort has them."""
    variables = [v for concept in ("sex", "age") for v in plan.variables if v.concept == concept]
    groups = {
        (variable.label, state): codes == number
        for variable, codes in zip(variables, encode(variables, cohort), strict=True)
        for number, state in enumerate(variable.states)
    }
    if column := site_column(cohort):
        sites = cohort[column].convert_dtypes()
        groups |= {
            (SITE, str(site)): sites.eq(site).to_numpy(bool, na_value=False)
            for site in sorted(sites.value_counts().index[:MOST_SITES_SHOWN])
        }
    return groups
