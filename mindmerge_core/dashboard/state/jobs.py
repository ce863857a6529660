"""Long work in the background. Jobs queue, since each of them uses every core."""

import logging
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any
from weakref import WeakSet

from mindmerge_core.dashboard.server.failures import FAILURE
from mindmerge_core.dashboard.state import keeping
from mindmerge_core.dashboard.state.job import Job
from mindmerge_core.dashboard.state.work import Work, work
from mindmerge_core.errors import Cancelled, InputError
from mindmerge_core.runtime.progress import Progress
from mindmerge_core.runtime.runner import Runner

POLL_SECONDS = 0.25
_queue = ThreadPoolExecutor(1, "mindmerge-job")
_unfinished: WeakSet[Job] = WeakSet()
_compilers: list[subprocess.Popen[bytes]] = []


@contextmanager
def running() -> Iterator[None]:
    """For the server's lifetime. Numba compiles in another process, so no page waits for it."""
    with subprocess.Popen([sys.executable, "-m", "mindmerge_core.dashboard.server.warm_up"]) as compiler:
        _compilers.append(compiler)
        try:
            yield
        finally:
            compiler.terminate()
            for job in _unfinished:
                job.progress.cancelled.set()


def start(
    name: str, task: Callable[[Runner], Any], keep: Callable[[Any], object], is_compiled: bool = True
) -> None:
    """Queue `task`. When it is done, `keep` gets its result in the user's own session."""
    runner = Runner(
        None, Progress("Waiting for another job to finish"), os.environ.get("MINDMERGE_SCHEDULER") or None
    )
    current = work()
    if name in current.jobs:
        current.jobs[name].progress.cancelled.set()

    def run() -> Any:
        for compiler in _compilers * is_compiled:
            while compiler.poll() is None:
                runner.progress.begin(
                    "Compiling the learners. This happens once and takes about half a minute"
                )
                with suppress(subprocess.TimeoutExpired):
                    compiler.wait(POLL_SECONDS)
        runner.progress.begin("Starting")
        return task(runner)

    current.job_notes.pop(name, None)
    current.jobs[name] = job = Job(_queue.submit(run), runner.progress, keep)
    _unfinished.add(job)
    job.future.add_done_callback(lambda _: _keep_unwatched(current))


def _keep_unwatched(current: Work) -> None:
    """A result is saved even if its tab was closed."""
    if not keeping.is_shown(current):
        collect(current)
        keeping.autosave(current)


def collect(current: Work) -> None:
    """Take in the results of the jobs that have ended, whichever page is open."""
    for name, job in list(current.jobs.items()):
        if job.future.done() and current.jobs.pop(name, None) is not None:
            try:
                job.keep(job.future.result())
            except Cancelled:
                current.job_notes[name] = "Cancelled. Nothing was changed."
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
        work().job_notes[name] = "Cancelled. Nothing was changed."
