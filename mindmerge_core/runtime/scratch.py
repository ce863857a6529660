"""A folder for a server's temporary files, which can hold patients' rows."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from filelock import FileLock


@contextmanager
def scratch_folder(parent: Path) -> Iterator[None]:
    """This process's temporary files go under `parent`. Those of a process that was killed are removed."""
    with ExitStack() as cleanup:
        # Without that folder, the system's own will do.
        with suppress(OSError):
            parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            for lock in parent.glob("*.lock"):
                _remove_if_abandoned(lock)
            folder = parent / uuid4().hex
            cleanup.callback(_remove_if_abandoned, folder.with_suffix(".lock"))
            cleanup.enter_context(FileLock(folder.with_suffix(".lock")))
            folder.mkdir()
            cleanup.callback(setattr, tempfile, "tempdir", tempfile.tempdir)
            tempfile.tempdir = str(folder)
        yield


def _remove_if_abandoned(lock: Path) -> None:
    """A running server holds its lock, and the wait for it ends at once in an OSError."""
    with suppress(OSError):
        with FileLock(lock, timeout=0):
            shutil.rmtree(lock.with_suffix(""), ignore_errors=True)
        lock.unlink()
