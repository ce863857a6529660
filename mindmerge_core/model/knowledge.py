"""Prior knowledge about a cohort's variables: what the user states, and what always holds."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from math import prod
from typing import Literal

import networkx as nx
import numpy as np

from mindmerge_core.discovery.constraints import MAX_PARENTS, MAX_TABLE_CELLS, Arc, Constraints
from mindmerge_core.errors import InputError
from mindmerge_core.variables.outcome import Outcome
from mindmerge_core.variables.variable import Variable

Edit = Literal["forbid", "require", "unlink", "release"]


@dataclass(frozen=True)
class Knowledge:
    """What is known before looking at the data.

    `tiers` run from earliest to latest: no arc goes from a later tier to an earlier one, and a variable in
    no tier is free. `forbidden` and `required` hold (source, target) pairs.
    """

    tiers: Sequence[Sequence[str]] = ()
    forbidden: Sequence[Arc] = ()
    required: Sequence[Arc] = ()
    max_parents: int | None = None

    def __post_init__(self) -> None:
        arcs = (*self.forbidden, *self.required)
        if not all(map(_is_list_of_names, (*self.tiers, *arcs))) or any(len(arc) != 2 for arc in arcs):
            raise InputError("Give arcs as a list of (source, target) pairs, and tiers as a list of lists.")

    def check_names(self, names: Sequence[str]) -> None:
        named = {name for group in (*self.tiers, *self.forbidden, *self.required) for name in group}
        if unknown := sorted(named - set(names)):
            raise InputError(f"Prior knowledge names {unknown[0]!r}, which is not a variable of the network.")

    def constraints(self, names: Sequence[str], arity: np.ndarray) -> Constraints:
        self.check_names(names)
        if self.max_parents is not None and self.max_parents < 1:
            raise InputError(f"The parent limit must be 1 or more, not {self.max_parents}.")
        index = {name: position for position, name in enumerate(names)}
        allowed = ~np.eye(len(names), dtype=bool) & ~self._against_tiers(index)
        for source, target in self.forbidden:
            allowed[index[source], index[target]] = False
        max_parents = min(self.max_parents or MAX_PARENTS, MAX_PARENTS)
        required = self._required(index, allowed)
        _check_required_families(required, names, arity, max_parents)
        varies = arity > 1
        allowed &= np.outer(varies, varies) & ~required.T
        return Constraints(allowed | required, required, max_parents)

    def _against_tiers(self, index: dict[str, int]) -> np.ndarray:
        rank = np.full(len(index), np.nan)
        for number, tier in enumerate(self.tiers):
            for name in tier:
                if rank[index[name]] < number:
                    raise InputError(f"{name!r} is in two tiers.")
                rank[index[name]] = number
        return rank[:, None] > rank[None, :]

    def _required(self, index: dict[str, int], allowed: np.ndarray) -> np.ndarray:
        graph = nx.DiGraph([tuple(arc) for arc in self.required])
        if not nx.is_directed_acyclic_graph(graph):
            cycle = [source for source, _ in nx.find_cycle(graph)]
            raise InputError(f"The required arcs form a cycle: {' → '.join([*cycle, cycle[0]])}.")
        required = np.zeros_like(allowed)
        for source, target in graph.edges:
            if not allowed[index[source], index[target]]:
                raise InputError(f"{source} → {target} is required, but also forbidden or against the tiers.")
            required[index[source], index[target]] = True
        return required


def _is_list_of_names(group: object) -> bool:
    if isinstance(group, str) or not isinstance(group, Collection):
        return False
    return all(isinstance(name, str) for name in group)


def _check_required_families(
    required: np.ndarray, names: Sequence[str], arity: np.ndarray, max_parents: int
) -> None:
    for child in np.flatnonzero(required.any(axis=0)).tolist():
        parents = required[:, child]
        cells = prod(arity[parents].tolist()) * int(arity[child])
        if cells > MAX_TABLE_CELLS:
            raise InputError(
                f"The required parents of {names[child]!r} would give its table {cells:,} cells; "
                f"the limit is {MAX_TABLE_CELLS:,}."
            )
        if parents.sum() > max_parents:
            raise InputError(
                f"{names[child]!r} has {parents.sum()} required parents, but the limit is {max_parents}."
            )


def clinical_constraints(
    variables: Sequence[Variable], outcome: Outcome | None, knowledge: Knowledge
) -> Constraints:
    """Nothing leaves the outcome. With one, nothing points into age, sex or race unless it is required."""
    names = [variable.name for variable in variables]
    forbidden = set()
    if outcome:
        if any(source == outcome.name for source, _ in knowledge.required):
            raise InputError(f"No arc can leave the outcome, {outcome.name}: it happens last.")
        fixed = [v.name for v in variables if v.is_fixed and v.name != outcome.name]
        forbidden = {(name, target) for target in fixed for name in names}
        forbidden -= {(source, target) for source, target in knowledge.required}
        forbidden |= {(outcome.name, name) for name in names}
    arity = np.array([len(variable.states) for variable in variables])
    return replace(knowledge, forbidden=[*knowledge.forbidden, *forbidden]).constraints(names, arity)


def edited(knowledge: Knowledge, edit: Edit, arc: Arc) -> Knowledge:
    """The knowledge with one more statement, which replaces any that it contradicts.

    "unlink" forbids both directions, and "release" withdraws what was said of the arc.
    """
    if arc[0] == arc[1]:
        raise InputError("An arc joins two different variables.")
    reverse = (arc[1], arc[0])
    forbidden = _without(knowledge.forbidden, arc)
    required = _without(knowledge.required, arc)
    if edit == "forbid":
        forbidden.append(arc)
    elif edit == "require":
        required = [*_without(required, reverse), arc]
    elif edit == "unlink":
        forbidden += [arc, reverse]
        required = _without(required, reverse)
    return replace(knowledge, forbidden=tuple(dict.fromkeys(forbidden)), required=tuple(required))


def with_edits(knowledge: Knowledge, before: Knowledge, after: Knowledge) -> Knowledge:
    """The knowledge with the statements on arcs that `after` adds to `before`."""
    for arc in after.forbidden:
        if arc not in before.forbidden:
            knowledge = edited(knowledge, "forbid", arc)
    for arc in after.required:
        if arc not in before.required:
            knowledge = edited(knowledge, "require", arc)
    return knowledge


def _without(arcs: Sequence[Arc], unwanted: Arc) -> list[Arc]:
    return [(source, target) for source, target in arcs if (source, target) != unwanted]


def about(knowledge: Knowledge, names: Sequence[str]) -> Knowledge:
    """The part of the knowledge that concerns these variables."""
    known = set(names)
    return replace(
        knowledge,
        tiers=tuple(tuple(name for name in tier if name in known) for tier in knowledge.tiers),
        forbidden=tuple((s, t) for s, t in knowledge.forbidden if {s, t} <= known),
        required=tuple((s, t) for s, t in knowledge.required if {s, t} <= known),
    )
