"""What the three Build pages share: the recipe in hand, and undoing a change to it."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from mindmerge_core.cohort.cohort import Cohort
from mindmerge_core.dashboard.shared import controls
from mindmerge_core.dashboard.state import keeping
from mindmerge_core.dashboard.state.tab import work
from mindmerge_core.dashboard.state.work import Work
from mindmerge_core.dashboard.widgets import next_step, page_title, paragraph, toast
from mindmerge_core.model.recipe import Recipe
from mindmerge_core.records.records import Records
from mindmerge_core.study.examples import example_recipe
from mindmerge_core.study.study import Study


def begin(recipe: Recipe, records: Records | None = None) -> Work:
    """A study has one cohort, so a second begins another study, with the `records` that it was made from."""
    current = work()
    study = current.study
    if study.recipe is None:
        with keeping.renaming(current):
            study.revise(recipe)
        return current
    if is_same_cohort(study.recipe.cohort, recipe.cohort):
        toast("That cohort is already the one in hand, so your choices stay as they are.")
        return current
    return keeping.start(current, Study(recipe, records=records, design=study.design))


def is_same_cohort(first: Cohort, second: Cohort) -> bool:
    return first.name == second.name and first.units == second.units and first.table.equals(second.table)


def example_button() -> None:
    controls.button("Use the synthetic teaching cohort", lambda: begin(example_recipe()))


def revise(change: Callable[[Recipe], Recipe]) -> None:
    """It is made to the recipe as it is now, since one event may bring several changes."""
    study = work().study
    if study.recipe:
        study.revise(change(study.recipe))


def choose(**choices: Any) -> None:
    revise(lambda recipe: recipe.choosing(**choices))


def build_title(text: str) -> None:
    """The page's title, with Undo and Redo."""
    study = work().study
    with st.container(horizontal=True, vertical_alignment="center", key="build-title"):
        page_title(text)
        for verb, others, action in (
            ("Undo", study.earlier_recipes, study.undo_revision),
            ("Redo", study.undone_recipes, study.redo_revision),
        ):
            if study.recipe and others:
                label = f"{verb} the change to {study.recipe.differences(others[-1])[0]}"
                controls.button(label, action, type="tertiary", icon=f":material/{verb.lower()}:")


def recipe_or_directions() -> Recipe | None:
    recipe = work().study.recipe
    if recipe is None:
        paragraph("There is no cohort yet.")
        next_step("cohort", "Upload one on the Cohort page")
        example_button()
    return recipe
