"""The rows that a network is learned from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mindmerge_core.variables.outcome import Outcome
from mindmerge_core.variables.variable import Variable


@dataclass(frozen=True)
class Training:
    variables: Sequence[Variable]
    codes: np.ndarray  # [variable, row], negative where blank
    copies: np.ndarray  # [copy, variable, row], with the blanks imputed
    outcome: Outcome | None

    @property
    def arity(self) -> np.ndarray:
        return np.array([len(variable.states) for variable in self.variables])

    @property
    def has_binary_outcome(self) -> bool:
        return self.outcome is not None and bool(self.arity[self.locate_outcome()[0]] == 2)

    def locate_outcome(self) -> tuple[int, int]:
        """The positions of the outcome and of its event."""
        assert self.outcome
        position = [variable.name for variable in self.variables].index(self.outcome.name)
        return position, self.variables[position].states.index(self.outcome.event)
