"""A cohort as the states of its variables."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mindmerge_core.discovery.canonical import canonical_order
from mindmerge_core.preparation.encoding import encode
from mindmerge_core.preparation.imputation import impute
from mindmerge_core.runtime.runner import Runner
from mindmerge_core.variables.outcome import Outcome
from mindmerge_core.variables.variable import Variable


@dataclass(frozen=True)
class CodedCohort:
    """A cohort's states, with its variables and rows in an order that doesn't depend on the file's."""

    variables: list[Variable]
    codes: np.ndarray  # [variable, row], negative where blank
    measured: dict[int, np.ndarray]  # variable -> the ranks of the values behind its bands
    rows: np.ndarray  # [row] -> its position in the file

    def position(self, outcome: Outcome | None) -> int | None:
        return next((n for n, v in enumerate(self.variables) if outcome and v.name == outcome.name), None)

    def taking(self, positions: Sequence[int]) -> "CodedCohort":
        measured = {new: self.measured[old] for new, old in enumerate(positions) if old in self.measured}
        return CodedCohort(
            [self.variables[n] for n in positions], self.codes[list(positions)], measured, self.rows
        )

    def imputed(self, outcome: Outcome | None, seed: int, runner: Runner) -> np.ndarray:
        return impute(self.codes, self.measured, self.position(outcome), seed, runner)


def coded(cohort: pd.DataFrame, variables: Sequence[Variable], seed: int) -> CodedCohort:
    codes = encode(variables, cohort)
    is_measured = [v.bands is not None and cohort[v.name].dtype.kind == "f" for v in variables]
    # Rows in the same bands can still differ in their values, which the imputation sees.
    ranks = codes.astype(np.int32) + 1
    for position in np.flatnonzero(is_measured).tolist():
        ranks[position] = pd.factorize(cohort[variables[position].name], sort=True)[0] + 1
    order, rows = canonical_order(ranks, seed)
    measured = {position: ranks[position, rows] for position in np.flatnonzero(is_measured).tolist()}
    return CodedCohort(list(variables), codes.take(rows, axis=1), measured, rows).taking(order.tolist())
