"""A model's network as a file for another tool."""

import io
import json
import re
import textwrap
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict

import networkx as nx
import pandas as pd
import pygraphviz

from mindmerge_core.errors import InputError
from mindmerge_core.formats.exchange import bif_bytes, xmlbif_bytes
from mindmerge_core.model.missing_arcs import why_no_arcs
from mindmerge_core.model.model import ILLUSTRATIVE, Model
from mindmerge_core.network.inference import marginals
from mindmerge_core.network.query import make_query
from mindmerge_core.resources import ASSETS
from mindmerge_core.views.graph import ARC_STYLES, graph_data, model_arcs, vis_network_path
from mindmerge_core.views.html import element, join, standalone_page, tag, unescaped
from mindmerge_core.views.kinds import KINDS
from mindmerge_core.views.layout import GRAPHVIZ_LOCK, is_tangled, layered
from mindmerge_core.views.wording import DISCLAIMER, outcome_heading, outcome_population

_LINES = {"unsettled": "dashed", "predictive": "dotted"}
_CAPTION_WIDTH = 90
# Graphviz's boxes grow with their labels, so they need more room than the dashboard's.
_STRETCH = 1.6


def _standing(model: Model) -> list[str]:
    """What a reader who has only the drawing must know about it."""
    lines = []
    if model.illustrative and ILLUSTRATIVE not in model.credit:
        lines.append(f"{ILLUSTRATIVE}.")
    if model.directions is None:
        lines.append("The network's file does not say that its arcs are causes.")
    return [line for line in (*lines, why_no_arcs(model), model.credit) if line]


def _graphviz(model: Model) -> pygraphviz.AGraph:
    def text(label: str) -> str:
        # Graphviz reads <…> as HTML, and backslashes and entities as escapes.
        return label.replace("\\", "\\\\").replace("&", "&amp;").replace("<", "&lt;")

    arcs = model_arcs(model)
    styles = {arc.style for arc in arcs}
    key = [f"{line.title()}: {ARC_STYLES[s].legend.lower()}." for s, line in _LINES.items() if s in styles]
    paragraphs = [model.title, " ".join(key), *_standing(model)]
    caption = [text(line) for each in paragraphs for line in textwrap.wrap(each, _CAPTION_WIDTH)]
    graph = pygraphviz.AGraph(directed=True, label="\\n".join(caption), fontname="Helvetica")
    graph.node_attr.update(shape="box", style="rounded,filled", fontname="Helvetica")
    ids = {
        name: name if re.fullmatch(r"\w+", name) else f"node {number}"
        for number, name in enumerate(model.network.nodes)
    }
    for variable in model.network.variables:
        graph.add_node(ids[variable.name], label=text(variable.label), fillcolor=KINDS[variable.kind].fill)
    for arc in arcs:
        line = _LINES.get(arc.style, "solid")
        colour = ARC_STYLES[arc.style].colour or "#444444"
        graph.add_edge(
            ids[arc.source], ids[arc.target], penwidth=f"{1 + 2 * arc.strength:.2f}", style=line, color=colour
        )
    return graph


def _dot(model: Model) -> bytes:
    graph = _graphviz(model)
    with GRAPHVIZ_LOCK:
        return graph.string().encode()


def _svg(model: Model) -> bytes:
    graph = _graphviz(model)
    program = "dot"
    if is_tangled(model.network.graph):
        program = "nop2"
        numbered = nx.convert_node_labels_to_integers(model.network.graph)
        places = _STRETCH * layered(len(numbered), tuple(sorted(numbered.edges)))
        for node, (x, y) in zip(graph.nodes(), places, strict=True):
            node.attr["pos"] = f"{x},{-y}"
    with GRAPHVIZ_LOCK:
        return graph.draw(format="svg", prog=program)


def _graphml(model: Model) -> bytes:
    graph: nx.DiGraph[str] = nx.DiGraph(
        title=model.title, credit=model.credit, illustrative=model.illustrative
    )
    if outcome := model.network.outcome:
        graph.graph.update({f"outcome_{field}": text for field, text in asdict(outcome).items()})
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
    lines = []
    if outcome := network.outcome:
        event = f"{network.label(outcome.name)} = {outcome.event}"
        lines.append(f"Outcome: {outcome_heading(outcome)}. {outcome_population(outcome)}. Event: {event}.")
    chances = None
    # A network too dense for an exact answer is drawn without bars.
    with suppress(InputError):
        chances = marginals(network, make_query(network, target=model.default_target))
        lines.append("Bars show each state's chance, with nothing known of the patient.")
    drawing = graph_data(network.variables, model_arcs(model), network.graph.edges, chances)
    # Without a "<", no label can end the script.
    data = json.dumps(drawing).replace("<", "\\u003c")
    library = vis_network_path().read_text(encoding="utf-8")
    script = (ASSETS / "graph.js").read_text(encoding="utf-8")
    script += f'\nrender({{parentElement: document.getElementById("graph"), data: {data}}});'
    body = [
        tag("h1", "", model.title),
        tag("p", "", " ".join(_standing(model))),
        element("div", id="graph"),
        tag("p", "mm-quiet", " ".join([*lines, DISCLAIMER])),
        element("script", unescaped(library)),
        element("script", unescaped(script), type="module"),
    ]
    return standalone_page(model.title, join(body)).encode()


EXPORTERS: dict[str, Callable[[Model], bytes]] = {
    ".xmlbif": xmlbif_bytes,
    ".bif": bif_bytes,
    ".dot": _dot,
    ".graphml": _graphml,
    ".svg": _svg,
    ".html": _html,
}


def export(model: Model, suffix: str) -> bytes:
    if suffix.lower() not in EXPORTERS:
        raise InputError(
            f"Can't export as {suffix!r}. End the file's name with one of {', '.join(EXPORTERS)}."
        )
    return EXPORTERS[suffix.lower()](model)
