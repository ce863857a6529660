"""The `mindmerge` command. A command's module is imported only when it runs, so `--help` answers at once."""

import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from mindmerge_core.cli.arguments import make_parser
from mindmerge_core.cli.console import note
from mindmerge_core.errors import InputError


def main(argv: Sequence[str] | None = None) -> int:
    # Redirected on Windows, it would be in a code page that has no ≥.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        options = make_parser().parse_args(argv)
        module = import_module(f"{__name__}.{options.module}")
        run = getattr(module, options.command or "serve")
        run(options)
    except InputError as error:
        note("mindmerge: " + " ".join(str(error).splitlines()))
        return 2
    except MemoryError:
        note("mindmerge: There is not enough memory for this. Use fewer rows or columns.")
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader, such as `head`, has what it wanted. This stops Python complaining at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0
