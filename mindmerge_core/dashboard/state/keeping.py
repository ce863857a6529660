"""Keeping a user's work: across a refresh in memory, with its running jobs, and across a restart on disk."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from math import inf

import streamlit as st

from mindmerge_core.dashboard.server import access, streamlit_internals
from mindmerge_core.dashboard.state.cache import Cache
from mindmerge_core.dashboard.state.page_state import PageState
from mindmerge_core.dashboard.state.tab import Tab
from mindmerge_core.dashboard.state.work import Notice, Work
from mindmerge_core.errors import InputError
from mindmerge_core.runtime.storage import home
from mindmerge_core.study.study import Study
from mindmerge_core.study.study_store import Deleted, StudyStore

DELETED = "The study that was open here has been deleted."

tabs: list[Tab] = []
left: list[Work] = []  # the work that its tab has left while a job was running
ended_sessions: list[str] = []  # those that nobody will come back to, for the housekeeping to close
_lock = threading.Lock()


def store_of(owner: str) -> StudyStore | None:
    return None if access.is_demo() else StudyStore(home() / "studies" / owner)


def is_shown(current: Work) -> bool:
    return any(tab.is_open for tab in _tabs_with(current))


def attach(owner: str) -> Tab:
    """This session's tab: its own, or this browser's closed one, or a new one with its last study."""
    session = streamlit_internals.session_id()
    browser = _browser_id() or session
    tab: Tab | None = st.session_state.get("tab")
    with _lock:
        tab = tab or _closed_tab(owner, browser)
        if tab:
            if tab.session != session:
                _end_session(tab)
            tab.session = session
            tab.closed_at = None
    if tab is None:
        tab = Tab(owner, browser, _last_work(store_of(owner), browser), session)
    with _lock:
        if tab not in tabs:
            tabs.append(tab)
    st.session_state["tab"] = tab
    current = tab.work
    # Another server may use the same folder.
    if current.store and current.saved and not current.store.holds(current.saved.id):
        _give_up(current, DELETED)
    return tab


def part_with(tab: Tab, is_forgotten: bool) -> None:
    """Let a closed tab's work leave memory, or only its session and what its pages showed."""
    with _lock:
        # A refresh may have just taken it over.
        if tab.closed_at is None:
            return
        if is_forgotten:
            tabs.remove(tab)
        tab.work.pages = PageState()
        tab.work.cache = Cache()
        tab.work.links.clear()
        _end_session(tab)


def _end_session(tab: Tab) -> None:
    if tab.session:
        ended_sessions.append(tab.session)
    tab.session = ""


def start(current: Work, study: Study) -> Work:
    """Move to a new study. The one in hand stays under Studies, and its jobs go on."""
    new = Work(current.store, study)
    _leave(current, new)
    autosave(new)
    if current.saved and new.saved:
        text = f"This is a new study, “{new.saved.name}”. “{current.saved.name}” is kept under Studies."
        new.notice = Notice(text, came_from=current.saved)
    return new


def open_study(current: Work, study_id: str) -> None:
    assert current.store
    running = next((each for each in list(left) if each.saved and each.saved.id == study_id), None)
    if running and running.store == current.store:
        _leave(current, running)
        release(running)
    else:
        _leave(current, Work(current.store, *current.store.open(study_id)))


def release(running: Work) -> None:
    with suppress(ValueError):
        left.remove(running)


def discard_unsaved(current: Work) -> None:
    """Go back to the last version that could be saved."""
    assert current.store
    if current.saved:
        _hand_over(current, Work(current.store, *current.store.open(current.saved.id)))
        current.drop()
    else:
        _give_up(current)


def delete(current: Work, study_id: str) -> None:
    """From the disk, and from every tab that has it open."""
    store = current.store
    assert store
    store.delete(study_id)
    for each in [*(tab.work for tab in list(tabs)), *left]:
        if each.store == store and each.saved and each.saved.id == study_id:
            _give_up(each, "" if each is current else DELETED)


@contextmanager
def renaming(current: Work) -> Iterator[None]:
    """Around a change that gives a study its first cohort or records, after which it is then named."""
    given = current.study.name
    yield
    if current.store and current.saved:
        # The next save says what is wrong with the disk.
        with suppress(InputError):
            current.store.replace_name(current.saved.id, given, current.study.name)


def autosave(current: Work) -> None:
    with current.lock:
        store = current.store
        last = current.saved
        if store is None or not (last or current.study.name):
            return
        try:
            current.saved = store.save(current.study, last, current.study.name)
        except Deleted:
            _give_up(current, DELETED)
            return
        except InputError as error:
            current.save_problem = f"Your latest changes are not saved. {error}"
            return
        current.save_problem = ""
        if current.saved is not last:
            _remember(current)
        if last and last.id != current.saved.id:
            current.notice = Notice(
                "Another tab changed this study, so this tab's version is now saved as "
                f"“{current.saved.name}”. Both are under Studies."
            )


def _tabs_with(current: Work) -> list[Tab]:
    return [tab for tab in list(tabs) if tab.work is current]


def _browser_id() -> str | None:
    """It names a file, so only what the guard could have set will do."""
    cookie = st.context.cookies.get(access.BROWSER_COOKIE, "")
    return cookie if re.fullmatch("[0-9a-f]{32}", cookie) else None


def _closed_tab(owner: str, browser: str) -> Tab | None:
    """The one that closed last."""
    closed = [tab for tab in tabs if (tab.owner, tab.browser) == (owner, browser) and not tab.is_open]
    return max(reversed(closed), key=lambda tab: tab.closed_at or inf, default=None)


def _last_work(store: StudyStore | None, browser: str) -> Work:
    if store is None or (last := store.last_opened(browser)) is None:
        return Work(store)
    try:
        return Work(store, *store.open(last))
    except InputError as error:
        return Work(store, notice=Notice(f"Your last study did not open. {error}"))


def _leave(current: Work, following: Work) -> None:
    autosave(current)
    if current.save_problem:
        raise InputError("The study in hand could not be saved, so it stays open.")
    if current.saved is None:
        # Findings on an example are in no saved study, so they come along.
        for key, entry in current.study.entries.items():
            if entry.questions.scenario.findings:
                following.study.entries.setdefault(key, entry)
    _hand_over(current, following)
    current.notice = None
    current.stop_unsaved_jobs()
    if current.jobs:
        left.append(current)


def _give_up(current: Work, notice: str = "") -> None:
    _hand_over(current, Work(current.store, notice=Notice(notice) if notice else None))
    current.drop()


def _hand_over(current: Work, following: Work) -> None:
    for tab in _tabs_with(current):
        tab.work = following
    _remember(following)


def _remember(current: Work) -> None:
    """Which study its browser opens next time. The study itself is safe without this."""
    for tab in _tabs_with(current):
        if current.store:
            with suppress(InputError):
                current.store.remember(tab.browser, current.saved.id if current.saved else None)
