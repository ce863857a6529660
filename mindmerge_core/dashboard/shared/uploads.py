"""Uploading a table, with the options that settle an ambiguous file."""

from functools import partial
from typing import Any

import streamlit as st

from mindmerge_core.cohort.cohort import Cohort
from mindmerge_core.cohort.reading import SUFFIXES, WORKBOOKS, parse_cohort, sheet_names
from mindmerge_core.dashboard.state.work import work
from mindmerge_core.dashboard.widgets import uploader

_DECIMALS = {".": "Point: 1,234 is over a thousand", ",": "Comma: 1,234 is under two"}


def text_options(key: str) -> dict[str, Any]:
    decimal = st.selectbox(
        "Decimal mark", _DECIMALS, None, _DECIMALS.__getitem__, f"decimal {key}", placeholder="work it out"
    )
    encoding = st.text_input("Encoding", placeholder="UTF-8, UTF-16 or Windows-1252", key=f"encoding {key}")
    return {"decimal": decimal, "encoding": encoding.strip() or None}


def upload_table(label: str, key: str) -> Cohort | None:
    """The same object for as long as the file and the options stay the same."""
    file = uploader(label, SUFFIXES, key=f"upload {key}")
    if file is None:
        work().results.pop(key, None)
        return None
    name = file.name
    own = file.file_id
    options = dict[str, Any]()
    if (
        name.lower().endswith(WORKBOOKS)
        and len(sheets := work().remembered("sheets", own, partial(sheet_names, file.getvalue()))) > 1
    ):
        options["sheet"] = st.selectbox("Sheet", sheets, None, placeholder="the largest", key=f"sheet {own}")
    catalogue = (
        uploader("Its value labels, if any", [".sas7bcat"]) if name.lower().endswith(".sas7bdat") else None
    )
    with st.expander("How the file is read"):
        options |= text_options(own)
        options["levels"] = (
            st.text_input("Texts that are levels, not blanks", placeholder="such as: NA", key=f"levels {own}")
            .replace(",", " ")
            .split()
        )
        options["every_row"] = st.checkbox(
            "The first row is the header, and every other row a patient", key=f"rows {own}"
        )
    options["catalogue"] = catalogue and catalogue.getvalue()
    content = file.getvalue
    return work().remembered(
        key, (own, options), lambda: Cohort(name, parse_cohort(content(), name, **options))
    )
