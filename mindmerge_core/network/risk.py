"""A risk with its 95% interval, by the delta method.

The interval reflects the sampling error of the tables. It takes the graph and the bands as given.
"""

from dataclasses import dataclass
from math import sqrt

import numpy as np

from mindmerge_core.measures.estimate import Z_95, share_estimate
from mindmerge_core.network.inference import Product, solve
from mindmerge_core.network.network import Network
from mindmerge_core.network.node import Node, prior_weight
from mindmerge_core.network.query import Query


@dataclass(frozen=True)
class Risk:
    """A probability with its 95% interval.

    Attributes
    ----------
    value : float
        The probability, from 0 to 1.
    low : float or None
        The interval's lower end. None where there is no interval, as for a network without counts.
    high : float or None
        Its upper end.
    """

    value: float
    low: float | None = None
    high: float | None = None


def risk(network: Network, query: Query) -> Risk:
    value, gradients = _with_gradients(network, query)
    if not network.has_counts:
        return Risk(value)
    if not 0 < value < 1:
        return Risk(value, value, value)
    spread = Z_95 * sqrt(_variance(network, gradients))
    return Risk(*share_estimate(value, spread))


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
        window = tuple(_states_in_play(product, member) for member in (*node.parents, name))
        gradients[name] = _by_parameters(network, node, gradient.reshape(node.table[window].shape), window)
    return value, gradients


def _states_in_play(product: Product, name: str) -> slice:
    if name not in product.known:
        return slice(None)
    state = int(product.known[name][0])
    return slice(state, state + 1)


def _by_parameters(
    network: Network, node: Node, gradient: np.ndarray, window: tuple[slice, ...]
) -> np.ndarray:
    if node.logistic is None:
        by_cell = np.zeros(node.table.shape)
        by_cell[window] = gradient
        return by_cell
    assert network.outcome
    signs = np.where(np.array(node.variable.states) == network.outcome.event, 1.0, -1.0)[window[-1]]
    rows = node.table[window[:-1]]
    by_log_odds = gradient @ signs * rows[..., 0] * rows[..., 1]
    return node.logistic.chain(by_log_odds, window[:-1], node.table.shape[:-1])


def _variance(network: Network, gradients: dict[str, np.ndarray]) -> float:
    total = 0.0
    for name, gradient in gradients.items():
        node = network.nodes[name]
        if node.logistic:
            total += gradient @ node.logistic.covariance @ gradient
        elif node.counts is not None:
            # Each row is a multinomial sample of the patients observed in it; imputed ones don't count.
            centred = gradient - (gradient * node.table).sum(axis=-1, keepdims=True)
            sizes = node.counts.sum(axis=-1) + prior_weight(node.table.shape[-1])
            total += ((centred**2 * node.table).sum(axis=-1) / sizes).sum()
    return max(float(total), 0.0)
