"""What the Cohort page shows of a cohort."""

from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st

from mindmerge_core.dashboard.build.cohort_panels import columns_panel
from mindmerge_core.dashboard.shared import job_progress
from mindmerge_core.dashboard.shared.download_link import download
from mindmerge_core.dashboard.state import jobs
from mindmerge_core.dashboard.state.page_state import ComparedImputations
from mindmerge_core.dashboard.state.tab import work
from mindmerge_core.dashboard.widgets import chart, frame_as_text, quiet, show, show_tabs, table
from mindmerge_core.model.recipe import Recipe
from mindmerge_core.preparation.description import baseline_table, incidence_table
from mindmerge_core.preparation.plan import Plan
from mindmerge_core.runtime.runner import Runner
from mindmerge_core.views.cohort_html import flow_diagram
from mindmerge_core.views.figures import missingness
from mindmerge_core.views.prepared import prepared_csv
from mindmerge_core.views.tables import inert_csv

PREVIEW_ROWS = 100
COMPARISON = "imputations"


def description_panels(recipe: Recipe, plan: Plan | None) -> None:
    panels: dict[str, Callable[[], object]] = {
        "Columns": partial(columns_panel, recipe, plan),
        "First rows": partial(_rows, recipe, plan),
    }
    if plan:
        panels["Missing values"] = partial(_missing, recipe)
        panels["Baseline table"] = partial(_baseline, recipe)
        panels["Patient flow"] = lambda: show(flow_diagram(recipe))
    if plan and plan.outcome:
        panels["Incidence"] = partial(_incidence, recipe)
    show_tabs(panels, "cohort tabs")


def _rows(recipe: Recipe, plan: Plan | None) -> None:
    patients = recipe.cohort.table
    table(patients.head(PREVIEW_ROWS))
    with st.container(horizontal=True):
        download("Download as read", lambda: inert_csv(patients), "cohort.csv")
        download(
            "Download banded and imputed",
            lambda: prepared_csv(recipe, Runner()),
            "prepared.csv",
            disabled=plan is None,
        )


def _missing(recipe: Recipe) -> None:
    pages = work().pages

    def compare(runner: Runner) -> pd.DataFrame:
        # scikit-learn's estimators take a second to import.
        from mindmerge_core.preparation.comparison import compare_imputations

        return compare_imputations(recipe.cohort.table, recipe.plan, recipe.settings.seed, runner)

    def keep(distances: pd.DataFrame) -> None:
        pages.imputations = ComparedImputations(recipe.plan, distances)

    chart(missingness(recipe.cohort.table, recipe.plan), "missingness")
    quiet("For learning, blanks are filled five times by predictive mean matching. A blank outcome never is.")
    if st.button("Compare ways of imputing", disabled=jobs.is_running(COMPARISON)):
        jobs.start(COMPARISON, compare, keep, is_saved=False, is_compiled=False)
    job_progress.watch(COMPARISON)
    if pages.imputations and pages.imputations.plan is recipe.plan:
        quiet(
            "The Kolmogorov–Smirnov distance between observed and imputed values, on up to 3,000 "
            "patients. Smaller is more alike, which is right only if the blanks are like the rest."
        )
        distances = pages.imputations.distances
        shown = distances.map("{:.3f}".format).assign(Missing=distances["Missing"].map("{:.0%}".format))
        frame_as_text(shown.reset_index())


def _baseline(recipe: Recipe) -> None:
    baseline = baseline_table(recipe.cohort.table, recipe.plan)
    quiet("Median (quartiles), or count (share of those known).")
    frame_as_text(baseline)
    download("Download the table", lambda: inert_csv(baseline), "baseline.csv")


def _incidence(recipe: Recipe) -> None:
    incidence = incidence_table(recipe.cohort.table, recipe.plan)
    if incidence.empty:
        quiet("No column was recognised as age, sex or BMI. You can say which they are under Columns.")
    else:
        frame_as_text(incidence)
        quiet("The odds ratios are crude: nothing is adjusted for.")
