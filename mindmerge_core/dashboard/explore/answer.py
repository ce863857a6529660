"""The risk on What if, and the panels that explain it."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

import streamlit as st

from mindmerge_core.dashboard.explore.scoring import scoring_panel
from mindmerge_core.dashboard.server.downloads import download
from mindmerge_core.dashboard.widgets import bound, notes, plain, quiet, show_tabs
from mindmerge_core.errors import InputError
from mindmerge_core.network.explanation import swings
from mindmerge_core.network.inference import probability
from mindmerge_core.network.risk import risk
from mindmerge_core.study.entry import Entry
from mindmerge_core.study.scenario import Scenario
from mindmerge_core.views import risk_html, scenario, wording

MOST_SAVED = 8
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
            baselines.append(
                ("Pinned", probability(model.network, entry.baseline.query(model, entry.target)))
            )
    st.html(
        risk_html.risk_card(
            model.describe_target(entry.target),
            answer,
            baselines,
            entry.matches(query),
            wording.validation_line(model, entry.target),
        )
    )


def detail_panels(entry: Entry, is_answered: bool) -> None:
    panels: dict[str, Callable[[Entry], None]] = {
        "Why": _why,
        "What next": _what_next,
        "Observe or intervene": _intervene,
        "Scenarios": _scenarios,
        "Score a file": scoring_panel,
        "About": _about,
    }
    if not is_answered:
        panels |= dict.fromkeys(("Why", "What next"), lambda _: quiet("Correct the findings to see this."))
    show_tabs(panels, "details", entry)


def _why(entry: Entry) -> None:
    if any(entry.scenario.split(entry.target)):
        st.html(scenario.why(entry.model, entry.scenario, entry.target))
    else:
        quiet("This is the average risk. Type a finding on the left to move it. These would tell the most:")
        _what_next(entry, most=5)


def _what_next(entry: Entry, most: int | None = None) -> None:
    network = entry.model.network
    query = entry.query
    everything = swings(network, query)
    moving = [swing for swing in everything if swing.width >= _NO_SWING]
    if moving:
        st.html(risk_html.tornado(network, probability(network, query), moving[:most]))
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
        chosen,
        store,
        f"do {entry.key} {names}",
        options=names,
        selection_mode="multi",
        format_func=lambda name: plain(network.label(name)),
    )
    if chosen:
        st.html(scenario.observe_or_intervene(entry.model, entry.query))


def _scenarios(entry: Entry) -> None:
    def save() -> None:
        name = " ".join(st.session_state["scenario name"].split())
        unused = (f"Scenario {n}" for n in range(1, MOST_SAVED + 2) if f"Scenario {n}" not in entry.saved)
        entry.saved[name or next(unused)] = entry.scenario

    def delete(name: str) -> None:
        entry.saved.pop(name, None)

    def load(saved: Scenario) -> None:
        entry.scenario = saved

    with st.form("save scenario", clear_on_submit=True, border=False), st.container(horizontal=True):
        st.text_input(
            "Name",
            key="scenario name",
            placeholder="Name these findings",
            max_chars=60,
            label_visibility="collapsed",
        )
        st.form_submit_button("Save scenario", on_click=save, disabled=len(entry.saved) >= MOST_SAVED)
    if not entry.saved:
        quiet("Save the findings, change them, and save again to compare them side by side.")
        return
    st.html(scenario.comparison(entry.model, entry.saved, entry.target))
    with st.container(horizontal=True):
        for name, saved in entry.saved.items():
            with st.popover(plain(name)):
                st.button("Load its findings", key=f"load {name}", on_click=load, args=(saved,))
                st.button("Delete", key=f"delete {name}", on_click=delete, args=(name,))
    if len(entry.saved) >= MOST_SAVED:
        quiet(f"{MOST_SAVED} scenarios is the limit. Delete one to save another.")


def _about(entry: Entry) -> None:
    model = entry.model
    notes(
        [
            line
            for line in (
                wording.origin(model),
                wording.INTERVAL_LIMITS * model.network.has_counts,
                *model.notes,
            )
            if line
        ]
    )


def scenario_buttons(entry: Entry, is_answered: bool) -> None:
    def pin() -> None:
        entry.baseline = None if entry.baseline == entry.scenario else entry.scenario

    def clear() -> None:
        entry.scenario = Scenario()

    def summary(findings: Scenario, target: dict[str, str]) -> str:
        matches = entry.matches(findings.query(entry.model, target))
        return scenario.printable_summary(entry.model, findings, entry.saved, target, matches)

    with st.container(horizontal=True, gap="xsmall"):
        label = "Unpin baseline" if entry.baseline == entry.scenario else "Pin as baseline"
        st.button(label, key="pin", on_click=pin, disabled=not is_answered)
        st.button("Clear findings", on_click=clear, disabled=not entry.scenario.findings)
        download(
            "Printable summary",
            partial(summary, entry.scenario, entry.target),
            "summary.html",
            disabled=not is_answered,
        )
