"""Exact answers: a network's tables, cut by interventions and weighted by evidence, handed to elimination."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from mindmerge_core.errors import InputError
from mindmerge_core.network.elimination import ROWS, Contraction, Factor, contract, plan
from mindmerge_core.network.network import Network
from mindmerge_core.network.query import Query

# Rows of a batch are grouped by which variables of the tables this large they have.
_LARGE_TABLE = 2000
# More variables than these would make groups too small to pay for their plans.
_MOST_PATTERNS = 10
_CELLS_AT_ONCE = 1 << 22


class ImpossibleFindings(InputError):
    def __init__(self) -> None:
        super().__init__("These findings can't occur together in this network.")


@dataclass(frozen=True)
class Product:
    """The factors of one query. Those of the tables come first, in the order of `tables`."""

    factors: list[Factor]
    tables: list[str]
    known: dict[str, np.ndarray]  # variable -> its one state in each row; such an axis is indexed away
    likelihoods: dict[str, int]  # variable -> the position of the factor that weights its states


def assemble(
    network: Network,
    wanted: Iterable[str],
    evidence: Mapping[str, np.ndarray],
    do: Mapping[str, np.ndarray],
    n_rows: int = 1,
) -> Product:
    """`evidence` flags `[state, row]`. The `wanted` variables keep their axes.

    Only they, the evidence and their ancestors matter: every other table sums to one.
    """
    wanted = dict.fromkeys(wanted)
    needed = _with_ancestors(network, [*wanted, *evidence], do)
    allowed = dict(evidence)
    for name in do:
        if name in needed:
            allowed[name] = np.repeat(do[name][:, None], n_rows, axis=1)
    known = {
        name: flags.argmax(axis=0)
        for name, flags in allowed.items()
        if name not in wanted and (flags.sum(axis=0) == 1).all()
    }
    tables = [name for name in network.nodes if name in needed and name not in do]
    factors = [_table_factor(network, name, known) for name in tables]
    likelihoods = {}
    for name in network.nodes:
        if name not in known and (name in allowed or name in wanted):
            likelihoods[name] = len(factors)
            if name in allowed:
                factors.append(Factor(allowed[name].astype(float), (name, ROWS)))
            else:
                factors.append(Factor(np.ones(network.nodes[name].table.shape[-1]), (name,)))
    factors.append(Factor(np.ones(n_rows), (ROWS,)))
    return Product(factors, tables, known, likelihoods)


def _with_ancestors(network: Network, names: list[str], cut: Collection[str]) -> set[str]:
    """In the graph without the arcs into `cut`."""
    reached = set()
    waiting = list(names)
    while waiting:
        name = waiting.pop()
        if name not in reached:
            reached.add(name)
            if name not in cut:
                waiting.extend(network.nodes[name].parents)
    return reached


def _table_factor(network: Network, name: str, known: Mapping[str, np.ndarray]) -> Factor:
    node = network.nodes[name]
    family = (*node.parents, name)
    free = [axis for axis, member in enumerate(family) if member not in known]
    fixed = [axis for axis, member in enumerate(family) if member in known]
    if not fixed:
        return Factor(node.table, family)
    index: tuple[Any, ...] = (..., *(known[family[i]] for i in fixed))
    values = node.table.transpose(free + fixed)[index]
    return Factor(values, (*(family[i] for i in free), ROWS))


def _one_row(query: Query) -> dict[str, np.ndarray]:
    return {name: flags[:, None] for name, flags in query.see.items()}


def solve(network: Network, query: Query, also: Iterable[str] = ()) -> tuple[Product, Contraction]:
    """The contraction's result is proportional to P(target, findings), as `[state, 1]`."""
    product = assemble(network, [query.target, *also], _one_row(query), query.do)
    contraction = contract(product.factors, (query.target, ROWS))
    if not contraction.result.sum() > 0:
        raise ImpossibleFindings
    return product, contraction


def probability(network: Network, query: Query) -> float:
    joint = solve(network, query)[1].result[:, 0]
    return float(joint[query.event].sum() / joint.sum())


def joint_with_event(network: Network, query: Query) -> dict[str, np.ndarray]:
    """For each variable of uncertain state: P(state, no event | findings) and P(state, event | findings)."""
    settled = {name for name, flags in {**query.see, **query.do}.items() if flags.sum() == 1}
    product, contraction = solve(network, query, also=(name for name in network.nodes if name not in settled))
    sides = [
        contraction.gradients(flags[:, None] / contraction.result.sum())
        for flags in (~query.event, query.event)
    ]
    return {
        name: np.stack([(side[at] * product.factors[at].values).ravel() for side in sides])
        for name, at in product.likelihoods.items()
    }


def marginals(network: Network, query: Query) -> dict[str, np.ndarray]:
    """Every variable's distribution, given the findings."""
    joint = joint_with_event(network, query)
    found = {**query.see, **query.do}
    return {
        name: joint[name].sum(axis=0) if name in joint else found[name].astype(float)
        for name in network.nodes
    }


def posteriors(network: Network, target: str, evidence: Mapping[str, np.ndarray], n_rows: int) -> np.ndarray:
    """`[row, state]` of the target for a batch of `[state, row]` evidence; NaN where a row is impossible."""
    result = np.empty((n_rows, network.nodes[target].table.shape[-1]))
    for group in _alike_rows(network, evidence, n_rows):
        in_group = {name: flags[:, group] for name, flags in evidence.items()}
        informative = {name: flags for name, flags in in_group.items() if not flags.all()}
        at_once = _rows_at_once(network, target, informative) if len(group) > 1 else 1
        for start in range(0, len(group), at_once):
            rows = group[start : start + at_once]
            part = {name: flags[:, start : start + at_once] for name, flags in informative.items()}
            product = assemble(network, [target], part, {}, len(rows))
            joint = contract(product.factors, (target, ROWS)).result
            with np.errstate(invalid="ignore"):
                result[rows] = (joint / joint.sum(axis=0)).T
    return result


def _rows_at_once(network: Network, target: str, evidence: Mapping[str, np.ndarray]) -> int:
    """As many as fit in memory if each variable is as uncertain as in its least certain row."""
    outline = {name: flags[:, [flags.sum(axis=0).argmax()]] for name, flags in evidence.items()}
    factors = assemble(network, [target], outline, {}).factors
    _, intermediate_cells = plan(factors, (target, ROWS))
    input_cells = sum(factor.values.size for factor in factors if ROWS in factor.axes)
    return max(1, _CELLS_AT_ONCE // (intermediate_cells + input_cells))


def _alike_rows(network: Network, evidence: Mapping[str, np.ndarray], n_rows: int) -> list[np.ndarray]:
    """Groups of rows in which the large tables can be indexed by the same variables."""
    if n_rows == 0:
        return []
    large = {
        name
        for node in network.nodes.values()
        if node.table.size > _LARGE_TABLE
        for name in (*node.parents, node.name)
    }
    patterns = [
        evidence[name].sum(axis=0) == 1 for name in network.nodes if name in large and name in evidence
    ]
    varying = sorted((known for known in patterns if not known.all()), key=lambda known: -known.mean())
    labels = np.zeros(n_rows, np.int64)
    for bit, known in enumerate(varying[:_MOST_PATTERNS]):
        labels += known.astype(np.int64) << bit
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)
