"""Learning a model in the background."""

from functools import partial
from typing import Any

from mindmerge_core.dashboard.state import jobs
from mindmerge_core.dashboard.state.tab import work
from mindmerge_core.model.recipe import Recipe
from mindmerge_core.study.entry import Entry

LEARNING_JOB = "learning"


def is_learning() -> bool:
    return jobs.is_running(LEARNING_JOB)


def learn() -> None:
    """The recipe as it is now, with any value that was typed just before the press."""
    study = work().study
    if study.recipe:
        _start(study.recipe, edited=None)


def refit(entry: Entry, **changes: Any) -> None:
    """Learn the entry's model again with an edit, which the Build pages take up if they gave the model."""
    assert entry.recipe
    _start(entry.recipe.changed(**changes), edited=entry)


def _start(recipe: Recipe, edited: Entry | None) -> None:
    keep = partial(work().study.adopt, recipe=recipe, edited=edited)
    jobs.start(LEARNING_JOB, recipe.learn, keep, is_saved=True, shared_as=jobs.shared_recipe(recipe))
