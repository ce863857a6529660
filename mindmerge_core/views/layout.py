"""A layered layout that fits a screen: Graphviz's layers and order, squeezed, with arcs around the nodes."""

import threading
from collections.abc import Sequence
from functools import lru_cache
from math import ceil
from statistics import fmean

import networkx as nx
import numpy as np
import pygraphviz
from scipy.optimize import isotonic_regression

NODE_WIDTH = 112
NODE_HEIGHT = 36
_COLUMN = NODE_WIDTH + 18
_SCREEN_WIDTH = 1000
_SCREEN_HEIGHT = 560
# Routing more nodes or arcs than these takes seconds, so the arcs are straight.
MOST_ROUTED = 80
MOST_ROUTED_ARCS = 600
# Graphviz makes a node wherever an arc crosses a layer. With more than these it takes seconds, then hours.
MOST_CROSSED_LAYERS = 5000
# Graphviz keeps global state, and sessions are threads.
GRAPHVIZ_LOCK = threading.Lock()
Arcs = tuple[tuple[int, int], ...]


@lru_cache(maxsize=32)
def layered(n_nodes: int, arcs: Arcs) -> np.ndarray:
    """Each node's x and y. The cache sees only node numbers, so no user's data can reach another."""
    layers = _plain_layers(arcs) if is_tangled(nx.DiGraph(arcs)) else _layers(arcs)
    lone = sorted(set(range(n_nodes)) - {node for arc in arcs for node in arc})
    widest = max([_SCREEN_WIDTH // _COLUMN + 1, int(1.5 * np.sqrt(n_nodes))])
    rows = []
    for layer in layers:
        # A layer that is too wide is spread over several rows.
        n_rows = ceil(len(layer) / widest)
        rows += [dict(list(layer.items())[part::n_rows]) for part in range(n_rows)]
    xs = [x for row in rows for x in row.values()] or [0.0]
    width = (widest - 1) * _COLUMN
    squeeze = min(width / max(np.ptp(xs), 1), 1.5)
    rows = [{node: (x - (min(xs) + max(xs)) / 2) * squeeze for node, x in row.items()} for row in rows]
    rows += [dict.fromkeys(lone[start : start + widest], 0.0) for start in range(0, len(lone), widest)]
    spacing = np.clip(_SCREEN_HEIGHT / len(rows), NODE_HEIGHT + 18, 110)
    positions = np.zeros((n_nodes, 2))
    for depth, row in enumerate(rows):
        positions[list(row)] = np.column_stack(
            [_spread(list(row.values()), width), np.full(len(row), depth * spacing)]
        )
    return positions.round(1)


@lru_cache(maxsize=32)
def routes(n_nodes: int, layout_arcs: Arcs, arcs: Arcs) -> dict[tuple[int, int], list[list[float]]]:
    """Each arc as Bézier points around the other nodes, and then its tip.

    An arc that ran behind a node would seem to start there.
    """
    positions = layered(n_nodes, layout_arcs)
    graph = _graph(arcs)
    is_routed = n_nodes <= MOST_ROUTED and len(arcs) <= MOST_ROUTED_ARCS
    graph.graph_attr.update(splines="true" if is_routed else "line", esep="+5", notranslate="true")
    graph.edge_attr.update(arrowsize=0.9)
    for node, (x, y) in enumerate(positions):
        graph.add_node(node, pos=f"{x},{y}")
    with GRAPHVIZ_LOCK:
        graph.layout(prog="nop2")
    paths = {}
    for edge in graph.edges():
        tip, *curve = (
            [*map(float, point.removeprefix("e,").split(","))] for point in edge.attr["pos"].split()
        )
        paths[int(edge[0]), int(edge[1])] = [*curve, tip]
    return paths


def is_tangled(graph: nx.DiGraph) -> bool:
    """Whether Graphviz would take too long to find this DAG's layers and their order."""
    depth = {node: n for n, layer in enumerate(nx.topological_generations(graph)) for node in layer}
    return sum(depth[target] - depth[source] for source, target in graph.edges) > MOST_CROSSED_LAYERS


def _graph(arcs: Sequence[tuple[int, int]]) -> pygraphviz.AGraph:
    graph = pygraphviz.AGraph(directed=True)
    graph.node_attr.update(shape="box", label="", width=NODE_WIDTH / 72, height=NODE_HEIGHT / 72)
    graph.add_edges_from(arcs)
    return graph


def _layers(arcs: Sequence[tuple[int, int]]) -> list[dict[int, float]]:
    """From the top: each layer's nodes, from left to right, with their x."""
    graph = _graph(arcs)
    graph.graph_attr.update(splines="none", nslimit=20, mclimit=2 if len(arcs) < 200 else 0.3)
    with GRAPHVIZ_LOCK:
        graph.layout(prog="dot")
    places = sorted((*map(float, node.attr["pos"].split(",")), int(node)) for node in graph.nodes())
    return [
        {int(node): x for x, y, node in places if y == level}
        for level in sorted({y for _, y, _ in places}, reverse=True)
    ]


def _plain_layers(arcs: Arcs) -> list[dict[int, float]]:
    """Like `_layers`, in one pass: each node is as high as it can be, and in the order of its parents."""
    graph = nx.DiGraph(arcs)
    xs: dict[int, float] = {}
    layers = []
    for layer in nx.topological_generations(graph):
        layer.sort(key=lambda node: fmean([xs[parent] for parent in graph.predecessors(node)] or [0]))
        layers.append({node: (place - len(layer) / 2) * _COLUMN for place, node in enumerate(layer)})
        xs |= layers[-1]
    return layers


def _spread(xs: list[float], width: float) -> np.ndarray:
    """The nearest positions, in the same order, that are a column apart and within the width."""
    offsets = _COLUMN * np.arange(len(xs))
    return isotonic_regression(np.array(xs) - offsets).x.clip(-width / 2, width / 2 - offsets[-1]) + offsets
