"""Keeping the findings of What if: saved scenarios, the pinned baseline and the printable summary."""

from functools import partial

import streamlit as st

from mindmerge_core.dashboard.explore.model_picker import standing
from mindmerge_core.dashboard.shared import controls
from mindmerge_core.dashboard.shared.download_link import download
from mindmerge_core.dashboard.state.tab import work
from mindmerge_core.dashboard.widgets import plain, quiet, show, toast
from mindmerge_core.study.entry import Entry
from mindmerge_core.study.questions import Questions
from mindmerge_core.study.scenario import Scenario
from mindmerge_core.variables.cells import tidy
from mindmerge_core.views import scenario


def scenarios_panel(entry: Entry) -> None:
    questions = entry.questions
    _save_form(questions)
    if questions.saved:
        show(scenario.comparison(entry.model, questions.saved, entry.target))
    else:
        quiet("Save the findings, change them, and save again to compare them side by side.")
    with st.container(horizontal=True):
        for name, saved in questions.saved.items():
            key = f"{entry.key} {name}"
            with st.popover(plain(name), key=f"scenario {key}"):
                controls.button("Load its findings", partial(questions.take_up, saved), key=f"load {key}")
                controls.button("Delete", partial(questions.delete, name), key=f"delete {key}")
    if questions.set_aside:
        with st.expander("Bring back what was cleared, replaced or deleted"):
            _set_aside(entry)


def _save_form(questions: Questions) -> None:
    pages = work().pages

    def save() -> None:
        wanted = tidy(pages.scenario_name)
        name = questions.save(wanted)
        pages.scenario_name = ""
        if wanted and name != wanted:
            toast(f"“{wanted}” was taken, so these findings are saved as “{name}”.")

    with st.form("save scenario", border=False), st.container(horizontal=True):
        controls.text(
            "Name",
            pages.scenario_name,
            partial(setattr, pages, "scenario_name"),
            "scenario name",
            placeholder="Name these findings",
            max_chars=60,
            label_visibility="collapsed",
        )
        controls.button("Save scenario", save, submits=True)


def _set_aside(entry: Entry) -> None:
    questions = entry.questions
    for earlier in reversed(questions.set_aside):
        label = scenario.in_words(entry.model, earlier.scenario, entry.target)
        if earlier.name:
            label = f"“{earlier.name}”: {label}"
        if earlier.baseline:
            label += ", with a pinned baseline"
        controls.button(
            label,
            partial(questions.bring_back, earlier),
            key=f"bring back {earlier}",
            type="tertiary",
            icon=":material/undo:",
        )


def baseline_panel(entry: Entry) -> None:
    questions = entry.questions
    if questions.baseline:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            show(scenario.pinned(entry.model, questions.baseline, entry.target))
            unpin = partial(questions.pin, None)
            controls.button("Unpin baseline", unpin, type="tertiary", icon=":material/close:")


def scenario_buttons(entry: Entry) -> None:
    """None is ever disabled, since the press itself may be what enters the finding that was being typed."""
    questions = entry.questions
    study = work().study

    def summary() -> str:
        return scenario.printable_summary(entry, standing(study, entry))

    with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
        controls.button("Pin as baseline", lambda: questions.pin(questions.scenario))
        controls.button("Clear findings", partial(questions.take_up, Scenario()))
        download("Printable summary", summary, "summary.html")
        last = questions.set_aside[-1] if questions.set_aside else None
        if last and not last.name and not questions.scenario.findings:
            controls.button(
                "Undo",
                partial(questions.bring_back, last),
                help="Bring back the last findings",
                type="tertiary",
                icon=":material/undo:",
            )
