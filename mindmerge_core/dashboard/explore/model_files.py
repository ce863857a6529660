"""Saving, exporting and opening models in the dashboard."""

from functools import partial

import streamlit as st

from mindmerge_core.dashboard.server.downloads import download
from mindmerge_core.dashboard.state.work import work
from mindmerge_core.dashboard.widgets import quiet, uploader
from mindmerge_core.formats.model_file import MODEL_SUFFIXES, model_bytes, parse_model, parse_recipe
from mindmerge_core.study.entry import Entry
from mindmerge_core.study.study import OPENED
from mindmerge_core.views.exports import EXPORTERS
from mindmerge_core.views.tables import inert_csv


def export_panel(entry: Entry) -> None:
    model = entry.model
    with st.container(horizontal=True, gap="xsmall"):
        download("Save the model", partial(model_bytes, model), "model.mindmerge", type="primary")
        download("Arcs as CSV", lambda: inert_csv(model.arcs), "arcs.csv")
        for suffix, exporter in EXPORTERS.items():
            download(suffix[1:].upper(), partial(exporter, model), f"network{suffix}")
    quiet("None of the above holds patient rows. XMLBIF keeps every name and digit, for pgmpy and pyAgrum.")

    if entry.recipe:
        download(
            "Save the model with its patients' rows",
            partial(model_bytes, model, entry.recipe),
            "model-with-patients.mindmerge",
        )


def open_panel() -> None:
    file = uploader("A saved model, or a BIF or XMLBIF network", MODEL_SUFFIXES)
    current = work()
    if file and current.pages.opened_file_id != file.file_id:
        content = file.getvalue()
        current.study.entries[OPENED] = Entry(
            parse_model(content, file.name), parse_recipe(content, file.name)
        )
        current.study.current = OPENED
        current.pages.opened_file_id = file.file_id
        st.rerun()
