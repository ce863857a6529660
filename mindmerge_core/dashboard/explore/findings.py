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
    rows = work().pages.finding_rows.setdefault((entry.key, target), [])
    if not rows:
        rows += _first_rows(entry)
    rows += [name for name in entry.scenario.findings if name not in rows]

    def add_row(name: str | None) -> None:
        if name is not None:
            rows.append(name)

    with st.container(key="inline-findings"):
        for name in rows:
            if name != target:
                finding_row(entry, network.nodes[name].variable)
    if others := [name for name in network.by_label() if name != target and name not in rows]:
        bound(
            st.selectbox,
            "Add a finding",
            value=None,
            store=add_row,
            key=f"add {entry.key}",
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
    finding = entry.scenario.findings.get(name)
    key = f"{entry.key} {list(entry.model.network.nodes).index(name)}"
    store = partial(_store, entry, name)
    label = f"Set {variable.label}" if name in entry.scenario.intervened else variable.label
    states = wording.choices(variable)
    pick_state = partial(st.selectbox, options=states, format_func=states.get, index=None)
    if variable.bands is None:
        bound(pick_state, label, value=finding, store=store, key=f"state {key}", placeholder="unknown")
        return
    number = None
    band = finding
    placeholder = "unknown"
    if finding is not None and not isinstance(finding, str):
        number = float(finding)
        band, placeholder = _band_of(entry, variable, number)
    if variable.bands.unit:
        label += f" ({variable.bands.unit})"
    type_number = partial(st.number_input, value=None, step=1.0, format="%g", placeholder="value", width=235)
    with st.container(horizontal=True, gap="xsmall"):
        bound(type_number, label, value=number, store=store, key=f"number {key}")
        bound(
            pick_state,
            f"{variable.label} band",
            value=band,
            store=store,
            key=f"band {key}",
            placeholder=placeholder,
        )


def _store(entry: Entry, name: str, value: Any) -> None:
    entry.scenario = entry.scenario.with_finding(name, value)


def _band_of(entry: Entry, variable: Variable, number: float) -> tuple[str | None, str]:
    """The band that holds the number, or else what to show in its place."""
    try:
        is_male = sex_is_male(entry.model.network, entry.scenario.split(entry.target)[0])
        states = np.flatnonzero(variable.states_of(number, is_male))
    except InputError:
        return None, "out of range"
    if len(states) > 1:
        return None, "depends on sex"
    return variable.states[states[0]], "unknown"
