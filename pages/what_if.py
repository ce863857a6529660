"""Set findings and watch the risk move."""

import streamlit as st

from mindmerge_core.dashboard.explore import walkthrough
from mindmerge_core.dashboard.explore.answer import detail_panels, risk_panel
from mindmerge_core.dashboard.explore.findings import findings_panel
from mindmerge_core.dashboard.explore.model_picker import pick_model, pick_target, show_standing
from mindmerge_core.dashboard.explore.scenarios import scenario_buttons
from mindmerge_core.dashboard.state.work import work
from mindmerge_core.dashboard.widgets import attempt, page_title, quiet

entry = work().entry
page_title("What if", is_shown=False)
header = st.container(key="inline-header", horizontal=True, vertical_alignment="center")
left, right = st.columns([1, 1.85], gap="medium")

# The risk is sent first, so that nothing else on the page holds it up.
is_answered = False
with right.container(), attempt():
    risk_panel(entry)
    is_answered = True
with header:
    pick_model()
    pick_target(entry)
    show_standing(entry)
    walkthrough.start_button()
with left:
    findings_panel(entry)
    scenario_buttons(entry, is_answered)
with right:
    with st.container():
        if (step := walkthrough.current_step(entry)) is not None:
            walkthrough.step_panel(step)
    detail_panels(entry, is_answered)
quiet(entry.model.credit)
