"""Parallel map with progress and cancellation. Results never depend on where or how widely it runs."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from math import ceil
from typing import Any, TypeVar

from mindmerge_core.errors import InputError
from mindmerge_core.runtime.checks import as_whole_number, check_text
from mindmerge_core.runtime.progress import Progress

Item = TypeVar("Item")
Result = TypeVar("Result")


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Runner:
    """Runs tasks on threads, since the compiled kernels release the interpreter's lock."""

    jobs: int | None = None
    progress: Progress = field(default_factory=Progress)
    scheduler: str | None = None  # the address of a Dask scheduler

    def __post_init__(self) -> None:
        check_text("scheduler's address", self.scheduler)
        if self.jobs is not None and as_whole_number("number of jobs", self.jobs) == 0:
            raise InputError(
                "The number of jobs can't be 0. Give 1 or more, -1 for all cores, or -2 for all but one."
            )

    def __reduce__(self) -> tuple[Any, ...]:
        """On a cluster's worker, a task has one thread and reports to nobody."""
        return Runner, (1,)

    @property
    def n_threads(self) -> int:
        cores = available_cores()
        if self.jobs is None:
            return cores
        if self.jobs < 0:
            return max(cores + 1 + int(self.jobs), 1)
        return min(int(self.jobs), cores)

    def quietly(self) -> "Runner":
        """The same runner, for steps too small to report."""
        return Runner(self.jobs, Progress(cancelled=self.progress.cancelled), self.scheduler)

    def inside(self, n_tasks: int) -> "Runner":
        """The runner for each of this many tasks that run side by side."""
        sharing = min(n_tasks, 1 + self.n_threads // 2)
        return Runner(ceil(self.n_threads / sharing), self.quietly().progress)

    def map(self, stage: str, task: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        queue = list(items)
        self.progress.begin(stage, len(queue))

        def run(item: Item) -> Result:
            self.progress.stop_if_cancelled()
            return task(item)

        workers = min(self.n_threads, len(queue))
        results = []
        with ThreadPoolExecutor(max(workers, 1)) as pool:
            try:
                for result in pool.map(run, queue) if workers > 1 else map(run, queue):
                    results.append(result)
                    self.progress.done += 1
            except KeyboardInterrupt:
                # Otherwise the pool would wait for the tasks in hand.
                self.progress.cancelled.set()
                raise
        return results

    def spread(self, stage: str, task: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        """`map` for tasks worth sending to a cluster, if there is one."""
        if self.scheduler is None:
            return self.map(stage, task, items)
        from mindmerge_core.runtime.cluster import map_on_cluster

        return map_on_cluster(self.scheduler, self.progress, stage, task, list(items))
