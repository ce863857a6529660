"""Entering findings, in clinical units or as bands."""

from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from mindmerge_core.dashboard.state.work import work
from mindmerge_core.dashboard.widgets import bound
from mindmerge_core.errors import InputError
from mindmerge_core.network.query import sex_is_male
from mindmerge_core.study.entry import Entry
from mindmerge_core.variables.variable import Variable
from mindmerge_core.views import wording

# This many rows fit a laptop's screen. Other variables are added by name.
FIRST_ROWS = 11


def findings_panel(entry: Entry) -> None:
    network = entry.model.network
    (target,) = entry.target
    rows: list[str] = work().results.setdefault(f"rows {entry.key} {target}", [])
    rows += [
        name
        for name in dict.fromkeys([*(() if rows else _first_rows(entry)), *entry.scenario.findings])
        if name not in rows
    ]
    others = sorted(network.nodes.keys() - {target, *rows}, key=lambda name: network.label(name).casefold())
    with st.container(key="inline-findings"):
        for name in rows:
            if name != target:
                finding_row(entry, network.nodes[name].variable)
    if others:
        bound(
            st.selectbox,
            "Add a finding",
            None,
            lambda name: rows.extend([name] * (name is not None)),
            f"add {entry.key}",
            options=others,
            format_func=network.label,
            index=None,
            placeholder=f"Add a finding ({len(others)} more)…",
            label_visibility="collapsed",
        )


def _first_rows(entry: Entry) -> list[str]:
    """Age and sex, then the variables nearest to the target."""
    network = entry.model.network
    (target,) = entry.target
    rows = [variable.name for variable in network.variables if variable.concept in ("age", "sex")]
    # The most credible arcs come first.
    reached = [target, *entry.model.arcs["source"][entry.model.arcs["target"] == target]]
    for name in reached:
        near = (*network.nodes[name].parents, *network.graph.successors(name))
        reached += [other for other in near if other not in reached]
    return [name for name in dict.fromkeys([*rows, *reached, *network.nodes]) if name != target][:FIRST_ROWS]


def finding_row(entry: Entry, variable: Variable) -> None:
    name = variable.name
    value = entry.scenario.findings.get(variable.name)
    key = f"{entry.key} {list(entry.model.network.nodes).index(name)}"
    store = partial(_store, entry, name)
    label = "Set " * (name in entry.scenario.intervened) + variable.label
    states = {choice: wording.state(variable, choice) for choice in variable.choices()}
    picking: dict[str, Any] = {
        "options": states,
        "format_func": states.get,
        "index": None,
        "placeholder": "unknown",
    }
    if variable.bands is None:
        bound(st.selectbox, label, value, store, f"state {key}", **picking)
        return
    number = None if value is None or isinstance(value, str) else float(value)
    if number is not None:
        value, picking["placeholder"] = _band_of(entry, variable, number)
    with st.container(horizontal=True, gap="xsmall"):
        typing = partial(st.number_input, value=None, step=1.0, format="%g", placeholder="value", width=235)
        bound(
            typing,
            label + f" ({variable.bands.unit})" * bool(variable.bands.unit),
            number,
            store,
            f"number {key}",
        )
        bound(st.selectbox, f"{variable.label} band", value, store, f"band {key}", **picking)


def _store(entry: Entry, name: str, value: Any) -> None:
    entry.scenario = entry.scenario.with_finding(name, value)


def _band_of(entry: Entry, variable: Variable, number: float) -> tuple[str | None, str]:
    """The band that holds the number, or else what to show in its place."""
    try:
        is_male = sex_is_male(entry.model.network, entry.scenario.split(entry.target)[0])
        states = np.flatnonzero(variable.states_of(number, is_male))
    except InputError:
        return None, "out of range"
    return (variable.states[states[0]], "unknown") if len(states) == 1 else (None, "depends on sex")
