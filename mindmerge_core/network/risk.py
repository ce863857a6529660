"""A risk with its 95% interval, by the delta method.

The interval reflects the sampling error of the tables. It takes the graph and the bands as given.
"""

from dataclasses import dataclass
from math import sqrt

import numpy as np
from scipy.special import expit, logit

from mindmerge_core.measures.estimate import Z_95
from mindmerge_core.network.inference import solve
from mindmerge_core.network.network import Network
from mindmerge_core.network.node import Node, prior_weight
from mindmerge_core.network.query import Query


@dataclass(frozen=True)
class Risk:
    """`low` and `high` are None for a network that comes without counts."""

    value: float
    low: float | None = None
    high: float | None = None


def risk(network: Network, query: Query) -> Risk:
    value, gradients = _with_gradients(network, query)
    if not network.has_counts:
        return Risk(value)
    if not 0 < value < 1:
        return Risk(value, value, value)
    spread = Z_95 * sqrt(_variance(network, gradients)) / (value * (1 - value))
    return Risk(value, float(expit(logit(value) - spread)), float(expit(logit(value) + spread)))


def effect(network: Network, query: Query) -> Risk:
    """The change of risk that the interventions bring to patients with the observed findings."""
    after, gradients = _with_gradients(network, query)
    before, gradients_before = _with_gradients(network, query.without_interventions())
    if not network.has_counts:
        return Risk(after - before)
    difference = {
        name: np.subtract(gradients.get(name, 0), gradients_before.get(name, 0))
        for name in {**gradients, **gradients_before}
    }
    spread = Z_95 * sqrt(_variance(network, difference))
    return Risk(after - before, max(after - before - spread, -1.0), min(after - before + spread, 1.0))


def _with_gradients(network: Network, query: Query) -> tuple[float, dict[str, np.ndarray]]:
    """The risk, and its derivative by each node's table cells or logistic coefficients."""
    product, contraction = solve(network, query)
    joint = contraction.result
    value = float(joint[query.event].sum() / joint.sum())
    if not network.has_counts:
        return value, {}
    gradients = {}
    by_factor = contraction.gradients((query.event[:, None] - value) / joint.sum())
    for name, gradient in zip(product.tables, by_factor, strict=False):
        node = network.nodes[name]
        states = [
            int(product.known[member][0]) if member in product.known else None
            for member in (*node.parents, name)
        ]
        window = tuple(slice(None) if state is None else slice(state, state + 1) for state in states)
        gradients[name] = _by_parameters(network, node, gradient.reshape(node.table[window].shape), window)
    return value, gradients


def _by_parameters(
    network: Network, node: Node, gradient: np.ndarray, window: tuple[slice, ...]
) -> np.ndarray:
    if node.logistic is None:
        gradients = np.zeros(node.table.shape)
        gradients[window] = gradient
        return gradients
    assert network.outcome
    signs = np.where(np.array(node.variable.states) == network.outcome.event, 1.0, -1.0)[window[-1]]
    rows = node.table[window[:-1]]
    return node.logistic.chain(
        gradient @ signs * rows[..., 0] * rows[..., 1], window[:-1], node.table.shape[:-1]
    )


def _variance(network: Network, gradients: dict[str, np.ndarray]) -> float:
    total = 0.0
    for name, slope in gradients.items():
        node = network.nodes[name]
        if node.logistic:
            total += slope @ node.logistic.covariance @ slope
        elif node.counts is not None:
            # Each row is a multinomial sample of the patients observed in it; imputed ones don't count.
            centred = slope - (slope * node.table).sum(axis=-1, keepdims=True)
            sizes = node.counts.sum(axis=-1) + prior_weight(node.table.shape[-1])
            total += ((centred**2 * node.table).sum(axis=-1) / sizes).sum()
    return max(float(total), 0.0)
