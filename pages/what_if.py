"""Set findings and watch the risk move."""

import streamlit as st

from mindmerge_core.dashboard.explore import walkthrough
from mindmerge_core.dashboard.explore.answer import detail_panels, risk_panel
from mindmerge_core.dashboard.explore.findings import findings_panel
from mindmerge_core.dashboard.explore.model_picker import (
    ask_for_a_target,
    pick_model,
    pick_target,
    show_standing,
)
from mindmerge_core.dashboard.explore.scenarios import baseline_panel, scenario_buttons
from mindmerge_core.dashboard.shared.no_arcs import explain_no_arcs
from mindmerge_core.dashboard.state.tab import work
from mindmerge_core.dashboard.widgets import attempt, page_title, quiet, show
from mindmerge_core.views import risk_html

entry = work().entry


def model_header() -> None:
    pick_model()
    pick_target(entry)
    show_standing(entry)
    walkthrough.start_button()


def findings_and_risk() -> None:
    glance = st.container(key="glance")
    left, right = st.columns([1, 1.85], gap="medium")
    # The risk is sent first, so that nothing else on the page holds it up.
    answer = None
    with right.container(key="answer"), attempt():
        answer = risk_panel(entry)
    with glance:
        show(risk_html.glance(entry.model.describe_target(entry.target), answer))
    with left:
        findings_panel(entry)
        scenario_buttons(entry)
    with right:
        with st.container():
            explain_no_arcs(entry.model)
            baseline_panel(entry)
            if (step := walkthrough.current_step(entry)) is not None:
                walkthrough.step_panel(step)
        detail_panels(entry, is_answered=answer is not None)


page_title("What if", is_shown=False)
header = st.container(key="inline-header", horizontal=True, vertical_alignment="center")
if entry.has_target:
    findings_and_risk()
else:
    ask_for_a_target(entry)
with header:
    model_header()
quiet(entry.model.credit)
