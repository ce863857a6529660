"""A user's claim on a task in the background."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from mindmerge_core.dashboard.server.job_queue import Task


@dataclass(frozen=True, eq=False)
class Job:
    task: Task
    keep: Callable[[Any], object]  # takes the result into the user's work
    is_saved: bool  # whether the result joins the study, and so is worth having after the tab has closed
