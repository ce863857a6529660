"""The Cohort page's questions: the outcome, and which columns to use."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from mindmerge_core.dashboard.build.recipe_in_hand import choose
from mindmerge_core.dashboard.state.work import work
from mindmerge_core.dashboard.widgets import bound
from mindmerge_core.errors import InputError
from mindmerge_core.model.recipe import Recipe
from mindmerge_core.preparation.choices import Choices
from mindmerge_core.preparation.columns import CATEGORY, NUMBER
from mindmerge_core.preparation.plan import Plan, outcome_candidates
from mindmerge_core.variables.catalogue import concepts
from mindmerge_core.views.tables import column_roles


def outcome_panel(recipe: Recipe) -> None:
    choices = recipe.choices
    key = recipe.cohort.key
    candidates = work().cache.get("outcomes", key, lambda: outcome_candidates(recipe.cohort.table))
    try:
        event = recipe.plan.outcome and recipe.plan.outcome.event
    except InputError:
        event = choices.event
    with st.container(horizontal=True):
        bound(
            st.selectbox,
            "Outcome",
            value=choices.outcome,
            store=lambda name: choose(outcome=name, event=None),
            key=f"outcome {key}",
            options=list(candidates),
            index=None,
            placeholder="none: just the graph",
        )
        if choices.outcome is None:
            return
        bound(
            st.selectbox,
            "It happened when the value is",
            value=event,
            store=lambda state: choose(event=state),
            key=f"event {key} {choices.outcome}",
            options=candidates[choices.outcome],
            index=None,
        )
    with st.container(horizontal=True):
        for name, label, example in (
            ("window", "Time window", "within 48 hours"),
            ("population", "Population", "adults in intensive care"),
        ):
            bound(
                st.text_input,
                f"{label}, shown with every risk",
                value=getattr(choices, name),
                store=partial(_choose_one, name),
                key=f"{name} {key}",
                placeholder=f"such as: {example}",
            )


def _choose_one(name: str, value: str) -> None:
    choose(**{name: value})


def columns_panel(recipe: Recipe, plan: Plan | None) -> None:
    choices = recipe.choices
    if plan is None:
        if choices.exclude or choices.include or choices.read_as:
            st.button(
                "Undo my choices of columns", on_click=lambda: choose(include=(), exclude=(), read_as={})
            )
        return
    readings: dict[Any, str] = {NUMBER: "A number, in thirds", CATEGORY: "Categories"}
    for concept in sorted(concepts().values(), key=lambda concept: concept.label):
        readings[concept.key] = concept.label
    roles = column_roles(recipe.cohort.table, plan)
    roles.insert(
        3, "Change to", pd.Series([choices.read_as.get(name) for name in roles["Column"]], dtype="str")
    )
    # A new key for each state, since the editor keeps its own list of edits.
    key = f"roles {recipe.cohort.key} {choices}"

    def store() -> None:
        edited_rows = st.session_state[key]["edited_rows"]
        _apply_edits(choices, {roles["Column"][row]: edit for row, edit in edited_rows.items()})

    columns = {
        "Missing": st.column_config.ProgressColumn(format="percent", min_value=0, max_value=1, color="gray"),
        "Change to": st.column_config.SelectboxColumn(
            options=list(readings), format_func=readings.__getitem__
        ),
    }
    st.data_editor(
        roles,
        hide_index=True,
        disabled=[name for name in roles if name not in ("Use", "Change to")],
        column_config=columns,
        key=key,
        on_change=store,
        placeholder="",
        height=min(350, 35 * len(roles) + 38),
    )


def _apply_edits(choices: Choices, edits: dict[str, dict[str, Any]]) -> None:
    """`edits` holds each column's changed cells. A column read in another way loses its limits and unit."""
    used = {**dict.fromkeys(choices.include, True), **dict.fromkeys(choices.exclude, False)}
    read_as = dict(choices.read_as)
    limits = dict(choices.limits)
    units = dict(choices.units)
    for name, edit in edits.items():
        if "Use" in edit:
            used[name] = edit["Use"]
        if "Change to" in edit:
            read_as[name] = edit["Change to"]
            limits.pop(name, None)
            units.pop(name, None)
    choose(
        include=tuple(name for name in used if used[name]),
        exclude=tuple(name for name in used if not used[name]),
        read_as={name: reading for name, reading in read_as.items() if reading},
        limits=limits,
        units=units,
    )
