"""A query to the network: a target, what was seen and what was done, as sets of states."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from mindmerge_core.errors import InputError
from mindmerge_core.network.network import Network
from mindmerge_core.runtime.checks import as_dict
from mindmerge_core.variables.finding_reader import Allowed, Verdict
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
    """Turn findings in the user's terms into a query. A blank finding, such as None or "n/a", is unknown."""
    seen = _by_variable(network, see)
    done = _by_variable(network, do)
    if both := seen.keys() & done.keys():
        raise InputError(f"{min(both)} is both observed and intervened on. Choose one.")
    sexes = known_sexes(network, seen)

    def states(findings: Mapping[str, Allowed]) -> dict[str, np.ndarray]:
        return {name: allowed.given(*sexes)[:, 0] for name, allowed in findings.items()}

    ((name, event),) = states(_one_target(network, target)).items()
    if name in seen or name in done:
        raise InputError(f"{name} is the target, so it can't also be a finding.")
    query = Query(name, event, states(seen), states(done))
    for name, allowed in query.do.items():
        _check_intervention(network.variable(name), allowed)
    return query


def _one_target(network: Network, target: Findings | None) -> dict[str, Allowed]:
    if target is None:
        if network.outcome is None:
            raise InputError("This network has no outcome. Name a target variable and its state.")
        target = {network.outcome.name: network.outcome.event}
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


def _by_variable(network: Network, findings: Findings | None) -> dict[str, Allowed]:
    """The findings that are not blank, under the network's names for their variables."""
    named = {}
    for written, value in as_dict("findings", findings).items():
        variable = network.variable(written)
        if variable.name in named:
            raise InputError(f"There are two findings for {variable.name}.")
        allowed = variable.allowed_by(value)
        if allowed.verdicts[0] != Verdict.BLANK:
            named[variable.name] = allowed
    return named


def known_sexes(network: Network, seen: Mapping[str, Allowed]) -> tuple[np.ndarray, np.ndarray]:
    """Flags the patients whose findings say woman, and those whose findings say man."""
    is_female = is_male = np.zeros(1, bool)
    for name, allowed in seen.items():
        if (variable := network.variable(name)).gives_sex:
            says_female, says_male = variable.sexes(allowed)
            is_female = is_female | says_female
            is_male = is_male | says_male
    return is_female & ~is_male, is_male & ~is_female


def sex_is_male(network: Network, seen: Findings) -> bool | None:
    """None unless a finding settles the patient's sex."""
    of_sex = {name: value for name, value in seen.items() if network.variable(name).gives_sex}
    is_female, is_male = known_sexes(network, _by_variable(network, of_sex))
    return bool(is_male[0]) if is_female[0] or is_male[0] else None
