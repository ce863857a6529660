"""The data of the interactive graph, which assets/graph.js draws with pyvis's vis-network."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from mindmerge_core.discovery.directions import UNSETTLED
from mindmerge_core.model.model import CAUSAL, Model
from mindmerge_core.variables.variable import Variable
from mindmerge_core.views.kinds import KINDS
from mindmerge_core.views.layout import NODE_HEIGHT, NODE_WIDTH, layered, routes
from mindmerge_core.views.wording import percent

# style -> its legend, dashes, colour (None follows the theme) and whether it has an arrowhead
ARC_STYLES: dict[str, tuple[str, list[int], str | None, bool]] = {
    "settled": ("Arc", [], None, True),
    "unsettled": ("Direction unsettled", [9, 6], None, True),
    "predictive": ("Predictive only", [2, 5], "#d55e00", True),
    "ghost": ("Near miss", [3, 7], "#cc79a7", False),
    "cut": ("Below the threshold", [3, 7], "#8a8f98", True),
    "added": ("Above the threshold", [3, 7], "#009e73", True),
    "right": ("Found", [], "#009e73", True),
    "reversed": ("Found, but reversed", [9, 6], "#e69f00", True),
    "extra": ("Not in the true network", [2, 5], "#d55e00", True),
    "missed": ("Missed", [14, 5, 2, 5], "#8a8f98", True),
    "cycle": ("On a cycle", [9, 6], "#d55e00", True),
}


@dataclass(frozen=True)
class Arc:
    source: str
    target: str
    style: str = "settled"
    strength: float = 0.4  # from 0 to 1; it sets the width


def vis_network_path() -> Path:
    # pyvis's own page loads from a CDN and runs labels as script, so only its bundled library is used.
    spec = find_spec("pyvis")
    assert spec and spec.origin
    return Path(spec.origin).parent / "lib" / "vis-9.1.2" / "vis-network.min.js"


def model_arcs(model: Model) -> list[Arc]:
    return [
        Arc(
            source,
            target,
            "predictive" if role != CAUSAL else "unsettled" if direction == UNSETTLED else "settled",
            credibility,
        )
        for source, target, credibility, direction, role in model.arcs.fillna({"credibility": 0.4})[
            ["source", "target", "credibility", "direction", "role"]
        ].to_numpy()
    ]


def matrix_arcs(names: Sequence[str], matrix: np.ndarray, style: str = "settled") -> list[Arc]:
    """`matrix` holds each arc's strength, or flags the arcs."""
    strengths = matrix * 0.4 if matrix.dtype == bool else matrix
    return [Arc(names[s], names[t], style, float(strengths[s, t])) for s, t in np.argwhere(matrix)]


def graph_data(
    variables: Sequence[Variable],
    arcs: Sequence[Arc],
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
        _, sign, fill = KINDS[variable.kind]
        bars = chances[variable.name].tolist() if chances else []
        hover = [
            variable.label,
            *(f"{state}: {percent(p)}" for state, p in zip(variable.states, bars, strict=False)),
        ]
        caption = (captions or {}).get(variable.name, "")
        details = {
            "name": variable.name,
            "sign": sign,
            "fill": fill,
            "bars": bars,
            "caption": caption,
            "hover": "\n".join(hover),
        }
        drawing.add_node(number[variable.name], variable.label, shape="custom", x=x, y=y, **details)
    shown = [arc for arc in arcs if arc.source in number and arc.target in number]
    paths = routes(len(number), placing, tuple((number[arc.source], number[arc.target]) for arc in shown))
    for arc in shown:
        ends = (number[arc.source], number[arc.target])
        _, dashes, colour, has_head = ARC_STYLES[arc.style]
        look = {"width": round(1 + 2.4 * arc.strength, 2), "dashes": dashes, "tint": colour, "head": has_head}
        drawing.add_edge(*ends, id="{}>{}".format(*ends), path=paths[ends], **look)
    styles = {arc.style for arc in shown}
    return {
        "nodes": drawing.nodes,
        "edges": drawing.edges,
        "size": [NODE_WIDTH, NODE_HEIGHT],
        "kinds": list(dict.fromkeys(KINDS[kind] for kind in KINDS if any(v.kind == kind for v in variables))),
        "styles": [style[:3] for name, style in ARC_STYLES.items() if name in styles],
    }
