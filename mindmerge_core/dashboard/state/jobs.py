"""A user's background jobs, each under a name. A result joins their work in their own session."""

import logging
from collections.abc import Callable
from typing import TypeVar

from mindmerge_core.dashboard.server import job_queue
from mindmerge_core.dashboard.server.failures import FAILURE
from mindmerge_core.dashboard.state import keeping
from mindmerge_core.dashboard.state.job import Job
from mindmerge_core.dashboard.state.work import Work, work
from mindmerge_core.errors import Cancelled, InputError
from mindmerge_core.runtime.progress import Progress
from mindmerge_core.runtime.runner import Runner

CANCELLED = "Cancelled. Nothing was changed."
Result = TypeVar("Result")


def start(
    name: str, task: Callable[[Runner], Result], keep: Callable[[Result], object], is_compiled: bool = True
) -> None:
    """Queue `task` in place of any job of this name. When it is done, `keep` gets its result."""
    current = work()
    if name in current.jobs:
        current.jobs[name].progress.cancelled.set()
    current.job_notes.pop(name, None)
    progress = Progress("Waiting for another job to finish")
    future = job_queue.submit(task, progress, is_compiled)
    current.jobs[name] = Job(future, progress, keep)
    future.add_done_callback(lambda _: _keep_unwatched(current))


def _keep_unwatched(current: Work) -> None:
    """A result is saved even if its tab was closed."""
    if not keeping.is_shown(current):
        collect(current)
        keeping.autosave(current)


def collect(current: Work) -> None:
    """Take in the results of the jobs that have ended, whichever page is open."""
    for name, job in list(current.jobs.items()):
        # Of two threads that find it done, only the one that removes it goes on.
        if job.future.done() and current.jobs.pop(name, None) is not None:
            try:
                job.keep(job.future.result())
            except Cancelled:
                current.job_notes[name] = CANCELLED
            except InputError as error:
                current.job_notes[name] = str(error)
            except Exception:
                logging.getLogger(__name__).exception("A job failed")
                current.job_notes[name] = FAILURE


def is_running(name: str) -> bool:
    return name in work().jobs


def cancel(name: str) -> None:
    if job := work().jobs.pop(name, None):
        job.progress.cancelled.set()
        work().job_notes[name] = CANCELLED
