"""Fitting a network's risks to another population by changing only the outcome's table."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.special import expit, logit

from mindmerge_core.errors import InputError
from mindmerge_core.measures.prediction import calibration_line
from mindmerge_core.network.logistic import two_state_table
from mindmerge_core.network.network import Network
from mindmerge_core.network.node import Node

# Blanks are summed out after the table, so one correction of its log odds is not exact.
ROUNDS = 3


def recalibrated(network: Network, risks_of: Callable[[Network], np.ndarray], events: np.ndarray) -> Network:
    """The network whose outcome has the log odds a + b × its own, with a and b fitted to these patients."""
    assert network.outcome
    node = network.nodes[network.outcome.name]
    if len(node.variable.states) != 2:
        raise InputError("Only an outcome with two states can be recalibrated.")
    event = node.variable.states.index(network.outcome.event)
    updated = network
    intercept = 0.0
    slope = 1.0
    for _ in range(ROUNDS):
        shift, scale = calibration_line(events, risks_of(updated))
        if not scale.value > 0:
            raise InputError("The risks don't rise with the outcome there, so recalibration can't help.")
        intercept = shift.value + scale.value * intercept
        slope = scale.value * slope
        influence = np.array([shift.influence, scale.influence])
        changed = _transformed(node, event, intercept, slope, influence @ influence.T)
        updated = replace(network, nodes={**network.nodes, node.name: changed})
    return updated


def _transformed(node: Node, event: int, intercept: float, slope: float, covariance: np.ndarray) -> Node:
    if node.logistic is None:
        risk = expit(intercept + slope * logit(node.table[..., event]))
        return replace(node, table=two_state_table(risk, event))
    constant = np.arange(len(node.logistic.coefficients)) == 0
    coefficients = slope * node.logistic.coefficients
    coefficients[constant] += intercept
    # The intervals widen by the doubt about the correction itself.
    by_line = np.column_stack([constant, coefficients])
    logistic = replace(
        node.logistic,
        coefficients=coefficients,
        covariance=slope**2 * node.logistic.covariance + by_line @ covariance @ by_line.T,
    )
    return replace(node, table=logistic.table(node.table.shape[:-1], event), logistic=logistic)
