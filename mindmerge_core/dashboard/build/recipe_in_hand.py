"""What the three Build pages share: the recipe in hand."""

from dataclasses import replace
from typing import Any

import streamlit as st

from mindmerge_core.cohort.cohort import Cohort
from mindmerge_core.cohort.frames import cohort_from_frame
from mindmerge_core.dashboard.state.work import work
from mindmerge_core.dashboard.widgets import next_step, paragraph
from mindmerge_core.model.recipe import Recipe
from mindmerge_core.model.teaching import COHORT_NAME, teaching_cohort, teaching_model
from mindmerge_core.preparation.choices import Choices
from mindmerge_core.preparation.roles import suggest_outcome


def begin(cohort: Cohort, choices: Choices | None = None) -> None:
    """Put a new cohort on the Build pages. Models already learned stay."""
    study = work().study
    recipe = Recipe(cohort, choices or Choices(suggest_outcome(cohort.table)))
    study.recipe = recipe.changed(settings=study.recipe.settings) if study.recipe else recipe


def begin_with_example() -> None:
    model = teaching_model()
    outcome = model.describe_target()
    cohort = replace(cohort_from_frame(teaching_cohort(), COHORT_NAME), credit=model.credit, synthetic=True)
    begin(cohort, Choices(outcome.name, window=outcome.window, population=outcome.population))


def example_button() -> None:
    st.button("Use the synthetic teaching cohort", on_click=begin_with_example)


def change(**changes: Any) -> None:
    study = work().study
    if study.recipe:
        study.recipe = study.recipe.changed(**changes)


def choose(**choices: Any) -> None:
    if recipe := work().study.recipe:
        change(choices=replace(recipe.choices, **choices))


def recipe_or_directions() -> Recipe | None:
    recipe = work().study.recipe
    if recipe is None:
        paragraph("There is no cohort yet.")
        next_step("cohort", "Upload one on the Cohort page")
        example_button()
    return recipe
