"""Keeping a user's work: across a refresh in memory, with its running jobs, and across a restart on disk."""

import re
import threading
import time

import streamlit as st

from mindmerge_core.dashboard.server import access, streamlit_internals
from mindmerge_core.dashboard.state.cache import Cache
from mindmerge_core.dashboard.state.page_state import PageState
from mindmerge_core.dashboard.state.work import Work
from mindmerge_core.errors import InputError
from mindmerge_core.runtime.storage import home
from mindmerge_core.study.study import Study
from mindmerge_core.study.study_store import Deleted, SavedVersion, StudyStore

# Work that no tab has shown for this long leaves memory.
FORGET_AFTER = 30 * 60
_works: list[Work] = []
_lock = threading.Lock()


def is_shown(current: Work) -> bool:
    return streamlit_internals.is_session_open(current.session)


def attach(owner: str) -> Work:
    """This session's work: its own, or that of this browser's closed tab, or its last study, or none yet."""
    session = streamlit_internals.session_id()
    with _lock:
        if "work" not in st.session_state:
            _forget_idle()
            st.session_state["work"] = _left_or_new(owner, _browser_id() or session)
        current: Work = st.session_state["work"]
        current.session = session
        current.seen = time.monotonic()
        is_new = current not in _works
        if is_new:
            _works.append(current)
    if is_new and not current.saved:
        _reopen_last_study(current)
    return current


def _browser_id() -> str | None:
    """It names a file, so only what the guard could have set will do."""
    cookie = st.context.cookies.get(access.BROWSER_COOKIE, "")
    return cookie if re.fullmatch("[0-9a-f]{32}", cookie) else None


def _forget_idle() -> None:
    now = time.monotonic()
    _works[:] = [each for each in _works if is_shown(each) or each.jobs or now - each.seen < FORGET_AFTER]


def _left_or_new(owner: str, browser: str) -> Work:
    left = [each for each in _works if each.owner == owner and each.browser == browser and not is_shown(each)]
    if left:
        return max(left, key=lambda each: each.seen)
    store = None if access.is_demo() else StudyStore(home() / "studies" / owner)
    return Work(owner, browser, store)


def _reopen_last_study(current: Work) -> None:
    if current.store and (last := current.store.last_opened(current.browser)):
        try:
            switch(current, *current.store.open(last))
        except InputError as error:
            current.notice = f"Your last study did not open. {error}"


def switch(current: Work, study: Study, saved: SavedVersion | None) -> None:
    """Put another study in hand. Nothing that was computed for the last one stays."""
    with current.lock:
        for job in current.jobs.values():
            job.progress.cancelled.set()
        current.study = study
        current.saved = saved
        current.notice = ""
        current.jobs = {}
        current.job_notes = {}
        current.pages = PageState()
        current.cache = Cache()
        if current.store:
            current.store.remember(current.browser, saved.id if saved else None)


def delete(current: Work, study_id: str) -> None:
    """From the disk, and from every tab that has it open."""
    assert current.store
    current.store.delete(study_id)
    for each in list(_works):
        if each.owner == current.owner and each.saved and each.saved.id == study_id:
            switch(each, Study(), None)


def autosave(current: Work) -> None:
    study = current.study
    if current.store is None or not (current.saved or study.name):
        return
    with current.lock:
        try:
            last = current.saved
            saved = current.store.save(study, last, study.name)
            current.saved = saved
            current.save_problem = ""
            if saved is not last:
                current.store.remember(current.browser, saved.id)
            if last and last.id != saved.id:
                current.notice = (
                    "Another tab changed this study, so this tab's version is now saved as "
                    f"“{saved.name}”. Both are under Studies."
                )
        except Deleted:
            switch(current, Study(), None)
            current.notice = "The study that was open here has been deleted."
        except InputError as error:
            current.save_problem = (
                f"Your latest changes are not saved; the last saved version is safe. {error}"
            )
