"""Changing a measurement's band limits or unit, and keeping the limits for another cohort."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import streamlit as st

from mindmerge_core.dashboard.shared.download_link import download
from mindmerge_core.dashboard.shared.uploads import upload_file
from mindmerge_core.dashboard.state.tab import work
from mindmerge_core.dashboard.widgets import attempt, notes
from mindmerge_core.formats.bands_file import bands_bytes, with_saved_bands
from mindmerge_core.model.recipe import Recipe
from mindmerge_core.preparation.choices import Choices
from mindmerge_core.variables.bands import parse_limits
from mindmerge_core.variables.catalogue import concepts
from mindmerge_core.variables.variable import Variable


def band_editor(recipe: Recipe, measured: Sequence[Variable]) -> None:
    by_name = {variable.name: variable for variable in measured}
    name = st.selectbox(
        "Measurement",
        by_name,
        format_func=lambda each: by_name[each].label,
        key=f"edited {recipe.cohort.key}",
        persist_state="session",
        width=320,
    )
    bands = by_name[name].bands
    assert bands
    concept = concepts().get(by_name[name].concept or "")
    known_units = [unit.names[0] for unit in concept.units] if concept else []
    units = list(dict.fromkeys([bands.unit, *known_units]))
    written = "; ".join(f"{cut.value:.10g}" for cut in bands.cuts)
    with (
        st.form(f"limits {recipe.cohort.key} {name} {written} {bands.unit}", border=False),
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
    if not (is_applied or is_reset):
        return
    limits = dict(recipe.choices.limits)
    stated_units = dict(recipe.choices.units)
    limits.pop(name, None)
    with attempt():
        if is_reset:
            stated_units.pop(name, None)
        else:
            is_converted = unit != bands.unit
            if is_converted:
                stated_units[name] = unit
            # The default limits follow a new unit. Typed ones stay as the form shows them.
            if text != written or not is_converted or name in recipe.plan.own_limits:
                limits[name] = parse_limits(text)
        _adopt(recipe, replace(recipe.choices, limits=limits, units=stated_units))


def saved_bands(recipe: Recipe) -> None:
    download(
        "Save the limits that I set",
        partial(bands_bytes, recipe.plan),
        "bands.json",
        disabled=not recipe.plan.own_limits,
    )
    pages = work().pages
    if upload := upload_file("Limits saved earlier", [".json"], "bands"):
        del pages.uploads["bands"]
        choices, remarks = with_saved_bands(recipe.cohort, recipe.choices, upload.content)
        pages.notes_on_bands = remarks
        _adopt(recipe, choices)
    notes(pages.notes_on_bands)


def _adopt(recipe: Recipe, choices: Choices) -> None:
    changed = recipe.changed(choices=choices)
    # Planning first keeps the last good bands if these can't be used.
    if changed.plan:
        work().study.revise(changed)
        st.rerun()
