"""One run of a page: the user's work is attached before it, and saved after it."""

import streamlit as st

from mindmerge_core.dashboard.state import jobs, keeping
from mindmerge_core.dashboard.widgets import attempt, warning


def run_page(page: st.Page, owner: str) -> None:
    current = keeping.attach(owner)
    notices = st.empty()
    jobs.collect(current)
    try:
        with attempt():
            page.run()
    finally:
        keeping.autosave(current)
    if notice := current.save_problem or current.notice:
        with notices.container(horizontal=True, vertical_alignment="center"):
            warning(notice)
            if not current.save_problem:
                st.button("Dismiss", on_click=setattr, args=(current, "notice", ""))
