"""The data of the interactive graph, which assets/graph.js draws with pyvis's vis-network."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mindmerge_core.discovery.directions import UNSETTLED
from mindmerge_core.model.model import PREDICTIVE, Model
from mindmerge_core.variables.variable import Variable
from mindmerge_core.views.kinds import KINDS
from mindmerge_core.views.layout import NODE_HEIGHT, NODE_WIDTH, layered, routes
from mindmerge_core.views.wording import percent


class ArcStyle(NamedTuple):
    legend: str
    dashes: list[int]
    colour: str | None = None  # None follows the theme
    has_head: bool = True


ARC_STYLES = {
    "settled": ArcStyle("Arc", []),
    "unsettled": ArcStyle("Direction unsettled", [9, 6]),
    "predictive": ArcStyle("Predictive only", [2, 5], "#d55e00"),
    "ghost": ArcStyle("Near miss", [3, 7], "#cc79a7", has_head=False),
    "cut": ArcStyle("Below the threshold", [3, 7], "#8a8f98"),
    "added": ArcStyle("Above the threshold", [3, 7], "#009e73"),
    "right": ArcStyle("Found", [], "#009e73"),
    "reversed": ArcStyle("Found, but reversed", [9, 6], "#e69f00"),
    "extra": ArcStyle("Not in the true network", [2, 5], "#d55e00"),
    "missed": ArcStyle("Missed", [14, 5, 2, 5], "#8a8f98"),
    "cycle": ArcStyle("On a cycle", [9, 6], "#d55e00"),
}
# For an arc without a credibility.
USUAL_STRENGTH = 0.4


@dataclass(frozen=True)
class DrawnArc:
    source: str
    target: str
    style: str = "settled"
    strength: float = USUAL_STRENGTH  # from 0 to 1; it sets the width


def vis_network_path() -> Path:
    # pyvis's own page loads from a CDN and runs labels as script, so only its bundled library is used.
    spec = find_spec("pyvis")
    assert spec
    assert spec.origin
    return Path(spec.origin).parent / "lib" / "vis-9.1.2" / "vis-network.min.js"


def model_arcs(model: Model) -> list[DrawnArc]:
    drawn = []
    for arc in model.arcs.fillna({"credibility": USUAL_STRENGTH}).itertuples():
        if arc.role == PREDICTIVE:
            style = "predictive"
        elif arc.direction == UNSETTLED:
            style = "unsettled"
        else:
            style = "settled"
        drawn.append(DrawnArc(arc.source, arc.target, style, arc.credibility))
    return drawn


def matrix_arcs(names: Sequence[str], matrix: np.ndarray, style: str = "settled") -> list[DrawnArc]:
    """`matrix` holds each arc's strength, or flags the arcs."""
    strengths = np.full(matrix.shape, USUAL_STRENGTH) if matrix.dtype == bool else matrix
    return [DrawnArc(names[s], names[t], style, float(strengths[s, t])) for s, t in np.argwhere(matrix)]


def graph_data(
    variables: Sequence[Variable],
    arcs: Sequence[DrawnArc],
    layout_arcs: Collection[tuple[str, str]],
    chances: Mapping[str, np.ndarray] | None = None,
    captions: Mapping[str, str] | None = None,
) -> dict[str, Any]:
    """Nodes are placed by `layout_arcs` alone, so that they stay put while the rest changes.

    `chances` become a node's bars. A node with a caption has a finding or is the target.
    """
    # pyvis imports IPython, which the first screen should not wait for.
    from pyvis.network import Network as Drawing

    number = {variable.name: position for position, variable in enumerate(variables)}
    placing = tuple(sorted((number[s], number[t]) for s, t in layout_arcs if s in number and t in number))
    drawing = Drawing(directed=True)
    for variable, (x, y) in zip(variables, layered(len(number), placing).tolist(), strict=True):
        bars = chances[variable.name].tolist() if chances else []
        details = _node_details(variable, bars, (captions or {}).get(variable.name, ""))
        drawing.add_node(number[variable.name], variable.label, shape="custom", x=x, y=y, **details)
    shown = [arc for arc in arcs if arc.source in number and arc.target in number]
    paths = routes(len(number), placing, tuple((number[arc.source], number[arc.target]) for arc in shown))
    for arc in shown:
        source = number[arc.source]
        target = number[arc.target]
        style = ARC_STYLES[arc.style]
        drawing.add_edge(
            source,
            target,
            id=f"{source}>{target}",
            path=paths[source, target],
            width=round(1 + 2.4 * arc.strength, 2),
            dashes=style.dashes,
            tint=style.colour,
            head=style.has_head,
        )
    kinds = {variable.kind for variable in variables}
    styles = {arc.style for arc in shown}
    return {
        "nodes": drawing.nodes,
        "edges": drawing.edges,
        "size": [NODE_WIDTH, NODE_HEIGHT],
        "kinds": list(dict.fromkeys(kind for name, kind in KINDS.items() if name in kinds)),
        "styles": [
            (style.legend, style.dashes, style.colour) for name, style in ARC_STYLES.items() if name in styles
        ],
    }


def _node_details(variable: Variable, bars: list[float], caption: str) -> dict[str, Any]:
    kind = KINDS[variable.kind]
    chances = [f"{state}: {percent(chance)}" for state, chance in zip(variable.states, bars, strict=False)]
    return {
        "name": variable.name,
        "sign": kind.sign,
        "fill": kind.fill,
        "bars": bars,
        "caption": caption,
        "hover": "\n".join([variable.label, *chances]),
    }
