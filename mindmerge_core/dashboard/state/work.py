"""One browser session's work. Nothing here is shared between users but the built-in examples."""

from dataclasses import dataclass, field
from functools import cache
from threading import RLock

import streamlit as st

from mindmerge_core.dashboard.state.cache import Cache
from mindmerge_core.dashboard.state.job import Job
from mindmerge_core.dashboard.state.page_state import PageState
from mindmerge_core.formats.model_file import open_model
from mindmerge_core.study.entry import Entry
from mindmerge_core.study.study import Study
from mindmerge_core.study.study_store import SavedVersion, StudyStore

_example = cache(open_model)


@dataclass(eq=False)
class Work:
    owner: str
    browser: str
    store: StudyStore | None  # None in the demonstration
    saved: SavedVersion | None = None
    session: str = ""  # the Streamlit session that last showed it, and when
    seen: float = 0.0
    notice: str = ""
    save_problem: str = ""
    lock: RLock = field(default_factory=RLock)
    study: Study = field(default_factory=Study)
    jobs: dict[str, Job] = field(default_factory=dict)
    job_notes: dict[str, str] = field(default_factory=dict)  # job -> why it gave no result
    pages: PageState = field(default_factory=PageState)
    cache: Cache = field(default_factory=Cache)

    @property
    def entry(self) -> Entry:
        """The model that the Explore pages show."""
        study = self.study
        if study.current not in study.entries:
            study.entries[study.current] = Entry(_example(study.current))
        return study.entries[study.current]


def work() -> Work:
    return st.session_state["work"]
