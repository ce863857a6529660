"""A cohort, with all that is needed to learn a model from it."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from mindmerge_core.cohort.cohort import Cohort
from mindmerge_core.discovery.settings import Settings
from mindmerge_core.model.knowledge import Knowledge, about, with_edits
from mindmerge_core.model.model import Model
from mindmerge_core.preparation.choices import Choices
from mindmerge_core.preparation.plan import Plan, make_plan
from mindmerge_core.runtime.runner import Runner

# Each field of `Choices`, as the user knows it.
_CHOICES = {
    "outcome": "the outcome",
    "event": "the outcome",
    "include": "the columns",
    "exclude": "the columns",
    "read_as": "the columns",
    "units": "the units",
    "limits": "the band limits",
    "pinned": "the variables to keep",
}
_LABELS = {"window": "the time window", "population": "the population"}


@dataclass(frozen=True, eq=False)
class Recipe:
    cohort: Cohort
    choices: Choices = field(default_factory=Choices)
    settings: Settings = field(default_factory=Settings)
    knowledge: Knowledge = field(default_factory=Knowledge)

    @cached_property
    def plan(self) -> Plan:
        return make_plan(self.cohort, self.choices)

    @property
    def usable_knowledge(self) -> Knowledge:
        """What is said of a column that was later set aside waits until it is used again."""
        return about(self.knowledge, self.plan.names)

    def check_knowledge(self) -> None:
        """For a recipe that is given all at once, in which a name that is no variable is a mistake."""
        self.knowledge.check_names(self.plan.names)

    def changed(self, **changes: Any) -> "Recipe":
        recipe = replace(self, **changes)
        if "plan" in self.__dict__ and changes.keys() <= {"settings", "knowledge"}:
            recipe.__dict__["plan"] = self.plan
        return recipe

    def same_as(self, other: "Recipe") -> bool:
        """Whether both give the same numbers. The outcome's window and population are only labels."""
        return self.cohort is other.cohort and set(self.differences(other)) <= set(_LABELS.values())

    def differences(self, other: "Recipe") -> list[str]:
        """What is not the same in the other, in words."""
        parts = {"the reading of the file": self.cohort is not other.cohort}
        for name, words in (_CHOICES | _LABELS).items():
            is_different = getattr(self.choices, name) != getattr(other.choices, name)
            parts[words] = parts.get(words, False) or is_different
        parts["the prior knowledge"] = self.knowledge != other.knowledge
        parts["the settings"] = self.settings != other.settings
        return [words for words, is_different in parts.items() if is_different]

    def choosing(self, **choices: Any) -> "Recipe":
        return self.changed(choices=replace(self.choices, **choices))

    def with_edits(self, before: "Recipe", after: "Recipe") -> "Recipe":
        """This recipe, with the edits to arcs and to the threshold that made `after` of `before`."""
        settings = self.settings
        if after.settings.threshold != before.settings.threshold and after.settings.method == settings.method:
            settings = replace(settings, threshold=after.settings.threshold)
        knowledge = with_edits(self.knowledge, before.knowledge, after.knowledge)
        return self.changed(settings=settings, knowledge=knowledge)

    def learn(self, runner: Runner) -> Model:
        # Imported here so that opening a page or a model never waits for numba.
        from mindmerge_core.model.learning import learn

        model = learn(self.cohort.table, self.plan, self.settings, self.usable_knowledge, runner)
        cohort = self.cohort
        return replace(model, title=cohort.name, credit=cohort.credit, illustrative=cohort.synthetic)
