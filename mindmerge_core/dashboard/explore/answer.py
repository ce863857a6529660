"""The risk on What if, and the panels that explain it."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from mindmerge_core.dashboard.explore.scenarios import scenarios_panel
from mindmerge_core.dashboard.explore.scoring import scoring_panel
from mindmerge_core.dashboard.shared import controls
from mindmerge_core.dashboard.widgets import notes, plain, quiet, show, show_tabs
from mindmerge_core.network.explanation import swings
from mindmerge_core.network.inference import probability
from mindmerge_core.network.risk import Risk
from mindmerge_core.study.entry import Entry
from mindmerge_core.views import risk_html, scenario, wording

# A variable that can't move the risk by this much is left off the tornado.
_NO_SWING = 0.0005


def risk_panel(entry: Entry) -> Risk:
    query = entry.query
    card, answer = scenario.card(entry.model, entry.questions, entry.target, entry.matches(query))
    show(card)
    return answer


def detail_panels(entry: Entry, is_answered: bool) -> None:
    panels: dict[str, Callable[[Entry], None]] = {
        "Why": _why,
        "What next": _what_next,
        "Observe or intervene": _intervene,
        "Scenarios": scenarios_panel,
        "Score a file": scoring_panel,
        "About": _about,
    }
    if not is_answered:
        panels |= dict.fromkeys(("Why", "What next"), lambda _: quiet("Correct the findings to see this."))
    show_tabs(panels, "details", entry)


def _why(entry: Entry) -> None:
    query = entry.query
    if query.see or query.do:
        show(scenario.why(entry.model, entry.questions.scenario, entry.target))
    else:
        _first_findings(entry)


def _first_findings(entry: Entry) -> None:
    network = entry.model.network
    query = entry.query
    moving = [swing for swing in swings(network, query) if swing.width >= _NO_SWING]
    if not moving:
        quiet("This is the average risk. No single finding would move it.")
        return
    quiet("This is the average risk. Type a finding to move it. These would tell the most:")
    show(risk_html.tornado(network, probability(network, query), moving[:5]))


def _what_next(entry: Entry) -> None:
    network = entry.model.network
    query = entry.query
    everything = swings(network, query)
    moving = [swing for swing in everything if swing.width >= _NO_SWING]
    if moving:
        show(risk_html.tornado(network, probability(network, query), moving))
    if idle := len(everything) - len(moving):
        quiet(f"{idle} unknown variable(s) would move the risk by under 0.05 points, and are not shown.")
    if not everything:
        quiet("Every variable has a finding.")


def _intervene(entry: Entry) -> None:
    nodes = entry.model.network.nodes
    questions = entry.questions
    labels = {
        name: plain(nodes[name].variable.label)
        for name in questions.scenario.findings
        if name in nodes and name not in entry.target and not nodes[name].variable.is_fixed
    }
    if not labels:
        quiet(
            "Enter a finding first. Seeing a value and bringing it about can mean different risks. "
            "Age, sex and race can only be seen."
        )
        return

    def store(names: list[str]) -> None:
        not_shown = questions.scenario.intervened.difference(labels)
        questions.scenario = questions.scenario.intervening_on([*not_shown, *names])

    chosen = [name for name in labels if name in questions.scenario.intervened]
    controls.several(
        "Which findings would you bring about, rather than just see?",
        labels,
        chosen,
        store,
        f"do {entry.key}",
        widget=partial(st.pills, selection_mode="multi"),
    )
    if chosen:
        show(scenario.observe_or_intervene(entry.model, entry.query))


def _about(entry: Entry) -> None:
    model = entry.model
    lines = []
    if origin := wording.origin(model):
        lines.append(origin)
    if model.network.has_counts:
        lines.append(wording.INTERVAL_LIMITS)
    notes([*lines, *model.notes])
