"""A study: the cohort in hand, the models, and what the user has asked of each."""

from dataclasses import dataclass, field

from mindmerge_core.formats.model_file import EXAMPLES
from mindmerge_core.model.model import Model
from mindmerge_core.model.recipe import Recipe
from mindmerge_core.records.records import Records
from mindmerge_core.study.entry import Entry

LEARNED = "learned"
OPENED = "opened"
RECALIBRATED = "recalibrated"


@dataclass
class Study:
    recipe: Recipe | None = None  # what the Build pages are working on
    entries: dict[str, Entry] = field(default_factory=dict)  # by LEARNED, OPENED or an example's name
    current: str = "example:icu"
    records: Records | None = None

    @property
    def name(self) -> str:
        """What to save it as. It is empty while the study holds nothing of the user's own."""
        if self.recipe:
            return self.recipe.cohort.name
        if self.records:
            return self.records.name
        # A job's thread may add an entry meanwhile.
        entries = list(self.entries.items())
        for key, entry in entries:
            if key not in EXAMPLES:
                return entry.model.title
        for _, entry in entries:
            if entry.saved:
                return f"Scenarios on {entry.model.title}"
        return ""

    def adopt(self, model: Model, recipe: Recipe) -> Entry:
        last = self.entries.get(LEARNED)
        self.entries[LEARNED] = last.followed_by(model, recipe) if last else Entry(model, recipe)
        self.current = LEARNED
        return self.entries[LEARNED]

    def undo(self) -> None:
        entry = self.entries[LEARNED]
        if entry.earlier:
            if not self.is_stale(entry):
                self.recipe = entry.earlier.recipe
            self.entries[LEARNED] = entry.earlier

    def is_stale(self, entry: Entry) -> bool:
        """Whether the Build pages have changed since they gave the entry's model."""
        is_built = entry is self.entries.get(LEARNED)
        return bool(is_built and entry.recipe and self.recipe and not entry.recipe.same_as(self.recipe))
