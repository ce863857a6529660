"""Fitting the tables of a known graph, blanks and all."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from math import prod

import numpy as np

from mindmerge_core.fitting import regression
from mindmerge_core.fitting.gibbs import make_layout, sweep
from mindmerge_core.fitting.regression import Form
from mindmerge_core.network.logistic import Logistic
from mindmerge_core.network.network import Network, Node, prior_weight
from mindmerge_core.runtime.runner import Runner
from mindmerge_core.variables.variable import Outcome, Variable

# Stochastic EM. The tables average over the later sweeps; the outcome's model uses every fifth of those.
SWEEPS, BURN_IN, THINNING = 30, 15, 5
PENALTIES, INTERACTION_PENALTIES = (64.0, 32.0, 16.0, 4.0, 1.0, 0.25), (256.0, 64.0, 8.0, 1.0)
# The penalty while the blanks are redrawn.
WORKING_PENALTY = 8.0
MOST_COEFFICIENTS = 700
# Within this much log loss the more flexible form wins, because its intervals assume less.
NEAR_TIE = 1.0
# While the blanks are redrawn, the outcome has a plain table if that has this many patients for each row.
_AMPLE = 20


@dataclass(frozen=True)
class Training:
    variables: Sequence[Variable]
    codes: np.ndarray  # [variable, row], negative where blank
    copies: np.ndarray  # [copy, variable, row], with the blanks imputed
    outcome: Outcome | None

    @property
    def arity(self) -> np.ndarray:
        return np.array([len(variable.states) for variable in self.variables])

    def locate_outcome(self) -> tuple[int, int]:
        """The positions of the outcome and of its event."""
        assert self.outcome
        position = [variable.name for variable in self.variables].index(self.outcome.name)
        return position, self.variables[position].states.index(self.outcome.event)


def fit_network(
    training: Training, dag: np.ndarray, models_outcome: bool, seed: int, runner: Runner
) -> Network:
    """With `models_outcome`, cross-validation chooses a plain or a logistic table for the outcome."""
    parents = [np.flatnonzero(column).tolist() for column in dag.T]
    fitter = _OutcomeFitter(training, parents) if models_outcome else None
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
            counts = _count(training.codes, [*parents[child], child], training.arity)
            nodes[variable.name] = Node(variable, names, smooth(expected[child]), counts)
    return Network(nodes, training.outcome)


def _count(codes: np.ndarray, family: list[int], arity: np.ndarray) -> np.ndarray:
    """The family's table, from the rows in which all of it is known."""
    members, shape = codes[family], tuple(arity[family].tolist())
    cells = np.ravel_multi_index(tuple(members[:, (members >= 0).all(axis=0)]), shape)
    return np.bincount(cells, minlength=prod(shape)).reshape(shape).astype(np.int32)


def _prior(counts: np.ndarray) -> np.ndarray:
    """Half a patient spread like the whole cohort, and a quarter in each state so that none is impossible."""
    totals = counts.reshape(-1, counts.shape[-1]).sum(axis=0)
    return 0.25 + 0.5 * totals / totals.sum()


def smooth(counts: np.ndarray) -> np.ndarray:
    return (counts + _prior(counts)) / (counts.sum(axis=-1, keepdims=True) + prior_weight(counts.shape[-1]))


def _expected_counts(
    training: Training, parents: list[list[int]], fitter: "_OutcomeFitter | None", seed: int, runner: Runner
) -> tuple[list[np.ndarray], np.ndarray]:
    """Each family's counts with the blanks filled in as the network expects, and some of the filled copies.

    The first imputation knows no interactions, so tables taken straight from it would understate them.
    """
    arity, blank = training.arity, np.ascontiguousarray(training.codes.T < 0)
    families = [[*own, child] for child, own in enumerate(parents)]
    counts = [
        np.mean([_count(copy, family, arity) for copy in training.copies], axis=0) for family in families
    ]
    if not blank.any():
        return counts, training.copies
    layout, chains, n_blanks = (
        make_layout(parents, arity),
        training.copies.transpose(0, 2, 1).copy(),
        int(blank.sum()),
    )
    randoms = [np.random.default_rng([seed, chain]) for chain in range(len(chains))]
    total, kept = np.zeros(layout.starts[-1]), []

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


class _OutcomeFitter:
    def __init__(self, training: Training, parents: list[list[int]]) -> None:
        self.child, self.event = training.locate_outcome()
        self.parents, self.arity = parents[self.child], training.arity
        self.shape = tuple(self.arity[self.parents].tolist())
        self.ordered = tuple(training.variables[parent].bands is not None for parent in self.parents)
        self.events = training.codes[self.child] == self.event
        self.coefficients: np.ndarray | None = None

    def working_table(self, copy: np.ndarray) -> dict[int, np.ndarray]:
        """The outcome's table for the next sweep, unless a plain one will do."""
        if _AMPLE * prod(self.shape) <= len(self.events):
            return {}
        form = Form(self.shape, self.ordered, WORKING_PENALTY)
        self.coefficients = regression.fit(form, copy[None, self.parents], self.events, self.coefficients)
        return {
            self.child: Logistic(form.terms, self.coefficients, np.empty(0)).table(self.shape, self.event)
        }

    def choose(self, copies: np.ndarray) -> Logistic | None:
        """The logistic model with the lowest leave-one-out log loss; None if a plain table does as well."""
        if not self.parents:
            return None
        states, tried = copies[:, self.parents], dict[Form, tuple[float, np.ndarray]]()

        def loss(form: Form) -> float:
            if form not in tried:
                coefficients = regression.fit(form, states[:1], self.events, self.coefficients)
                tried[form] = (
                    regression.left_out_loss(form, states[0], self.events, coefficients),
                    coefficients,
                )
            return tried[form][0]

        best = min((Form(self.shape, self.ordered, penalty) for penalty in PENALTIES), key=loss)
        self.coefficients = tried[best][1]
        if 0 < (sum(self.shape) ** 2 - sum(size**2 for size in self.shape)) // 2 <= MOST_COEFFICIENTS:
            for penalty in INTERACTION_PENALTIES:
                richer = Form(self.shape, self.ordered, best.penalty, penalty)
                if loss(richer) > loss(best) + NEAR_TIE:
                    break
                best = richer
        if self._plain_loss(copies[0]) <= loss(best) + NEAR_TIE:
            return None
        coefficients = regression.fit(best, states, self.events, tried[best][1])
        return regression.with_covariance(best, states, self.events, coefficients)

    def _plain_loss(self, copy: np.ndarray) -> float:
        counts = _count(copy, [*self.parents, self.child], self.arity)
        left_out = (counts - 1 + _prior(counts)) / (
            counts.sum(axis=-1, keepdims=True) - 1 + prior_weight(2)
        ).clip(1e-9)
        return float(-(counts[counts > 0] * np.log(left_out[counts > 0])).sum())
