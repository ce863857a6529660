"""Choosing and fitting the outcome's model: a plain table, or a logistic one with or without pair terms."""

from dataclasses import replace
from functools import cache
from itertools import combinations
from math import prod

import numpy as np

from mindmerge_core.fitting import regression
from mindmerge_core.fitting.counts import count_family, prior_counts
from mindmerge_core.fitting.specification import Specification
from mindmerge_core.fitting.training import Training
from mindmerge_core.network.logistic import Logistic
from mindmerge_core.network.node import prior_weight

PENALTIES = (64.0, 32.0, 16.0, 4.0, 1.0, 0.25)
INTERACTION_PENALTIES = (256.0, 64.0, 8.0, 1.0)
# The penalty while the blanks are redrawn.
WORKING_PENALTY = 8.0
MOST_COEFFICIENTS = 700
# Within this much log loss the more flexible form wins, because its intervals assume less.
NEAR_TIE = 1.0
# While the blanks are redrawn, the outcome has a plain table if that has this many patients for each row.
_AMPLE = 20


class OutcomeFitter:
    def __init__(self, training: Training, parents: list[list[int]]) -> None:
        self.child, self.event = training.locate_outcome()
        self.parents = parents[self.child]
        self.arity = training.arity
        self.shape = tuple(self.arity[self.parents].tolist())
        self.ordered = tuple(training.variables[parent].bands is not None for parent in self.parents)
        self.events = training.codes[self.child] == self.event
        self.coefficients: np.ndarray | None = None

    def working_table(self, copy: np.ndarray) -> dict[int, np.ndarray]:
        """The outcome's table for the next sweep, unless a plain one will do."""
        if _AMPLE * prod(self.shape) <= len(self.events):
            return {}
        specification = Specification(self.shape, self.ordered, WORKING_PENALTY)
        states = copy[None, self.parents]
        self.coefficients = regression.fit(specification, states, self.events, self.coefficients)
        logistic = Logistic(specification.terms, self.coefficients, covariance=np.empty(0))
        return {self.child: logistic.table(self.shape, self.event)}

    def choose(self, copies: np.ndarray) -> Logistic | None:
        """The logistic model with the lowest leave-one-out log loss; None if a plain table does as well."""
        if not self.parents:
            return None
        states = copies[:, self.parents]
        fitted: dict[Specification, np.ndarray] = {}

        @cache
        def loss(specification: Specification) -> float:
            fitted[specification] = regression.fit(specification, states[:1], self.events, self.coefficients)
            return regression.left_out_loss(specification, states[0], self.events, fitted[specification])

        best = min((Specification(self.shape, self.ordered, penalty) for penalty in PENALTIES), key=loss)
        self.coefficients = fitted[best]
        n_pair_coefficients = sum(first * second for first, second in combinations(self.shape, 2))
        if 0 < n_pair_coefficients <= MOST_COEFFICIENTS:
            for penalty in INTERACTION_PENALTIES:
                richer = replace(best, interaction_penalty=penalty)
                if loss(richer) > loss(best) + NEAR_TIE:
                    break
                best = richer
        if self._plain_loss(copies[0]) <= loss(best) + NEAR_TIE:
            return None
        coefficients = regression.fit(best, states, self.events, fitted[best])
        return regression.with_covariance(best, states, self.events, coefficients)

    def _plain_loss(self, copy: np.ndarray) -> float:
        counts = count_family(copy, [*self.parents, self.child], self.arity)
        row_sizes = counts.sum(axis=-1, keepdims=True) - 1 + prior_weight(2)
        left_out = (counts - 1 + prior_counts(counts)) / row_sizes.clip(1e-9)
        return float(-(counts[counts > 0] * np.log(left_out[counts > 0])).sum())
