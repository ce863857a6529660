"""Measure how well the model predicts, here and at another hospital."""

from typing import NamedTuple

import streamlit as st

from mindmerge_core.cohort.cohort import Cohort
from mindmerge_core.dashboard.build.recipe_in_hand import recipe_or_directions
from mindmerge_core.dashboard.check.validation_panels import summary, validation_panels
from mindmerge_core.dashboard.server.downloads import download
from mindmerge_core.dashboard.shared import job_progress
from mindmerge_core.dashboard.shared.uploads import upload_table
from mindmerge_core.dashboard.state import jobs
from mindmerge_core.dashboard.state.work import work
from mindmerge_core.dashboard.widgets import attempt, next_step, page_title, quiet
from mindmerge_core.discovery.settings import METHODS
from mindmerge_core.evaluation.external import validate_external
from mindmerge_core.evaluation.internal import validate
from mindmerge_core.evaluation.schemes import COMPARATORS, EXTERNAL, SCHEMES, model_name
from mindmerge_core.evaluation.validation import Validation
from mindmerge_core.model.model import Model
from mindmerge_core.model.recipe import Recipe
from mindmerge_core.preparation.roles import site_column
from mindmerge_core.runtime.runner import Runner
from mindmerge_core.study.entry import Entry
from mindmerge_core.study.study import LEARNED
from mindmerge_core.views import wording
from mindmerge_core.views.report import report

JOB = "validation"
study = work().study


class ValidatedModel(NamedTuple):
    model: Model
    result: Validation
    recalibrated: Model | None


def start(recipe: Recipe, entry: Entry | None, scheme: str, compare: list[str], other: Cohort | None) -> None:
    def run(runner: Runner) -> ValidatedModel:
        model = entry.model if entry else recipe.learn(runner)
        if other:
            return ValidatedModel(model, *validate_external(recipe, model, other, compare, runner))
        return ValidatedModel(model, validate(recipe, scheme, compare, runner), recalibrated=None)

    def keep(found: ValidatedModel) -> None:
        validated = entry or study.adopt(found.model, recipe)
        validated.record(found.result)
        validated.recalibrated = found.recalibrated or validated.recalibrated

    jobs.start(JOB, run, keep)


def controls(recipe: Recipe, entry: Entry | None) -> None:
    schemes = {
        key: wording.capitalised(text)
        for key, text in {**SCHEMES, EXTERNAL: "another hospital's cohort"}.items()
    }
    if site_column(recipe.cohort.table) is None:
        del schemes["sites"]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        scheme = st.selectbox("Test by", schemes, format_func=schemes.__getitem__, width=250)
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
            other = upload_table("The other hospital's cohort, with the same outcome", "external")
    is_ready = not jobs.is_running(JOB) and (scheme != EXTERNAL or other is not None)
    button.button(
        "Validate",
        type="primary",
        on_click=start,
        args=(recipe, entry, scheme, compare, other),
        disabled=not is_ready,
    )


def results(recipe: Recipe, entry: Entry) -> None:
    done = list(entry.validations.values())[::-1]
    with st.container(key="inline-result", horizontal=True, vertical_alignment="center"):
        shown = st.selectbox("Result of", [result.description for result in done], width=460)
        download("Download the report", lambda: report(recipe, entry.model, done[::-1]), "report.html")
        next_step("what_if", "Ask what if")
    validation_panels(entry, entry.validations[shown])


page_title("Validation")
recipe = recipe_or_directions()
if recipe and recipe.plan.outcome is None:
    next_step("cohort", "Validation needs an outcome. Name one on the Cohort page")
elif recipe:
    learned = study.entries.get(LEARNED)
    entry = learned if learned and not study.is_stale(learned) else None
    controls(recipe, entry)
    with st.container():
        job_progress.watch(JOB, summary)
    if entry and entry.validations and not jobs.is_running(JOB):
        results(recipe, entry)
    elif not jobs.is_running(JOB):
        if entry is None and learned and learned.validations:
            quiet("The cohort or the settings have changed since the last validation.")
        quiet(
            f"Everything is learned again from {recipe.cohort.name} without the patients that it is "
            "tested on. With all eight comparators this takes a few minutes."
        )
