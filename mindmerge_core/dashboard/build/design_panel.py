"""Choosing a study's design, and making its cohort from the records."""

from dataclasses import replace
from functools import partial

import streamlit as st

from mindmerge_core.cohort.column_types import type_columns
from mindmerge_core.cohort.raw_table import RawTable
from mindmerge_core.dashboard.build.recipe_in_hand import begin
from mindmerge_core.preparation.choices import Choices
from mindmerge_core.records.design import Design
from mindmerge_core.records.extraction import extract
from mindmerge_core.records.records import Records

_DESIGNS = {"landmark": "One prediction time for everyone", "paper": "As published: 48 hours before onset"}
_CRITERIA = {
    "all": "Creatinine, urine and dialysis",
    "creatinine": "Creatinine alone",
    "urine": "Urine alone",
}


def design_panel(records: Records) -> None:
    kind = st.selectbox("Design", _DESIGNS, format_func=_DESIGNS.__getitem__)
    hours = partial(st.number_input, max_value=10_000, disabled=kind != "landmark")
    with st.container(horizontal=True):
        landmark = hours("Predict at hour", min_value=0, value=int(Design.landmark))
        horizon = hours("For the next hours", min_value=1, value=int(Design.horizon))
    criteria = st.selectbox("KDIGO criteria", _CRITERIA, format_func=_CRITERIA.__getitem__)
    if st.button("Make the cohort", type="primary"):
        made = extract(records, Design(kind, landmark=landmark, horizon=horizon, criteria=criteria))
        cohort = type_columns(RawTable(made.table, notes=made.notes), records.name)
        cohort = replace(cohort, credit=records.credit, synthetic=records.synthetic, flow=made.flow)
        begin(cohort, Choices("aki", window=made.window, population=made.population))
