"""Changing a measurement's band limits or unit, and keeping the limits for another cohort."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import streamlit as st

from mindmerge_core.dashboard.server.downloads import download
from mindmerge_core.dashboard.state.work import work
from mindmerge_core.dashboard.widgets import attempt, notes, uploader
from mindmerge_core.formats.bands_file import bands_bytes, with_saved_bands
from mindmerge_core.model.recipe import Recipe
from mindmerge_core.preparation.choices import Choices
from mindmerge_core.variables.bands import parse_limits
from mindmerge_core.variables.catalogue import concepts
from mindmerge_core.variables.variable import Variable


def band_editor(recipe: Recipe, measured: Sequence[Variable]) -> None:
    by_name = {variable.name: variable for variable in measured}
    choices = recipe.choices
    name = st.selectbox(
        "Measurement",
        by_name,
        format_func=lambda each: by_name[each].label,
        key=f"edited {recipe.cohort.key}",
        width=320,
    )
    variable = by_name[name]
    assert variable.bands
    concept = concepts().get(variable.concept or "")
    units = list(
        dict.fromkeys([variable.bands.unit, *(unit.names[0] for unit in (concept.units if concept else ()))])
    )
    written = "; ".join(f"{cut.value:.10g}" for cut in variable.bands.cuts)
    with (
        st.form(f"limits {recipe.cohort.key} {name} {written}", border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        text = st.text_input("Limits, with semicolons between them", written)
        unit = st.selectbox(
            "The file's values are in",
            units,
            format_func=lambda each: each or "no known unit",
            disabled=len(units) == 1,
        )
        is_applied = st.form_submit_button("Apply")
        is_reset = st.form_submit_button("Back to the default")
    limits = {key: own for key, own in choices.limits.items() if key != name}
    stated = {key: own for key, own in choices.units.items() if key != name}
    with attempt():
        if is_reset:
            _adopt(recipe, replace(choices, limits=limits, units=stated))
        elif is_applied:
            # Limits that were not touched follow a new unit.
            is_converted = unit != variable.bands.unit
            own_limits = {} if is_converted and text == written else {name: parse_limits(text)}
            units_now = {**choices.units, name: unit} if is_converted else choices.units
            _adopt(recipe, replace(choices, limits={**limits, **own_limits}, units=units_now))


def saved_bands(recipe: Recipe) -> None:
    download(
        "Save the limits that I set",
        partial(bands_bytes, recipe.plan),
        "bands.json",
        disabled=not recipe.plan.own_limits,
    )
    file = uploader("Limits saved earlier", [".json"])
    results = work().results
    if file and results.get("bands file", (None,))[0] != file.file_id:
        choices, remarks = with_saved_bands(recipe.cohort.table, recipe.choices, file.getvalue())
        results["bands file"] = file.file_id, remarks
        _adopt(recipe, choices)
    elif file:
        notes(results["bands file"][1])


def _adopt(recipe: Recipe, choices: Choices) -> None:
    changed = recipe.changed(choices=choices)
    # Planning first keeps the last good bands if these can't be used.
    if changed.plan:
        work().study.recipe = changed
        st.rerun()
