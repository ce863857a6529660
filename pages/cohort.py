"""Bring in a cohort, and say what its outcome is."""

from collections.abc import Sequence

import streamlit as st

from mindmerge_core.dashboard.build.cohort_panels import outcome_panel
from mindmerge_core.dashboard.build.cohort_upload import cohort_upload
from mindmerge_core.dashboard.build.description_panels import description_panels
from mindmerge_core.dashboard.build.design_panel import design_panel
from mindmerge_core.dashboard.build.recipe_in_hand import build_title, example_button
from mindmerge_core.dashboard.shared.records_source import records_source
from mindmerge_core.dashboard.state.tab import work
from mindmerge_core.dashboard.widgets import attempt, heading, notes, quiet, show_tabs
from mindmerge_core.model.recipe import Recipe
from mindmerge_core.views.tables import outcome_summary

current = work()


def from_table() -> None:
    with st.container(), attempt():
        cohort_upload()
    example_button()


def from_records() -> None:
    records_source()
    if current.study.records:
        design_panel(current.study.records)


def describe(recipe: Recipe) -> Sequence[str]:
    """Shows the cohort and its questions, and returns the notes on it."""
    patients = recipe.cohort.table
    heading(f"{recipe.cohort.name}: {len(patients):,} rows, {patients.shape[1]:,} columns")
    outcome_panel(recipe)
    plan = None
    with st.container(horizontal=True, vertical_alignment="center"):
        button = st.container(width="content")
        with attempt():
            plan = recipe.plan
            quiet(outcome_summary(patients, plan))
    if button.button("Confirm and go to the bands", type="primary", disabled=plan is None):
        st.switch_page("pages/bands.py")
    description_panels(recipe, plan)
    return plan.all_notes() if plan else recipe.cohort.notes


build_title("Cohort")
left, right = st.columns([1, 1.85], gap="medium")
with left:
    show_tabs({"A table of patients": from_table, "Time-stamped records": from_records}, "source")
if recipe := current.study.recipe:
    with right:
        remarks = describe(recipe)
    with left:
        notes(remarks)
else:
    with right:
        quiet(
            "Bring a file as it is. Units, blanks and odd values are sorted out here, "
            "and you will see what was done."
        )
