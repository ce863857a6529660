"""A running job's progress bar and Cancel button."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from mindmerge_core.dashboard.server import job_queue
from mindmerge_core.dashboard.server.job_queue import Task
from mindmerge_core.dashboard.state import jobs
from mindmerge_core.dashboard.state.learning_job import LEARNING_JOB
from mindmerge_core.dashboard.state.tab import work
from mindmerge_core.dashboard.widgets import plain, warning

POLL_SECONDS = 0.25


def watch(name: str, show_so_far: Callable[[Any], None] | None = None) -> None:
    """The job's progress and its Cancel button, or why it ended without a result."""
    if jobs.is_running(name):
        _progress(name, show_so_far)
    elif note := work().job_notes.get(name):
        warning(note)


@st.fragment(run_every=POLL_SECONDS)
def _progress(name: str, show_so_far: Callable[[Any], None] | None) -> None:
    job = work().jobs.get(name)
    if job is None or job.task.future.done():
        st.rerun()
    progress = job.task.progress
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(min(progress.done / max(progress.total, 1), 1.0), plain(describe_task(job.task)))
        # Only this fragment runs at a press, so it acts by itself.
        if st.button("Cancel", key=f"cancel {name}"):
            jobs.cancel(name)
            st.rerun()
    if show_so_far and progress.so_far:
        show_so_far(progress.so_far)


def describe_task(task: Task) -> str:
    if n_ahead := job_queue.n_ahead_of(task):
        return f"Waiting in the queue, with {n_ahead} job(s) ahead of yours"
    progress = task.progress
    if progress.total > 1:
        return f"{progress.stage} ({progress.done} of {progress.total})"
    return progress.stage


def watch_learning() -> None:
    watch(LEARNING_JOB)
