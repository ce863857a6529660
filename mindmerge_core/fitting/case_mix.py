"""Carrying a network's predictors over to another population. The graph and the bands stay as they are."""

from dataclasses import replace

import numpy as np
from scipy.optimize import brentq
from scipy.special import logit

from mindmerge_core.fitting.counts import count_family
from mindmerge_core.fitting.gibbs import make_layout, split_tables, sweep
from mindmerge_core.fitting.tables import BURN_IN, SWEEPS
from mindmerge_core.network.inference import joint_with_event, probability
from mindmerge_core.network.network import Network
from mindmerge_core.network.node import Node
from mindmerge_core.network.query import make_query

# Each row of a table starts from its old shares, which weigh as much as this many of the new patients.
CARRIED_PATIENTS = 10
# A tilt of 1 moves a variable's shares from those of all patients to those of the patients with the outcome.
MOST_TILT = 0.5


def recounted(network: Network, codes: np.ndarray, seed: int) -> tuple[Network, np.ndarray]:
    """The network with its predictors' tables fitted to `codes[variable, row]` by stochastic EM, and the
    number of patients expected in each row of the outcome's table.

    A variable that was never measured keeps its table.
    """
    assert network.outcome
    nodes = list(network.nodes.values())
    position = {name: number for number, name in enumerate(network.nodes)}
    outcome = position[network.outcome.name]
    parents = [[position[parent] for parent in node.parents] for node in nodes]
    arity = np.array([len(node.variable.states) for node in nodes])
    measured = [child for child in range(len(nodes)) if child != outcome and (codes[child] >= 0).any()]
    layout = make_layout(parents, arity)
    blank = np.ascontiguousarray(codes.T < 0)
    filled = np.where(blank, network.sample(len(blank), seed).T, codes.T).astype(np.uint8, order="C")
    random = np.random.default_rng([seed, 11])
    tables = [node.table for node in nodes]
    # The outcome's table is not right here yet, so it has no say in the blanks.
    tables[outcome] = np.ones_like(tables[outcome])
    total = np.zeros(layout.starts[-1])
    for number in range(SWEEPS):
        flat_tables = np.concatenate([table.ravel() for table in tables])
        flat_counts = sweep(layout, flat_tables, filled, blank, random.random(blank.sum()))
        counts = split_tables(layout, flat_counts, tables)
        for child in measured:
            tables[child] = _blended(nodes[child], counts[child])
        if number >= BURN_IN:
            total += flat_counts
    expected = split_tables(layout, total / (SWEEPS - BURN_IN), tables)
    for child in measured:
        node = nodes[child]
        seen = count_family(codes, [*parents[child], child], arity)
        # Where a parent was never measured, only the old patients tell the rows apart.
        counted = seen if seen.any() else node.counts
        nodes[child] = replace(node, table=_blended(node, expected[child]), counts=counted)
    return replace(network, nodes={node.name: node for node in nodes}), expected[outcome].sum(axis=-1)


def _blended(old: Node, counts: np.ndarray) -> np.ndarray:
    return (counts + CARRIED_PATIENTS * old.table) / (counts.sum(axis=-1, keepdims=True) + CARRIED_PATIENTS)


def with_average_risk(network: Network, average: float, measured: list[str]) -> Network:
    """The network with the `measured` predictors tilted to their riskier or safer states, to this average.

    A graph leaves out weak dependences, so fitted tables alone miss the average by a little. No risk of a
    patient with all findings changes.
    """
    query = make_query(network)
    joint = joint_with_event(network, query)
    log_odds = {name: logit(joint[name][1] / joint[name].sum(axis=0)) for name in measured}

    def tilted(tilt: float) -> Network:
        nodes = dict(network.nodes)
        for name in measured:
            weights = nodes[name].table * np.exp(tilt * log_odds[name])
            nodes[name] = replace(nodes[name], table=weights / weights.sum(axis=-1, keepdims=True))
        return replace(network, nodes=nodes)

    def gap(tilt: float) -> float:
        return probability(tilted(tilt), query) - average

    if gap(-MOST_TILT) * gap(MOST_TILT) >= 0:
        return tilted(min((0.0, -MOST_TILT, MOST_TILT), key=lambda tilt: abs(gap(tilt))))
    return tilted(brentq(gap, -MOST_TILT, MOST_TILT, xtol=1e-5))
