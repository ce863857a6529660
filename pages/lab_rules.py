"""A second opinion from the last hours of lab results."""

from functools import partial
from typing import Any

import streamlit as st

from mindmerge_core.dashboard.explore.rules_panels import answer_panel, patient_panel
from mindmerge_core.dashboard.shared import job_progress
from mindmerge_core.dashboard.shared.records_source import records_source
from mindmerge_core.dashboard.state import jobs
from mindmerge_core.dashboard.state.work import work
from mindmerge_core.dashboard.widgets import attempt, page_title, quiet
from mindmerge_core.records.example import example_records
from mindmerge_core.records.records import Records
from mindmerge_core.rules.findings import usable_tests
from mindmerge_core.rules.lab_rules import LabRules
from mindmerge_core.rules.settings import HOSPITAL_DEATH, MOST_TESTS, USUAL_TESTS, RuleSettings
from mindmerge_core.rules.windows import outcomes
from mindmerge_core.variables.catalogue import concepts

JOB = "rules"
current = work()


def chosen_records() -> Records:
    sources = [*filter(None, [current.study.records]), example_records()]
    names = [records.name for records in sources]
    with st.container(width=330):
        return sources[
            names.index(st.selectbox("Records", names, key=f"rules source {names}", persist_state="session"))
        ]


def chosen_settings(records: Records) -> RuleSettings:
    known = outcomes(records)
    usual = RuleSettings()
    kept: dict[str, Any] = {"persist_state": "session"}
    # A source that knows death only to the day opens on an outcome that it can answer.
    first = int(records.death_precision > 1 and HOSPITAL_DEATH in known)
    outcome = (
        st.selectbox(
            "Outcome", known, first, known.__getitem__, f"rules outcome {records.name}", width=290, **kept
        )
        or usual.outcome
    )
    horizon = st.number_input(
        "Within hours",
        1,
        720,
        int(usual.horizon),
        key="horizon",
        disabled=outcome == HOSPITAL_DEATH,
        width=170,
        **kept,
    )
    look_back = st.number_input(
        "Look back hours", 1, 720, int(usual.look_back), key="look back", width=195, **kept
    )
    with st.popover("More"):
        tests = st.multiselect(
            "Tests",
            usable_tests(records),
            None,
            lambda name: concepts()[name].label,
            f"tests {records.name}",
            placeholder=f"the {USUAL_TESTS} most frequent labs",
            max_selections=MOST_TESTS,
            **kept,
        )
        n_top = st.number_input("Rules to average (N_top)", 1, 100, usual.n_top, key="n_top", **kept)
    return RuleSettings(outcome, horizon, look_back, tuple(tests), n_top)


page_title("Lab rules", is_shown=False)
with st.container(key="inline-header", horizontal=True, vertical_alignment="center"):
    records = chosen_records()
    settings = chosen_settings(records)

if current.results.get("rules wanted") != (records, settings):
    current.results["rules wanted"] = (records, settings)
    current.results.pop(JOB, None)
    jobs.start(
        JOB,
        partial(LabRules(**vars(settings)).fit, records),
        lambda fitted: current.results.update({JOB: fitted}),
    )
with st.container():
    job_progress.watch(JOB)
left, right = st.columns([1, 1.85], gap="medium")
if rules := current.results.get(JOB):
    with left, attempt():
        answer = patient_panel(rules)
        with right:
            answer_panel(rules, answer)
elif not jobs.is_running(JOB):
    left.button("Try again", on_click=lambda: current.results.update({"rules wanted": None}))
with left, st.expander("Use your own records", key="own records"):
    records_source()
quiet(records.credit)
