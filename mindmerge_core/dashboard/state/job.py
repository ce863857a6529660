"""A task in the background."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

from mindmerge_core.runtime.progress import Progress


@dataclass(frozen=True, eq=False)
class Job:
    future: Future[Any]
    progress: Progress
    keep: Callable[[Any], object]  # takes the result into the user's work
