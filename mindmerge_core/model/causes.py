"""What a model's graph says about causes, and how far an intervention's answer can be trusted."""

from dataclasses import dataclass
from itertools import islice

import networkx as nx
import numpy as np

from mindmerge_core.discovery.directions import UNSETTLED
from mindmerge_core.model.model import PREDICTIVE, Model
from mindmerge_core.network.network import Network
from mindmerge_core.network.query import Query

MOST_PATHS = 3
# The search for paths takes time with the cube of this.
MOST_FACTORS = 200
# An intervention extrapolates if fewer such patients had its state, or if this share of them never did.
FEW_PATIENTS = 5
UNSEEN_SHARE = 0.1


@dataclass(frozen=True)
class RiskFactor:
    name: str
    is_direct: bool
    paths: list[list[str]]  # the shortest few
    adjust_for: list[str]  # closes every back-door path
    is_settled: bool  # whether some path has only arcs of settled direction


def causal_graph(model: Model, settled_only: bool = False) -> "nx.DiGraph[str]":
    """The graph without the arcs that only predict."""
    arcs = model.arcs[model.arcs["role"] != PREDICTIVE]
    if settled_only:
        arcs = arcs[arcs["direction"] != UNSETTLED]
    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.add_nodes_from(model.network.nodes)
    graph.add_edges_from(zip(arcs["source"], arcs["target"], strict=True))
    return graph


def risk_factors(model: Model, target: str) -> list[RiskFactor]:
    """The target's causes, the nearest first. Past MOST_FACTORS the rest are left out, from the paths too."""
    graph = causal_graph(model)
    settled = nx.ancestors(causal_graph(model, settled_only=True), target)
    distances = nx.shortest_path_length(graph, target=target)
    nearest = sorted(distances.keys() - {target}, key=lambda name: (distances[name], name))[:MOST_FACTORS]
    graph.remove_nodes_from(graph.nodes - {target, *nearest})
    return [
        RiskFactor(
            name=name,
            is_direct=distances[name] == 1,
            paths=list(islice(nx.shortest_simple_paths(graph, name, target), MOST_PATHS)),
            adjust_for=adjustment_set(model.network, name, target),
            is_settled=name in settled,
        )
        for name in nearest
    ]


def adjustment_set(network: Network, cause: str, target: str) -> list[str]:
    """A minimal set that meets Pearl's back-door criterion in the network that answers.

    The cause's parents close every back door. Those are needed that the target reaches, past no other, in
    the moral graph of the two variables' ancestors (Tian, Paz and Pearl 1998).
    """
    doors = set(network.nodes[cause].parents)
    ancestral = nx.ancestors(network.graph, cause) | nx.ancestors(network.graph, target) | {target}
    unvisited_families = ancestral - {cause}
    reached = {target}
    waiting = [target]
    while waiting:
        name = waiting.pop()
        for child in unvisited_families.intersection((name, *network.graph.successors(name))):
            unvisited_families.remove(child)
            members = {child, *network.nodes[child].parents} - reached - {cause}
            reached |= members
            waiting += members - doors
    return sorted(reached & doors)


def markov_blanket(network: Network, name: str) -> list[str]:
    children = set(network.graph.successors(name))
    blanket = children.union(*(network.nodes[member].parents for member in (name, *children))) - {name}
    return [other for other in network.nodes if other in blanket]


def why_answers_differ(network: Network, query: Query, difference: float) -> str:
    """One sentence on observing against intervening."""
    done = " and ".join(map(network.label, query.do))
    if abs(difference) < 1e-9:
        return f"They are equal: seeing {done} tells nothing about the risk beyond its own effect."
    causes = dict.fromkeys(p for name in query.do for p in network.nodes[name].parents if p not in query.do)
    reaches = any(nx.has_path(network.graph, name, query.target) for name in query.do)
    ending = "so only its own effect is left" if reaches else "and in this graph it has no effect of its own"
    listed = ", ".join(map(network.label, causes))
    return f"Seeing {done} is also news about what leads to it ({listed}); setting it is not, {ending}."


def intervention_caveats(model: Model, query: Query) -> list[str]:
    network = model.network
    downstream = set(query.do).union(*(nx.descendants(network.graph, name) for name in query.do))
    upstream = nx.ancestors(network.graph, query.target) | {query.target}
    unsettled = []
    predictive = []
    for source, target, direction, role in model.arcs[["source", "target", "direction", "role"]].to_numpy():
        on_path = source in downstream and target in upstream
        arc = f"{network.label(source)} → {network.label(target)}"
        if direction == UNSETTLED and (on_path or source in query.do or target in query.do):
            unsettled.append(arc)
        if role == PREDICTIVE and on_path:
            predictive.append(arc)
    caveats = ["It assumes no hidden confounding: that every common cause is in the network."]
    if model.directions is None:
        caveats.append("It takes every arc to be a cause, which the network's file does not say.")
    if unsettled:
        caveats.append(f"It rests on arcs whose direction is unsettled: {'; '.join(unsettled)}.")
    if predictive:
        caveats.append(
            f"It rests on arcs that predict but were not found to be causal: {'; '.join(predictive)}."
        )
    for name in query.do:
        if caveat := _thin_support(network, query, name):
            caveats.append(caveat)
    return caveats


def _thin_support(network: Network, query: Query, name: str) -> str:
    node = network.nodes[name]
    findings = query.all_observed().see
    if node.counts is None:
        return ""
    states = [
        findings.get(parent, np.ones(size, bool))
        for parent, size in zip(node.parents, node.counts.shape, strict=False)
    ]
    alike = node.counts[np.ix_(*states)].reshape(-1, node.counts.shape[-1])
    state = int(query.do[name].argmax())
    had = alike[:, state]
    setting = f"{node.variable.label} {node.variable.states[state]}"
    if had.sum() < FEW_PATIENTS:
        few = f"Only {had.sum()}" if had.sum() else "No"
        return f"{few} such patient(s) had {setting}, so this is an extrapolation."
    if (share := alike[had == 0].sum() / alike.sum()) > UNSEEN_SHARE:
        return f"{share:.0%} of such patients are of a kind that never had {setting}: partly extrapolated."
    return ""
