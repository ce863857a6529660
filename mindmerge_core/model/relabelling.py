"""Changing what a model says of its outcome, which changes none of its numbers."""

from dataclasses import replace

from mindmerge_core.model.model import Model


def relabelled(model: Model, window: str, population: str | None = None) -> Model:
    """A population of None stays as it is, and an empty one becomes the patients that were learned from."""
    outcome = model.network.outcome
    if outcome is None:
        return model
    if population is None:
        population = outcome.population
    if not population and model.provenance:
        population = default_population(model.provenance.n_patients)
    if (window, population) == (outcome.window, outcome.population):
        return model
    outcome = replace(outcome, window=window, population=population)
    return replace(model, network=replace(model.network, outcome=outcome))


def default_population(n_patients: int) -> str:
    return f"the {n_patients:,} patients it was learned from"
