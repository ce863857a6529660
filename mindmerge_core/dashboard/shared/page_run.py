"""One run of a page: the user's work is attached before it, and saved after it."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from mindmerge_core.dashboard.server import streamlit_internals
from mindmerge_core.dashboard.shared import controls
from mindmerge_core.dashboard.state import jobs, keeping
from mindmerge_core.dashboard.state.work import Notice, Work
from mindmerge_core.dashboard.widgets import attempt, info, paragraph, warning


def run_page(title: str, show_page: Callable[[], object], owner: str) -> None:
    tab = keeping.attach(owner)
    try:
        controls.apply_events()
        notices = st.empty()
        jobs.collect(tab.work)
        with attempt():
            show_page()
    finally:
        keeping.autosave(tab.work)
    streamlit_internals.rerun_on_reconnecting()
    current = tab.work
    if current.notice and current.notice.page not in (None, title):
        current.notice = None
    if current.save_problem or current.notice:
        with notices.container(horizontal=True, vertical_alignment="center"):
            if current.save_problem:
                _save_problem(current)
            elif current.notice:
                current.notice.page = title
                _notice(current, current.notice)


def _save_problem(current: Work) -> None:
    warning(current.save_problem)
    st.button("Try again", key="save again")
    with st.popover("Discard them"):
        paragraph("This gives up every change since the study was last saved.")
        controls.button("Discard for good", partial(keeping.discard_unsaved, current), type="primary")


def _notice(current: Work, notice: Notice) -> None:
    info(notice.text)
    if notice.came_from:
        controls.button("Go back to it", partial(keeping.open_study, current, notice.came_from.id))
    controls.button("Dismiss", partial(setattr, current, "notice", None))
