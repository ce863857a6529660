"""Long work in the background, for all users. Jobs queue, since each of them uses every core."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any
from weakref import WeakKeyDictionary

from mindmerge_core.runtime.progress import Progress
from mindmerge_core.runtime.runner import Runner

_POLL_SECONDS = 0.25
_queue = ThreadPoolExecutor(1, "mindmerge-job")
_unfinished: WeakKeyDictionary[Future[Any], Progress] = WeakKeyDictionary()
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
            for progress in _unfinished.values():
                progress.cancelled.set()


def submit(task: Callable[[Runner], Any], progress: Progress, is_compiled: bool) -> Future[Any]:
    """A task that `is_compiled` waits for the compiler, rather than compile the same code beside it."""
    runner = Runner(progress=progress, scheduler=os.environ.get("MINDMERGE_SCHEDULER") or None)

    def run() -> Any:
        if is_compiled:
            _wait_for_compiler(progress)
        progress.begin("Starting")
        return task(runner)

    future = _queue.submit(run)
    _unfinished[future] = progress
    return future


def _wait_for_compiler(progress: Progress) -> None:
    while _compiler and _compiler.poll() is None:
        progress.begin("Compiling the learners. This happens once and takes about half a minute")
        with suppress(subprocess.TimeoutExpired):
            _compiler.wait(_POLL_SECONDS)
