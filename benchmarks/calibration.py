"""Whether Hosmer–Lemeshow holds its level, and whether a recalibrated model fits its new patients."""

from collections.abc import Callable
from dataclasses import replace
from itertools import permutations

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks.harness import Rows, data
from mindmerge_core.cohort.reading import load_cohort
from mindmerge_core.evaluation.external import validate_external
from mindmerge_core.evaluation.folds import make_folds
from mindmerge_core.measures.hosmer_lemeshow import held_out_test
from mindmerge_core.measures.prediction import hosmer_lemeshow, logistic_fit
from mindmerge_core.model.model import Model
from mindmerge_core.model.recipe import Recipe
from mindmerge_core.preparation.choices import Choices
from mindmerge_core.preparation.encoding import encode
from mindmerge_core.runtime.runner import Runner
from mindmerge_core.views.wording import percent, with_interval

# The design of a logistic model, `[term, row]`, and the true log odds.
World = Callable[[np.random.Generator, int], tuple[np.ndarray, np.ndarray]]


def linear(random: np.random.Generator, n_rows: int, bend: float = 0) -> tuple[np.ndarray, np.ndarray]:
    """Three normal predictors. With a bend, the logistic model is wrong."""
    design = np.vstack([np.ones(n_rows), random.normal(size=(3, n_rows))])
    score = 0.6 * design[1:].sum(axis=0)
    return design, -1.5 + score + bend * score**2


def bent(random: np.random.Generator, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    return linear(random, n_rows, bend=0.2)


def three_rows(random: np.random.Generator, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """A plain table, whose risks are tied."""
    state = random.integers(3, size=n_rows)
    return np.eye(3)[:, state], np.array([-2.5, -1.5, 0])[state]


def rejections(
    world: World, scheme: str, n_cohorts: int, sites: tuple[float, ...] = (1,), copies: int = 1
) -> tuple[float, float]:
    """The share of cohorts of 2,000 with p < 0.05: by our test, and by the usual one."""
    random = np.random.default_rng(0)
    n_rows = 2000
    site = np.repeat(np.arange(len(sites)), np.multiply(sites, n_rows).round().astype(int))
    p_values = []
    for seed in range(n_cohorts):
        design, odds = world(random, n_rows)
        events = random.random(n_rows) < expit(odds)
        risks = np.full(n_rows, np.nan)
        fold = np.zeros(n_rows, int)
        for number, rows in enumerate(make_folds(scheme, pd.DataFrame({"site": site}), events, seed)):
            fitted = logistic_fit(events[rows.training], design[:, rows.training])
            risks[rows.testing] = expit(np.array([each.value for each in fitted]) @ design[:, rows.testing])
            fold[rows.testing] = number
        tested = np.tile(np.flatnonzero(~np.isnan(risks)), copies)
        _, ours = held_out_test(events[tested], risks[tested], tested, fold[tested])
        p_values.append((ours, hosmer_lemeshow(events[tested], risks[tested])[1]))
    ours, usual = (np.array(p_values) < 0.05).mean(axis=0)
    return ours, usual


def goodness_of_fit() -> Rows:
    """How often Hosmer–Lemeshow rejects at 5% in 2,000 cohorts, by our test / by the usual one"""
    schemes = {
        "5 folds": ("cv", (1,), 1),
        "5 folds, each row thrice": ("cv", (1,), 3),
        "80/20 split": ("split", (1,), 1),
        "10 equal sites": ("sites", (0.1,) * 10, 1),
        "Sites of 50, 30 and 20%": ("sites", (0.5, 0.3, 0.2), 1),
        "Sites of 80 and 20%": ("sites", (0.8, 0.2), 1),
    }
    worlds = {"Right model": linear, "Right table of 3 rows": three_rows, "A bend left out": bent}
    for name, (scheme, sites, copies) in schemes.items():
        rates = {title: rejections(world, scheme, 2000, sites, copies) for title, world in worlds.items()}
        yield {"Scheme": name, **{title: " / ".join(map(percent, pair)) for title, pair in rates.items()}}


def recalibration() -> Rows:
    """A model's average risk at the other hospital, and its mean error with one finding, in points"""
    for here, name in permutations(("hospital_a", "hospital_b")):
        recipe = Recipe(load_cohort(data("cohorts", f"{here}.csv")), Choices("aki"))
        model = recipe.learn(Runner())
        whole = load_cohort(data("cohorts", f"{name}.csv"))
        for absent in ([], ["age", "bun", "potassium"]):
            there = replace(whole, table=whole.table.drop(columns=absent))
            events = recipe.plan.events(there.table)
            _, updated = validate_external(recipe, model, there, [], Runner())
            assert updated
            yield {
                "To": name,
                "Absent": ", ".join(absent),
                "Observed": percent(events.mean()),
                "Recalibrated": with_interval(updated.risk()),
                "Error, frozen": 100 * error_with_one_finding(model, there.table, events),
                "Error, recalibrated": 100 * error_with_one_finding(updated, there.table, events),
            }


def error_with_one_finding(model: Model, table: pd.DataFrame, events: np.ndarray) -> float:
    """Against the share observed, over the states of the outcome's parents that have 100 patients."""
    network = model.network
    errors = []
    for variable, codes in zip(network.variables, encode(network.variables, table), strict=True):
        for number, state in enumerate(variable.states):
            if variable.name in network.nodes["aki"].parents and (codes == number).sum() >= 100:
                errors.append(model.risk({variable.name: state}).value - events[codes == number].mean())
    return float(np.abs(errors).mean())


BENCHMARKS = (goodness_of_fit, recalibration)
