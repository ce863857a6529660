"""Findings in the user's own terms."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from mindmerge_core.errors import InputError
from mindmerge_core.model.model import Model
from mindmerge_core.network.query import Query, make_query


@dataclass(frozen=True)
class Scenario:
    findings: Mapping[str, Any] = field(default_factory=dict)
    intervened: frozenset[str] = frozenset()

    def with_finding(self, name: str, value: Any) -> "Scenario":
        """A value of None makes the variable unknown again."""
        findings = {key: each for key, each in {**self.findings, name: value}.items() if each is not None}
        return Scenario(findings, self.intervened.intersection(findings))

    def intervening_on(self, names: Iterable[str]) -> "Scenario":
        return Scenario(self.findings, frozenset(names))

    def split(self, target: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        """What is seen and what is done. A finding on the target itself waits until the target changes."""
        usable = {name: value for name, value in self.findings.items() if name not in target}
        see = {name: value for name, value in usable.items() if name not in self.intervened}
        return see, {name: value for name, value in usable.items() if name in self.intervened}

    def query(self, model: Model, target: Mapping[str, Any]) -> Query:
        return make_query(model.network, *self.split(target), target)

    def fits(self, model: Model) -> bool:
        """Whether the model has every variable and state that the findings name."""
        try:
            for name, value in self.findings.items():
                model.network.nodes[name].variable.states_of(value)
        except (KeyError, InputError):
            return False
        return True
