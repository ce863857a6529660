from types import SimpleNamespace

import pytest
import streamlit as st

from mindmerge_core.dashboard.server import job_queue, streamlit_internals
from mindmerge_core.dashboard.server.access import BROWSER_COOKIE
from mindmerge_core.dashboard.state import jobs, keeping
from mindmerge_core.runtime.progress import Progress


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
        current = keeping.attach(owner)
        jobs.collect(current)
        return current

    def close(self, tab):
        del self.sessions[tab]

    def restart(self):
        self.sessions.clear()
        self.monkeypatch.setattr(keeping, "_works", [])

    def wait_for_jobs(self):
        """Jobs run in turn, so this one starts after the others have ended and their callbacks have run."""
        job_queue.submit(lambda _: None, Progress(), is_compiled=False).result(timeout=180)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("MINDMERGE_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def tabs(monkeypatch):
    return Tabs(monkeypatch)
