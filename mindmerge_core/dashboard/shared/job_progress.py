"""A running job's progress bar and Cancel button."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from mindmerge_core.dashboard.state import jobs
from mindmerge_core.dashboard.state.learning_job import LEARNING_JOB
from mindmerge_core.dashboard.state.work import work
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
    if job is None or job.future.done():
        st.rerun()
    done = job.progress.done
    total = job.progress.total
    text = plain(job.progress.stage)
    if total > 1:
        text += f" ({done} of {total})"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(min(done / max(total, 1), 1.0), text)
        st.button("Cancel", key=f"cancel {name}", on_click=jobs.cancel, args=(name,))
    if show_so_far and job.progress.so_far:
        show_so_far(job.progress.so_far)


def watch_learning() -> None:
    watch(LEARNING_JOB)
