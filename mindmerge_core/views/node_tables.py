"""A node's table for reading: a plain one's rows, or a logistic one's odds ratios."""

from collections.abc import Sequence
from math import prod

import numpy as np
import pandas as pd

from mindmerge_core.measures.estimate import Z_95
from mindmerge_core.network.inference import marginals
from mindmerge_core.network.logistic import Logistic
from mindmerge_core.network.network import Network
from mindmerge_core.network.node import Node
from mindmerge_core.network.query import make_query
from mindmerge_core.preparation.encoding import encode
from mindmerge_core.variables.variable import Variable
from mindmerge_core.views import wording
from mindmerge_core.views.tables import MOST_TABLE_ROWS

ODDS_RATIO = "Odds ratio (95% interval)"
# A normal band with a smaller share of the patients would widen every interval beside it.
_SMALLEST_REFERENCE = 0.1


def node_table(network: Network, name: str, patients: pd.DataFrame | None = None) -> pd.DataFrame:
    """`patients` are those that the network was learned from, if they are at hand."""
    node = network.nodes[name]
    parents = [network.nodes[parent].variable for parent in node.parents]
    if node.logistic is None:
        return _first_rows(node, parents)
    shares = marginals(network, make_query(network))
    table = _odds_ratios(node.logistic, parents, [shares[parent] for parent in node.parents])
    if patients is None:
        by_state = [wording.percent(share) for parent in node.parents for share in shares[parent]]
        table.insert(2, "Share of patients", ["", *by_state])
        return table
    sizes, events = _counts(network, node, patients)
    table.insert(2, "Patients", [f"{size:,}" for size in sizes])
    table.insert(3, "With the outcome", [f"{count:,}" for count in events])
    table.loc[sizes == 0, ODDS_RATIO] = "no patients"
    return table


def node_note(node: Node) -> str:
    """How to read its table."""
    if node.logistic is None:
        is_cut = node.table[..., 0].size > MOST_TABLE_ROWS
        return f"The first {MOST_TABLE_ROWS} rows. An XMLBIF export has them all." if is_cut else ""
    note = "A penalised logistic model generates the table, so the odds ratios are drawn towards 1."
    if len(node.parents) > 1:
        note += " Each holds the other parents fixed."
    if node.logistic.has_interactions:
        note += " The model has interactions too, over which these are averaged."
    return f"{note} They describe prediction, not the effect of a treatment."


def _odds_ratios(logistic: Logistic, parents: list[Variable], shares: list[np.ndarray]) -> pd.DataFrame:
    average = _mean_design(logistic, shares)
    at_references = average
    rows = []
    for axis, parent in enumerate(parents):
        designs = [
            _mean_design(logistic, [*shares[:axis], certain, *shares[axis + 1 :]])
            for certain in np.eye(len(parent.states))
        ]
        reference = _reference(parent, shares[axis])
        at_references = at_references + designs[reference] - average
        for number, state in enumerate(parent.states):
            contrast = designs[number] - designs[reference]
            ratio = "1 (reference)" if number == reference else _odds_ratio(logistic, contrast)
            rows.append((parent.label, state, contrast @ logistic.coefficients, ratio))
    intercept = ("(intercept)", "", at_references @ logistic.coefficients, "")
    table = pd.DataFrame([intercept, *rows], columns=["Parent", "State", "Coefficient", ODDS_RATIO])
    return table.assign(Coefficient=table["Coefficient"].map("{:z.2f}".format))


def _mean_design(logistic: Logistic, shares: Sequence[np.ndarray]) -> np.ndarray:
    """How often each coefficient is switched on, if the parents take their states with these shares."""
    blocks = [np.ravel(prod(np.ix_(*(shares[axis] for axis in term)))) for term in logistic.terms]
    return np.concatenate(blocks)


def _reference(parent: Variable, shares: np.ndarray) -> int:
    """The commonest normal band, or else the commonest state."""
    normal = np.where(parent.state_sets().get("normal", False), shares, 0)
    return int(np.argmax(normal if normal.max() >= _SMALLEST_REFERENCE else shares))


def _odds_ratio(logistic: Logistic, contrast: np.ndarray) -> str:
    spread = Z_95 * np.sqrt(contrast @ logistic.covariance @ contrast)
    return wording.estimate(np.exp(contrast @ logistic.coefficients + [0, -spread, spread]), 2)


def _counts(network: Network, node: Node, patients: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The patients and their events: all with a known outcome, then those seen in each parent's states."""
    assert network.outcome
    codes = dict(zip(network.nodes, encode(network.variables, patients), strict=True))
    known = codes[node.name] >= 0
    had_event = codes[node.name] == node.variable.states.index(network.outcome.event)
    groups = [known]
    for parent, n_states in zip(node.parents, node.table.shape, strict=False):
        groups += [known & (codes[parent] == state) for state in range(n_states)]
    return np.sum(groups, axis=1), np.sum(groups & had_event, axis=1)


def _first_rows(node: Node, parents: list[Variable]) -> pd.DataFrame:
    chances = node.table.reshape(-1, node.table.shape[-1])[:MOST_TABLE_ROWS]
    states = np.unravel_index(np.arange(len(chances)), node.table.shape[:-1]) if parents else ()
    columns = {
        parent.label: np.array(parent.states)[codes] for parent, codes in zip(parents, states, strict=True)
    }
    for state, chance in zip(node.variable.states, chances.T, strict=True):
        columns[f"P({state})"] = chance.round(3)
    if node.counts is not None:
        columns["Patients seen"] = node.counts.sum(axis=-1).ravel()[: len(chances)]
    return pd.DataFrame(columns)
