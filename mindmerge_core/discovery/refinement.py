"""The default method's two searches over orders on the full data: before the resamples, and after fusion."""

import numpy as np

from mindmerge_core.discovery.constraints import Constraints
from mindmerge_core.discovery.families import Families, list_families
from mindmerge_core.discovery.orders import best_dag
from mindmerge_core.discovery.samples import Samples
from mindmerge_core.discovery.settings import LEARNERS
from mindmerge_core.runtime.runner import Runner

# The first search only starts the learners off, so it tries fewer parents than the last.
PILOT_CANDIDATES = 9


def starting_graph(samples: Samples, constraints: Constraints, seed: int, runner: Runner) -> np.ndarray:
    """A strong optimum among the arcs near those that the five learners find from an empty graph."""

    def learn(learners: tuple[str, ...]) -> np.ndarray:
        return samples.learn_once(learners, constraints, subsample=True)

    # The searches share counts with each other, as do the tests.
    pilots = np.concatenate(runner.map("Looking for a start", learn, [LEARNERS[:3], LEARNERS[3:]]))
    linked = (pilots | pilots.transpose(0, 2, 1)).sum(axis=0, dtype=float)
    married = sum(graph @ graph.T for graph in pilots.astype(float))
    two_apart = linked @ linked > 0
    promise = np.where(constraints.allowed, 20 * linked + 5 * married + two_apart, 0)
    ranks = np.argsort(np.argsort(-promise, axis=0, kind="stable"), axis=0)
    promise[ranks >= PILOT_CANDIDATES] = 0
    return best_within(
        samples, promise, pilots[0], constraints, seed, runner, expected_arcs=int(pilots[0].sum())
    )


def best_within(
    samples: Samples,
    promise: np.ndarray,
    start: np.ndarray,
    constraints: Constraints,
    seed: int,
    runner: Runner,
    expected_arcs: int,
) -> np.ndarray:
    """The best DAG of arcs with a positive `promise[source, target]`."""
    penalty = arc_penalty(len(start), expected_arcs)

    def families_of(child: int) -> Families:
        return list_families(samples.whole(), child, promise[:, child], constraints, penalty)

    return best_dag(runner.map("Scoring parent sets", families_of, range(len(start))), start, seed, runner)


def arc_penalty(d: int, n_arcs: int) -> float:
    """The log odds against a pair being linked. It corrects for the number of pairs tried."""
    return max(float(np.log((d * (d - 1) / 2 - n_arcs + 1) / (n_arcs + 1))), 0.0)
