"""How well the methods recover a known network from samples of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from mindmerge_core.discovery.discovery import Discovery
from mindmerge_core.discovery.ensemble import select_arcs
from mindmerge_core.discovery.settings import CYCLE_BREAKERS, LEARNERS, METHODS, Settings
from mindmerge_core.evaluation.sample import Sample, draw_sample
from mindmerge_core.measures.graphs import cosine_similarity, recovery
from mindmerge_core.measures.ranking import scott_knott_ranks
from mindmerge_core.network.network import Network
from mindmerge_core.resources import ASSETS
from mindmerge_core.runtime.runner import Runner

Row = dict[str, Any]
SWEEPS: dict[str, Sequence[Any]] = {
    "threshold": (0.25, 0.5, 0.85, 1.25, 2.0, 3.0, 5.0),
    "lambda1": (0.1, 0.25, 0.5, 1.0, 2.0, 5.0, 10.0),
    "lambda2": (0.0, 0.1, 0.25, 0.5, 1.0, 2.0, 4.0),
}


@dataclass(frozen=True)
class Experiment:
    name: str  # the network's
    network: Network
    scores: pd.DataFrame  # a row for each sample and method
    variations: pd.DataFrame  # the published method with one setting changed: sample, setting, value, scores
    similarity: pd.DataFrame  # between the learners' graphs, averaged over the samples
    first: Sample
    first_runs: dict[str, Discovery]  # method -> what it made of the first sample


def run_experiment(
    name: str, network: Network, n_rows: int, seeds: Sequence[int], runner: Runner
) -> Experiment:
    stage = f"Running {len(METHODS)} methods on {len(seeds)} sample(s)"
    scores: list[Row] = []
    variations: list[Row] = []
    similarities = []
    for number, seed in enumerate(seeds):
        sample = draw_sample(network, n_rows, seed)
        runs = {}
        for method in METHODS:
            runner.progress.begin(stage, len(seeds) * len(METHODS), done=len(scores))
            runs[method] = sample.discover(method, runner.quietly())
            scores.append(
                {"sample": seed, "method": method, **recovery(runs[method].dag, sample.truth)._asdict()}
            )
        variations += _variations(sample, runs["paper"])
        similarities.append(
            [[cosine_similarity(runs[a].dag, runs[b].dag) for b in LEARNERS] for a in LEARNERS]
        )
        if number == 0:
            first = sample
            first_runs = runs
    return Experiment(
        name=name,
        network=network,
        scores=pd.DataFrame(scores),
        variations=pd.DataFrame(variations),
        similarity=pd.DataFrame(np.mean(similarities, axis=0), list(LEARNERS), list(LEARNERS)),
        first=first,
        first_runs=first_runs,
    )


def _variations(sample: Sample, run: Discovery) -> Iterator[Row]:
    """These settings act after the fusion, so its weights are reused."""
    for setting, values in {**SWEEPS, "cycle_breaker": CYCLE_BREAKERS}.items():
        for value in values:
            settings = replace(Settings("paper"), **{setting: value})
            dag = select_arcs(run.fusion, sample.arity, sample.constraints, settings)[1]
            yield {
                "sample": sample.seed,
                "setting": setting,
                "value": value,
                **recovery(dag, sample.truth)._asdict(),
            }


def summarise(scores: pd.DataFrame, by: str = "method") -> pd.DataFrame:
    """Each measure's mean and SD over the samples, and the Scott-Knott ESD ranks of recall and F1."""
    columns: dict[str, pd.Series] = {}
    for measure in ("f1", "recall", "cpdag_distance"):
        wide = scores.pivot(index="sample", columns=by, values=measure)
        columns |= {measure: wide.mean(), f"{measure}_sd": wide.std()}
        if measure != "cpdag_distance":
            columns[f"{measure}_rank"] = pd.Series(scott_knott_ranks(wide.to_numpy()), wide.columns)
    return pd.DataFrame(columns).sort_values("f1", ascending=False)


@cache
def printed(network: str, n_rows: int) -> pd.DataFrame:
    """The paper's Table 2 for this network and size, by method. It is empty if the paper has none."""
    table = pd.read_csv(ASSETS / "printed_recovery.csv", comment="#", index_col="method")
    return table[(table["network"] == network) & (table["n_rows"] == n_rows)]
