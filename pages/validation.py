"""Measure how well the model predicts, here and at another hospital."""

from functools import partial

import streamlit as st

from mindmerge_core.cohort.reading import parse_cohort
from mindmerge_core.dashboard.build.recipe_in_hand import recipe_or_directions
from mindmerge_core.dashboard.check.validation_job import VALIDATION_JOB, start_validation
from mindmerge_core.dashboard.check.validation_panels import summary, validation_panels, validation_title
from mindmerge_core.dashboard.shared import controls, job_progress
from mindmerge_core.dashboard.shared.download_link import download
from mindmerge_core.dashboard.shared.explore_step import explore_step
from mindmerge_core.dashboard.shared.uploads import upload_table
from mindmerge_core.dashboard.state import jobs
from mindmerge_core.dashboard.state.tab import work
from mindmerge_core.dashboard.widgets import attempt, next_step, page_title, quiet, warning
from mindmerge_core.discovery.settings import METHODS
from mindmerge_core.evaluation.schemes import COMPARATORS, EXTERNAL, SCHEMES, model_name
from mindmerge_core.model.recipe import Recipe
from mindmerge_core.preparation.roles import site_column
from mindmerge_core.study.entry import Entry, Validated
from mindmerge_core.views import wording
from mindmerge_core.views.report import report

current = work()
study = current.study


def request_panel(recipe: Recipe) -> None:
    schemes = {
        key: wording.capitalised(text)
        for key, text in {**SCHEMES, EXTERNAL: "another hospital's cohort"}.items()
    }
    if site_column(recipe.cohort.table) is None:
        del schemes["sites"]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        scheme = st.selectbox(
            "Test by",
            schemes,
            format_func=schemes.__getitem__,
            width=250,
            key="scheme",
            persist_state="session",
        )
        others = [*COMPARATORS, *(method for method in METHODS if method != recipe.settings.method)]
        compare = st.multiselect(
            "Compare with",
            others,
            default=list(COMPARATORS),
            format_func=model_name,
            key="compare",
            placeholder="nothing, which is quickest",
            persist_state="session",
        )
        button = st.container(width="content")
    other = None
    with st.container(), attempt():
        if scheme == EXTERNAL:
            parse = partial(parse_cohort, keeps_written=True)
            other = upload_table("The other hospital's cohort, with the same outcome", "external", parse)
    is_ready = not jobs.is_running(VALIDATION_JOB) and (scheme != EXTERNAL or other is not None)
    if button.button("Validate", type="primary", disabled=not is_ready) and is_ready:
        start_validation(recipe, scheme, compare, other)
        st.rerun()


def results(done: list[tuple[Entry, Validated]]) -> None:
    """`done` has the latest first."""
    pages = current.pages
    position = next((n for n, (_, each) in enumerate(done) if each == pages.shown_validation), 0)
    entry, validated = done[position]

    def store(chosen: int) -> None:
        pages.shown_validation = done[chosen][1]

    with st.container(key="inline-result", horizontal=True, vertical_alignment="center"):
        titles = {number: validation_title(*each) for number, each in enumerate(done)}
        controls.select("Result of", titles, position, store, "result", width=560)
        download("Download the report", lambda: _report(entry, validated), "report.html")
        explore_step(entry, "what_if", "Ask what if")
    if entry.recipe and study.recipe and not entry.recipe.same_as(study.recipe):
        changes = ", ".join(entry.recipe.differences(study.recipe))
        warning(f"This result is of {entry.name}. The Build pages now differ from it in {changes}.")
    validation_panels(validated)


def _report(entry: Entry, shown: Validated) -> str:
    """It has the result that is shown, and the model's latest of every other kind."""
    assert entry.recipe
    latest = {each.result.description: each.result for each in (*entry.validations, shown)}
    return report(entry.recipe, entry.model, list(latest.values()))


page_title("Validation")
recipe = recipe_or_directions()
with attempt():
    if recipe and recipe.plan.outcome is None:
        next_step("cohort", "Validation needs an outcome. Name one on the Cohort page")
    elif recipe:
        request_panel(recipe)
with st.container():
    job_progress.watch(VALIDATION_JOB, summary)
if recipe and not jobs.is_running(VALIDATION_JOB):
    if done := study.validations:
        results(done)
    else:
        quiet(
            f"Everything is learned again from {recipe.cohort.name} without the patients that it is "
            "tested on. With all eight comparators this takes a few minutes."
        )
