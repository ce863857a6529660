"""A study: the cohort in hand, the models, and what the user has asked of each."""

from dataclasses import dataclass, field

import numpy as np

from mindmerge_core.evaluation.validation import Validation
from mindmerge_core.model.model import Model
from mindmerge_core.model.recipe import Recipe
from mindmerge_core.model.relabelling import relabelled
from mindmerge_core.records.design import Design
from mindmerge_core.records.records import Records
from mindmerge_core.study.entry import Entry, Origin, Validated

FIRST_EXAMPLE = "example:icu"
MOST_UNDO = 30


@dataclass
class Study:
    """Nothing is replaced in it: a new model joins the others, and a change to the recipe can be undone."""

    recipe: Recipe | None = None  # what the Build pages are working on
    entries: dict[str, Entry] = field(default_factory=dict)  # by their keys; an example's is its name
    current: str = FIRST_EXAMPLE
    records: Records | None = None
    design: Design = field(default_factory=Design)  # of the next cohort to be made from the records
    earlier_recipes: list[Recipe] = field(default_factory=list)  # for Undo, the latest last
    undone_recipes: list[Recipe] = field(default_factory=list)  # for Redo

    @property
    def own_entries(self) -> list[Entry]:
        """All but the examples, the latest last."""
        # A job's thread may add one meanwhile.
        return [entry for entry in list(self.entries.values()) if entry.origin != "Example"]

    @property
    def name(self) -> str:
        """What to save it as. It is empty while the study holds nothing of the user's own."""
        if self.recipe:
            return self.recipe.cohort.name
        if self.records:
            return self.records.name
        if entries := self.own_entries:
            return entries[0].model.title
        for entry in list(self.entries.values()):
            if entry.questions.saved:
                return f"Scenarios on {entry.model.title}"
        return ""

    @property
    def built(self) -> Entry | None:
        """The model that the Build pages give as they stand, if it has been learned."""
        entries = [entry for entry in self.own_entries if self._is_in_hand(entry.recipe)]
        return self._current_or_latest(entries)

    @property
    def last_learned(self) -> Entry | None:
        return self._current_or_latest([entry for entry in self.own_entries if entry.origin == "Learned"])

    @property
    def validations(self) -> list[tuple[Entry, Validated]]:
        """The latest first, beginning with those of the model that the Build pages give."""
        built = self.built
        entries = sorted(self.own_entries, key=lambda entry: entry is built)
        return [(entry, validated) for entry in entries for validated in entry.validations][::-1]

    def is_stale(self, entry: Entry) -> bool:
        """Whether the Build pages have changed since they gave the entry's model."""
        return entry.origin == "Learned" and not self._is_in_hand(entry.recipe)

    def window_of(self, outcome: str | None) -> str:
        """The time window that this outcome last had on the Build pages, or else the one in hand."""
        assert self.recipe
        recipes = [*(entry.recipe for entry in self.own_entries), *self.earlier_recipes]
        for recipe in reversed(recipes):
            if recipe and recipe.cohort is self.recipe.cohort and recipe.choices.outcome == outcome:
                return recipe.choices.window
        return self.recipe.choices.window

    def revise(self, recipe: Recipe) -> None:
        if self.recipe:
            if not self.recipe.differences(recipe):
                return
            self.earlier_recipes = [*self.earlier_recipes, self.recipe][-MOST_UNDO:]
        self.undone_recipes = []
        self._take_in_hand(recipe)

    def undo_revision(self) -> None:
        if self.recipe and self.earlier_recipes:
            self.undone_recipes.append(self.recipe)
            self._take_in_hand(self.earlier_recipes.pop())

    def redo_revision(self) -> None:
        if self.recipe and self.undone_recipes:
            self.earlier_recipes.append(self.recipe)
            self._take_in_hand(self.undone_recipes.pop())

    def add(self, model: Model, origin: Origin, recipe: Recipe | None, earlier: Entry | None) -> Entry:
        """One more model. It shares the questions of the one that it follows from."""
        numbers = [entry.number for entry in self.own_entries if entry.origin == origin]
        entry = Entry(model, origin, recipe, number=max(numbers, default=0) + 1)
        if earlier:
            entry.questions = earlier.questions
            entry.earlier = earlier.key
        self.entries[entry.key] = entry
        return entry

    def adopt(self, model: Model, recipe: Recipe, edited: Entry | None = None) -> Entry:
        """Show a model that was just learned: on the Build pages, or by an edit to another model."""
        origin: Origin = "Learned"
        if edited and (self.recipe is None or self._is_in_hand(edited.recipe)):
            self.revise(recipe)
        elif edited and edited.origin != "Learned":
            origin = "Edited"
        elif edited and edited.recipe and self.recipe:
            # The Build pages have moved on, but their next run must not undo the edit.
            self.revise(self.recipe.with_edits(edited.recipe, recipe))
        earlier = edited or self.built or self.last_learned
        entry = self._learned_before(model, recipe, earlier) or self.add(model, origin, recipe, earlier)
        if edited and entry is not edited:
            entry.earlier = edited.key
        # The window may have been typed while the job ran.
        self._relabel(entry)
        self.current = entry.key
        return entry

    def undo_fit(self, entry: Entry) -> None:
        """Go back to the model that this one followed from. This one stays in the study."""
        earlier = self.entries.get(entry.earlier or "")
        if earlier is None:
            return
        if earlier.recipe and self._is_in_hand(entry.recipe):
            self.revise(earlier.recipe)
        self.current = earlier.key

    def record(self, entry: Entry, result: Validation, recalibrated: Model | None = None) -> Validated:
        """One more validation of the entry's model, with the model for the other cohort if there is one."""
        key = None
        if recalibrated:
            window = entry.model.describe_target().window
            key = self.add(relabelled(recalibrated, window), "Recalibrated", None, entry).key
        entry.validations.append(Validated(result, key))
        entry.model = entry.model.with_validation(result.headline)
        return entry.validations[-1]

    def remove(self, entry: Entry) -> None:
        self.entries.pop(entry.key, None)
        others = self.own_entries
        for other in others:
            if other.earlier == entry.key:
                other.earlier = entry.earlier if entry.earlier != other.key else None
        if self.current == entry.key:
            self.current = others[-1].key if others else FIRST_EXAMPLE

    def _is_in_hand(self, recipe: Recipe | None) -> bool:
        return bool(recipe and self.recipe and recipe.same_as(self.recipe))

    def _current_or_latest(self, entries: list[Entry]) -> Entry | None:
        current = self.entries.get(self.current)
        if current in entries:
            return current
        return entries[-1] if entries else None

    def _learned_before(self, model: Model, recipe: Recipe, earlier: Entry | None) -> Entry | None:
        """The entry that holds this very model already, with the same questions."""
        for entry in self.own_entries:
            is_related = earlier and entry.questions is earlier.questions
            if (
                is_related
                and entry.recipe
                and entry.recipe.same_as(recipe)
                and _are_alike(entry.model, model)
            ):
                return entry
        return None

    def _take_in_hand(self, recipe: Recipe) -> None:
        self.recipe = recipe
        for entry in self.own_entries:
            self._relabel(entry)

    def _relabel(self, entry: Entry) -> None:
        """The window and population of the Build pages hold for every model of that cohort and outcome."""
        if self.recipe is None or entry.recipe is None or entry.recipe.cohort is not self.recipe.cohort:
            return
        if entry.recipe.choices.outcome != self.recipe.choices.outcome:
            return
        window, population = _labels(self.recipe)
        if _labels(entry.recipe) == (window, population):
            return
        entry.recipe = entry.recipe.choosing(window=window, population=population)
        entry.model = relabelled(entry.model, window, population)
        for validated in entry.validations:
            if recalibrated := self.entries.get(validated.recalibrated or ""):
                recalibrated.model = relabelled(recalibrated.model, window)


def _labels(recipe: Recipe) -> tuple[str, str]:
    return recipe.choices.window, recipe.choices.population


def _are_alike(first: Model, second: Model) -> bool:
    """One recipe gives one model, unless another release learned it."""
    ours = first.network.nodes
    theirs = second.network.nodes
    return ours.keys() == theirs.keys() and all(
        node.parents == theirs[name].parents
        and node.variable == theirs[name].variable
        and np.allclose(node.table, theirs[name].table, rtol=0, atol=1e-12)
        for name, node in ours.items()
    )
