"""Uploading a table, with the options that settle an ambiguous file."""

from typing import Any

import streamlit as st
from streamlit.typing import UploadedFile

from mindmerge_core.cohort.cohort import Cohort
from mindmerge_core.cohort.reading import SUFFIXES, parse_cohort
from mindmerge_core.cohort.workbooks import WORKBOOKS, sheet_names
from mindmerge_core.dashboard.state.page_state import Upload
from mindmerge_core.dashboard.state.work import work
from mindmerge_core.dashboard.widgets import uploader

_DECIMALS = {".": "Point: 1,234 is over a thousand", ",": "Comma: 1,234 is under two"}


def text_options(key: str) -> dict[str, Any]:
    decimal = st.selectbox(
        "Decimal mark",
        _DECIMALS,
        index=None,
        format_func=_DECIMALS.__getitem__,
        key=f"decimal {key}",
        placeholder="work it out",
    )
    encoding = st.text_input("Encoding", placeholder="UTF-8, UTF-16 or Windows-1252", key=f"encoding {key}")
    return {"decimal": decimal, "encoding": encoding.strip() or None}


def upload_table(label: str, key: str) -> Cohort | None:
    """The same object for as long as the file and the options stay the same."""
    uploads = work().pages.uploads
    file = uploader(label, SUFFIXES, key=f"upload {key}")
    if file is None:
        uploads.pop(key, None)
        return None
    options = _reading_options(file)
    last = uploads.get(key)
    if last is None or last.file_id != file.file_id or last.options != options:
        uploads[key] = Upload(file.file_id, options, parse_cohort(file.getvalue(), file.name, **options))
    return uploads[key].cohort


def _reading_options(file: UploadedFile) -> dict[str, Any]:
    name = file.name.lower()
    options: dict[str, Any] = {}
    if name.endswith(WORKBOOKS):
        sheets = work().cache.get("sheets", file.file_id, lambda: sheet_names(file.getvalue()))
        if len(sheets) > 1:
            options["sheet"] = st.selectbox(
                "Sheet", sheets, index=None, placeholder="the largest", key=f"sheet {file.file_id}"
            )
    if name.endswith(".sas7bdat") and (catalogue := uploader("Its value labels, if any", [".sas7bcat"])):
        options["catalogue"] = catalogue.getvalue()
    with st.expander("How the file is read"):
        options |= text_options(file.file_id)
        levels = st.text_input(
            "Texts that are levels, not blanks", placeholder="such as: NA", key=f"levels {file.file_id}"
        )
        options["levels"] = levels.replace(",", " ").split()
        options["every_row"] = st.checkbox(
            "The first row is the header, and every other row a patient", key=f"rows {file.file_id}"
        )
    return options
