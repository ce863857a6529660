"""The `mindmerge` command. A command's module is imported only when it runs, so `--help` answers at once."""

import os
import sys
from collections.abc import Sequence
from importlib import import_module

from mindmerge_core.cli.arguments import make_parser
from mindmerge_core.cli.console import note
from mindmerge_core.errors import InputError


def main(argv: Sequence[str] | None = None) -> int:
    try:
        options = make_parser().parse_args(argv)
        module = import_module(f"{__name__}.{options.module}")
        run = getattr(module, options.command or "serve")
        run(options)
    except InputError as error:
        note("mindmerge: " + " ".join(str(error).splitlines()))
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader, such as `head`, has what it wanted. This stops Python complaining at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0
