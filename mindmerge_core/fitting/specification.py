"""Which terms a logistic model has, and their prior."""

from dataclasses import dataclass
from itertools import combinations
from math import prod

import numpy as np
from scipy.linalg import block_diag


@dataclass(frozen=True)
class Specification:
    """A model's terms and its Gaussian prior. A larger penalty makes the effects smaller."""

    shape: tuple[int, ...]  # the parents' numbers of states
    ordered: tuple[bool, ...]  # whether a parent's states are bands
    penalty: float
    interaction_penalty: float | None = None

    @property
    def terms(self) -> tuple[tuple[int, ...], ...]:
        parents = range(len(self.shape))
        main_effects = ((), *combinations(parents, 1))
        if self.interaction_penalty is None:
            return main_effects
        return (*main_effects, *combinations(parents, 2))

    def columns(self, parents: np.ndarray) -> np.ndarray:
        """`[row, term]` -> the coefficient that `parents[parent, row]` switch on."""
        columns = np.zeros((parents.shape[1], len(self.terms)), np.uint32)
        start = 0
        for number, term in enumerate(self.terms):
            shape = [self.shape[axis] for axis in term]
            cell = np.ravel_multi_index(tuple(parents[list(term)]), shape) if term else 0
            columns[:, number] = start + cell
            start += prod(shape)
        return columns

    def precision(self) -> np.ndarray:
        blocks = [np.full((1, 1), 0.01)]
        for size, is_ordered in zip(self.shape, self.ordered, strict=True):
            # Neighbouring bands have similar effects, so a band with few patients leans on the next one.
            steps = np.diff(np.eye(size), axis=0)
            structure = steps.T @ steps + 0.1 * np.eye(size) if is_ordered else np.eye(size)
            blocks.append(self.penalty * structure)
        for first, second in self.terms[len(self.shape) + 1 :]:
            blocks.append((self.interaction_penalty or 0) * np.eye(self.shape[first] * self.shape[second]))
        return block_diag(*blocks)
