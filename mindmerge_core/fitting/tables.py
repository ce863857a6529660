"""Fitting the tables of a known graph, blanks and all."""

from functools import partial

import numpy as np

from mindmerge_core.fitting.counts import count_family, smooth
from mindmerge_core.fitting.gibbs import make_layout, split_tables, sweep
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
            table = logistic.table(fitter.shape, fitter.event)
            nodes[variable.name] = Node(variable, names, table, logistic=logistic)
        else:
            counts = count_family(training.codes, [*parents[child], child], training.arity)
            nodes[variable.name] = Node(variable, names, smooth(expected[child]), counts)
    return Network(nodes, training.outcome)


def _expected_counts(
    training: Training, parents: list[list[int]], fitter: OutcomeFitter | None, seed: int, runner: Runner
) -> tuple[list[np.ndarray], np.ndarray]:
    """Each family's counts with the blanks filled in as the network expects, and some of the filled copies.

    The first imputation knows no interactions, so tables taken straight from it would understate them.
    """
    arity = training.arity
    blank = np.ascontiguousarray(training.codes.T < 0)
    families = [[*parents[child], child] for child in range(len(parents))]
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

    def redraw(tables: np.ndarray, chain: int) -> np.ndarray:
        return sweep(layout, tables, chains[chain], blank, randoms[chain].random(n_blanks))

    for number in range(SWEEPS):
        runner.progress.begin("Fitting the tables around the blanks", SWEEPS, done=number)
        modelled = fitter.working_table(chains[number % len(chains)].T) if fitter else {}
        tables = [
            modelled[child] if child in modelled else smooth(counts[child]) for child in range(len(counts))
        ]
        flat_tables = np.concatenate([table.ravel() for table in tables])
        by_chain = runner.quietly().map("", partial(redraw, flat_tables), range(len(chains)))
        flat_counts = np.mean(by_chain, axis=0)
        counts = split_tables(layout, flat_counts, counts)
        if number >= BURN_IN:
            total += flat_counts
            if fitter and (SWEEPS - 1 - number) % THINNING == 0:
                kept.append(chains.transpose(0, 2, 1).copy())
    expected = split_tables(layout, total / (SWEEPS - BURN_IN), counts)
    return expected, np.concatenate(kept or [training.copies])
