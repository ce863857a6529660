"""Choosing the model that the Explore pages show, and what its risk is the risk of."""

import streamlit as st

from mindmerge_core.dashboard.state.work import work
from mindmerge_core.dashboard.widgets import bound
from mindmerge_core.study.entry import Entry
from mindmerge_core.study.study import LEARNED, OPENED, RECALIBRATED
from mindmerge_core.views import wording
from mindmerge_core.views.html import tag

EXAMPLES = {"example:icu": "ICU example (real patients)", "example:paper": "Teaching network (illustrative)"}


def pick_model() -> None:
    study = work().study
    own = {
        key: f"{prefix}: {study.entries[key].model.title}"
        for key, prefix in ((LEARNED, "Learned"), (OPENED, "Opened"), (RECALIBRATED, "Recalibrated"))
        if key in study.entries
    }
    titles = {**own, **EXAMPLES}

    def store(key: str) -> None:
        study.current = key

    key = f"model {hash(tuple(own.values()))}"
    bound(st.selectbox, "Model", study.current, store, key, options=titles, format_func=titles.get, width=310)


def pick_target(entry: Entry) -> None:
    network = entry.model.network
    ((name, state),) = entry.target.items()

    def store_variable(chosen: str) -> None:
        states = network.nodes[chosen].variable.states
        usual = "yes" if "yes" in states else states[-1]
        entry.chosen_target = {chosen: entry.model.default_target.get(chosen, usual)}

    def store_state(chosen: str) -> None:
        entry.chosen_target = {name: chosen}

    names = sorted(network.nodes, key=lambda each: network.label(each).casefold())
    bound(
        st.selectbox,
        "Risk of",
        name,
        store_variable,
        f"target {entry.key}",
        options=names,
        format_func=network.label,
        width=260,
    )
    variable = network.nodes[name].variable
    states = {choice: wording.state(variable, choice) for choice in variable.choices()}
    bound(
        st.selectbox,
        "being",
        state,
        store_state,
        f"event {entry.key} {name}",
        options=states,
        format_func=states.get,
        width=200,
    )


def show_standing(entry: Entry) -> None:
    """What the user must not forget about this model."""
    badges = ["Illustrative: not learned from patients"] * entry.model.illustrative
    badges += ["Out of date: the Build pages have changed since"] * work().study.is_stale(entry)
    if badges:
        st.html(" ".join(tag("span", "mm-badge", badge) for badge in badges), width="content")
