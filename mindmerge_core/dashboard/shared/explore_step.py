"""Going from a page that shows one model to the Explore pages."""

import streamlit as st

from mindmerge_core.dashboard.state.tab import work
from mindmerge_core.dashboard.widgets import next_step
from mindmerge_core.study.entry import Entry


def explore_step(entry: Entry, page: str, label: str) -> None:
    """They open on this model, whichever they showed last."""
    study = work().study
    if study.current == entry.key:
        next_step(page, label)
    elif st.button(label, type="tertiary", icon=":material/arrow_forward:"):
        study.current = entry.key
        st.switch_page(f"pages/{page}.py")
