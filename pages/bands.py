"""Each measurement's bands, drawn on its histogram."""

import streamlit as st

from mindmerge_core.dashboard.build.band_editor import band_editor, saved_bands
from mindmerge_core.dashboard.build.recipe_in_hand import build_title, recipe_or_directions
from mindmerge_core.dashboard.widgets import attempt, chart, quiet, show
from mindmerge_core.model.recipe import Recipe
from mindmerge_core.preparation.columns import numbers_in
from mindmerge_core.variables.variable import Variable
from mindmerge_core.views.cohort_html import band_heading
from mindmerge_core.views.figures import band_histogram

COLUMNS = 3
PER_PAGE = 30


def histograms(recipe: Recipe, measured: list[Variable]) -> None:
    first = 0
    if len(measured) > PER_PAGE:
        starts = range(0, len(measured), PER_PAGE)
        first = st.selectbox("Show", starts, format_func=lambda start: f"From {measured[start].label}")
    for position, variable in enumerate(measured[first : first + PER_PAGE]):
        if position % COLUMNS == 0:
            columns = st.columns(COLUMNS)
        with columns[position % COLUMNS].container(border=True, height="stretch"):
            show(band_heading(variable, recipe.plan))
            values = numbers_in(variable.name, recipe.cohort.table[variable.name][recipe.plan.rows])
            chart(band_histogram(variable, values), f"histogram {position}")


build_title("Bands")
if recipe := recipe_or_directions():
    measured = [variable for variable in recipe.plan.variables if variable.bands]
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Accept the bands", type="primary"):
            st.switch_page("pages/ensemble.py")
        if measured:
            quiet(
                "Known measurements are banded by adult reference ranges, and others by thirds. Where the "
                "outcome supports it, the default method adds cuts, up to five bands. Limits that you set "
                "are kept as they are."
            )
        else:
            quiet("Every column holds categories, so there is nothing to band.")
    if measured:
        with st.expander("Change a measurement's limits or unit"):
            band_editor(recipe, measured)
        with st.expander("Save your limits, or use saved ones"), attempt():
            saved_bands(recipe)
    histograms(recipe, measured)
