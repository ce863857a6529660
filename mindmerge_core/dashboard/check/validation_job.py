"""Validating in the background."""

from typing import NamedTuple

from mindmerge_core.cohort.cohort import Cohort
from mindmerge_core.dashboard.state import jobs
from mindmerge_core.dashboard.state.tab import work
from mindmerge_core.evaluation.external import validate_external
from mindmerge_core.evaluation.internal import validate
from mindmerge_core.evaluation.validation import Validation
from mindmerge_core.model.model import Model
from mindmerge_core.model.recipe import Recipe
from mindmerge_core.runtime.runner import Runner

VALIDATION_JOB = "validation"


class _Found(NamedTuple):
    model: Model
    result: Validation
    recalibrated: Model | None


def start_validation(recipe: Recipe, scheme: str, compare: list[str], other: Cohort | None) -> None:
    """If the recipe has no model yet, one is learned too."""
    study = work().study
    pages = work().pages
    built = study.built
    known = built.model if built else None

    def run(runner: Runner) -> _Found:
        model = known or recipe.learn(runner)
        if other:
            return _Found(model, *validate_external(recipe, model, other, compare, runner))
        return _Found(model, validate(recipe, scheme, compare, runner), recalibrated=None)

    def keep(found: _Found) -> None:
        is_still_there = built and built.key in study.entries
        entry = built if built and is_still_there else study.adopt(found.model, recipe)
        pages.shown_validation = study.record(entry, found.result, found.recalibrated)

    shared_as = None if other else jobs.shared_recipe(recipe, scheme, *compare)
    jobs.start(VALIDATION_JOB, run, keep, is_saved=True, shared_as=shared_as)
