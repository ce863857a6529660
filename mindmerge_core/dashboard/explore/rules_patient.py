"""Lab rules: choosing the patient, who stays the same while the settings change."""

from functools import partial

import numpy as np
import streamlit as st

from mindmerge_core.dashboard.shared import controls
from mindmerge_core.dashboard.state.page_state import RulesPatient
from mindmerge_core.dashboard.state.tab import work
from mindmerge_core.dashboard.widgets import chart, quiet, warning
from mindmerge_core.records.records import HOUR
from mindmerge_core.rules.answer import Answer, explain, explain_stay, find_stay
from mindmerge_core.rules.fitted_rules import FittedRules
from mindmerge_core.rules.rule_settings import LANDMARK, MOST_TIMES
from mindmerge_core.rules.windows import onsets
from mindmerge_core.views import rules as views

MOST_STAYS_LISTED = 5000
_WAYS = ("Pick a stay", "Type the findings")


def patient_panel(rules: FittedRules) -> Answer:
    patient = work().pages.rules_patients.setdefault(rules.records, RulesPatient())
    way = _WAYS[patient.is_typed]

    def show_widget(widget_key: str, _is_new: bool) -> None:
        st.segmented_control(
            "Patient", _WAYS, default=way, required=True, key=widget_key, label_visibility="collapsed"
        )

    def store(chosen: str) -> None:
        patient.is_typed = chosen == _WAYS[True]

    controls.bound(show_widget, "patient", way, store)
    return _typed(rules, patient) if patient.is_typed else _picked(rules, patient)


def _picked(rules: FittedRules, patient: RulesPatient) -> Answer:
    records = rules.records
    windows = rules.windows
    stay_ids = records.stays["stay_id"]
    if patient.stay_id is None:
        patient.stay_id = stay_ids.iloc[windows.stay[windows.events.argmax()]]
    stay_id = patient.stay_id
    listed = stay_ids.iloc[np.unique(windows.stay)[:MOST_STAYS_LISTED]]

    def store(chosen: str) -> None:
        patient.stay_id = chosen
        patient.hour = None

    with st.container(key="inline-stay"):
        choices = {each: each for each in (*listed, stay_id)}
        controls.select("Stay", choices, stay_id, store, "stay", accept_new_options=True)
    stay = find_stay(records, stay_id)
    hour = LANDMARK if rules.settings.is_at_landmark else _picked_hour(rules, stay, patient)
    chart(views.timeline(rules, stay, hour), "timeline")
    return explain_stay(rules, records, stay_id, hour)


def _picked_hour(rules: FittedRules, stay: int, patient: RulesPatient) -> int:
    """Up to the outcome or the stay's end. It starts at the stay's last window."""
    records = rules.records
    windows = rules.windows
    onset = work().cache.get("onsets", rules, partial(onsets, records, rules.settings))[stay]
    last_minute = min(records.column("end")[stay], max(onset - 1, 0))
    last = max(int(last_minute // HOUR), 1)
    if patient.hour is None:
        patient.hour = min(int(windows.minute[windows.stay == stay].max(initial=0) // HOUR), last)
    hour = min(patient.hour, last)
    controls.slider("Hour", hour, partial(setattr, patient, "hour"), "hour", last)
    if hour < patient.hour:
        quiet(f"For this outcome the stay ends before hour {patient.hour}, so this is hour {hour}.")
    return hour


def _typed(rules: FittedRules, patient: RulesPatient) -> Answer:
    findings = {
        abnormality.in_words(times): (f"{abnormality.test} {abnormality.side}", times)
        for abnormality in rules.abnormalities
        for times in range(1, MOST_TIMES + 1)
    }
    controls.several(
        f"In the last {rules.settings.look_back:g} hours",
        {words: words for words in (*findings, *patient.findings)},
        patient.findings,
        partial(setattr, patient, "findings"),
        "typed findings",
        placeholder="such as: Lactate high at least 3 times",
        select_all=False,
    )
    if unused := [words for words in patient.findings if words not in findings]:
        warning(f"Not used, since its test is not among those chosen: {'; '.join(unused)}.")
    # Of two counts for one finding, the larger comes last and wins.
    return explain(rules, dict(sorted(findings[words] for words in patient.findings if words in findings)))
