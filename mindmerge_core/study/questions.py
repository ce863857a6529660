"""What a user has asked of a model: the findings in hand, a baseline, and saved scenarios."""

from dataclasses import dataclass, field
from typing import NamedTuple

from mindmerge_core.errors import InputError
from mindmerge_core.study.naming import unused_name
from mindmerge_core.study.scenario import Scenario
from mindmerge_core.variables.cells import tidy

MOST_SAVED = 8
# Of findings without a name. A deleted scenario is always kept.
MOST_SET_ASIDE = 20


class SetAside(NamedTuple):
    """What was cleared, replaced or deleted, and can be brought back."""

    scenario: Scenario
    name: str = ""  # if it was a saved scenario
    baseline: Scenario | None = None  # what was pinned beside it


@dataclass(eq=False)
class Questions:
    """The models that follow from one another share them, so learning again loses none."""

    scenario: Scenario = field(default_factory=Scenario)
    baseline: Scenario | None = None
    saved: dict[str, Scenario] = field(default_factory=dict)
    target: dict[str, str] | None = None  # None leaves it to the model
    set_aside: list[SetAside] = field(default_factory=list)  # the latest last

    def take_up(self, scenario: Scenario, baseline: Scenario | None = None) -> None:
        """Move on to another patient. The last one's baseline leaves with their findings."""
        if self.scenario.findings or self.baseline:
            self._put_aside(SetAside(self.scenario, baseline=self.baseline))
        self.scenario = scenario
        self.baseline = baseline

    def pin(self, baseline: Scenario | None) -> None:
        if self.baseline and self.baseline.findings and self.baseline != baseline:
            self._put_aside(SetAside(self.baseline))
        self.baseline = baseline

    def save(self, name: str) -> str:
        """Keep the findings in hand, and return the name that they got. No other scenario is replaced."""
        name = tidy(name)
        alike = [each for each, saved in self.saved.items() if saved == self.scenario]
        if name in alike:
            return name
        if alike and not name:
            return alike[0]
        return self._add(name or f"Scenario {len(self.saved) + 1}", self.scenario)

    def delete(self, name: str) -> None:
        if name in self.saved:
            self._put_aside(SetAside(self.saved.pop(name), name))

    def bring_back(self, earlier: SetAside) -> None:
        if earlier not in self.set_aside:
            return
        if earlier.name:
            self._add(earlier.name, earlier.scenario)
        self.set_aside.remove(earlier)
        if not earlier.name:
            self.take_up(earlier.scenario, earlier.baseline)

    def _add(self, name: str, scenario: Scenario) -> str:
        if len(self.saved) >= MOST_SAVED:
            raise InputError(f"{MOST_SAVED} scenarios is the limit. Delete one to save another.")
        name = unused_name(name, self.saved)
        self.saved[name] = scenario
        return name

    def _put_aside(self, latest: SetAside) -> None:
        everything = [*(each for each in self.set_aside if each != latest), latest]
        recent = [each for each in everything if not each.name][-MOST_SET_ASIDE:]
        self.set_aside = [each for each in everything if each.name or each in recent]
