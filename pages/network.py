"""The graph, with the evidence for each arc."""

import networkx as nx
import streamlit as st

from mindmerge_core.dashboard.explore.model_files import export_panel, open_panel
from mindmerge_core.dashboard.explore.model_picker import pick_model, show_standing
from mindmerge_core.dashboard.explore.network_details import arc_details, node_details
from mindmerge_core.dashboard.explore.threshold import threshold_preview
from mindmerge_core.dashboard.shared.graph_view import show_graph
from mindmerge_core.dashboard.shared.job_progress import watch_learning
from mindmerge_core.dashboard.state.learning_job import is_learning
from mindmerge_core.dashboard.state.page_state import Selection
from mindmerge_core.dashboard.state.work import work
from mindmerge_core.dashboard.widgets import (
    attempt,
    bound,
    next_step,
    page_title,
    quiet,
    show,
    show_tabs,
    table,
)
from mindmerge_core.network.inference import marginals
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
    show(current.cache.get("causes", (entry.key, target), lambda: arcs.causes(model, target)))


page_title("Network", is_shown=False)
with st.container(key="inline-header", horizontal=True, vertical_alignment="center"):
    pick_model()
    bound(
        st.selectbox,
        "Find",
        value=selected[0] if len(selected) == 1 else None,
        store=lambda name: select((name,) if name else ()),
        key=f"find {entry.key}",
        options=network.by_label(),
        format_func=network.label,
        index=None,
        placeholder="a variable",
        width=240,
    )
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
        chances = marginals(network, entry.query)
        captions = scenario.captions(model, entry.scenario, entry.target)
    with st.container():
        watch_learning()
        if entry.earlier:
            st.button(
                "Undo the last fit",
                on_click=current.study.undo,
                icon=":material/undo:",
                disabled=is_learning(),
            )
    with st.container():
        if len(selected) == 1:
            node_details(entry, selected[0], chances[selected[0]] if chances else None, select)
        elif selected:
            arc_details(entry, *selected)
        else:
            show(scenario.brief(model, entry.scenario, entry.target) if chances else element("p"))
            quiet(
                "Click a variable to see or set it, or an arc for its evidence. "
                "Bars show each state's chance. A wider arc is more credible."
            )
            next_step("what_if", "Ask what if")
    drawn_arcs = threshold_preview(entry, shows_ghosts)

with drawing:
    kept = nx.ancestors(network.graph, target) | {target} if is_focused else network.nodes
    variables = [variable for variable in network.variables if variable.name in kept]
    data = graph_data(variables, drawn_arcs, network.graph.edges, chances, captions)
    show_graph(data, "network", selected, select)

panels = {
    "Risk factors": risk_factors_panel,
    "All arcs": lambda: table(model.arcs),
    "Save or export": lambda: export_panel(entry),
    "Open a model": open_panel,
}
show_tabs(panels, "network tabs")
quiet(model.credit)
