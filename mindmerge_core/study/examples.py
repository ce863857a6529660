"""The built-in models and cohort. They never change, so all studies share them."""

from dataclasses import replace
from functools import cache

from mindmerge_core.cohort.frames import cohort_from_frame
from mindmerge_core.formats.model_file import open_model
from mindmerge_core.model.model import Model
from mindmerge_core.model.recipe import Recipe
from mindmerge_core.model.teaching import COHORT_NAME, teaching_cohort, teaching_model
from mindmerge_core.preparation.choices import Choices


@cache
def example_model(name: str) -> Model:
    return open_model(name)


@cache
def example_recipe() -> Recipe:
    model = teaching_model()
    outcome = model.describe_target()
    cohort = replace(cohort_from_frame(teaching_cohort(), COHORT_NAME), credit=model.credit, synthetic=True)
    return Recipe(cohort, Choices(outcome.name, window=outcome.window, population=outcome.population))
