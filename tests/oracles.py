"""Slow, plain versions of what the product computes, and small networks to try them on."""

import numpy as np

from mindmerge_core.network.network import Network
from mindmerge_core.network.node import Node
from mindmerge_core.variables.variable import Variable


def network_of(**tables):
    """Each variable is given as (parents, table), with the states no and yes or else s0, s1 and so on."""
    nodes = {}
    for name, (parents, values) in tables.items():
        table = np.array(values, float)
        states = ("no", "yes") if table.shape[-1] == 2 else tuple(f"s{i}" for i in range(table.shape[-1]))
        nodes[name] = Node(Variable(name, states, name), tuple(parents), table)
    return Network(nodes)


def enumerate_risk(network, query):
    """The sum over every joint state. An intervention replaces its variable's table."""
    names = list(network.nodes)
    grid = dict(zip(names, np.indices([len(v.states) for v in network.variables]), strict=True))
    joint = 1.0
    for name, node in network.nodes.items():
        cell = tuple(grid[member] for member in (*node.parents, name))
        joint = joint * (query.do[name][grid[name]] if name in query.do else node.table[cell])
    for name, allowed in query.see.items():
        joint = joint * allowed[grid[name]]
    return (joint * query.event[grid[query.target]]).sum() / joint.sum()


SPRINKLER = network_of(
    cloudy=((), [0.5, 0.5]),
    sprinkler=(["cloudy"], [[0.5, 0.5], [0.9, 0.1]]),
    rain=(["cloudy"], [[0.8, 0.2], [0.2, 0.8]]),
    wet=(["sprinkler", "rain"], [[[1, 0], [0.1, 0.9]], [[0.1, 0.9], [0.01, 0.99]]]),
)
