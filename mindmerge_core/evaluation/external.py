"""A frozen model at another hospital: what differs there, how it does, and what would be learned there."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from mindmerge_core.cohort.cohort import Cohort
from mindmerge_core.errors import InputError
from mindmerge_core.evaluation.comparison import (
    Predictions,
    compare_models,
    learn_and_predict,
    planned_outcome,
    predict_with,
    subgroup_rows,
)
from mindmerge_core.evaluation.folds import check_events, patient_numbers
from mindmerge_core.evaluation.performance import HeldOut
from mindmerge_core.evaluation.schemes import EXTERNAL, model_name
from mindmerge_core.evaluation.shifts import describe_shift
from mindmerge_core.evaluation.validation import Transfer, Validation
from mindmerge_core.fitting.recalibration import recalibrated
from mindmerge_core.measures.prediction import risk_measures
from mindmerge_core.model.model import CAUSAL, Model
from mindmerge_core.model.recipe import Recipe
from mindmerge_core.preparation.choices import Choices
from mindmerge_core.preparation.encoding import align
from mindmerge_core.preparation.plan import Plan
from mindmerge_core.preparation.roles import copied_rows, patient_column, site_column
from mindmerge_core.runtime.runner import Runner
from mindmerge_core.variables.variable import UNREADABLE


def validate_external(
    recipe: Recipe, model: Model, other: Cohort, compare: list[str], runner: Runner
) -> tuple[Validation, Model | None]:
    """The validation, and the model recalibrated to the other cohort, if it can be."""
    plan = recipe.plan
    recipe = planned_outcome(recipe)
    runner.progress.begin("Matching the other cohort's columns")
    there, notes = _in_our_terms(plan, other)
    shared = [v.name for v in plan.variables if v.name in there and there[v.name].dtype.kind == "f"]
    numbers = copied_rows(pd.concat([recipe.cohort.table[shared], there[shared]]))
    if numbers is not None and (is_known := np.isin(numbers[-len(there) :], numbers[: -len(there)])).any():
        if is_known.mean() > 0.9:
            raise InputError(
                f"{other.name} holds the patients that the model was learned from, so it is no test."
            )
        notes.append(
            f"{is_known.sum():,} patient(s) are also in the cohort that was learned from, and were left out."
        )
        there = there[~is_known]
    events = plan.events(there)
    patients = patient_numbers(there)
    check_events(events, other.name, 5)
    held = HeldOut(events, patients, np.zeros(len(events), int), subgroup_rows(plan, there))

    def predict(name: str) -> Predictions:
        runner.progress.begin(f"Applying {model_name(name)}")
        is_frozen = name == recipe.settings.method
        return (
            predict_with(model, recipe, there)
            if is_frozen
            else learn_and_predict(name, recipe, there, runner.quietly())
        )

    result = compare_models(EXTERNAL, held, [recipe.settings.method, *compare], predict, runner)
    runner.progress.so_far = result
    here = recipe.cohort.table[plan.rows]
    updated = None
    measures = {}
    arcs = []
    try:
        network = recalibrated(model.network, lambda each: Model(each).outcome_risks(there), events)
        remark = (
            f"Recalibrated to {len(events):,} patients of {other.name}. "
            f"Its other tables are still those of {model.title}."
        )
        assert network.outcome
        outcome = replace(network.outcome, population=f"the patients of {other.name} (recalibrated)")
        updated = replace(
            model,
            network=replace(network, outcome=outcome),
            title=f"{model.title}, for {other.name}",
            notes=(*model.notes, remark),
            validated=(),
        )
        measures = risk_measures(events, updated.outcome_risks(there), patients)
    except InputError as error:
        notes.append(str(error))
    try:
        choices = Choices(
            recipe.choices.outcome,
            recipe.choices.event,
            read_as=_present(recipe.choices.read_as, there),
            limits=_present(recipe.choices.limits, there),
        )
        arcs = _recurrence(
            model, recipe.changed(cohort=replace(other, table=there), choices=choices).learn(runner)
        )
    except InputError as error:
        notes.append(f"No graph could be learned there. {error}")
    shifts = [describe_shift(variable, here, there) for variable in plan.variables]
    return replace(result, transfer=Transfer(other.name, shifts, notes, arcs, measures)), updated


def _present(by_column: Mapping[str, Any], cohort: pd.DataFrame) -> dict[str, Any]:
    return {name: own for name, own in by_column.items() if name in cohort}


def _in_our_terms(plan: Plan, other: Cohort) -> tuple[pd.DataFrame, list[str]]:
    """The other cohort's patients with a known outcome, under our names and in our units."""
    assert plan.outcome
    notes = list(other.table.attrs.get("notes", []))
    there = align(plan.variables, other.table, conversions=notes)
    outcome = next(variable for variable in plan.variables if variable.name == plan.outcome.name)
    if outcome.name not in there:
        raise InputError(
            f"{other.name} has no column for the outcome, {outcome.name}, "
            "so it can be scored but not validated on."
        )
    if there.shape[1] == 1:
        raise InputError(f"{other.name} has the outcome but none of the model's other variables.")
    codes = outcome.read(there[outcome.name])[0]
    if (codes == UNREADABLE).any():
        raise InputError(
            f"In {other.name}, {outcome.name} has values other than {' and '.join(outcome.states)}. "
            "Code it the same way."
        )
    notes += [f"{(codes < 0).sum():,} patient(s) with no outcome were left out."] * bool((codes < 0).any())
    there[outcome.name] = np.array(outcome.states)[codes]
    for column in {patient_column(other.table), site_column(other.table)} - {None, *there}:
        there[column] = other.table[column]
    there.attrs = {"units": {v.name: v.bands.unit for v in plan.variables if v.bands and v.bands.unit}}
    return there[codes >= 0], notes


def _recurrence(model: Model, afresh: Model) -> list[dict[str, str]]:
    ours, theirs = (
        {(s, t): role for s, t, role in each.arcs[["source", "target", "role"]].to_numpy()}
        for each in (model, afresh)
    )
    labels = {v.name: v.label for each in (afresh, model) for v in each.network.variables}

    def verdict(arc: tuple[str, str]) -> str:
        if arc not in ours:
            return "only there"
        if not afresh.network.nodes.keys() >= set(arc):
            return "a variable is not in the graph there"
        return "recurs" if arc in theirs else "recurs, reversed" if arc[::-1] in theirs else "not found there"

    arcs = [*ours, *(arc for arc in theirs if arc not in ours and arc[::-1] not in ours)]
    return [
        {
            "Arc": f"{labels[arc[0]]} → {labels[arc[1]]}"
            + " (predictive only)" * ((theirs | ours)[arc] != CAUSAL),
            "Learned afresh": verdict(arc),
        }
        for arc in arcs
    ]
