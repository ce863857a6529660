"""Lab rules: choosing the patient, and the answer."""

from functools import partial

import numpy as np
import streamlit as st

from mindmerge_core.dashboard.shared import job_progress
from mindmerge_core.dashboard.state import jobs
from mindmerge_core.dashboard.state.work import work
from mindmerge_core.dashboard.widgets import chart, frame_as_text, notes, plain, quiet, show_tabs
from mindmerge_core.errors import InputError
from mindmerge_core.records.records import HOUR
from mindmerge_core.rules.answer import Answer
from mindmerge_core.rules.evaluation import evaluate_held_out
from mindmerge_core.rules.lab_rules import LabRules
from mindmerge_core.rules.settings import HOSPITAL_DEATH, LANDMARK, MOST_TIMES
from mindmerge_core.rules.windows import onsets
from mindmerge_core.variables.outcome import Outcome
from mindmerge_core.views import risk_html
from mindmerge_core.views import rules as views

EVALUATION = "rules evaluation"
MOST_STAYS_LISTED = 5000
MOST_DROPPED_SHOWN = 30


def patient_panel(rules: LabRules) -> Answer:
    how = st.segmented_control(
        "Patient",
        ("Pick a stay", "Type the findings"),
        default="Pick a stay",
        required=True,
        label_visibility="collapsed",
    )
    return _picked(rules) if how == "Pick a stay" else _typed(rules)


def _picked(rules: LabRules) -> Answer:
    records = rules.records_
    windows = rules.windows_
    ids = records.stays["stay_id"]
    first = int(windows.events.argmax())
    listed = np.union1d(np.unique(windows.stay)[:MOST_STAYS_LISTED], windows.stay[first])
    with st.container(key="inline-stay"):
        chosen = st.selectbox(
            "Stay", ids.iloc[listed], int(listed.searchsorted(windows.stay[first])), accept_new_options=True
        )
    if not len(found := np.flatnonzero(ids == chosen)):
        raise InputError(f"There is no stay {chosen!r}.")
    stay = int(found[0])
    hour = float(LANDMARK)
    if rules.settings.outcome != HOSPITAL_DEATH:
        onset = work().remembered("onsets", rules, partial(onsets, records, rules.settings))[stay]
        last = max(int(min(records.column("end")[stay], max(onset - 1, 0)) // HOUR), 1)
        usual = int(windows.minute[windows.stay == stay].max(initial=0) // HOUR)
        hour = st.slider("Hour", 0, last, min(usual, last), key=f"hour {records.name} {stay} {last}")
    chart(views.timeline(rules, records, stay, hour), "timeline")
    return rules.explain_stay(str(chosen), hour)


def _typed(rules: LabRules) -> Answer:
    findings = {
        each.in_words(times): (f"{each.test} {each.side}", times)
        for each in rules.abnormalities_
        for times in range(1, MOST_TIMES + 1)
    }
    label = plain(f"In the last {rules.settings.look_back:g} hours")
    chosen = st.multiselect(
        label, findings, placeholder="such as: Lactate high at least 3 times", select_all=False
    )
    return rules.explain(dict(sorted(findings[words] for words in chosen)))


def answer_panel(rules: LabRules, answer: Answer) -> None:
    about = Outcome(rules.settings.outcome, "", rules.heading, population=views.population(rules))
    baselines = [("Base rate", answer.base_rate)] * (answer.risk.value != answer.base_rate)
    st.html(
        risk_html.risk_card(
            about, answer.risk, baselines, None, views.basis(rules, answer), heading=rules.heading
        )
    )
    panels = {
        "The rules": partial(_rules, answer),
        "Dropped rules": partial(_dropped, answer),
        "Other methods": partial(_others, rules, answer),
        "Evaluation": partial(_evaluation, rules),
    }
    show_tabs(panels, "rules tabs")


def _rules(answer: Answer) -> None:
    frame_as_text(views.rules_table(answer.rules))
    quiet(
        views.RATIO_NOTE + " The ranks are by confidence and by ratio."
        if len(answer.rules)
        else views.dropped_summary(answer)
    )


def _dropped(answer: Answer) -> None:
    quiet(views.dropped_summary(answer) + " The most confident of them:" * bool(len(answer.dropped)))
    frame_as_text(views.rules_table(answer.dropped.head(MOST_DROPPED_SHOWN)))


def _others(rules: LabRules, answer: Answer) -> None:
    st.html(risk_html.side_by_side(views.other_answers(rules, answer)))
    quiet("These are not recalibrated. Picking the best of many rules overstates the risk.")


def _evaluation(rules: LabRules) -> None:
    results = work().results
    evaluated, result = results.get(EVALUATION, (None, None))
    if evaluated is not rules:
        quiet("Learn from two thirds of the patients, and test the three ways of choosing rules on the rest.")
        if st.button("Evaluate on held-out stays", disabled=jobs.is_running(EVALUATION)):
            jobs.start(
                EVALUATION,
                partial(evaluate_held_out, rules, rules.records_),
                lambda found: results.update({EVALUATION: (rules, found)}),
            )
        job_progress.watch(EVALUATION)
        return
    notes(views.evaluation_summary(result))
    for column, each in zip(st.columns(2), views.evaluation_charts(result), strict=True):
        with column:
            chart(each.figure(), each.title)
    frame_as_text(views.methods_table(result))
    quiet(
        "Intervals and p treat each patient's windows as one. A high p means no evidence of miscalibration."
    )
