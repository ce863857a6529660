"""The five learners, with the defaults that the published method ran on."""

from collections.abc import Sequence

import numpy as np

from mindmerge_core.discovery.constraints import Constraints
from mindmerge_core.discovery.hpc import hpc_skeleton
from mindmerge_core.discovery.mmpc import mmpc_skeleton
from mindmerge_core.discovery.scores import BDEU, BDLA, BIC, K2
from mindmerge_core.discovery.statistics import Statistics
from mindmerge_core.discovery.tabu import tabu_search

TABU_SCORES = {"bic": BIC, "bdeu": BDEU, "bdla": BDLA}
SKELETONS = {"mmhc": mmpc_skeleton, "h2pc": hpc_skeleton}
PATIENCE = 10


def run_learners(
    scored: Statistics,
    tested: Statistics,
    learners: Sequence[str],
    constraints: Constraints,
    start: np.ndarray,
) -> np.ndarray:
    """Each learner's DAG as `[learner, source, target]`, searching from the DAG `start`.

    Scores come from `scored` and the hybrids' tests from `tested`, which may be the same.
    """

    def run(learner: str) -> np.ndarray:
        if learner in TABU_SCORES:
            return tabu_search(scored, TABU_SCORES[learner], constraints, start, PATIENCE)
        # A hybrid restricts, then maximises.
        skeleton = SKELETONS[learner](tested, constraints.allowed | constraints.allowed.T)
        restricted = constraints.within(skeleton)
        return tabu_search(scored, K2, restricted, start & restricted.allowed, 0)

    # BDeu goes first because the others can reuse its sums.
    graphs = {learner: run(learner) for learner in sorted(learners, key=lambda learner: learner != "bdeu")}
    return np.stack([graphs[learner] for learner in learners])
