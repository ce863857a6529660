"""Bringing in time-stamped records, for the Cohort and Lab rules pages."""

import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import streamlit as st
from streamlit.typing import UploadedFile

from mindmerge_core.dashboard.server import access
from mindmerge_core.dashboard.shared import job_progress
from mindmerge_core.dashboard.shared.uploads import text_options
from mindmerge_core.dashboard.state import jobs
from mindmerge_core.dashboard.state.work import work
from mindmerge_core.dashboard.widgets import quiet, uploader
from mindmerge_core.records.archives import bare_name
from mindmerge_core.records.download import download
from mindmerge_core.records.reading import DATE_ORDERS, TIME_UNITS, Reading
from mindmerge_core.records.records import Records
from mindmerge_core.records.sources import load_records
from mindmerge_core.runtime.runner import Runner
from mindmerge_core.runtime.storage import home

JOB = "records"


def records_source() -> None:
    files = uploader(
        "A long file (stay, time, variable, value), or the tables or an archive of PhysioNet 2012, "
        "eICU or MIMIC",
        accept_multiple_files=True,
    )
    if access.is_demo():
        return
    folder = ""
    # On a shared server, a path would reach files that are not the user's.
    if access.is_private():
        folder = st.text_input(
            "Or their folder on this machine", placeholder="for tables too large to upload"
        ).strip()
    with st.expander("How a long file is read"):
        time_unit = st.selectbox("Time unit", TIME_UNITS, index=None, placeholder="as the header says")
        date_order = st.selectbox("Date order", DATE_ORDERS, index=None, placeholder="work it out")
        reading = Reading(time_unit, date_order, **text_options("records"))

    def read(runner: Runner) -> Records:
        if folder:
            return load_records(folder, reading, runner.progress)
        return _read_uploads(files, reading, runner)

    is_busy = jobs.is_running(JOB)
    with st.container(horizontal=True):
        st.button(
            "Read the records", on_click=_start, args=(read,), disabled=is_busy or not (files or folder)
        )
        st.button(
            "Download PhysioNet 2012",
            on_click=_start,
            args=(_fetch_physionet,),
            disabled=is_busy,
            help="8,000 open ICU stays (14 MB) from physionet.org",
        )
    with st.container():
        job_progress.watch(JOB)
        if records := work().study.records:
            quiet(" ".join([records.headline, *records.notes]))


def _fetch_physionet(runner: Runner) -> Records:
    folder = download("physionet2012", home() / "physionet2012", runner.progress)
    return load_records(folder, Reading(), runner.progress)


def _start(task: Callable[[Runner], Records]) -> None:
    study = work().study

    def keep(records: Records) -> None:
        study.records = records

    jobs.start(JOB, task, keep, is_compiled=False)


def _read_uploads(files: Sequence[UploadedFile], reading: Reading, runner: Runner) -> Records:
    with tempfile.TemporaryDirectory(prefix="mindmerge-") as scratch:
        folder = Path(scratch, "uploaded files")
        folder.mkdir()
        paths = [folder / bare_name(file.name) for file in files]
        for path, file in zip(paths, files, strict=True):
            path.write_bytes(file.getbuffer())
        return load_records(paths[0] if len(paths) == 1 else folder, reading, runner.progress)
