"""The risk on What if, and the panels that explain it."""

from collections.abc import Callable
from contextlib import suppress

import streamlit as st

from mindmerge_core.dashboard.explore.scenarios import scenarios_panel
from mindmerge_core.dashboard.explore.scoring import scoring_panel
from mindmerge_core.dashboard.widgets import bound, notes, plain, quiet, show, show_tabs
from mindmerge_core.errors import InputError
from mindmerge_core.network.explanation import swings
from mindmerge_core.network.inference import probability
from mindmerge_core.network.risk import risk
from mindmerge_core.study.entry import Entry
from mindmerge_core.views import risk_html, scenario, wording

# A variable that can't move the risk by this much is left off the tornado.
_NO_SWING = 0.0005


def risk_panel(entry: Entry) -> None:
    model = entry.model
    query = entry.query
    answer = risk(model.network, query)
    baselines = []
    if query.see or query.do:
        baselines.append(("Average", probability(model.network, query.without_findings())))
    if entry.baseline:
        # A baseline pinned under another target may be impossible now.
        with suppress(InputError):
            pinned = entry.baseline.query(model, entry.target)
            baselines.append(("Pinned", probability(model.network, pinned)))
    card = risk_html.risk_card(
        model.describe_target(entry.target),
        answer,
        baselines=baselines,
        matches=entry.matches(query),
        standing=wording.validation_line(model, entry.target),
    )
    show(card)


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
    if any(entry.scenario.split(entry.target)):
        show(scenario.why(entry.model, entry.scenario, entry.target))
    else:
        quiet("This is the average risk. Type a finding on the left to move it. These would tell the most:")
        _what_next(entry, most=5)


def _what_next(entry: Entry, most: int | None = None) -> None:
    network = entry.model.network
    query = entry.query
    everything = swings(network, query)
    moving = [swing for swing in everything if swing.width >= _NO_SWING]
    if moving:
        show(risk_html.tornado(network, probability(network, query), moving[:most]))
    if most is None and (idle := len(everything) - len(moving)):
        quiet(f"{idle} unknown variable(s) would move the risk by under 0.05 points, and are not shown.")
    if not everything:
        quiet("Every variable has a finding.")


def _intervene(entry: Entry) -> None:
    network = entry.model.network
    names = [
        n for n in entry.scenario.findings if n not in entry.target and not network.nodes[n].variable.is_fixed
    ]
    if not names:
        quiet(
            "Enter a finding first. Seeing a value and bringing it about can mean different risks. "
            "Age, sex and race can only be seen."
        )
        return

    def store(chosen: list[str]) -> None:
        entry.scenario = entry.scenario.intervening_on(chosen)

    chosen = [name for name in names if name in entry.scenario.intervened]
    label = "Which findings would you bring about, rather than just see?"
    bound(
        st.pills,
        label,
        value=chosen,
        store=store,
        key=f"do {entry.key} {names}",
        options=names,
        selection_mode="multi",
        format_func=lambda name: plain(network.label(name)),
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
