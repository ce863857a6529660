"""Learning a model in the background."""

from mindmerge_core.dashboard.state import jobs
from mindmerge_core.dashboard.state.work import work
from mindmerge_core.model.model import Model
from mindmerge_core.model.recipe import Recipe
from mindmerge_core.study.entry import Entry

LEARNING_JOB = "learning"


def is_learning() -> bool:
    return jobs.is_running(LEARNING_JOB)


def learn(recipe: Recipe) -> None:
    study = work().study
    jobs.start(LEARNING_JOB, recipe.learn, lambda model: study.adopt(model, recipe))


def refit(entry: Entry, recipe: Recipe) -> None:
    """Learn the entry's model again with an edit, which the Build pages take up unless they have moved on."""
    study = work().study

    def keep(model: Model) -> None:
        if study.recipe is None or (entry.recipe and entry.recipe.same_as(study.recipe)):
            study.recipe = recipe
        study.adopt(model, recipe)

    jobs.start(LEARNING_JOB, recipe.learn, keep)
