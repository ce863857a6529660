"""What no page does: ending jobs that nobody waits for, and freeing the memory of closed tabs."""

import asyncio
import gc
import logging
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext, suppress
from functools import partial

import pyarrow as pa

from mindmerge_core.dashboard.server import access, job_queue, streamlit_internals
from mindmerge_core.dashboard.state import jobs, keeping
from mindmerge_core.dashboard.state.tab import Tab
from mindmerge_core.dashboard.state.work import Work
from mindmerge_core.errors import InputError
from mindmerge_core.runtime.scratch import scratch_folder
from mindmerge_core.runtime.storage import home
from mindmerge_core.study.study_store import StudyStore

# In seconds since a tab closed. Within the first, it may only be a refresh. The second is under Streamlit's
# two minutes, after which a session can no longer be closed.
GRACE = 10
FREE_AFTER = 90
FORGET_AFTER = 30 * 60
# The bytes of cohorts, records, uploads and models that closed tabs may hold together.
BUDGET = 200 << 20
_ROUND_SECONDS = 2


@asynccontextmanager
async def running() -> AsyncIterator[None]:
    """For the server's lifetime."""
    # Arrow's own allocator keeps the memory of threads that have ended, and every run of a page is one.
    pa.set_memory_pool(pa.system_memory_pool())
    rounds = asyncio.create_task(_rounds())
    try:
        with nullcontext() if access.is_demo() else scratch_folder(home() / "scratch"):
            yield
    finally:
        rounds.cancel()


async def _rounds() -> None:
    if not access.is_demo():
        await asyncio.to_thread(sweep_the_disk)
    freed = 0
    while True:
        await asyncio.sleep(_ROUND_SECONDS)
        try:
            # A session takes a moment to close, so this follows a round later.
            if freed:
                await asyncio.to_thread(return_memory)
            freed = await asyncio.to_thread(look_round)
            while keeping.ended_sessions:
                streamlit_internals.close_session(keeping.ended_sessions.pop())
        except Exception:
            logging.getLogger(__name__).exception("The housekeeping failed")


def sweep_the_disk() -> None:
    for folder in (home() / "studies").glob("*/"):
        with suppress(InputError):
            StudyStore(folder).sweep()


def look_round() -> int:
    """It returns the bytes that it let go of."""
    if access.is_demo():
        job_queue.end_a_long_turn()
    for left in list(keeping.left):
        jobs.keep_unwatched(left)
        keeping.autosave(left)
        if not left.jobs and not left.save_problem:
            keeping.release(left)
    held = 0
    freed = 0
    for tab, seconds in _closed_tabs():
        current = tab.work
        jobs.keep_unwatched(current)
        current.stop_unsaved_jobs()
        if current.save_problem:
            keeping.autosave(current)
        n_bytes = current.cache.get("bytes", tab.closed_at, partial(_n_bytes, current))
        is_forgotten = _can_be_forgotten(current, seconds)
        if seconds < FREE_AFTER and held + n_bytes <= BUDGET:
            held += n_bytes
        elif tab.session or is_forgotten:
            keeping.part_with(tab, is_forgotten)
            freed += n_bytes
    return freed


def _can_be_forgotten(current: Work, seconds: float) -> bool:
    """A saved study opens again from the disk. Findings that are in no study take little room, and wait."""
    if current.jobs or current.save_problem:
        return False
    return current.saved is not None or seconds >= FORGET_AFTER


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


def _n_bytes(current: Work) -> int:
    study = current.study
    uploads = current.pages.uploads.values()
    recipes = [study.recipe, *study.earlier_recipes, *(entry.recipe for entry in study.own_entries)]
    cohorts = {recipe.cohort for recipe in recipes if recipe}
    cohorts |= {upload.cohort for upload in uploads if upload.cohort}
    total = sum(len(upload.content) for upload in uploads)
    tables = [cohort.table for cohort in cohorts]
    tables += [cohort.written for cohort in cohorts if cohort.written is not None]
    total += sum(int(table.memory_usage(deep=True).sum()) for table in tables)
    for entry in study.own_entries:
        total += sum(node.table.nbytes for node in entry.model.network.nodes.values())
    if study.records:
        for track in study.records.tracks.values():
            total += track.stay.nbytes + track.minute.nbytes + track.value.nbytes
    return total


def return_memory() -> None:
    """Sessions hold their work in cycles, and the allocator keeps what has been freed."""
    gc.collect()
    pa.system_memory_pool().release_unused()
