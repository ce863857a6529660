"""One model of a study."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple
from uuid import uuid4

import numpy as np

from mindmerge_core.evaluation.validation import Validation
from mindmerge_core.model.model import Model
from mindmerge_core.model.recipe import Recipe
from mindmerge_core.network.matches import Matches, count_matches
from mindmerge_core.network.query import Query
from mindmerge_core.preparation.encoding import encode
from mindmerge_core.study.questions import Questions

# "Learned" is on the Build pages. "Edited" is learned again from the patients of an opened model.
Origin = Literal["Example", "Learned", "Opened", "Edited", "Recalibrated"]


class Validated(NamedTuple):
    result: Validation
    recalibrated: str | None = None  # the key of the model that was recalibrated to the other cohort


@dataclass(eq=False)
class Entry:
    """A model, the recipe it came from if that is at hand, and the user's questions to it."""

    model: Model
    origin: Origin
    recipe: Recipe | None = None
    questions: Questions = field(default_factory=Questions)
    validations: list[Validated] = field(default_factory=list)  # the latest last
    earlier: str | None = None  # the key of the model that it followed from
    number: int = 1  # among the study's models of its origin
    key: str = field(default_factory=lambda: uuid4().hex)

    @property
    def name(self) -> str:
        """Such as "Learned", and then "Learned 2"."""
        return self.origin if self.number == 1 else f"{self.origin} {self.number}"

    @property
    def title(self) -> str:
        return f"{self.name}: {self.model.title}"

    @property
    def has_target(self) -> bool:
        """Without an outcome, only the user can say what a risk is the risk of."""
        return bool(self._chosen_target or self.model.network.outcome)

    @property
    def target(self) -> dict[str, str]:
        return self._chosen_target or self.model.default_target

    @property
    def _chosen_target(self) -> dict[str, str] | None:
        """It may have been chosen for another model, which had other variables or bands."""
        nodes = self.model.network.nodes
        for name, state in (self.questions.target or {}).items():
            if name in nodes and state in nodes[name].variable.choices():
                return {name: state}
        return None

    @property
    def query(self) -> Query:
        return self.questions.scenario.query(self.model, self.target)

    def matches(self, query: Query) -> Matches | None:
        return None if self.recipe is None else count_matches(self.model.network, self._codes, query)

    @cached_property
    def _codes(self) -> np.ndarray:
        assert self.recipe
        return encode(self.model.network.variables, self.recipe.cohort.table[self.recipe.plan.rows])
