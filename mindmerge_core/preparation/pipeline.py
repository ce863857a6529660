"""From a planned cohort to banded, selected and imputed rows. All of it is fitted on those rows alone."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mindmerge_core.discovery.canonical import canonical_order
from mindmerge_core.discovery.settings import Settings
from mindmerge_core.preparation.encoding import encode
from mindmerge_core.preparation.grading import grade
from mindmerge_core.preparation.imputation import impute
from mindmerge_core.preparation.plan import Plan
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


def graded(cohort: pd.DataFrame, plan: Plan) -> list[Variable]:
    """The plan's variables, with extra cuts where the outcome supports them."""
    if plan.outcome is None:
        return list(plan.variables)
    cohort = cohort[plan.rows]
    events = plan.events(cohort)

    def with_cuts(variable: Variable) -> Variable:
        column = cohort[variable.name]
        if variable.bands is None or variable.name in plan.own_limits or column.dtype.kind != "f":
            return variable
        return variable.with_bands(grade(variable.bands, column.to_numpy(), events))

    return [with_cuts(variable) for variable in plan.variables]


def coded(cohort: pd.DataFrame, variables: Sequence[Variable], seed: int) -> CodedCohort:
    codes = encode(variables, cohort).codes
    is_measured = [v.bands is not None and cohort[v.name].dtype.kind == "f" for v in variables]
    # Rows in the same bands can still differ in their values, which the imputation sees.
    ranks = codes.astype(np.int32) + 1
    for position in np.flatnonzero(is_measured).tolist():
        ranks[position] = pd.factorize(cohort[variables[position].name], sort=True)[0] + 1
    order, rows = canonical_order(ranks, seed)
    measured = {position: ranks[position, rows] for position in np.flatnonzero(is_measured).tolist()}
    return CodedCohort(list(variables), codes.take(rows, axis=1), measured, rows).taking(order.tolist())


def selected(
    data: CodedCohort, outcome: Outcome, pinned: Collection[str], seed: int, runner: Runner
) -> tuple[CodedCohort, dict[str, list[bool]]]:
    """The variables that stay, and which of the three tests each candidate passed.

    Demographics and pinned variables stay in any case: a dropped confounder biases interventions.
    """
    # The forest is compiled, and banding alone should not wait for numba.
    from mindmerge_core.preparation.selection import select

    target = data.position(outcome) or 0
    others = data.taking([n for n in range(len(data.variables)) if n != target])
    events = data.codes[target] == data.variables[target].states.index(outcome.event)
    passes = select(
        others.codes, [variable.bands is not None for variable in others.variables], events, seed, runner
    )
    is_spared = [variable.kind == "demographic" or variable.name in pinned for variable in others.variables]
    stays = np.array(is_spared) | passes.all(axis=1)
    if not stays.any():
        # A network needs two variables, even where nothing predicts the outcome.
        stays[passes.sum(axis=1).argmax()] = True
    kept = data.taking(np.flatnonzero(np.insert(stays, target, True)).tolist())
    return kept, {
        variable.name: passed for variable, passed in zip(others.variables, passes.tolist(), strict=True)
    }


def prepared_table(cohort: pd.DataFrame, plan: Plan, settings: Settings, runner: Runner) -> pd.DataFrame:
    """Each patient's states in the first imputed copy, in the file's order. A blank outcome stays blank."""
    data = coded(cohort, graded(cohort, plan) if settings.grades_bands else plan.variables, settings.seed)
    codes = data.imputed(plan.outcome, settings.seed, runner)[0].astype(int)
    target = data.position(plan.outcome)
    if target is not None:
        codes[target] = data.codes[target]
    columns = {
        variable.name: pd.Categorical.from_codes(column, variable.states)
        for variable, column in zip(data.variables, codes[:, np.argsort(data.rows)], strict=True)
    }
    return pd.DataFrame({variable.name: columns[variable.name] for variable in plan.variables}, cohort.index)
