"""The study's models, and deleting one."""

from functools import partial

import streamlit as st

from mindmerge_core.dashboard.shared import controls
from mindmerge_core.dashboard.shared.deleting import ask_to_delete
from mindmerge_core.dashboard.state.tab import work
from mindmerge_core.dashboard.widgets import quiet, show
from mindmerge_core.study.entry import Entry
from mindmerge_core.study.study import Study
from mindmerge_core.views.html import tag


def models_panel() -> None:
    study = work().study
    if not study.own_entries:
        quiet("Every model that you learn, open or recalibrate stays here, until you delete it.")
    for entry in reversed(study.own_entries):
        with st.container(
            border=True, horizontal=True, vertical_alignment="center", key=f"entry {entry.key}"
        ):
            show(tag("b", "", entry.title) + tag("p", "mm-quiet", _description(study, entry)))
            controls.button(
                "Show",
                partial(setattr, study, "current", entry.key),
                key=f"show {entry.key}",
                disabled=entry.key == study.current,
            )
            ask_to_delete(_consequence(study, entry), partial(study.remove, entry), entry.key)


def _description(study: Study, entry: Entry) -> str:
    network = entry.model.network
    text = (
        f"{len(network.nodes)} variables, {network.graph.number_of_edges()} arcs "
        f"and {len(entry.validations)} validation(s)."
    )
    earlier = study.entries.get(entry.earlier or "")
    if earlier is None:
        return text
    changes = entry.recipe.differences(earlier.recipe) if entry.recipe and earlier.recipe else []
    if changes:
        return f"{text} It differs from {earlier.name} in {', '.join(changes)}."
    return f"{text} It was made from {earlier.name}."


def _consequence(study: Study, entry: Entry) -> str:
    text = f"This removes {entry.title} and its {len(entry.validations)} validation(s) for good."
    if any(other is not entry and other.questions is entry.questions for other in study.own_entries):
        return f"{text} Its findings and scenarios stay with the models that share them."
    return f"{text} Its findings and {len(entry.questions.saved)} saved scenario(s) go with it."
