"""How fast and how right the answers are."""

import time
from contextlib import suppress
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
import pyagrum

from benchmarks.harness import Rows, data, seconds, standard
from mindmerge_core.cohort.cohort import Cohort
from mindmerge_core.estimator import MINDMerge
from mindmerge_core.fitting.tables import fit_network
from mindmerge_core.fitting.training import Training
from mindmerge_core.model.model import Model
from mindmerge_core.model.scoring import score_patients
from mindmerge_core.network.inference import ImpossibleFindings
from mindmerge_core.network.network import Network
from mindmerge_core.preparation.encoding import encode
from mindmerge_core.preparation.imputation import impute
from mindmerge_core.runtime.runner import Runner
from mindmerge_core.variables.outcome import Outcome

SEED = 7000


def as_states(network: Network, n_rows: int, seed: int, blank: float = 0.0) -> pd.DataFrame:
    codes = network.sample(n_rows, seed)
    table = pd.DataFrame(
        {
            variable.name: np.array(variable.states)[column]
            for variable, column in zip(network.variables, codes, strict=True)
        }
    )
    return table.mask(np.random.default_rng([seed, 2]).random(table.shape) < blank)


def batches() -> Rows:
    """Scoring 10,000 patients on Alarm against pyAgrum, in rows a second, with the largest difference"""
    network = standard("alarm")
    peer = pyagrum.loadBN(str(data("networks", "alarm.bif")))
    for target, blank in product(("HYPOVOLEMIA", "BP"), (0.0, 0.3)):
        patients = as_states(network, 10_000, SEED, blank).drop(columns=target)
        wanted = {target: network.variable(target).states[0]}
        engine = pyagrum.LazyPropagation(peer)
        theirs = []
        engine.setNumberOfThreads(1)
        engine.setTargets({target})
        findings = [
            {k: v for k, v in row.items() if isinstance(v, str)} for row in patients.to_dict("records")
        ]
        start = time.perf_counter()
        for known in findings:
            engine.setEvidence(known)
            theirs.append(engine.posterior(target)[0])
        their_time = time.perf_counter() - start
        score = partial(score_patients, network, Cohort("", patients), wanted)
        our_time = seconds(score)
        difference = np.abs(score().table["risk"] - theirs).max()
        yield {
            "Target": target,
            "Blank": f"{blank:.0%}",
            "pyAgrum": 1e4 / their_time,
            "Ours": 1e4 / our_time,
            "Ratio": their_time / our_time,
            "Difference": f"{difference:.0e}",
        }


def covered(
    name: str, target: str, n_rows: int, blank: float, seed: int, learns_graph: bool
) -> tuple[list[bool], list[bool]]:
    """Whether the intervals hold the true risk: for the target's table rows, and for random patients."""
    truth = standard(name)
    random = np.random.default_rng([seed, 3])
    event = truth.variable(target).states[0]
    patients = as_states(truth, n_rows, seed, blank)
    patients[target] = as_states(truth, n_rows, seed)[target]
    if learns_graph:
        fitted = MINDMerge(target, event=event, random_state=seed).fit(patients).model_.network
    else:
        fitted = _on_true_graph(truth, patients, target, seed)
    parents = [truth.variable(parent) for parent in truth.nodes[target].parents]
    cells = [
        dict(zip(truth.nodes[target].parents, states, strict=True))
        for states in product(*(parent.states for parent in parents))
    ]
    others = as_states(truth, 10, seed + 1).drop(columns=target)
    people = [
        others.iloc[row, random.permutation(others.shape[1])[:3]].to_dict() for row in range(len(others))
    ]

    def holds(findings: list[dict[str, str]]) -> list[bool]:
        results = []
        for see in findings:
            with suppress(ImpossibleFindings):
                real = Model(truth).risk(see, target={target: event})
                answer = Model(fitted).risk(see, target={target: event})
                results.append((answer.low or 0) <= real.value <= (answer.high or 1))
        return results

    return holds(cells), holds(people)


def _on_true_graph(truth: Network, patients: pd.DataFrame, target: str, seed: int) -> Network:
    codes = encode(truth.variables, patients)
    position = list(truth.nodes).index(target)
    outcome = Outcome(target, truth.variable(target).states[0], target)
    training = Training(truth.variables, codes, impute(codes, {}, position, seed, Runner()), outcome)
    return fit_network(training, truth.adjacency, len(truth.variable(target).states) == 2, seed, Runner())


def coverage() -> Rows:
    """How often the 95% interval holds the truth in 30 cohorts of 2,000, on the true and the learned graph"""
    for (name, target), blank in product((("asia", "dysp"), ("alarm", "BP")), (0.0, 0.5)):
        row = {"Target": f"{name} `{target}`", "Blank": f"{blank:.0%}"}
        for graph in ("true", "learned"):
            runs = [
                covered(name, target, 2000, blank, seed, graph == "learned")
                for seed in range(SEED, SEED + 30)
            ]
            cells, people = (np.concatenate(part).mean() for part in zip(*runs, strict=True))
            row |= {f"Table rows, {graph}": f"{cells:.0%}", f"Patients, {graph}": f"{people:.0%}"}
        yield row


BENCHMARKS = (batches, coverage)
