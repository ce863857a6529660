"""Choosing the model that the Explore pages show, and what its risk is the risk of."""

from functools import partial

from mindmerge_core.dashboard.shared import controls
from mindmerge_core.dashboard.state.tab import work
from mindmerge_core.dashboard.widgets import info, quiet, show
from mindmerge_core.formats.properties import CHANGED
from mindmerge_core.model.model import ILLUSTRATIVE
from mindmerge_core.network.network import Network
from mindmerge_core.study.entry import Entry
from mindmerge_core.study.study import Study
from mindmerge_core.variables.cells import level_key
from mindmerge_core.views import wording
from mindmerge_core.views.html import join, tag

EXAMPLE_TITLES = {
    "example:icu": "ICU example (real patients)",
    "example:paper": "Teaching network (illustrative)",
}


def pick_model() -> None:
    study = work().study
    titles = {entry.key: entry.title for entry in reversed(study.own_entries)} | EXAMPLE_TITLES
    controls.select("Model", titles, study.current, partial(setattr, study, "current"), "model", width=310)


def pick_target(entry: Entry) -> None:
    network = entry.model.network
    ((name, state),) = entry.target.items()

    def store_variable(chosen: str | None) -> None:
        if chosen is not None:
            entry.questions.target = {chosen: _usual_event(entry.model.network, chosen)}

    def store_state(chosen: str) -> None:
        entry.questions.target = {name: chosen}

    labels = {each: network.label(each) for each in network.by_label()}
    controls.select(
        "Risk of",
        labels,
        name if entry.has_target else None,
        store_variable,
        f"target {entry.key}",
        width=260,
    )
    if entry.has_target:
        states = wording.choices(network.nodes[name].variable)
        controls.select("being", states, state, store_state, f"event {entry.key} {name}", width=200)


def _usual_event(network: Network, name: str) -> str:
    """The outcome's event, or the state that means yes, or else the last."""
    if network.outcome and network.outcome.name == name:
        return network.outcome.event
    states = network.nodes[name].variable.states
    return next((state for state in states if level_key(state) == "1"), states[-1])


def standing(study: Study, entry: Entry) -> list[str]:
    """What the user must not forget about this model."""
    remarks = []
    if entry.model.illustrative:
        remarks.append(ILLUSTRATIVE)
    if study.is_stale(entry):
        remarks.append("Out of date: the Build pages have changed since")
    return remarks


def show_standing(entry: Entry) -> None:
    if badges := standing(work().study, entry):
        show(join((tag("span", "mm-badge", badge) for badge in badges), separator=" "), width="content")


def ask_for_a_target(entry: Entry) -> None:
    info("This network names no outcome. Under “Risk of”, choose the variable to ask about.")
    if CHANGED in entry.model.notes:
        quiet(CHANGED)
