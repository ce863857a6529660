"""A model's network as a file for another tool."""

import io
import json
import re
from collections.abc import Callable

import networkx as nx
import pandas as pd
import pygraphviz

from mindmerge_core.errors import InputError
from mindmerge_core.formats.exchange import write_bif, write_xmlbif
from mindmerge_core.model.model import Model
from mindmerge_core.network.inference import marginals
from mindmerge_core.network.query import make_query
from mindmerge_core.resources import ASSETS
from mindmerge_core.views.graph import ARC_STYLES, graph_data, model_arcs, vis_network_path
from mindmerge_core.views.html import element, join, standalone_page, tag, unescaped
from mindmerge_core.views.kinds import KINDS
from mindmerge_core.views.layout import GRAPHVIZ_LOCK
from mindmerge_core.views.wording import DISCLAIMER


def _graphviz(model: Model, form: str) -> bytes:
    def text(label: str) -> str:
        # Graphviz reads <…> as HTML, and backslashes and entities as escapes.
        return label.replace("\\", "\\\\").replace("&", "&amp;").replace("<", "&lt;")

    graph = pygraphviz.AGraph(directed=True, label=text(model.title), fontname="Helvetica")
    graph.node_attr.update(shape="box", style="rounded,filled", fontname="Helvetica")
    ids = {
        name: name if re.fullmatch(r"\w+", name) else f"node {number}"
        for number, name in enumerate(model.network.nodes)
    }
    for variable in model.network.variables:
        graph.add_node(ids[variable.name], label=text(variable.label), fillcolor=KINDS[variable.kind].fill)
    for arc in model_arcs(model):
        line = {"unsettled": "dashed", "predictive": "dotted"}.get(arc.style, "solid")
        colour = ARC_STYLES[arc.style].colour or "#444444"
        graph.add_edge(
            ids[arc.source], ids[arc.target], penwidth=f"{1 + 2 * arc.strength:.2f}", style=line, color=colour
        )
    with GRAPHVIZ_LOCK:
        return graph.string().encode() if form == "dot" else graph.draw(format=form, prog="dot")


def _graphml(model: Model) -> bytes:
    graph: nx.DiGraph[str] = nx.DiGraph(title=model.title)
    for variable in model.network.variables:
        graph.add_node(variable.name, label=variable.label, kind=variable.kind)
    for arc in model.arcs.to_dict("records"):
        source = arc.pop("source")
        target = arc.pop("target")
        graph.add_edge(source, target, **{key: value for key, value in arc.items() if pd.notna(value)})
    buffer = io.BytesIO()
    nx.write_graphml(graph, buffer)
    return buffer.getvalue()


def _html(model: Model) -> bytes:
    network = model.network
    chances = marginals(network, make_query(network, target=model.default_target))
    drawing = graph_data(network.variables, model_arcs(model), network.graph.edges, chances)
    # Without a "<", no label can end the script.
    data = json.dumps(drawing).replace("<", "\\u003c")
    library = vis_network_path().read_text(encoding="utf-8")
    script = (ASSETS / "graph.js").read_text(encoding="utf-8")
    script += f'\nrender({{parentElement: document.getElementById("graph"), data: {data}}});'
    body = [
        tag("h1", "", model.title),
        element("div", id="graph"),
        tag("p", "mm-quiet", f"{model.credit} {DISCLAIMER}"),
        element("script", unescaped(library)),
        element("script", unescaped(script), type="module"),
    ]
    return standalone_page(model.title, join(body)).encode()


EXPORTERS: dict[str, Callable[[Model], bytes]] = {
    ".xmlbif": lambda model: write_xmlbif(model.network),
    ".bif": lambda model: write_bif(model.network),
    ".dot": lambda model: _graphviz(model, "dot"),
    ".graphml": _graphml,
    ".svg": lambda model: _graphviz(model, "svg"),
    ".html": _html,
}


def export(model: Model, suffix: str) -> bytes:
    if suffix.lower() not in EXPORTERS:
        raise InputError(
            f"Can't export as {suffix!r}. End the file's name with one of {', '.join(EXPORTERS)}."
        )
    return EXPORTERS[suffix.lower()](model)
