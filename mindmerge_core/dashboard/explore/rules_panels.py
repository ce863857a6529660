"""Lab rules: the answer, and the rules behind it."""

from functools import partial

import streamlit as st

from mindmerge_core.dashboard.shared import job_progress
from mindmerge_core.dashboard.state import jobs
from mindmerge_core.dashboard.state.page_state import EvaluatedRules
from mindmerge_core.dashboard.state.tab import work
from mindmerge_core.dashboard.widgets import chart, frame_as_text, notes, quiet, show, show_tabs
from mindmerge_core.records.example import example_records
from mindmerge_core.rules.answer import Answer
from mindmerge_core.rules.fitted_rules import FittedRules
from mindmerge_core.rules.rules_evaluation import RulesEvaluation, evaluate_held_out
from mindmerge_core.variables.outcome import Outcome
from mindmerge_core.views import risk_html
from mindmerge_core.views import rules as views

EVALUATION = "rules evaluation"
MOST_DROPPED_SHOWN = 30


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
        evaluate = partial(evaluate_held_out, rules.records, rules.settings)
        shared_as = (EVALUATION, rules.settings) if rules.records is example_records() else None
        jobs.start(EVALUATION, evaluate, keep, is_saved=False, shared_as=shared_as)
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
