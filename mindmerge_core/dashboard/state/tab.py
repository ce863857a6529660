"""A browser's tab, and the work that it shows."""

from dataclasses import dataclass

import streamlit as st

from mindmerge_core.dashboard.server import streamlit_internals
from mindmerge_core.dashboard.state.work import Work


@dataclass(eq=False)
class Tab:
    """A refresh makes a new Streamlit session, which takes the tab over."""

    owner: str
    browser: str
    work: Work
    session: str = ""
    closed_at: float | None = None  # when it was first found closed

    @property
    def is_open(self) -> bool:
        return streamlit_internals.is_session_open(self.session)


def work() -> Work:
    """That of the tab whose script is running."""
    return st.session_state["tab"].work
