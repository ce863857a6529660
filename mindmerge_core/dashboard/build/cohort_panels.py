"""The Cohort page's questions: the outcome, and which columns to use."""

from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from mindmerge_core.dashboard.build.recipe_in_hand import choose, revise
from mindmerge_core.dashboard.shared import controls
from mindmerge_core.dashboard.state.tab import work
from mindmerge_core.errors import InputError
from mindmerge_core.model.recipe import Recipe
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
        controls.select(
            "Outcome",
            {name: name for name in candidates},
            choices.outcome,
            lambda name: choose(outcome=name, event=None, window=work().study.window_of(name)),
            "outcome",
            placeholder="none: just the graph",
        )
        if choices.outcome is None:
            return
        controls.select(
            "It happened when the value is",
            {state: state for state in candidates.get(choices.outcome, ())},
            event,
            partial(_choose_one, "event"),
            "event",
            placeholder="choose one",
        )
    with st.container(horizontal=True):
        for name, label, example in (
            ("window", "Time window", "within 48 hours"),
            ("population", "Population", "adults in intensive care"),
        ):
            controls.text(
                f"{label}, shown with every risk",
                getattr(choices, name),
                partial(_choose_one, name),
                name,
                placeholder=f"such as: {example}",
            )


def _choose_one(name: str, value: str) -> None:
    choose(**{name: value})


def columns_panel(recipe: Recipe, plan: Plan | None) -> None:
    choices = recipe.choices
    if plan is None:
        if choices.exclude or choices.include or choices.read_as:
            controls.button(
                "Reset my choices of columns", partial(choose, include=(), exclude=(), read_as={})
            )
        return
    readings: dict[Any, str] = {NUMBER: "A number, in thirds", CATEGORY: "Categories"}
    for concept in sorted(concepts().values(), key=lambda concept: concept.label):
        readings[concept.key] = concept.label
    roles = column_roles(recipe.cohort.table, plan)
    roles.insert(
        3, "Change to", pd.Series([choices.read_as.get(name) for name in roles["Column"]], dtype="str")
    )
    columns = {
        "Missing": st.column_config.ProgressColumn(format="percent", min_value=0, max_value=1, color="gray"),
        "Change to": st.column_config.SelectboxColumn(
            options=list(readings), format_func=readings.__getitem__
        ),
    }

    def show_widget(widget_key: str, _is_new: bool) -> None:
        st.data_editor(
            roles,
            hide_index=True,
            disabled=[name for name in roles if name not in ("Use", "Change to")],
            column_config=columns,
            key=widget_key,
            placeholder="",
            height=min(350, 35 * len(roles) + 38),
        )

    def store(edits: dict[str, Any]) -> None:
        by_column = {roles["Column"][row]: edit for row, edit in edits["edited_rows"].items()}
        revise(partial(with_edited_columns, edits=by_column))

    # The editor's value is its list of edits, each of which goes to the recipe at once.
    no_edits: dict[str, Any] = {"edited_rows": {}, "added_rows": [], "deleted_rows": []}
    controls.bound(show_widget, "roles", no_edits, store, labels=roles["Column"])


def with_edited_columns(recipe: Recipe, edits: dict[str, dict[str, Any]]) -> Recipe:
    """`edits` holds each column's changed cells. A column read in another way loses its limits and unit."""
    choices = recipe.choices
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
    return recipe.choosing(
        include=tuple(name for name in used if used[name]),
        exclude=tuple(name for name in used if not used[name]),
        read_as={name: reading for name, reading in read_as.items() if reading},
        limits=limits,
        units=units,
    )
