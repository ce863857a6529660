"""One model of a study."""

from dataclasses import dataclass, field
from functools import cached_property
from uuid import uuid4

import numpy as np

from mindmerge_core.evaluation.validation import Validation
from mindmerge_core.model.model import Model
from mindmerge_core.model.recipe import Recipe
from mindmerge_core.network.matches import Matches, count_matches
from mindmerge_core.network.query import Query
from mindmerge_core.preparation.encoding import encode
from mindmerge_core.study.scenario import Scenario

MOST_UNDO = 20


@dataclass(eq=False)
class Entry:
    """A model, the recipe it came from if that is at hand, and the user's questions to it."""

    model: Model
    recipe: Recipe | None = None
    scenario: Scenario = field(default_factory=Scenario)
    baseline: Scenario | None = None
    saved: dict[str, Scenario] = field(default_factory=dict)
    chosen_target: dict[str, str] | None = None
    validations: dict[str, Validation] = field(default_factory=dict)  # by their descriptions
    recalibrated: Model | None = None  # to the last other cohort
    earlier: "Entry | None" = None  # what Undo goes back to
    key: str = field(default_factory=lambda: uuid4().hex)

    @property
    def target(self) -> dict[str, str]:
        return self.chosen_target or self.model.default_target

    @property
    def query(self) -> Query:
        return self.scenario.query(self.model, self.target)

    def record(self, result: Validation) -> None:
        self.validations.pop(result.description, None)
        self.validations[result.description] = result
        self.model = self.model.with_validation(result.headline)

    def matches(self, query: Query) -> Matches | None:
        return None if self.recipe is None else count_matches(self.model.network, self._codes, query)

    @cached_property
    def _codes(self) -> np.ndarray:
        assert self.recipe
        return encode(self.model.network.variables, self.recipe.cohort.table[self.recipe.plan.rows]).codes

    def followed_by(self, model: Model, recipe: Recipe) -> "Entry":
        """The entry for a new model. It keeps the questions that still mean the same."""
        entry = Entry(model, recipe, earlier=self)
        oldest = self
        for _ in range(MOST_UNDO - 1):
            oldest = oldest.earlier or oldest
        oldest.earlier = None
        # The same number may be in another unit in another cohort.
        if self.recipe and self.recipe.cohort is recipe.cohort:
            entry.scenario = self.scenario if self.scenario.fits(model) else Scenario()
            entry.baseline = self.baseline if self.baseline and self.baseline.fits(model) else None
            entry.saved = {name: saved for name, saved in self.saved.items() if saved.fits(model)}
        return entry
