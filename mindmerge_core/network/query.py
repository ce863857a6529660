"""A query to the network: a target, what was seen and what was done, as sets of states."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from mindmerge_core.errors import InputError
from mindmerge_core.network.network import Network
from mindmerge_core.variables.cells import level_key

Findings = Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class Query:
    """Each array flags the states of its variable."""

    target: str
    event: np.ndarray
    see: dict[str, np.ndarray] = field(default_factory=dict)
    do: dict[str, np.ndarray] = field(default_factory=dict)

    def without_findings(self) -> "Query":
        return Query(self.target, self.event)

    def without_interventions(self) -> "Query":
        return replace(self, do={})

    def all_observed(self) -> "Query":
        return replace(self, see={**self.see, **self.do}, do={})


def make_query(
    network: Network, see: Findings | None = None, do: Findings | None = None, target: Findings | None = None
) -> Query:
    """Turn findings in the user's terms into a query. A finding of None or NaN is unknown."""
    seen = _by_own_name(network, see)
    done = _by_own_name(network, do)
    if both := seen.keys() & done.keys():
        raise InputError(f"{min(both)} is both observed and intervened on. Choose one.")
    is_male = sex_is_male(network, seen)
    if target is None:
        if network.outcome is None:
            raise InputError("This network has no outcome. Name a target variable and its state.")
        target = {network.outcome.name: network.outcome.event}
    if not isinstance(target, Mapping) or len(targets := _by_own_name(network, target)) != 1:
        raise InputError("The target must be one variable and its state.")

    def states(findings: Findings) -> dict[str, np.ndarray]:
        return {name: network.variable(name).states_of(value, is_male) for name, value in findings.items()}

    ((name, event),) = states(targets).items()
    if name in seen or name in done:
        raise InputError(f"{name} is the target, so it can't also be a finding.")
    query = Query(name, event, states(seen), states(done))
    for name, allowed in query.do.items():
        variable = network.variable(name)
        if variable.is_fixed:
            raise InputError(f"Nobody can intervene on {variable.label.lower()}. Observe it instead.")
        if allowed.sum() > 1:
            choices = "; ".join(np.array(variable.states)[allowed])
            raise InputError(f"An intervention sets one state of {variable.label}. Choose from: {choices}.")
    return query


def _by_own_name(network: Network, findings: Findings | None) -> dict[str, Any]:
    named = {}
    for name, value in (findings or {}).items():
        own = network.variable(name).name
        if own in named:
            raise InputError(f"There are two findings for {own}.")
        if not (
            value is None or value is pd.NA or (isinstance(value, float | np.floating) and np.isnan(value))
        ):
            named[own] = value
    return named


def sex_is_male(network: Network, seen: Findings) -> bool | None:
    """None unless a finding settles the patient's sex."""
    for name, value in seen.items():
        variable = network.variable(name)
        if variable.gives_sex:
            keys = [level_key(state) for state in np.array(variable.states)[variable.states_of(value)]]
            return keys == ["m"] if keys in (["m"], ["f"]) else None
    return None
