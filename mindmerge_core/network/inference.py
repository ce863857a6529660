"""Exact answers: a network's tables, cut by interventions and weighted by evidence, handed to elimination."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from mindmerge_core.errors import InputError
from mindmerge_core.network.elimination import ROWS, Contraction, Factor, contract, plan
from mindmerge_core.network.network import Network
from mindmerge_core.network.query import Query

# Rows of a batch are grouped by which variables of the tables this large they have.
_LARGE_TABLE = 2000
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
    needed = set()
    waiting = [*wanted, *evidence]
    while waiting:
        if (name := waiting.pop()) not in needed:
            needed.add(name)
            waiting += () if name in do else network.nodes[name].parents
    allowed = {
        **evidence,
        **{name: np.repeat(do[name][:, None], n_rows, axis=1) for name in do if name in needed},
    }
    known = {
        n: flags.argmax(axis=0)
        for n, flags in allowed.items()
        if n not in wanted and (flags.sum(axis=0) == 1).all()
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
    return Product([*factors, Factor(np.ones(n_rows), (ROWS,))], tables, known, likelihoods)


def _table_factor(network: Network, name: str, known: Mapping[str, np.ndarray]) -> Factor:
    node = network.nodes[name]
    family = (*node.parents, name)
    free, fixed = (
        [i for i, member in enumerate(family) if (member in known) == side] for side in (False, True)
    )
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
        informative = {
            name: flags for name, all_rows in evidence.items() if not (flags := all_rows[:, group]).all()
        }
        rows = np.arange(len(group))
        at_once = len(group)
        if len(group) > 1:
            # The plan is made for the group's least complete row and its most, which is what the group needs.
            outline = {name: flags[:, [flags.sum(axis=0).argmax()]] for name, flags in informative.items()}
            factors = assemble(network, [target], outline, {}).factors
            cells = plan(factors, (target, ROWS))[1] + sum(f.values.size for f in factors if ROWS in f.axes)
            at_once = max(1, _CELLS_AT_ONCE // cells)
        for chunk in np.split(rows, range(at_once, len(rows), at_once)):
            part = {name: flags[:, chunk[0] : chunk[-1] + 1] for name, flags in informative.items()}
            joint = contract(assemble(network, [target], part, {}, len(chunk)).factors, (target, ROWS)).result
            with np.errstate(invalid="ignore"):
                result[group[chunk]] = (joint / joint.sum(axis=0)).T
    return result


def _alike_rows(network: Network, evidence: Mapping[str, np.ndarray], n_rows: int) -> list[np.ndarray]:
    """Groups of rows in which the large tables can be indexed by the same variables."""
    large = {
        name
        for node in network.nodes.values()
        if node.table.size > _LARGE_TABLE
        for name in (*node.parents, node.name)
    }
    patterns = [
        evidence[name].sum(axis=0) == 1 for name in network.nodes if name in large and name in evidence
    ]
    if not patterns:
        return [np.arange(n_rows)] if n_rows else []
    # More patterns than these would make groups too small to pay for their plans.
    patterns.sort(key=lambda known: -known.mean())
    labels = sum(
        known.astype(np.int64) << bit for bit, known in enumerate([k for k in patterns if not k.all()][:10])
    )
    labels = np.broadcast_to(labels, n_rows)
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1) if n_rows else []
