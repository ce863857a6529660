"""A cohort, with all that is needed to learn a model from it."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from mindmerge_core.cohort.cohort import Cohort
from mindmerge_core.discovery.settings import Settings
from mindmerge_core.model.knowledge import Knowledge, about
from mindmerge_core.model.model import Model
from mindmerge_core.preparation.choices import Choices
from mindmerge_core.preparation.plan import Plan, make_plan
from mindmerge_core.runtime.runner import Runner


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
        return (
            self.cohort is other.cohort
            and self.choices == other.choices
            and self.settings == other.settings
            and self.knowledge == other.knowledge
        )

    def learn(self, runner: Runner) -> Model:
        # Imported here so that opening a page or a model never waits for numba.
        from mindmerge_core.model.learning import learn

        model = learn(self.cohort.table, self.plan, self.settings, self.usable_knowledge, runner)
        cohort = self.cohort
        return replace(model, title=cohort.name, credit=cohort.credit, illustrative=cohort.synthetic)
