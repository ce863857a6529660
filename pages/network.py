"""The graph, with the evidence for each arc."""

from functools import partial

import networkx as nx
import streamlit as st

from mindmerge_core.dashboard.explore.model_files import export_panel, open_panel
from mindmerge_core.dashboard.explore.model_list import models_panel
from mindmerge_core.dashboard.explore.model_picker import (
    ask_for_a_target,
    pick_model,
    pick_target,
    show_standing,
)
from mindmerge_core.dashboard.explore.network_details import arc_details, node_details
from mindmerge_core.dashboard.explore.threshold import threshold_preview
from mindmerge_core.dashboard.shared import controls
from mindmerge_core.dashboard.shared.graph_view import show_graph
from mindmerge_core.dashboard.shared.job_progress import watch_learning
from mindmerge_core.dashboard.shared.no_arcs import explain_no_arcs
from mindmerge_core.dashboard.state.learning_job import is_learning
from mindmerge_core.dashboard.state.page_state import Selection
from mindmerge_core.dashboard.state.tab import work
from mindmerge_core.dashboard.widgets import attempt, next_step, page_title, quiet, show, show_tabs, table
from mindmerge_core.network.inference import marginals
from mindmerge_core.study.scenario import Scenario
from mindmerge_core.views import arcs, scenario
from mindmerge_core.views.graph import graph_data
from mindmerge_core.views.html import element

current = work()
entry = current.entry
model = entry.model
network = model.network
(target,) = entry.target
selected = current.pages.selected if network.nodes.keys() >= set(current.pages.selected) else ()


def select(selection: Selection) -> None:
    current.pages.selected = selection


def risk_factors_panel() -> None:
    if entry.has_target:
        show(current.cache.get("causes", (entry.key, target), lambda: arcs.causes(model, target)))
    else:
        quiet("Choose a variable under “Risk of” to see what leads to it.")


page_title("Network", is_shown=False)
with st.container(key="inline-header", horizontal=True, vertical_alignment="center"):
    pick_model()
    if network.outcome is None:
        pick_target(entry)
    controls.select(
        "Find",
        {name: network.label(name) for name in network.by_label()},
        selected[0] if len(selected) == 1 else None,
        lambda name: select((name,) if name else ()),
        f"find {entry.key}",
        placeholder="a variable",
        width=240,
    )
    is_focused = False
    if entry.has_target:
        is_focused = st.toggle("Only the target's ancestors", key="focus", persist_state="session")
    shows_ghosts = False
    if model.provenance:
        shows_ghosts = st.toggle("Near misses", key="ghosts", persist_state="session")
    show_standing(entry)
drawing, side = st.columns([3.7, 1])

chances = None
captions = None
with side:
    with st.container(), attempt():
        if entry.has_target:
            chances = marginals(network, entry.query)
            captions = scenario.captions(model, entry.questions.scenario, entry.target)
        else:
            chances = marginals(network, Scenario().query(model, entry.target))
    with st.container():
        watch_learning()
        if entry.earlier in current.study.entries:
            controls.button(
                "Undo the last fit",
                partial(current.study.undo_fit, entry),
                key=f"undo {entry.key}",
                icon=":material/undo:",
                disabled=is_learning(),
            )
    with st.container():
        if len(selected) == 1:
            node_details(entry, selected[0], chances[selected[0]] if chances else None, select)
        elif selected:
            arc_details(entry, *selected)
        elif not entry.has_target:
            ask_for_a_target(entry)
        else:
            show(scenario.brief(model, entry.questions.scenario, entry.target) if chances else element("p"))
            explain_no_arcs(model)
            quiet(
                "Click a variable to see or set it, or an arc for its evidence. "
                "Bars show each state's chance."
            )
            if model.provenance:
                quiet("A wider arc is more credible.")
            next_step("what_if", "Ask what if")
    drawn_arcs = threshold_preview(entry, shows_ghosts)

with drawing:
    kept = nx.ancestors(network.graph, target) | {target} if is_focused else network.nodes
    variables = [variable for variable in network.variables if variable.name in kept]
    data = graph_data(variables, drawn_arcs, network.graph.edges, chances, captions)
    show_graph(data, "network", selected, select)

panels = {
    "Ancestors" if model.directions is None else "Risk factors": risk_factors_panel,
    "All arcs": lambda: table(model.arcs),
    "Save or export": lambda: export_panel(entry),
    "Open a model": open_panel,
    "This study's models": models_panel,
}
show_tabs(panels, "network tabs")
quiet(model.credit)
