from types import SimpleNamespace

import pytest
import streamlit as st

from mindmerge_core.dashboard.server import job_queue, streamlit_internals
from mindmerge_core.dashboard.server.access import BROWSER_COOKIE
from mindmerge_core.dashboard.state import housekeeping, jobs, keeping
from tests.dashboard.screen import Screen, wait_for_jobs


class Tabs:
    """Streamlit's sessions, without a server. The tab that was last shown is the one whose script runs."""

    def __init__(self, monkeypatch):
        self.monkeypatch = monkeypatch
        self.sessions = {}
        self.shown = None
        monkeypatch.setattr(streamlit_internals, "session_id", lambda: self.shown)
        monkeypatch.setattr(streamlit_internals, "is_session_open", lambda tab: tab in self.sessions)
        self.restart()

    def show(self, tab, browser="a" * 32, owner="local"):
        """What app.py does before a page: it gives the tab its work, with the results of finished jobs."""
        self.shown = tab
        self.monkeypatch.setattr(st, "session_state", self.sessions.setdefault(tab, {}))
        self.monkeypatch.setattr(st, "context", SimpleNamespace(cookies={BROWSER_COOKIE: browser}))
        current = keeping.attach(owner).work
        jobs.collect(current)
        return current

    def close(self, tab):
        self.sessions.pop(tab).clear()

    def restart(self):
        self.sessions.clear()
        self.monkeypatch.setattr(keeping, "tabs", [])
        self.monkeypatch.setattr(keeping, "left", [])
        self.monkeypatch.setattr(keeping, "ended_sessions", [])
        self.monkeypatch.setattr(job_queue, "_shared", {})

    def wait_for_jobs(self):

        wait_for_jobs()

    def let_pass(self, seconds):
        """As if the closed tabs had been closed for this long."""
        housekeeping.look_round()
        for tab in keeping.tabs:
            if tab.closed_at is not None:
                tab.closed_at -= seconds
        housekeeping.look_round()


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("MINDMERGE_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def open_screen(monkeypatch):
    """Opens a page in a new tab of one browser."""
    # Links need the shell's navigation, and a component is registered with one runtime only.
    monkeypatch.setattr(st, "page_link", lambda *_, **__: None)
    monkeypatch.setattr(st, "switch_page", lambda _: st.stop())
    monkeypatch.setattr(st, "context", SimpleNamespace(cookies={BROWSER_COOKIE: "a" * 32}))
    monkeypatch.setattr(streamlit_internals, "is_session_open", lambda _: True)
    monkeypatch.setattr(keeping, "tabs", [])
    monkeypatch.setattr(keeping, "left", [])
    return Screen


@pytest.fixture
def tabs(monkeypatch):
    return Tabs(monkeypatch)
