"""Prior knowledge about a cohort's variables: what always holds, and the user's edits."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from mindmerge_core.discovery.constraints import Arc, Constraints, Knowledge
from mindmerge_core.errors import InputError
from mindmerge_core.variables.variable import Outcome, Variable

Edit = Literal["forbid", "require", "unlink", "release"]


def clinical_constraints(
    variables: Sequence[Variable], outcome: Outcome | None, knowledge: Knowledge
) -> Constraints:
    """Nothing leaves the outcome. With one, nothing points into age, sex or race unless it is required."""
    names, forbidden = [variable.name for variable in variables], set()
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
    both = [arc, (arc[1], arc[0])]
    forbidden = [(s, t) for s, t in knowledge.forbidden if (s, t) != arc]
    required = [
        (s, t) for s, t in knowledge.required if (s, t) not in both[: 1 + (edit in ("require", "unlink"))]
    ]
    forbidden += {"forbid": [arc], "unlink": both}.get(edit, [])
    required += [arc] * (edit == "require")
    return replace(knowledge, forbidden=tuple(dict.fromkeys(forbidden)), required=tuple(required))


def about(knowledge: Knowledge, names: Sequence[str]) -> Knowledge:
    """The part of the knowledge that concerns these variables."""
    known = set(names)
    return replace(
        knowledge,
        tiers=tuple(tuple(name for name in tier if name in known) for tier in knowledge.tiers),
        forbidden=tuple((s, t) for s, t in knowledge.forbidden if {s, t} <= known),
        required=tuple((s, t) for s, t in knowledge.required if {s, t} <= known),
    )
