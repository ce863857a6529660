"""The graph, with the evidence for each arc."""

from dataclasses import replace

import networkx as nx
import streamlit as st

from mindmerge_core.dashboard.explore.model_files import export_panel, open_panel
from mindmerge_core.dashboard.explore.model_picker import pick_model, show_standing
from mindmerge_core.dashboard.explore.network_details import arc_details, node_details
from mindmerge_core.dashboard.shared.graph_view import Selection, show_graph
from mindmerge_core.dashboard.shared.job_progress import watch_learning
from mindmerge_core.dashboard.state.learning_job import is_learning, refit
from mindmerge_core.dashboard.state.work import work
from mindmerge_core.dashboard.widgets import attempt, bound, next_step, page_title, quiet, show_tabs, table
from mindmerge_core.network.inference import marginals
from mindmerge_core.views import arcs, scenario
from mindmerge_core.views.graph import graph_data, model_arcs

entry = work().entry
results = work().results
model = entry.model
network = entry.model.network
(target,) = entry.target
selected: Selection = results.get("selected", ())
selected = selected if network.nodes.keys() >= set(selected) else ()


def select(selection: Selection) -> None:
    results["selected"] = selection


page_title("Network", is_shown=False)
with st.container(key="inline-header", horizontal=True, vertical_alignment="center"):
    pick_model()
    bound(
        st.selectbox,
        "Find",
        selected[0] if len(selected) == 1 else None,
        lambda name: select((name,) if name else ()),
        f"find {entry.key}",
        options=sorted(network.nodes, key=lambda name: network.label(name).casefold()),
        format_func=network.label,
        index=None,
        placeholder="a variable",
        width=240,
    )
    is_focused = st.toggle("Only the target's ancestors", key="focus", persist_state="session")
    shows_ghosts = model.provenance is not None and st.toggle(
        "Near misses", key="ghosts", persist_state="session"
    )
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
                on_click=work().study.undo,
                icon=":material/undo:",
                disabled=is_learning(),
            )
    with st.container():
        if len(selected) == 1:
            node_details(entry, selected[0], chances[selected[0]] if chances else None, select)
        elif selected:
            arc_details(entry, *selected)
        else:
            st.html(scenario.brief(model, entry.scenario, entry.target) if chances else "<p></p>")
            quiet(
                "Click a variable to see or set it, or an arc for its evidence. "
                "Bars show each state's chance. A wider arc is more credible."
            )
            next_step("what_if", "Ask what if")
    shown = model_arcs(model)
    if model.provenance:
        settings = model.provenance.settings
        threshold = settings.cutoff
        if settings.has_threshold:
            label, top, step = (
                ("Threshold (credibility)", 1.0, 0.01)
                if settings.method == "mindmerge"
                else ("Threshold (weight)", 10.0, 0.05)
            )
            threshold = st.slider(
                label, 0.0, max(top, float(threshold)), float(threshold), step, key=f"threshold {entry.key}"
            )
        shown = arcs.at_threshold(model, threshold, shows_ghosts or threshold != settings.cutoff)
        if threshold != settings.cutoff:
            quiet("A preview from the stored resamples. The answers still come from the fitted graph.")
            if entry.recipe:
                changed = entry.recipe.changed(settings=replace(settings, threshold=threshold))
                st.button(
                    "Refit at this threshold", on_click=refit, args=(entry, changed), disabled=is_learning()
                )

with drawing:
    kept = nx.ancestors(network.graph, target) | {target} if is_focused else network.nodes
    variables = [variable for variable in network.variables if variable.name in kept]
    show_graph(
        graph_data(variables, shown, network.graph.edges, chances, captions), "network", selected, select
    )

panels = {
    "Risk factors": lambda: st.html(
        work().remembered("causes", (entry.key, target), lambda: arcs.causes(model, target))
    ),
    "All arcs": lambda: table(model.arcs),
    "Save or export": lambda: export_panel(entry),
    "Open a model": open_panel,
}
show_tabs(panels, "network tabs")
quiet(model.credit)
