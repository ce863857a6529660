"""The `mindmerge` command. A command's module is imported only when it runs, so `--help` answers at once."""

import os
import sys
import threading
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module

from mindmerge_core.cli.arguments import make_parser
from mindmerge_core.errors import InputError
from mindmerge_core.runtime.runner import Runner


def note(*lines: str) -> None:
    for line in lines:
        print(line, file=sys.stderr, flush=True)


@contextmanager
def reporting(options: Namespace) -> Iterator[Runner]:
    """A runner whose longer stages are named on standard error."""
    runner, finished = Runner(options.jobs, scheduler=getattr(options, "scheduler", None)), threading.Event()

    def watch() -> None:
        named = runner.progress.stage
        while not finished.wait(1):
            if runner.progress.stage != named:
                note(f"{(named := runner.progress.stage)}…")

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield runner
    finally:
        finished.set()


def main(argv: Sequence[str] | None = None) -> int:
    try:
        options = make_parser().parse_args(argv)
        getattr(import_module(f"{__name__}.{options.module}"), options.command or "serve")(options)
    except InputError as error:
        note("mindmerge: " + " ".join(str(error).splitlines()))
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader, such as `head`, has what it wanted. This stops Python complaining at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0
