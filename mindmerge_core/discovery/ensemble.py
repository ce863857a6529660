"""From a coded table to a DAG, by the default method, the published one or one of its baselines."""

import numpy as np

from mindmerge_core.discovery.canonical import canonical_order
from mindmerge_core.discovery.constraints import Constraints
from mindmerge_core.discovery.cycles import break_cycles
from mindmerge_core.discovery.discovery import Discovery
from mindmerge_core.discovery.fusion import Fusion, fuse
from mindmerge_core.discovery.refinement import best_within, starting_graph
from mindmerge_core.discovery.samples import Samples
from mindmerge_core.discovery.settings import LEARNERS, Settings
from mindmerge_core.runtime.runner import Runner


def discover(
    codes: np.ndarray, arity: np.ndarray, constraints: Constraints, settings: Settings, runner: Runner
) -> Discovery:
    """Learn from `codes[copy, variable, row]`, where the copies are imputations of one table."""
    variables, rows = canonical_order(codes[0], settings.seed)
    if not settings.ignores_column_order:
        variables = np.arange(len(arity))
    samples = Samples(codes[:, variables].take(rows, axis=2), arity[variables])
    found = _discover(samples, constraints.reordered(variables), settings, runner)
    back = np.argsort(variables)
    sources, targets = np.ix_(back, back)
    return Discovery(
        dag=found.dag[sources, targets],
        kept=found.kept[sources, targets],
        fusion=found.fusion.reordered(back),
        first_graphs=found.first_graphs[:, sources, targets],
    )


def _discover(samples: Samples, constraints: Constraints, settings: Settings, runner: Runner) -> Discovery:
    d = len(samples.arity)
    start = constraints.required
    if settings.searches_orders:
        start = starting_graph(samples, constraints, settings.seed, runner)

    def learn(number: int) -> np.ndarray:
        if settings.is_resampled:
            resample = (settings.seed, number)
            graphs = samples.learn_resampled(
                settings.learners, constraints, start, resample, settings.subsamples_rows
            )
        else:
            graphs = samples.learn_once(settings.learners, constraints, settings.subsamples_rows)
        return np.argwhere(graphs)

    numbers = range(settings.resamples if settings.is_resampled else 1)
    resamples = runner.spread("Running the learners on resamples", learn, numbers)
    first_graphs = np.zeros((len(settings.learners), d, d), bool)
    first_graphs[tuple(resamples[0].T)] = True
    runner.progress.begin("Fusing the graphs")
    fusion = fuse(settings.learners, d, resamples)
    kept, dag = select_arcs(fusion, samples.arity, constraints, settings)
    if settings.searches_orders:
        promise = np.where(kept | kept.T, fusion.credibility + fusion.votes.mean(axis=0), 0)
        dag = best_within(
            samples, promise, dag, constraints, settings.seed, runner, expected_arcs=int(start.sum())
        )
    return Discovery(dag, kept, fusion, first_graphs)


def select_arcs(
    fusion: Fusion, arity: np.ndarray, constraints: Constraints, settings: Settings
) -> tuple[np.ndarray, np.ndarray]:
    """The arcs that pass the threshold, and the DAG that is left once their cycles are broken."""
    if settings.method in LEARNERS:
        found = fusion.weights > 0
        return found, found
    if settings.method == "voting":
        weights = np.where(fusion.majority > 0.5, fusion.majority, 0)
        breaker = "weakest"
    else:
        weights = np.where(fusion.reaches(settings.cutoff, settings), fusion.weights, 0)
        breaker = settings.cycle_breaker
    dag = break_cycles(weights, breaker, constraints, arity, (settings.lambda1, settings.lambda2))
    return weights > 0, dag
