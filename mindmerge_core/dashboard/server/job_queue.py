"""Long work in the background, for all users. Tasks queue, since each of them uses every core."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from mindmerge_core.errors import Cancelled, InputError
from mindmerge_core.runtime.progress import Progress
from mindmerge_core.runtime.runner import Runner

# In the demonstration, a task that has run for this long gives way to those that wait.
LONGEST_TURN = 30
MOST_SHARED = 16
_POLL_SECONDS = 0.25


@dataclass(eq=False)
class Task:
    """One computation, which several users may be waiting for."""

    progress: Progress = field(default_factory=Progress)
    future: Future[Any] = field(init=False)
    n_waiting: int = 1
    started: float | None = None
    has_overrun: bool = False


_pool = ThreadPoolExecutor(1, "mindmerge-job")
_lock = threading.RLock()
_unfinished: list[Task] = []  # in the order in which they run
_shared: dict[Hashable, Task] = {}  # the one that was last asked for is last
_compiler: subprocess.Popen[bytes] | None = None


@contextmanager
def running() -> Iterator[None]:
    """For the server's lifetime. Numba compiles in another process, so no page waits for it."""
    global _compiler
    with subprocess.Popen([sys.executable, "-m", "mindmerge_core.dashboard.server.warm_up"]) as _compiler:
        try:
            yield
        finally:
            _compiler.terminate()
            for task in list(_unfinished):
                task.progress.cancelled.set()


def submit(compute: Callable[[Runner], Any], is_compiled: bool, shared_as: Hashable = None) -> Task:
    """A task that `is_compiled` waits for the compiler, rather than compile the same code beside it.

    Those who ask under one `shared_as` get one task and its result, so it is only for the built-in examples.
    """
    with _lock:
        task = _shared.pop(shared_as, None)
        if task and _will_answer(task):
            task.n_waiting += 1
        else:
            task = _queued(compute, is_compiled)
        if shared_as is not None:
            _shared[shared_as] = task
            for oldest in list(_shared)[:-MOST_SHARED]:
                del _shared[oldest]
        return task


def release(task: Task) -> None:
    """One user no longer waits for it. It stops with the last."""
    with _lock:
        task.n_waiting -= 1
        if task.n_waiting <= 0 and not task.future.done():
            task.progress.cancelled.set()
            task.future.cancel()


def n_ahead_of(task: Task) -> int:
    with _lock:
        return _unfinished.index(task) if task in _unfinished else 0


def end_a_long_turn() -> None:
    with _lock:
        if len(_unfinished) < 2:
            return
        task = _unfinished[0]
        if task.started is not None and time.monotonic() - task.started > LONGEST_TURN:
            task.has_overrun = True
            task.progress.cancelled.set()


def _will_answer(task: Task) -> bool:
    if task.progress.cancelled.is_set():
        return False
    return not task.future.done() or task.future.exception() is None


def _queued(compute: Callable[[Runner], Any], is_compiled: bool) -> Task:
    task = Task()

    def leave_the_queue(_future: Future[Any]) -> None:
        with _lock:
            _unfinished.remove(task)

    _unfinished.append(task)
    task.future = _pool.submit(_run, task, compute, is_compiled)
    task.future.add_done_callback(leave_the_queue)
    return task


def _run(task: Task, compute: Callable[[Runner], Any], is_compiled: bool) -> Any:
    if is_compiled:
        _wait_for_compiler(task.progress)
    task.progress.begin("Starting")
    task.started = time.monotonic()
    try:
        return compute(
            Runner(progress=task.progress, scheduler=os.environ.get("MINDMERGE_SCHEDULER") or None)
        )
    except Cancelled:
        if not task.has_overrun:
            raise
        raise InputError(
            f"This was stopped, since it had run for over {LONGEST_TURN} seconds and others were waiting. "
            "Ask for less, such as fewer samples, or try again later."
        ) from None


def _wait_for_compiler(progress: Progress) -> None:
    while _compiler and _compiler.poll() is None:
        progress.begin("Compiling the learners. This happens once and takes about half a minute")
        with suppress(subprocess.TimeoutExpired):
            _compiler.wait(_POLL_SECONDS)
