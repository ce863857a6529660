"""Writing files safely, and where the user's own are kept."""

import os
import tempfile
from os import PathLike
from pathlib import Path

from platformdirs import user_data_path

from mindmerge_core.errors import InputError
from mindmerge_core.runtime.checks import as_path

DRAFT_PREFIX = ".saving-"


def home() -> Path:
    return Path(os.environ.get("MINDMERGE_HOME") or user_data_path("mindmerge"))


def write_atomically(data: bytes, path: str | PathLike[str]) -> None:
    """Whatever goes wrong, the path holds either its old contents or the new ones."""
    target = as_path(path)
    try:
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=DRAFT_PREFIX) as folder:
            draft = Path(folder, "draft")
            with draft.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
    except OSError as error:
        raise InputError(f"Can't write {path}: {error.strerror}.") from None
