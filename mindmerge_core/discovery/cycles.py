"""Ways to turn weighted arcs with cycles into a DAG."""

from math import prod

import numpy as np

from mindmerge_core.discovery.cbamn import cbamn
from mindmerge_core.discovery.constraints import MAX_TABLE_CELLS, Constraints


def break_cycles(
    weights: np.ndarray,
    breaker: str,
    constraints: Constraints,
    arity: np.ndarray,
    lambdas: tuple[float, float],
) -> np.ndarray:
    """A DAG of the required arcs and the weighted ones that the breaker and the constraints leave."""
    weights = np.select([constraints.required, constraints.allowed], [weights.max() + 1, weights], 0)
    if breaker == "cbamn":
        weights = cbamn(weights, *lambdas)
    elif breaker == "dfs":
        weights = np.where(_back_arcs(weights > 0), 0, weights)
    return _strongest_first(weights, constraints, arity)


def _strongest_first(weights: np.ndarray, constraints: Constraints, arity: np.ndarray) -> np.ndarray:
    """Add arcs from the strongest down: one is left out only as the weakest of a cycle or a full family.

    Every breaker ends here, which makes the result acyclic even where a solver stops short.
    """
    d = len(weights)
    priority = np.where(constraints.required, np.inf, weights).ravel()
    dag = np.zeros((d, d), bool)
    reaches = np.eye(d, dtype=bool)
    for arc in np.argsort(-priority, kind="stable")[: np.count_nonzero(priority)]:
        source, target = divmod(arc, d)
        parents = [*arity[dag[:, target]].tolist(), int(arity[source])]
        cells = prod(parents) * int(arity[target])
        fits = len(parents) <= constraints.max_parents and cells <= MAX_TABLE_CELLS
        if fits and not reaches[target, source]:
            dag[source, target] = True
            reaches[reaches[:, source]] |= reaches[target]
    return dag


def _back_arcs(arcs: np.ndarray) -> np.ndarray:
    """Coloured depth-first search: the arcs that lead to a node still on the stack (grey)."""
    white, grey, black = range(3)
    colour = np.full(len(arcs), white)
    back = np.zeros_like(arcs)
    for root in range(len(arcs)):
        stack = [root] if colour[root] == white else []
        while stack:
            node = stack[-1]
            colour[node] = grey
            unseen = np.flatnonzero(arcs[node] & (colour == white))
            if len(unseen):
                stack.append(int(unseen[0]))
            else:
                back[node] = arcs[node] & (colour == grey)
                colour[stack.pop()] = black
    return back
