"""A variable of the network, with its parents and its table."""

from dataclasses import dataclass

import numpy as np

from mindmerge_core.network.logistic import Logistic
from mindmerge_core.variables.variable import Variable


def prior_weight(n_states: int) -> float:
    """The imaginary patients in each row of a plain table. With two states this is Jeffreys' prior weight."""
    return 0.5 + n_states / 4


@dataclass(frozen=True, eq=False)
class Node:
    variable: Variable
    parents: tuple[str, ...]
    table: np.ndarray  # [*parents' states, state]
    counts: np.ndarray | None = None  # like the table: the patients whose whole family was observed
    logistic: Logistic | None = None  # what generates the table, if it is not a plain one

    @property
    def name(self) -> str:
        return self.variable.name
