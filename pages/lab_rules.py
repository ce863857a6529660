"""A second opinion from the last hours of lab results."""

from functools import partial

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
from mindmerge_core.rules.fitted_rules import FittedRules, fit_rules
from mindmerge_core.rules.rule_settings import HOSPITAL_DEATH, MOST_TESTS, USUAL_TESTS, RuleSettings
from mindmerge_core.rules.windows import outcomes
from mindmerge_core.variables.catalogue import concepts

JOB = "rules"
current = work()
pages = current.pages


def chosen_records() -> Records:
    sources = [example_records()]
    if current.study.records:
        sources.insert(0, current.study.records)
    names = [records.name for records in sources]
    with st.container(width=330):
        name = st.selectbox("Records", names, key=f"rules source {names}", persist_state="session")
    return sources[names.index(name)]


def chosen_settings(records: Records) -> RuleSettings:
    known = outcomes(records)
    usual = RuleSettings()
    # A source that knows death only to the day opens on an outcome that it can answer.
    first = (
        list(known).index(HOSPITAL_DEATH) if records.death_precision > 1 and HOSPITAL_DEATH in known else 0
    )
    outcome = st.selectbox(
        "Outcome",
        known,
        index=first,
        format_func=known.__getitem__,
        key=f"rules outcome {records.name}",
        width=290,
        persist_state="session",
    )
    hours = partial(st.number_input, min_value=1, max_value=720, persist_state="session")
    horizon = hours(
        "Within hours", value=int(usual.horizon), key="horizon", disabled=outcome == HOSPITAL_DEATH, width=170
    )
    look_back = hours("Look back hours", value=int(usual.look_back), key="look back", width=195)
    with st.popover("More"):
        tests = st.multiselect(
            "Tests",
            usable_tests(records),
            format_func=lambda name: concepts()[name].label,
            key=f"tests {records.name}",
            placeholder=f"the {USUAL_TESTS} most frequent labs",
            max_selections=MOST_TESTS,
            persist_state="session",
        )
        n_top = st.number_input(
            "Rules to average (N_top)",
            min_value=1,
            max_value=100,
            value=usual.n_top,
            key="n_top",
            persist_state="session",
        )
    return RuleSettings(
        outcome=outcome or usual.outcome,
        horizon=horizon,
        look_back=look_back,
        tests=tuple(tests),
        n_top=n_top,
    )


def keep(fitted: FittedRules) -> None:
    pages.rules = fitted


def try_again() -> None:
    pages.wanted_rules = None


page_title("Lab rules", is_shown=False)
with st.container(key="inline-header", horizontal=True, vertical_alignment="center"):
    records = chosen_records()
    settings = chosen_settings(records)

if pages.wanted_rules != (records, settings):
    pages.wanted_rules = (records, settings)
    pages.rules = None
    jobs.start(JOB, partial(fit_rules, records, settings), keep)
with st.container():
    job_progress.watch(JOB)
left, right = st.columns([1, 1.85], gap="medium")
if rules := pages.rules:
    with left, attempt():
        answer = patient_panel(rules)
        with right:
            answer_panel(rules, answer)
elif not jobs.is_running(JOB):
    left.button("Try again", on_click=try_again)
with left, st.expander("Use your own records", key="own records"):
    records_source()
quiet(records.credit)
