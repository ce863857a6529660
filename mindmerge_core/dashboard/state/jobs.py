"""A user's background jobs, each under a name. A result joins their work in their own session."""

import logging
from collections.abc import Callable, Hashable
from typing import TypeVar
from weakref import ref

from mindmerge_core.dashboard.server import job_queue
from mindmerge_core.dashboard.server.failures import FAILURE
from mindmerge_core.dashboard.state import keeping
from mindmerge_core.dashboard.state.job import Job
from mindmerge_core.dashboard.state.tab import work
from mindmerge_core.dashboard.state.work import Work
from mindmerge_core.errors import Cancelled, InputError
from mindmerge_core.model.recipe import Recipe
from mindmerge_core.runtime.runner import Runner
from mindmerge_core.study.examples import example_recipe

CANCELLED = "Cancelled. Nothing was changed."

Result = TypeVar("Result")


def start(
    name: str,
    compute: Callable[[Runner], Result],
    keep: Callable[[Result], object],
    *,
    is_saved: bool,
    is_compiled: bool = True,
    shared_as: Hashable = None,
) -> None:
    """Queue a task in place of any job of this name. When it is done, `keep` gets its result."""
    current = work()
    task = job_queue.submit(compute, is_compiled, shared_as)
    current.stop_job(name)
    current.job_notes.pop(name, None)
    current.jobs[name] = Job(task, keep, is_saved)
    # A shared task outlives the work, and must not hold it in memory.
    waiting = ref(current)
    task.future.add_done_callback(lambda _: keep_unwatched(waiting()))


def keep_unwatched(current: Work | None) -> None:
    """A result is saved even if its tab was closed, or has moved to another study."""
    if current and current.jobs and not keeping.is_shown(current):
        collect(current)
        keeping.autosave(current)


def collect(current: Work) -> None:
    """Take in the results of the jobs that have ended, whichever page is open."""
    with current.lock:
        for name, job in list(current.jobs.items()):
            if not job.task.future.done() or current.jobs.pop(name, None) is None:
                continue
            try:
                job.keep(job.task.future.result())
            except Cancelled:
                current.job_notes[name] = CANCELLED
            except InputError as error:
                current.job_notes[name] = str(error)
            except Exception:
                logging.getLogger(__name__).exception("A job failed")
                current.job_notes[name] = FAILURE


def is_running(name: str) -> bool:
    return name in work().jobs


def cancel(name: str) -> None:
    work().stop_job(name, CANCELLED)


def shared_recipe(recipe: Recipe, *request: Hashable) -> Hashable:
    """What a request is shared as if it is on the teaching cohort, and otherwise None."""
    if not recipe.cohort.synthetic or recipe.cohort is not example_recipe().cohort:
        return None
    return repr((recipe.choices, recipe.settings, recipe.knowledge)), *request
