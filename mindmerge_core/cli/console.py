"""Notes and progress on standard error."""

import sys
import threading
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager

from mindmerge_core.runtime.runner import Runner


def note(*lines: str) -> None:
    for line in lines:
        print(line, file=sys.stderr, flush=True)


@contextmanager
def reporting(options: Namespace) -> Iterator[Runner]:
    """A runner whose longer stages are named on standard error."""
    runner = Runner(options.jobs, scheduler=getattr(options, "scheduler", None))
    finished = threading.Event()

    def watch() -> None:
        named = runner.progress.stage
        while not finished.wait(1):
            if runner.progress.stage != named:
                named = runner.progress.stage
                note(f"{named}…")

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield runner
    finally:
        finished.set()
