"""Choosing the model that the Explore pages show, and what its risk is the risk of."""

import streamlit as st

from mindmerge_core.dashboard.state.work import work
from mindmerge_core.dashboard.widgets import bound, show
from mindmerge_core.study.entry import Entry
from mindmerge_core.study.study import LEARNED, OPENED, RECALIBRATED
from mindmerge_core.views import wording
from mindmerge_core.views.html import join, tag

EXAMPLE_TITLES = {
    "example:icu": "ICU example (real patients)",
    "example:paper": "Teaching network (illustrative)",
}


def pick_model() -> None:
    study = work().study
    in_study = {
        key: f"{prefix}: {study.entries[key].model.title}"
        for key, prefix in ((LEARNED, "Learned"), (OPENED, "Opened"), (RECALIBRATED, "Recalibrated"))
        if key in study.entries
    }
    titles = {**in_study, **EXAMPLE_TITLES}

    def store(key: str) -> None:
        study.current = key

    key = f"model {hash(tuple(in_study.values()))}"
    bound(
        st.selectbox,
        "Model",
        value=study.current,
        store=store,
        key=key,
        options=titles,
        format_func=titles.get,
        width=310,
    )


def pick_target(entry: Entry) -> None:
    network = entry.model.network
    ((name, state),) = entry.target.items()

    def store_variable(chosen: str) -> None:
        states = network.nodes[chosen].variable.states
        usual = "yes" if "yes" in states else states[-1]
        entry.chosen_target = {chosen: entry.model.default_target.get(chosen, usual)}

    def store_state(chosen: str) -> None:
        entry.chosen_target = {name: chosen}

    names = network.by_label()
    bound(
        st.selectbox,
        "Risk of",
        value=name,
        store=store_variable,
        key=f"target {entry.key}",
        options=names,
        format_func=network.label,
        width=260,
    )
    states = wording.choices(network.nodes[name].variable)
    bound(
        st.selectbox,
        "being",
        value=state,
        store=store_state,
        key=f"event {entry.key} {name}",
        options=states,
        format_func=states.get,
        width=200,
    )


def show_standing(entry: Entry) -> None:
    """What the user must not forget about this model."""
    badges = []
    if entry.model.illustrative:
        badges.append("Illustrative: not learned from patients")
    if work().study.is_stale(entry):
        badges.append("Out of date: the Build pages have changed since")
    if badges:
        show(join((tag("span", "mm-badge", badge) for badge in badges), separator=" "), width="content")
