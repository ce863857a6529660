"""Lab rules: choosing the patient, and the answer."""

from functools import partial

import numpy as np
import streamlit as st

from mindmerge_core.dashboard.shared import job_progress
from mindmerge_core.dashboard.state import jobs
from mindmerge_core.dashboard.state.page_state import EvaluatedRules
from mindmerge_core.dashboard.state.work import work
from mindmerge_core.dashboard.widgets import chart, frame_as_text, notes, plain, quiet, show, show_tabs
from mindmerge_core.records.records import HOUR
from mindmerge_core.rules.answer import Answer, explain, explain_stay, find_stay
from mindmerge_core.rules.fitted_rules import FittedRules
from mindmerge_core.rules.rule_settings import LANDMARK, MOST_TIMES
from mindmerge_core.rules.rules_evaluation import RulesEvaluation, evaluate_held_out
from mindmerge_core.rules.windows import onsets
from mindmerge_core.variables.outcome import Outcome
from mindmerge_core.views import risk_html
from mindmerge_core.views import rules as views

EVALUATION = "rules evaluation"
MOST_STAYS_LISTED = 5000
MOST_DROPPED_SHOWN = 30


def patient_panel(rules: FittedRules) -> Answer:
    how = st.segmented_control(
        "Patient",
        ("Pick a stay", "Type the findings"),
        default="Pick a stay",
        required=True,
        label_visibility="collapsed",
    )
    return _picked(rules) if how == "Pick a stay" else _typed(rules)


def _picked(rules: FittedRules) -> Answer:
    records = rules.records
    windows = rules.windows
    first_with_outcome = windows.stay[windows.events.argmax()]
    listed = np.union1d(np.unique(windows.stay)[:MOST_STAYS_LISTED], first_with_outcome)
    with st.container(key="inline-stay"):
        stay_id = st.selectbox(
            "Stay",
            records.stays["stay_id"].iloc[listed],
            index=int(listed.searchsorted(first_with_outcome)),
            accept_new_options=True,
        )
    stay = find_stay(records, stay_id)
    hour = LANDMARK if rules.settings.is_at_landmark else _picked_hour(rules, stay)
    chart(views.timeline(rules, stay, hour), "timeline")
    return explain_stay(rules, records, stay_id, hour)


def _picked_hour(rules: FittedRules, stay: int) -> int:
    """Up to the outcome or the stay's end. It starts at the stay's last window."""
    records = rules.records
    windows = rules.windows
    onset = work().cache.get("onsets", rules, partial(onsets, records, rules.settings))[stay]
    last_minute = min(records.column("end")[stay], max(onset - 1, 0))
    last = max(int(last_minute // HOUR), 1)
    usual = int(windows.minute[windows.stay == stay].max(initial=0) // HOUR)
    return st.slider(
        "Hour", min_value=0, max_value=last, value=min(usual, last), key=f"hour {records.name} {stay} {last}"
    )


def _typed(rules: FittedRules) -> Answer:
    findings = {
        abnormality.in_words(times): (f"{abnormality.test} {abnormality.side}", times)
        for abnormality in rules.abnormalities
        for times in range(1, MOST_TIMES + 1)
    }
    label = plain(f"In the last {rules.settings.look_back:g} hours")
    chosen = st.multiselect(
        label, findings, placeholder="such as: Lactate high at least 3 times", select_all=False
    )
    # Of two counts for one finding, the larger comes last and wins.
    return explain(rules, dict(sorted(findings[words] for words in chosen)))


def answer_panel(rules: FittedRules, answer: Answer) -> None:
    about = Outcome(rules.settings.outcome, event="", label=rules.heading, population=views.population(rules))
    baselines = []
    if answer.risk.value != answer.base_rate:
        baselines.append(("Base rate", answer.base_rate))
    show(
        risk_html.risk_card(
            about,
            answer.risk,
            baselines=baselines,
            matches=None,
            standing=views.basis(rules, answer),
            heading=rules.heading,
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
    if answer.rules.empty:
        quiet(views.dropped_summary(answer))
    else:
        frame_as_text(views.rules_table(answer.rules))
        quiet(f"{views.RATIO_NOTE} The ranks are by confidence and by ratio.")


def _dropped(answer: Answer) -> None:
    if answer.dropped.empty:
        quiet(views.dropped_summary(answer))
    else:
        quiet(f"{views.dropped_summary(answer)} The most confident of them:")
        frame_as_text(views.rules_table(answer.dropped.head(MOST_DROPPED_SHOWN)))


def _others(rules: FittedRules, answer: Answer) -> None:
    show(risk_html.side_by_side(views.other_answers(rules, answer)))
    quiet("These are not recalibrated. Picking the best of many rules overstates the risk.")


def _evaluation(rules: FittedRules) -> None:
    pages = work().pages
    if pages.evaluated_rules and pages.evaluated_rules.rules is rules:
        _evaluation_results(pages.evaluated_rules.evaluation)
        return

    def keep(evaluation: RulesEvaluation) -> None:
        pages.evaluated_rules = EvaluatedRules(rules, evaluation)

    quiet("Learn from two thirds of the patients, and test the three ways of choosing rules on the rest.")
    if st.button("Evaluate on held-out stays", disabled=jobs.is_running(EVALUATION)):
        jobs.start(EVALUATION, partial(evaluate_held_out, rules.records, rules.settings), keep)
    job_progress.watch(EVALUATION)


def _evaluation_results(result: RulesEvaluation) -> None:
    notes(views.evaluation_summary(result))
    for column, each in zip(st.columns(2), views.evaluation_charts(result), strict=True):
        with column:
            chart(each.figure(), each.title)
    frame_as_text(views.methods_table(result))
    quiet(
        "Intervals and p treat each patient's windows as one. A high p means no evidence of miscalibration."
    )
