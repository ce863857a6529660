"""How well the models predict real patients, and what finding out costs."""

from functools import partial

import numpy as np

from benchmarks.harness import Rows, data, seconds
from mindmerge_core.cohort.reading import load_cohort
from mindmerge_core.discovery.settings import Settings
from mindmerge_core.evaluation.external import validate_external
from mindmerge_core.evaluation.internal import validate
from mindmerge_core.evaluation.schemes import COMPARATORS, model_name
from mindmerge_core.model.recipe import Recipe
from mindmerge_core.preparation.choices import Choices
from mindmerge_core.runtime.runner import Runner
from mindmerge_core.views.wording import estimate

COHORTS = ("icu2012", "hospital_a", "hospital_b")


def _recipe(name: str, seed: int = 0) -> Recipe:
    return Recipe(load_cohort(data("cohorts", f"{name}.csv")), Choices("aki"), Settings(seed=seed))


def auc() -> Rows:
    """The default method by 5-fold cross-validation, with the default seed and over seeds 2 to 5"""
    for name in COHORTS:
        first, *others = (
            validate(_recipe(name, seed), "cv", [], Runner()).models["mindmerge"].measures
            for seed in (0, 2, 3, 4, 5)
        )
        aucs = [each["auc"].value for each in others]
        yield {
            "Cohort": name,
            "AUC": estimate(first["auc"], 3),
            "Calibration slope": estimate(first["calibration_slope"], 2),
            "AUC, other seeds": f"{np.mean(aucs):.3f} ({min(aucs):.3f} to {max(aucs):.3f})",
        }


def comparators() -> Rows:
    """Every model's AUC by 5-fold cross-validation, and frozen at the other hospital"""
    others = ["paper", *COMPARATORS]
    recipes = {name: _recipe(name) for name in COHORTS}
    results = {name: validate(recipe, "cv", others, Runner()) for name, recipe in recipes.items()}
    for here, there in (COHORTS[1:], COHORTS[:0:-1]):
        model = recipes[here].learn(Runner())
        results[f"{here[-1]} → {there[-1]}"] = validate_external(
            recipes[here], model, recipes[there].cohort, others, Runner()
        )[0]
    for name in ("mindmerge", *others):
        yield {
            "Model": model_name(name),
            **{
                where: f"{result.models[name].measures['auc'].value:.3f}" for where, result in results.items()
            },
        }


def folds() -> Rows:
    """Five folds against one fit of all rows, in seconds on all cores"""
    for name in COHORTS[:2]:
        recipe = _recipe(name)
        one = seconds(partial(recipe.learn, Runner()), 2)
        five = seconds(partial(validate, recipe, "cv", [], Runner()), 1)
        yield {"Cohort": name, "One fit": one, "Five folds": five, "Ratio": five / one}


BENCHMARKS = (auc, comparators, folds)
