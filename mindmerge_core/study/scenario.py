"""Findings in the user's own terms."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from mindmerge_core.errors import InputError
from mindmerge_core.model.model import Model
from mindmerge_core.network.query import Query, make_query
from mindmerge_core.variables.variable import Variable


@dataclass(frozen=True)
class Scenario:
    """It outlives the model that it was entered for, so it may not fit the one that it is put to."""

    findings: Mapping[str, Any] = field(default_factory=dict)
    intervened: frozenset[str] = frozenset()
    units: Mapping[str, str] = field(default_factory=dict)  # what each measurement was entered in

    def with_finding(self, variable: Variable, value: Any) -> "Scenario":
        """A value of None makes the variable unknown again."""
        if value is None:
            return self.without(variable.name)
        units = {name: unit for name, unit in self.units.items() if name != variable.name}
        if variable.bands:
            units[variable.name] = variable.bands.unit
        return replace(self, findings={**self.findings, variable.name: value}, units=units)

    def without(self, *names: str) -> "Scenario":
        return Scenario(
            findings={name: value for name, value in self.findings.items() if name not in names},
            intervened=self.intervened.difference(names),
            units={name: unit for name, unit in self.units.items() if name not in names},
        )

    def intervening_on(self, names: Iterable[str]) -> "Scenario":
        return replace(self, intervened=frozenset(names).intersection(self.findings))

    def absent_from(self, model: Model) -> list[str]:
        """The findings for which the model has no variable."""
        return [name for name in self.findings if name not in model.network.nodes]

    def is_in_unit_of(self, variable: Variable) -> bool:
        unit = variable.bands.unit if variable.bands else None
        return self.units.get(variable.name, unit) == unit

    def put_to(self, model: Model) -> "Scenario":
        """The findings that the model has variables for. One that it would misread is refused."""
        absent = self.absent_from(model)
        if done := self.intervened.intersection(absent):
            raise InputError(f"{min(done)} is set, but this model has no such variable.")
        usable = self.without(*absent)
        for name in usable.findings:
            variable = model.network.nodes[name].variable
            if not self.is_in_unit_of(variable):
                unit = self.units[name] or "no known unit"
                raise InputError(
                    f"{variable.label} was entered in {unit}, which is not this model's unit. Enter it again."
                )
        return usable

    def split(self, target: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        """What is seen and what is done. A finding on the target itself waits until the target changes."""
        usable = {name: value for name, value in self.findings.items() if name not in target}
        see = {name: value for name, value in usable.items() if name not in self.intervened}
        return see, {name: value for name, value in usable.items() if name in self.intervened}

    def query(self, model: Model, target: Mapping[str, Any]) -> Query:
        return make_query(model.network, *self.put_to(model).split(target), target)
