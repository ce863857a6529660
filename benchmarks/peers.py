"""The peers, given the same sample as our methods."""

from typing import Any

import numpy as np
import pandas as pd
import pyagrum

from benchmarks.harness import run_r
from mindmerge_core.discovery.ensemble import select_arcs
from mindmerge_core.discovery.fusion import fuse
from mindmerge_core.discovery.settings import LEARNERS, Settings
from mindmerge_core.evaluation.sample import Sample


def as_table(sample: Sample) -> pd.DataFrame:
    """With plain names, which every peer can read."""
    return pd.DataFrame(
        {f"v{number}": np.char.add("s", codes.astype(str)) for number, codes in enumerate(sample.codes)}
    )


def bnlearn_ensemble(sample: Sample, n_resamples: int = 50) -> tuple[np.ndarray, float]:
    """The published pipeline on bnlearn's graphs, and the seconds that its learners took."""
    result = run_r("bnlearn_ensemble.R", as_table(sample), n_resamples)
    fusion = fuse(
        LEARNERS, len(sample.names), [np.array(arcs, int).reshape(-1, 3) for arcs in result["resamples"]]
    )
    return select_arcs(fusion, sample.arity, sample.constraints, Settings("paper"))[1], result["seconds"]


def agrum_learner(sample: Sample) -> Any:
    learner = pyagrum.BNLearner(as_table(sample))
    learner.setNumberOfThreads(1)
    return learner


def miic(sample: Sample) -> np.ndarray:
    learner = agrum_learner(sample)
    dag = np.zeros_like(sample.truth)
    learner.useMIIC()
    for arc in learner.learnDAG().arcs():
        dag[arc] = True
    return dag
