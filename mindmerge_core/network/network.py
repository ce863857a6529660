"""The one type that answers every query, whether it was learned or opened from a file."""

from dataclasses import dataclass
from functools import cached_property

import networkx as nx
import numpy as np

from mindmerge_core.network.node import Node
from mindmerge_core.variables.names import find_name
from mindmerge_core.variables.outcome import Outcome
from mindmerge_core.variables.variable import Variable


@dataclass(frozen=True, eq=False)
class Network:
    nodes: dict[str, Node]
    outcome: Outcome | None = None

    @cached_property
    def graph(self) -> "nx.DiGraph[str]":
        graph: nx.DiGraph[str] = nx.DiGraph()
        graph.add_nodes_from(self.nodes)
        graph.add_edges_from((parent, name) for name, node in self.nodes.items() for parent in node.parents)
        return graph

    @property
    def variables(self) -> list[Variable]:
        return [node.variable for node in self.nodes.values()]

    @property
    def outcome_states(self) -> tuple[str, ...]:
        return self.nodes[self.outcome.name].variable.states if self.outcome else ()

    @property
    def adjacency(self) -> np.ndarray:
        return nx.to_numpy_array(self.graph, dtype=bool)

    @property
    def has_counts(self) -> bool:
        return all(node.counts is not None or node.logistic is not None for node in self.nodes.values())

    def variable(self, name: str) -> Variable:
        """The variable that a user means by `name`."""
        return self.nodes[find_name(name, self.nodes, "variable")].variable

    def label(self, name: str) -> str:
        return self.nodes[name].variable.label

    def by_label(self) -> list[str]:
        """The variables' names, in the alphabetical order of their labels."""
        return sorted(self.nodes, key=lambda name: self.label(name).casefold())

    def sample(self, n_rows: int, seed: int) -> np.ndarray:
        """`codes[variable, row]`, drawn from the network."""
        random = np.random.default_rng(seed)
        codes: dict[str, np.ndarray] = {}
        for name in nx.topological_sort(self.graph):
            node = self.nodes[name]
            limits = node.table.cumsum(axis=-1)[tuple(codes[parent] for parent in node.parents)]
            codes[name] = (random.random((n_rows, 1)) >= limits[..., :-1]).sum(axis=1).astype(np.uint8)
        return np.stack([codes[name] for name in self.nodes])
