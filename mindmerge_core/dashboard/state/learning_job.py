"""Learning a model in the background."""

from mindmerge_core.dashboard.state import jobs
from mindmerge_core.dashboard.state.work import work
from mindmerge_core.model.model import Model
from mindmerge_core.model.recipe import Recipe
from mindmerge_core.study.study import Entry

JOB = "learning"


def is_learning() -> bool:
    return jobs.is_running(JOB)


def learn(recipe: Recipe) -> None:
    study = work().study
    jobs.start(JOB, recipe.learn, lambda model: study.adopt(model, recipe))


def refit(entry: Entry, recipe: Recipe) -> None:
    """Learn the entry's model again with an edit, which the Build pages take up unless they have moved on."""
    study = work().study

    def keep(model: Model) -> None:
        if study.recipe is None or (entry.recipe and entry.recipe.same_as(study.recipe)):
            study.recipe = recipe
        study.adopt(model, recipe)

    jobs.start(JOB, recipe.learn, keep)


def watch_learning() -> None:
    jobs.watch(JOB)
