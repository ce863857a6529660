"""Choosing a study's design, and making its cohort from the records."""

import streamlit as st

from mindmerge_core.cohort.cohort import Cohort
from mindmerge_core.cohort.column_types import type_columns
from mindmerge_core.dashboard.build.recipe_in_hand import begin
from mindmerge_core.preparation.choices import Choices
from mindmerge_core.records.extraction import extract
from mindmerge_core.records.options import Design
from mindmerge_core.records.records import Records

_DESIGNS = {"landmark": "One prediction time for everyone", "paper": "As published: 48 hours before onset"}
_CRITERIA = {
    "all": "Creatinine, urine and dialysis",
    "creatinine": "Creatinine alone",
    "urine": "Urine alone",
}


def design_panel(records: Records) -> None:
    kind = st.selectbox("Design", _DESIGNS, format_func=_DESIGNS.__getitem__)
    with st.container(horizontal=True):
        landmark = st.number_input(
            "Predict at hour", 0, 10_000, int(Design.landmark), disabled=kind != "landmark"
        )
        horizon = st.number_input(
            "For the next hours", 1, 10_000, int(Design.horizon), disabled=kind != "landmark"
        )
    criteria = st.selectbox("KDIGO criteria", _CRITERIA, format_func=_CRITERIA.__getitem__)
    if st.button("Make the cohort", type="primary"):
        made = extract(records, Design(kind, landmark, horizon, criteria))
        made.table.attrs["notes"] = list(made.notes)
        cohort = Cohort(records.name, type_columns(made.table), records.credit, records.synthetic, made.flow)
        begin(cohort, Choices("aki", window=made.window, population=made.population))
