"""A study in use. Nothing here is shared between users but the built-in examples."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from threading import RLock
from uuid import uuid4

from mindmerge_core.dashboard.server import job_queue
from mindmerge_core.dashboard.server.downloads import Link
from mindmerge_core.dashboard.state.cache import Cache
from mindmerge_core.dashboard.state.job import Job
from mindmerge_core.dashboard.state.page_state import PageState
from mindmerge_core.study.entry import Entry
from mindmerge_core.study.examples import example_model
from mindmerge_core.study.study import Study
from mindmerge_core.study.study_store import SavedVersion, StudyStore


@dataclass
class Notice:
    """What happened to the study. It stays until the user leaves the page on which they saw it."""

    text: str
    came_from: SavedVersion | None = None  # the study that it offers to go back to
    page: str | None = None


@dataclass(eq=False)
class Work:
    """A tab that moves to another study gets another Work, so nothing left over can reach the new one."""

    store: StudyStore | None  # None in the demonstration
    study: Study = field(default_factory=Study)
    saved: SavedVersion | None = None
    notice: Notice | None = None
    save_problem: str = ""
    lock: RLock = field(default_factory=RLock)
    jobs: dict[str, Job] = field(default_factory=dict)
    job_notes: dict[str, str] = field(default_factory=dict)  # job -> why it gave no result
    pages: PageState = field(default_factory=PageState)
    cache: Cache = field(default_factory=Cache)
    links: dict[Hashable, Link] = field(default_factory=dict)
    key: str = field(default_factory=lambda: uuid4().hex)

    @property
    def entry(self) -> Entry:
        """The model that the Explore pages show."""
        study = self.study
        if study.current not in study.entries:
            study.entries[study.current] = Entry(example_model(study.current), "Example", key=study.current)
        return study.entries[study.current]

    def stop_job(self, name: str, note: str = "") -> None:
        if job := self.jobs.pop(name, None):
            job_queue.release(job.task)
            self.job_notes[name] = note

    def stop_unsaved_jobs(self) -> None:
        """Those whose results only a page would show, when there is none."""
        for name, job in list(self.jobs.items()):
            if not job.task.future.done() and not (job.is_saved and self.store):
                self.stop_job(name, "This was stopped when its page was closed.")

    def drop(self) -> None:
        """For work that is given up. Whatever still acts on it, it is never saved again."""
        self.store = None
        self.links.clear()
        for name in list(self.jobs):
            self.stop_job(name)
