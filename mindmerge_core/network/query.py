"""A query to the network: a target, what was seen and what was done, as sets of states."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from mindmerge_core.errors import InputError
from mindmerge_core.network.network import Network
from mindmerge_core.runtime.checks import as_dict
from mindmerge_core.variables.cells import level_key
from mindmerge_core.variables.variable import Variable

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
    seen = _by_variable(network, see)
    done = _by_variable(network, do)
    if both := seen.keys() & done.keys():
        raise InputError(f"{min(both)} is both observed and intervened on. Choose one.")
    is_male = sex_is_male(network, seen)

    def states(findings: Findings) -> dict[str, np.ndarray]:
        return {name: network.variable(name).states_of(value, is_male) for name, value in findings.items()}

    ((name, event),) = states(_one_target(network, target)).items()
    if name in seen or name in done:
        raise InputError(f"{name} is the target, so it can't also be a finding.")
    query = Query(name, event, states(seen), states(done))
    for name, allowed in query.do.items():
        _check_intervention(network.variable(name), allowed)
    return query


def _one_target(network: Network, target: Findings | None) -> Findings:
    if target is None:
        if network.outcome is None:
            raise InputError("This network has no outcome. Name a target variable and its state.")
        return {network.outcome.name: network.outcome.event}
    targets = _by_variable(network, target) if isinstance(target, Mapping) else {}
    if len(targets) != 1:
        raise InputError("The target must be one variable and its state.")
    return targets


def _check_intervention(variable: Variable, allowed: np.ndarray) -> None:
    if variable.is_fixed:
        raise InputError(f"Nobody can intervene on {variable.label.lower()}. Observe it instead.")
    if allowed.sum() > 1:
        choices = "; ".join(np.array(variable.states)[allowed])
        raise InputError(f"An intervention sets one state of {variable.label}. Choose from: {choices}.")


def _by_variable(network: Network, findings: Findings | None) -> dict[str, Any]:
    """The known findings, under the network's names for their variables."""
    named = {}
    for written, value in as_dict("findings", findings).items():
        name = network.variable(written).name
        if name in named:
            raise InputError(f"There are two findings for {name}.")
        if not _is_unknown(value):
            named[name] = value
    return named


def _is_unknown(value: Any) -> bool:
    if isinstance(value, float | np.floating):
        return bool(np.isnan(value))
    return value is None or value is pd.NA


def sex_is_male(network: Network, seen: Findings) -> bool | None:
    """None unless a finding settles the patient's sex."""
    for name, value in seen.items():
        variable = network.variable(name)
        if variable.gives_sex:
            keys = [level_key(state) for state in np.array(variable.states)[variable.states_of(value)]]
            return keys == ["m"] if keys in (["m"], ["f"]) else None
    return None
