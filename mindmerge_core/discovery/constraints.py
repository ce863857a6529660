"""Prior knowledge as the matrices that the searches read."""

from typing import NamedTuple

import numpy as np

MAX_TABLE_CELLS = 1_000_000
# No family of two-state variables can have more parents within the table limit.
MAX_PARENTS = 18

Arc = tuple[str, str]


class Constraints(NamedTuple):
    allowed: np.ndarray  # [source, target]
    required: np.ndarray  # [source, target]
    max_parents: int

    def reordered(self, order: np.ndarray) -> "Constraints":
        grid = np.ix_(order, order)
        return Constraints(self.allowed[grid], self.required[grid], self.max_parents)

    def within(self, skeleton: np.ndarray) -> "Constraints":
        return Constraints((self.allowed & skeleton) | self.required, self.required, self.max_parents)
