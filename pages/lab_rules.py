"""A second opinion from the last hours of lab results."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from mindmerge_core.dashboard.explore.rules_panels import answer_panel
from mindmerge_core.dashboard.explore.rules_patient import patient_panel
from mindmerge_core.dashboard.shared import controls, job_progress
from mindmerge_core.dashboard.shared.records_source import records_source
from mindmerge_core.dashboard.state import jobs
from mindmerge_core.dashboard.state.tab import work
from mindmerge_core.dashboard.widgets import attempt, page_title, quiet
from mindmerge_core.records.example import example_records
from mindmerge_core.records.records import Records
from mindmerge_core.rules.findings import usable_tests
from mindmerge_core.rules.fitted_rules import fit_rules
from mindmerge_core.rules.rule_settings import HOSPITAL_DEATH, MOST_TESTS, USUAL_TESTS, RuleSettings
from mindmerge_core.rules.windows import outcomes
from mindmerge_core.variables.catalogue import concepts

JOB = "rules"
MOST_HOURS = 720
current = work()
pages = current.pages


def chosen_records() -> Records:
    own = current.study.records
    sources = {False: example_records().name}
    if own:
        sources = {True: f"Yours: {own.name}", **sources}
    is_own = own is not None and pages.rules_use_own_records
    store = partial(setattr, pages, "rules_use_own_records")
    controls.select("Records", sources, is_own, store, "rules source", width=330)
    return own if own and is_own else example_records()


def first_settings(records: Records) -> RuleSettings:
    """A source that knows death only to the day opens on an outcome that it can answer."""
    known = outcomes(records)
    if records.death_precision > 1 and HOSPITAL_DEATH in known:
        return RuleSettings(HOSPITAL_DEATH)
    return RuleSettings(next(iter(known), RuleSettings.outcome))


def chosen_settings(records: Records) -> RuleSettings:
    settings = pages.rule_settings.setdefault(records, first_settings(records))

    def store(name: str, value: Any) -> None:
        pages.rule_settings[records] = replace(pages.rule_settings[records], **{name: value})

    def number(label: str, name: str, most: int, **options: Any) -> None:
        controls.number(label, getattr(settings, name), partial(store, name), name, (1, most), **options)

    known = outcomes(records)
    controls.select("Outcome", known, settings.outcome, partial(store, "outcome"), "rules outcome", width=290)
    number("Within hours", "horizon", MOST_HOURS, disabled=settings.is_at_landmark, width=150)
    number("Look back hours", "look_back", MOST_HOURS, width=175)
    with st.popover("More"):
        controls.several(
            "Tests",
            {name: concepts()[name].label for name in usable_tests(records)},
            settings.tests,
            lambda tests: store("tests", tuple(tests)),
            "tests",
            placeholder=f"the {USUAL_TESTS} most frequent labs",
            max_selections=MOST_TESTS,
        )
        number("Rules to average (N_top)", "n_top", 100)
    return settings


def try_again() -> None:
    pages.wanted_rules = None


page_title("Lab rules", is_shown=False)
with st.container(key="inline-header", horizontal=True, vertical_alignment="center"):
    records = chosen_records()
    settings = chosen_settings(records)

if pages.wanted_rules != (records, settings):
    pages.wanted_rules = (records, settings)
    pages.rules = None
    jobs.start(
        JOB,
        partial(fit_rules, records, settings),
        partial(setattr, pages, "rules"),
        is_saved=False,
        shared_as=(JOB, settings) if records is example_records() else None,
    )
    # Another user may have asked the same already.
    jobs.collect(current)
with st.container():
    job_progress.watch(JOB)
left, right = st.columns([1, 1.85], gap="medium")
if rules := pages.rules:
    with left, attempt():
        answer = patient_panel(rules)
        with right:
            answer_panel(rules, answer)
elif not jobs.is_running(JOB):
    with left:
        controls.button("Try again", try_again)
with left, st.expander("Use your own records", key="own records"):
    records_source()
quiet(records.credit)
