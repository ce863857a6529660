"""Bringing a table of patients into the study, and reading it again in another way."""

from dataclasses import replace

import streamlit as st

from mindmerge_core.cohort.cohort import Cohort
from mindmerge_core.cohort.reading import SUFFIXES, parse_cohort
from mindmerge_core.dashboard.build.recipe_in_hand import begin, is_same_cohort
from mindmerge_core.dashboard.shared.uploads import file_line, reading_options, upload_file
from mindmerge_core.dashboard.state.page_state import GivenCohort
from mindmerge_core.dashboard.state.tab import work
from mindmerge_core.dashboard.state.work import Notice, Work
from mindmerge_core.dashboard.widgets import show
from mindmerge_core.model.recipe import Recipe
from mindmerge_core.preparation.choices import Choices
from mindmerge_core.preparation.roles import suggest_outcome
from mindmerge_core.views.html import tag

_KEY = "cohort"


def cohort_upload() -> None:
    current = work()
    pages = current.pages
    upload = upload_file(
        "CSV, Excel, Parquet, SPSS, Stata or SAS, with a row for each patient", SUFFIXES, _KEY
    )
    if upload is None:
        return
    given = pages.given if pages.given and pages.given.upload is upload else None
    recipe = current.study.recipe
    if given and recipe and given.cohort is not recipe.cohort:
        # Undo has brought back another reading, of which these options would say nothing true.
        del pages.uploads[_KEY]
        return
    if given:
        show(tag("b", "", upload.name))
    else:
        file_line(upload, _KEY)
    reading_options(upload, _KEY)
    if given and given.options == upload.options:
        return
    cohort = upload.read(parse_cohort)
    if given and recipe:
        _read_again(current, recipe, cohort)
    else:
        current = begin(Recipe(cohort, Choices(suggest_outcome(cohort.table))))
    assert current.study.recipe
    del pages.uploads[_KEY]
    current.pages.uploads[_KEY] = upload
    current.pages.given = GivenCohort(upload, dict(upload.options), current.study.recipe.cohort)
    st.rerun()


def _read_again(current: Work, recipe: Recipe, cohort: Cohort) -> None:
    """The same file, so what was said of its columns still holds."""
    if is_same_cohort(cohort, recipe.cohort):
        return
    columns = list(cohort.table)
    choices = recipe.choices.about(columns)
    if choices != recipe.choices:
        current.notice = Notice(
            "Some columns are no longer in the table, so your choices for them were left out. "
            "Undo brings back the last reading with them."
        )
    if recipe.choices.outcome not in (None, *columns):
        choices = replace(choices, outcome=suggest_outcome(cohort.table))
    current.study.revise(recipe.changed(cohort=cohort, choices=choices))
