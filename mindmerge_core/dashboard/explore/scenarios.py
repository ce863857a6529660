"""Keeping the findings of What if: saved scenarios, the pinned baseline and the printable summary."""

from functools import partial

import streamlit as st

from mindmerge_core.dashboard.server.downloads import download
from mindmerge_core.dashboard.widgets import plain, quiet, show
from mindmerge_core.study.entry import Entry
from mindmerge_core.study.scenario import Scenario
from mindmerge_core.views import scenario

MOST_SAVED = 8


def scenarios_panel(entry: Entry) -> None:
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
    show(scenario.comparison(entry.model, entry.saved, entry.target))
    with st.container(horizontal=True):
        for name, saved in entry.saved.items():
            with st.popover(plain(name)):
                st.button("Load its findings", key=f"load {name}", on_click=load, args=(saved,))
                st.button("Delete", key=f"delete {name}", on_click=delete, args=(name,))
    if len(entry.saved) >= MOST_SAVED:
        quiet(f"{MOST_SAVED} scenarios is the limit. Delete one to save another.")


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
