"""The panel beside the graph: a node's or an arc's details, and editing an arc."""

from collections.abc import Callable
from functools import partial

import networkx as nx
import numpy as np
import streamlit as st

from mindmerge_core.dashboard.explore.findings import finding_row
from mindmerge_core.dashboard.shared import controls
from mindmerge_core.dashboard.state.learning_job import is_learning, refit
from mindmerge_core.dashboard.state.page_state import Selection
from mindmerge_core.dashboard.widgets import quiet, show, table
from mindmerge_core.model.causes import markov_blanket
from mindmerge_core.model.knowledge import Edit, edited
from mindmerge_core.study.entry import Entry
from mindmerge_core.views import arcs, risk_html
from mindmerge_core.views.html import tag
from mindmerge_core.views.node_tables import node_note, node_table


def node_details(
    entry: Entry, name: str, chances: np.ndarray | None, select: Callable[[Selection], None]
) -> None:
    network = entry.model.network
    node = network.nodes[name]
    show(tag("h2", "mm-heading", node.variable.label))
    if entry.has_target and name not in entry.target:
        finding_row(entry, node.variable)
    if chances is not None:
        show(risk_html.distribution(node.variable.states, chances))
    for relation, names in (("Parents", node.parents), ("Markov blanket", markov_blanket(network, name))):
        quiet(f"{relation}: {', '.join(map(network.label, names)) or 'none'}.")
    with st.popover("Its coefficients" if node.logistic else "Its table", width="stretch"):
        table(node_table(network, name), width=640)
        quiet(node_note(node))
    pairs = [*network.graph.in_edges(name), *network.graph.out_edges(name)]
    if entry.recipe:
        # With the cohort at hand, an arc that is not there can be required.
        linked = {name, *nx.all_neighbors(network.graph, name)}
        pairs += [(name, other) for other in network.nodes if other not in linked]
    titles = {pair: arcs.title(network, pair) for pair in pairs}
    controls.select(
        "Look at an arc",
        titles,
        None,
        select,
        f"arc {entry.key} {name}",
        placeholder="Look at an arc…",
        label_visibility="collapsed",
    )


def arc_details(entry: Entry, source: str, target: str) -> None:
    show(arcs.details(entry.model, source, target))
    if entry.recipe is None:
        quiet("To change arcs, learn a model from a cohort on the Build pages.")
        return
    recipe = entry.recipe
    label = entry.model.network.label
    arc = (source, target)
    back = (target, source)
    edits: dict[str, tuple[Edit, tuple[str, str]]] = {
        "Forbid": ("unlink", arc),
        "Require": ("require", arc),
        "Reverse": ("require", back),
    }
    if not entry.model.network.graph.has_edge(*arc):
        edits = {f"Require {label(s)} → {label(t)}": ("require", (s, t)) for s, t in (arc, back)}
    with st.container(horizontal=True, gap="xsmall"):
        for text, edit in edits.items():
            knowledge = edited(recipe.knowledge, *edit)
            controls.button(text, partial(refit, entry, knowledge=knowledge), disabled=is_learning())
    quiet("Each of these learns another model. This one stays, and Undo goes back to it.")
