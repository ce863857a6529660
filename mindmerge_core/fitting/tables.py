"""Fitting the tables of a known graph, blanks and all."""

from functools import partial

import numpy as np

from mindmerge_core.fitting.counts import count_family, smooth
from mindmerge_core.fitting.gibbs import make_layout, sweep
from mindmerge_core.fitting.outcome_fitter import OutcomeFitter
from mindmerge_core.fitting.training import Training
from mindmerge_core.network.network import Network
from mindmerge_core.network.node import Node
from mindmerge_core.runtime.runner import Runner

# Stochastic EM. The tables average over the later sweeps; the outcome's model uses every fifth of those.
SWEEPS = 30
BURN_IN = 15
THINNING = 5


def fit_network(
    training: Training, dag: np.ndarray, models_outcome: bool, seed: int, runner: Runner
) -> Network:
    """With `models_outcome`, cross-validation chooses a plain or a logistic table for the outcome."""
    parents = [np.flatnonzero(column).tolist() for column in dag.T]
    fitter = OutcomeFitter(training, parents) if models_outcome else None
    expected, copies = _expected_counts(training, parents, fitter, seed, runner)
    runner.progress.begin("Fitting the tables")
    nodes = {}
    for child, variable in enumerate(training.variables):
        names = tuple(training.variables[parent].name for parent in parents[child])
        if fitter and child == fitter.child and (logistic := fitter.choose(copies)):
            nodes[variable.name] = Node(
                variable, names, logistic.table(fitter.shape, fitter.event), logistic=logistic
            )
        else:
            counts = count_family(training.codes, [*parents[child], child], training.arity)
            nodes[variable.name] = Node(variable, names, smooth(expected[child]), counts)
    return Network(nodes, training.outcome)


def _expected_counts(
    training: Training, parents: list[list[int]], fitter: "OutcomeFitter | None", seed: int, runner: Runner
) -> tuple[list[np.ndarray], np.ndarray]:
    """Each family's counts with the blanks filled in as the network expects, and some of the filled copies.

    The first imputation knows no interactions, so tables taken straight from it would understate them.
    """
    arity = training.arity
    blank = np.ascontiguousarray(training.codes.T < 0)
    families = [[*own, child] for child, own in enumerate(parents)]
    counts = [
        np.mean([count_family(copy, family, arity) for copy in training.copies], axis=0)
        for family in families
    ]
    if not blank.any():
        return counts, training.copies
    layout = make_layout(parents, arity)
    chains = training.copies.transpose(0, 2, 1).copy()
    n_blanks = int(blank.sum())
    randoms = [np.random.default_rng([seed, chain]) for chain in range(len(chains))]
    total = np.zeros(layout.starts[-1])
    kept = []

    def split(flat: np.ndarray) -> list[np.ndarray]:
        return [
            part.reshape(old.shape)
            for part, old in zip(np.split(flat, layout.starts[1:-1]), counts, strict=True)
        ]

    def redraw(tables: np.ndarray, chain: int) -> np.ndarray:
        return sweep(layout, tables, chains[chain], blank, randoms[chain].random(n_blanks))

    for number in range(SWEEPS):
        runner.progress.begin("Fitting the tables around the blanks", SWEEPS, done=number)
        by_model = fitter.working_table(chains[number % len(chains)].T) if fitter else {}
        tables = np.concatenate(
            [(by_model[c] if c in by_model else smooth(own)).ravel() for c, own in enumerate(counts)]
        )
        drawn = runner.quietly().map("", partial(redraw, tables), range(len(chains)))
        counts = split(flat := np.mean(drawn, axis=0))
        total += flat * (number >= BURN_IN)
        if fitter and number >= BURN_IN and (SWEEPS - 1 - number) % THINNING == 0:
            kept.append(chains.transpose(0, 2, 1).copy())
    return split(total / (SWEEPS - BURN_IN)), np.concatenate(kept or [training.copies])
