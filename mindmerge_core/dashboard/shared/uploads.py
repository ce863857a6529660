"""Uploading a file, and the options that settle an ambiguous table."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import streamlit as st
from streamlit.typing import UploadedFile

from mindmerge_core.cohort.cohort import Cohort
from mindmerge_core.cohort.reading import SUFFIXES, parse_cohort
from mindmerge_core.cohort.workbooks import WORKBOOKS, sheet_names
from mindmerge_core.dashboard.server import access, streamlit_internals
from mindmerge_core.dashboard.shared import controls
from mindmerge_core.dashboard.state.tab import work
from mindmerge_core.dashboard.state.upload import Upload
from mindmerge_core.dashboard.widgets import quiet, show
from mindmerge_core.views.html import tag

_DECIMALS = {".": "Point: 1,234 is over a thousand", ",": "Comma: 1,234 is under two"}


def takes_uploads() -> bool:
    """Every uploader asks this, and the demonstration has none."""
    if access.is_demo():
        quiet("This demonstration takes no uploads.")
    return not access.is_demo()


def upload_file(label: str, suffixes: Sequence[str], key: str) -> Upload | None:
    """The file that was last given here. The user's work holds it, and the uploader is ready for the next."""
    if not takes_uploads():
        return None
    uploads = work().pages.uploads

    def store(file: UploadedFile | None) -> None:
        if isinstance(file, UploadedFile):
            uploads[key] = Upload(file.name, file.getvalue(), file.file_id)
            streamlit_internals.forget_upload(file.file_id)

    def show_widget(widget_key: str, _is_new: bool) -> None:
        st.file_uploader(label, suffixes, key=widget_key)

    controls.bound(show_widget, f"upload {key}", None, store)
    return uploads.get(key)


def file_line(upload: Upload, key: str) -> None:
    """Its name, and a way to put it away."""
    with st.container(horizontal=True, vertical_alignment="center"):
        show(tag("b", "", upload.name), width="content")
        remove = partial(work().pages.uploads.pop, key, None)
        controls.button(
            "Remove", remove, key=f"remove {upload.key}", type="tertiary", icon=":material/close:"
        )


def upload_table(label: str, key: str, parse: Callable[..., Cohort] = parse_cohort) -> Cohort | None:
    upload = upload_file(label, SUFFIXES, key)
    if upload is None:
        return None
    file_line(upload, key)
    reading_options(upload, key)
    return upload.read(parse)


def text_options(options: dict[str, Any], key: str) -> None:
    controls.select(
        "Decimal mark",
        _DECIMALS,
        options.get("decimal"),
        partial(options.__setitem__, "decimal"),
        f"decimal {key}",
        placeholder="work it out",
    )
    controls.text(
        "Encoding",
        options.get("encoding") or "",
        lambda name: options.update(encoding=name.strip() or None),
        f"encoding {key}",
        placeholder="UTF-8, UTF-16 or Windows-1252",
    )


def reading_options(upload: Upload, key: str) -> None:
    options = upload.options
    name = upload.name.lower()
    if name.endswith(WORKBOOKS):
        _sheet(upload, key)
    if name.endswith(".sas7bdat"):
        _value_labels(upload, f"{key} labels {upload.key}")
    with st.expander("How the file is read"):
        text_options(options, upload.key)
        controls.text(
            "Texts that are levels, not blanks",
            ", ".join(options.get("levels", ())),
            lambda typed: options.update(levels=typed.replace(",", " ").split()),
            f"levels {upload.key}",
            placeholder="such as: NA",
        )
        controls.switch(
            "The first row is the header, and every other row a patient",
            options.get("every_row", False),
            partial(options.__setitem__, "every_row"),
            f"rows {upload.key}",
            widget=st.checkbox,
        )


def _sheet(upload: Upload, key: str) -> None:
    sheets = work().cache.get(f"sheets {key}", upload.key, partial(sheet_names, upload.content))
    if len(sheets) > 1:
        controls.select(
            "Sheet",
            {sheet: sheet for sheet in sheets},
            upload.options.get("sheet"),
            partial(upload.options.__setitem__, "sheet"),
            f"sheet {upload.key}",
            placeholder="the largest",
        )


def _value_labels(upload: Upload, key: str) -> None:
    if catalogue := upload_file("Its value labels, if any", [".sas7bcat"], key):
        file_line(catalogue, key)
        upload.options["catalogue"] = catalogue.content
    else:
        upload.options.pop("catalogue", None)
