"""What no page does: ending jobs that nobody waits for, and freeing the memory of closed tabs."""

import gc
import time
from contextlib import suppress
from functools import partial

import pyarrow as pa

from mindmerge_core.dashboard.server import access, job_queue
from mindmerge_core.dashboard.state import jobs, keeping
from mindmerge_core.dashboard.state.tab import Tab
from mindmerge_core.dashboard.state.work import Work
from mindmerge_core.errors import InputError
from mindmerge_core.runtime.storage import home
from mindmerge_core.study.study_store import StudyStore

# In seconds since a tab closed. Within the first, it may only be a refresh.
GRACE = 10
FREE_AFTER = 2 * 60
FORGET_AFTER = 30 * 60
# The bytes of cohorts, records, uploads and models that closed tabs may hold together.
BUDGET = 200 << 20


def sweep_the_disk() -> None:
    """When the server starts."""
    for folder in (home() / "studies").glob("*/"):
        with suppress(InputError):
            StudyStore(folder).sweep()


def look_round() -> list[str]:
    """Every few seconds. It returns the Streamlit sessions that are no longer needed."""
    if access.is_demo():
        job_queue.end_a_long_turn()
    for running in list(keeping.left):
        jobs.keep_unwatched(running)
        keeping.autosave(running)
        if not running.jobs and not running.save_problem:
            keeping.release(running)
    idle = []
    for tab, seconds in _closed_tabs():
        jobs.keep_unwatched(tab.work)
        tab.work.stop_unsaved_jobs()
        if tab.work.save_problem:
            keeping.autosave(tab.work)
        if not tab.work.jobs and not tab.work.save_problem:
            idle.append((tab, seconds))
    return _free(idle)


def _closed_tabs() -> list[tuple[Tab, float]]:
    """Those past the grace, with the seconds since each closed. The most recent is first."""
    now = time.monotonic()
    closed = []
    for tab in list(keeping.tabs):
        if tab.is_open:
            tab.closed_at = None
            continue
        closed_at = tab.closed_at or now
        tab.closed_at = closed_at
        if now - closed_at >= GRACE:
            closed.append((tab, now - closed_at))
    return sorted(closed, key=lambda pair: pair[1])


def _free(idle: list[tuple[Tab, float]]) -> list[str]:
    """A saved study opens again from the disk. Findings that are in no study take little room, and stay."""
    sessions = []
    held = 0
    for tab, seconds in idle:
        current = tab.work
        held += current.cache.get("bytes", tab.closed_at, partial(_n_bytes, current))
        is_forgotten = current.saved is not None or seconds >= FORGET_AFTER
        if seconds >= FREE_AFTER or held > BUDGET:
            sessions.append(keeping.part_with(tab, is_forgotten))
    return [session for session in sessions if session]


def _n_bytes(current: Work) -> int:
    study = current.study
    uploads = current.pages.uploads.values()
    recipes = [study.recipe, *study.earlier_recipes, *(entry.recipe for entry in study.own_entries)]
    cohorts = {recipe.cohort for recipe in recipes if recipe}
    cohorts |= {upload.cohort for upload in uploads if upload.cohort}
    total = sum(len(upload.content) for upload in uploads)
    total += sum(int(cohort.table.memory_usage(deep=True).sum()) for cohort in cohorts)
    for entry in study.own_entries:
        total += sum(node.table.nbytes for node in entry.model.network.nodes.values())
    if study.records:
        for track in study.records.tracks.values():
            total += track.stay.nbytes + track.minute.nbytes + track.value.nbytes
    return total


def return_memory() -> None:
    """Sessions hold their work in cycles, and Arrow keeps what it has freed."""
    gc.collect()
    pa.default_memory_pool().release_unused()
