"""Bring in a cohort, and say what its outcome is."""

import streamlit as st

from mindmerge_core.dashboard.build.cohort_panels import outcome_panel
from mindmerge_core.dashboard.build.description_panels import description_panels
from mindmerge_core.dashboard.build.design_panel import design_panel
from mindmerge_core.dashboard.build.recipe_in_hand import begin, example_button
from mindmerge_core.dashboard.shared.records_source import records_source
from mindmerge_core.dashboard.shared.uploads import upload_table
from mindmerge_core.dashboard.state.work import work
from mindmerge_core.dashboard.widgets import attempt, notes, page_title, plain, quiet, show_tabs
from mindmerge_core.views.tables import outcome_summary

current = work()


def from_table() -> None:
    with st.container(), attempt():
        cohort = upload_table(
            "CSV, Excel, Parquet, SPSS, Stata or SAS, with a row for each patient", "cohort"
        )
        if cohort and current.results.get("begun") != cohort.key:
            current.results["begun"] = cohort.key
            begin(cohort)
    example_button()


def from_records() -> None:
    records_source()
    if current.study.records:
        design_panel(current.study.records)


page_title("Cohort")
left, right = st.columns([1, 1.85], gap="medium")
with left:
    show_tabs({"A table of patients": from_table, "Time-stamped records": from_records}, "source")

with right:
    if (recipe := current.study.recipe) is None:
        quiet(
            "Bring a file as it is. Units, blanks and odd values are sorted out here, "
            "and you will see what was done."
        )
    else:
        patients = recipe.cohort.table
        plan = None
        st.header(
            plain(f"{recipe.cohort.name}: {len(patients):,} rows, {patients.shape[1]:,} columns"),
            anchor=False,
        )
        outcome_panel(recipe)
        with st.container(horizontal=True, vertical_alignment="center"):
            button = st.container(width="content")
            with attempt():
                plan = recipe.plan
                quiet(outcome_summary(patients, plan))
        if button.button("Confirm and go to the bands", type="primary", disabled=plan is None):
            st.switch_page("pages/bands.py")
        description_panels(recipe, plan)
        with left:
            notes(plan.all_notes() if plan else patients.attrs.get("notes", []))
