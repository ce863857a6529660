"""The paper's worked example, one step at a time, on the teaching network."""

import streamlit as st

from mindmerge_core.dashboard.state.work import work
from mindmerge_core.dashboard.widgets import paragraph
from mindmerge_core.model.teaching import walkthrough
from mindmerge_core.study.entry import Entry
from mindmerge_core.study.scenario import Scenario


def _go_to(step: int) -> None:
    current = work()
    steps = walkthrough()
    current.study.current = "example:paper"
    entry = current.entry
    entry.chosen_target = None
    entry.scenario = Scenario(steps[step]["see"])
    entry.baseline = Scenario(steps[0]["see"]) if step else None


def current_step(entry: Entry) -> int | None:
    """The step that the findings stand at, if any."""
    if work().study.current != "example:paper" or entry.target != entry.model.default_target:
        return None
    return next((n for n, step in enumerate(walkthrough()) if Scenario(step["see"]) == entry.scenario), None)


def start_button() -> None:
    st.button(
        "Walk through the paper's example",
        on_click=_go_to,
        args=(0,),
        type="tertiary",
        icon=":material/school:",
    )


def step_panel(step: int) -> None:
    steps = walkthrough()
    with st.container(border=True, horizontal=True, vertical_alignment="center", wrap=False):
        lead = f"Step {step + 1} of {len(steps)}: {steps[step]['title']}."
        paragraph(steps[step]["text"], lead=lead, width="stretch")
        following = (step + 1) % len(steps)
        st.button(
            "Next step" if following else "Start again",
            key="next step",
            on_click=_go_to,
            args=(following,),
            type="primary",
        )
