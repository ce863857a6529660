"""Choosing a study's design, and making its cohort from the records."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from mindmerge_core.cohort.column_types import type_columns
from mindmerge_core.cohort.raw_table import RawTable
from mindmerge_core.dashboard.build.recipe_in_hand import begin
from mindmerge_core.dashboard.shared import controls
from mindmerge_core.dashboard.state.tab import work
from mindmerge_core.model.recipe import Recipe
from mindmerge_core.preparation.choices import Choices
from mindmerge_core.records.extraction import extract
from mindmerge_core.records.records import Records

_DESIGNS = {"landmark": "One prediction time for everyone", "paper": "As published: 48 hours before onset"}
_CRITERIA = {
    "all": "Creatinine, urine and dialysis",
    "creatinine": "Creatinine alone",
    "urine": "Urine alone",
}
_MOST_HOURS = 10_000


def design_panel(records: Records) -> None:
    study = work().study
    design = study.design

    def store(name: str, value: Any) -> None:
        study.design = replace(study.design, **{name: value})

    controls.select("Design", _DESIGNS, design.design, partial(store, "design"), "design")
    with st.container(horizontal=True):
        for name, label, least in (("landmark", "Predict at hour", 0), ("horizon", "For the next hours", 1)):
            controls.number(
                label,
                getattr(design, name),
                partial(store, name),
                f"design {name}",
                span=(least, _MOST_HOURS),
                disabled=design.design != "landmark",
            )
    controls.select("KDIGO criteria", _CRITERIA, design.criteria, partial(store, "criteria"), "criteria")
    if st.button("Make the cohort", type="primary"):
        made = extract(records, design)
        cohort = type_columns(RawTable(made.table, notes=made.notes), records.name)
        cohort = replace(cohort, credit=records.credit, synthetic=records.synthetic, flow=made.flow)
        begin(Recipe(cohort, Choices("aki", window=made.window, population=made.population)), records)
        st.rerun()
