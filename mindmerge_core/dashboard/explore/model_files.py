"""Saving, exporting and opening models in the dashboard."""

from functools import partial

import streamlit as st

from mindmerge_core.dashboard.shared.download_link import download
from mindmerge_core.dashboard.shared.uploads import upload_file
from mindmerge_core.dashboard.state import keeping
from mindmerge_core.dashboard.state.tab import work
from mindmerge_core.dashboard.widgets import quiet
from mindmerge_core.formats.model_file import MODEL_SUFFIXES, model_bytes, parse_model, parse_recipe
from mindmerge_core.study.entry import Entry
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
    current = work()
    upload = upload_file("A saved model, or a BIF or XMLBIF network", MODEL_SUFFIXES, "model")
    if upload is None:
        quiet("It joins the study's other models.")
        return
    del current.pages.uploads["model"]
    model = parse_model(upload.content, upload.name)
    recipe = parse_recipe(upload.content, upload.name)
    with keeping.renaming(current):
        current.study.current = current.study.add(model, "Opened", recipe, earlier=None).key
    st.rerun()
