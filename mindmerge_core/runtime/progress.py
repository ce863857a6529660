"""What a running job is doing."""

import threading
from dataclasses import dataclass, field
from typing import Any

from mindmerge_core.errors import Cancelled


@dataclass
class Progress:
    """What a job is doing, for another thread to read, and the switch that stops it."""

    stage: str = "Waiting to start"
    done: int = 0
    total: int = 1
    cancelled: threading.Event = field(default_factory=threading.Event)
    so_far: Any = None  # the part of its result that is ready

    def begin(self, stage: str, total: int = 1, done: int = 0) -> None:
        self.stop_if_cancelled()
        self.stage = stage
        self.done = done
        self.total = total

    def stop_if_cancelled(self) -> None:
        if self.cancelled.is_set():
            raise Cancelled
