"""From a planned cohort to banded, selected and imputed rows. All of it is fitted on those rows alone."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from mindmerge_core.discovery.settings import Settings
from mindmerge_core.preparation.coded_cohort import CodedCohort, coded
from mindmerge_core.preparation.grading import grade
from mindmerge_core.preparation.plan import Plan
from mindmerge_core.runtime.runner import Runner
from mindmerge_core.variables.outcome import Outcome
from mindmerge_core.variables.variable import Variable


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
