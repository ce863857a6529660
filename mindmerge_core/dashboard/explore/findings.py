"""Entering findings, in clinical units or as bands."""

from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from mindmerge_core.dashboard.shared import controls
from mindmerge_core.dashboard.state.tab import work
from mindmerge_core.dashboard.widgets import show
from mindmerge_core.errors import InputError
from mindmerge_core.network.query import sex_is_male
from mindmerge_core.study.entry import Entry
from mindmerge_core.study.scenario import Scenario
from mindmerge_core.variables.cells import tidy
from mindmerge_core.variables.typed_number import plain_number
from mindmerge_core.variables.variable import Variable
from mindmerge_core.variables.written_cells import as_text
from mindmerge_core.views import wording
from mindmerge_core.views.html import tag
from mindmerge_core.views.scenario import entered

# This many rows fit a laptop's screen. Other variables are added by name.
FIRST_ROWS = 11


def findings_panel(entry: Entry) -> None:
    network = entry.model.network
    (target,) = entry.target
    rows = work().pages.finding_rows.setdefault((entry.key, target), [])
    if not rows:
        rows += _first_rows(entry)
    rows += [name for name in entry.questions.scenario.findings if name in network.nodes and name not in rows]
    with st.container(key="inline-findings"):
        for name in rows:
            if name != target:
                finding_row(entry, network.nodes[name].variable)
    others = {name: network.label(name) for name in network.by_label() if name != target and name not in rows}
    with st.container():
        if others:
            controls.select(
                "Add a finding",
                others,
                None,
                rows.append,
                f"add {entry.key}",
                placeholder=f"Add a finding ({len(others)} more)…",
                label_visibility="collapsed",
            )
        _without_a_field(entry)


def _without_a_field(entry: Entry) -> None:
    """The findings that were entered for another model, and that this one's fields can't show."""
    questions = entry.questions
    nodes = entry.model.network.nodes

    def remove(name: str) -> None:
        questions.scenario = questions.scenario.without(name)

    for name in questions.scenario.findings:
        if name in entry.target or (name in nodes and _has_a_field(questions.scenario, nodes[name].variable)):
            continue
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            text = entered(entry.model, questions.scenario, name)
            show(tag("p", "mm-misfit", f"⚠ Kept, but not used: {text}"))
            controls.button("Remove", partial(remove, name), key=f"remove finding {name}", type="tertiary")


def _has_a_field(scenario: Scenario, variable: Variable) -> bool:
    is_known = variable.bands is not None or scenario.findings.get(variable.name) in variable.choices()
    return is_known and scenario.is_in_unit_of(variable)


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
    """A finding is either typed or picked, and only that field holds it."""
    questions = entry.questions
    scenario = questions.scenario
    finding = scenario.findings.get(variable.name) if _has_a_field(scenario, variable) else None
    key = f"{entry.key} {list(entry.model.network.nodes).index(variable.name)}"
    label = f"Set {variable.label}" if variable.name in scenario.intervened else variable.label
    states = wording.choices(variable)

    def store(value: Any) -> None:
        questions.scenario = questions.scenario.with_finding(variable, value)

    if variable.bands is None:
        controls.select(label, states, finding, store, f"state {key}", placeholder="unknown")
        return
    typed = None if finding in states else finding
    if variable.bands.unit:
        label += f" ({variable.bands.unit})"
    with st.container(horizontal=True, gap="xsmall", wrap=False):
        controls.text(
            label,
            "" if typed is None else as_text(typed),
            lambda text: store(_typed_finding(text)),
            f"number {key}",
            is_same=lambda shown, text: shown == text or _typed_finding(shown) == _typed_finding(text),
            placeholder="value",
            width=235,
        )
        band = "unknown" if typed is None else _band_of(entry, variable, typed)
        controls.select(f"{variable.label} band", states, finding, store, f"band {key}", placeholder=band)


def _typed_finding(text: str) -> float | str | None:
    """Anything but a number is left for the variable to read, as it would in a command or a file."""
    number = plain_number(text)
    return (tidy(text) or None) if number is None else number


def _band_of(entry: Entry, variable: Variable, typed: float | str) -> str:
    """The band that holds what was typed, or else what to show in its place."""
    network = entry.model.network
    see, _ = entry.questions.scenario.split(entry.target)
    try:
        is_male = sex_is_male(network, {name: see[name] for name in see if name in network.nodes})
        states = np.flatnonzero(variable.states_of(typed, is_male))
    except InputError:
        return "not understood" if isinstance(typed, str) else "out of range"
    if len(states) > 1:
        return f"{len(states)} bands" if isinstance(typed, str) else "depends on sex"
    return variable.states[states[0]]
