"""Bringing in time-stamped records, for the Cohort and Lab rules pages."""

import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.typing import UploadedFile

from mindmerge_core.dashboard.server import access
from mindmerge_core.dashboard.shared import controls, job_progress
from mindmerge_core.dashboard.shared.uploads import takes_uploads, text_options
from mindmerge_core.dashboard.state import jobs, keeping
from mindmerge_core.dashboard.state.tab import work
from mindmerge_core.dashboard.state.work import Work
from mindmerge_core.dashboard.widgets import quiet, toast
from mindmerge_core.errors import InputError
from mindmerge_core.records.archives import bare_name
from mindmerge_core.records.download import download
from mindmerge_core.records.reading import DATE_ORDERS, TIME_UNITS, Reading
from mindmerge_core.records.records import Records
from mindmerge_core.records.sources import load_records
from mindmerge_core.runtime.runner import Runner
from mindmerge_core.runtime.storage import home
from mindmerge_core.study.study import Study

JOB = "records"


def records_source() -> None:
    if not takes_uploads():
        return
    current = work()
    files = st.file_uploader(
        "A long file (stay, time, variable, value), or the tables or an archive of PhysioNet 2012, "
        "eICU or MIMIC",
        accept_multiple_files=True,
        key=f"records {current.key}",
    )
    folder = ""
    # On a shared server, a path would reach files that are not the user's.
    if access.is_private():
        folder = st.text_input(
            "Or their folder on this machine",
            placeholder="for tables too large to upload",
            key="records folder",
            persist_state="session",
        ).strip()
    reading = _reading(current.pages.records_options)

    def read(runner: Runner) -> Records:
        if files:
            return _read_uploads(files, reading, runner)
        return load_records(folder, reading, runner.progress)

    is_busy = jobs.is_running(JOB)
    with st.container(horizontal=True):
        if st.button("Read the records", disabled=is_busy):
            if files or folder:
                _start(read)
            toast("Choose the records' files first.")
        about = "8,000 open ICU stays (14 MB) from physionet.org"
        if st.button("Download PhysioNet 2012", disabled=is_busy, help=about):
            _start(_fetch_physionet)
    with st.container():
        job_progress.watch(JOB)
        if records := current.study.records:
            quiet(" ".join([records.headline, *records.notes]))


def _reading(options: dict[str, Any]) -> Reading:
    with st.expander("How a long file is read"):
        for name, label, choices, otherwise in (
            ("time_unit", "Time unit", TIME_UNITS, "as the header says"),
            ("date_order", "Date order", DATE_ORDERS, "work it out"),
        ):
            store = partial(options.__setitem__, name)
            texts = {choice: choice for choice in choices}
            controls.select(label, texts, options.get(name), store, name, placeholder=otherwise)
        text_options(options, "records")
    return Reading(**options)


def _fetch_physionet(runner: Runner) -> Records:
    folder = download("physionet2012", home() / "physionet2012", runner.progress)
    return load_records(folder, Reading(), runner.progress)


def _start(read: Callable[[Runner], Records]) -> None:
    jobs.start(JOB, read, partial(_keep, work()), is_saved=True, is_compiled=False)
    st.rerun()


def _keep(current: Work, records: Records) -> None:
    """A study has one set of records, so a second begins another study."""
    if current.study.records:
        keeping.start(current, Study(records=records))
        return
    with keeping.renaming(current):
        current.study.records = records


def _read_uploads(files: Sequence[UploadedFile], reading: Reading, runner: Runner) -> Records:
    try:
        with tempfile.TemporaryDirectory(prefix="mindmerge-") as scratch:
            folder = Path(scratch, "uploaded files")
            folder.mkdir()
            paths = [folder / bare_name(file.name) for file in files]
            for path, file in zip(paths, files, strict=True):
                path.write_bytes(file.getbuffer())
            return load_records(paths[0] if len(paths) == 1 else folder, reading, runner.progress)
    except OSError as error:
        raise InputError(f"Can't unpack the records on the server: {error.strerror}.") from None
