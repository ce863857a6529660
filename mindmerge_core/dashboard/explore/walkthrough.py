"""The paper's worked example, one step at a time, on the teaching network."""

from functools import partial

import streamlit as st

from mindmerge_core.dashboard.shared import controls
from mindmerge_core.dashboard.state.tab import work
from mindmerge_core.dashboard.widgets import paragraph
from mindmerge_core.model.teaching import teaching_model, walkthrough
from mindmerge_core.study.entry import Entry
from mindmerge_core.study.scenario import Scenario

_EXAMPLE = "example:paper"


def _scenarios() -> list[Scenario]:
    nodes = teaching_model().network.nodes
    scenarios = []
    for step in walkthrough():
        scenario = Scenario()
        for name, value in step["see"].items():
            scenario = scenario.with_finding(nodes[name].variable, value)
        scenarios.append(scenario)
    return scenarios


def _go_to(step: int) -> None:
    current = work()
    current.study.current = _EXAMPLE
    questions = current.entry.questions
    scenarios = _scenarios()
    # Only what the user entered is worth bringing back.
    if questions.scenario in scenarios and questions.baseline in (None, scenarios[0]):
        questions.scenario = Scenario()
        questions.baseline = None
    questions.target = None
    questions.take_up(scenarios[step], baseline=scenarios[0] if step else None)


def current_step(entry: Entry) -> int | None:
    """The step that the findings stand at, if any."""
    if entry.key != _EXAMPLE or entry.target != entry.model.default_target:
        return None
    scenarios = _scenarios()
    return scenarios.index(entry.questions.scenario) if entry.questions.scenario in scenarios else None


def start_button() -> None:
    controls.button(
        "Walk through the paper's example", partial(_go_to, 0), type="tertiary", icon=":material/school:"
    )


def step_panel(step: int) -> None:
    steps = walkthrough()
    with st.container(border=True, horizontal=True, vertical_alignment="center", wrap=False):
        lead = f"Step {step + 1} of {len(steps)}: {steps[step]['title']}."
        paragraph(steps[step]["text"], lead=lead, width="stretch")
        following = (step + 1) % len(steps)
        label = "Next step" if following else "Start again"
        controls.button(label, partial(_go_to, following), key="next step", type="primary")
