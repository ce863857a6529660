"""A frozen model at another hospital: what differs there, how it does, and what would be learned there."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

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
from mindmerge_core.evaluation.protocol import fold_size, note_protocol
from mindmerge_core.evaluation.schemes import COMPARATORS, EXTERNAL, model_name
from mindmerge_core.evaluation.shifts import IN_WORDS, describe_shift
from mindmerge_core.evaluation.validation import Transfer, Validation
from mindmerge_core.measures.prediction import risk_measures
from mindmerge_core.model.model import CAUSAL, Model
from mindmerge_core.model.recipe import Recipe
from mindmerge_core.model.scoring import outcome_risks
from mindmerge_core.preparation.alignment import align, as_findings
from mindmerge_core.preparation.choices import Choices
from mindmerge_core.preparation.encoding import encode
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
    notes = list(other.notes)
    there = _without_known_patients(_in_our_terms(plan, other, notes), recipe, notes)
    findings = as_findings(plan.variables, other, there.table)
    events = plan.events(there.table)
    check_events(events, other.name, 5)
    held = HeldOut(
        events=events,
        patients=patient_numbers(there.table),
        fold=np.zeros(len(events), int),
        subgroups=subgroup_rows(plan, there.table),
    )
    here = recipe.cohort.table[plan.rows]
    sizes = [fold_size(plan.events(here), events)]
    protocol = note_protocol(plan, findings, held.patients, np.arange(len(events)), sizes)

    def predict(name: str) -> Predictions:
        runner.progress.begin(f"Applying {model_name(name)}")
        if name == recipe.settings.method:
            return predict_with(model, recipe, findings)
        return learn_and_predict(name, recipe, findings, runner.quietly())

    result = compare_models(EXTERNAL, protocol, held, [recipe.settings.method, *compare], predict, runner)
    runner.progress.so_far = result
    updated = None
    measures = {}
    try:
        updated = _recalibrated_model(model, replace(there, table=findings), recipe.settings.seed)
        measures = risk_measures(events, outcome_risks(updated.network, findings), held.patients)
    except InputError as error:
        notes.append(str(error))
    arcs = []
    try:
        arcs = _recurrence(model, _learned_afresh(recipe, there, runner))
    except InputError as error:
        notes.append(f"No graph could be learned there. {error}")
    shifts = [describe_shift(variable, here, findings) for variable in plan.variables]
    if set(compare) & set(COMPARATORS) and any(IN_WORDS in shift["Finding"] for shift in shifts):
        notes.append("The comparators can't use a measurement in words, which favours the network.")
    transfer = Transfer(name=other.name, shifts=shifts, notes=notes, arcs=arcs, recalibrated=measures)
    return replace(result, transfer=transfer), updated


def _in_our_terms(plan: Plan, other: Cohort, notes: list[str]) -> Cohort:
    """The other cohort's patients with a known outcome, under our names and in our units."""
    assert plan.outcome
    table = align(plan.variables, other, conversions=notes)
    outcome = plan.variable(plan.outcome.name)
    if outcome.name not in table:
        raise InputError(
            f"{other.name} has no column for the outcome, {outcome.name}, "
            "so it can be scored but not validated on."
        )
    if table.shape[1] == 1:
        raise InputError(f"{other.name} has the outcome but none of the model's other variables.")
    codes = outcome.read(table[outcome.name])[0]
    if (codes == UNREADABLE).any():
        raise InputError(
            f"In {other.name}, {outcome.name} has values other than {' and '.join(outcome.states)}. "
            "Code it the same way."
        )
    if n_blank := (codes < 0).sum():
        notes.append(f"{n_blank:,} patient(s) with no outcome were left out.")
    table[outcome.name] = np.array(outcome.states)[codes]
    for column in (patient_column(other.table), site_column(other.table)):
        if column is not None and column not in table:
            table[column] = other.table[column]
    units = {
        variable.name: variable.bands.unit
        for variable in plan.variables
        if variable.bands and variable.bands.unit
    }
    return replace(other, table=table[codes >= 0], notes=(), units=units)


def _without_known_patients(there: Cohort, recipe: Recipe, notes: list[str]) -> Cohort:
    here = recipe.cohort.table
    shared = [
        name for name in recipe.plan.names if name in there.table and there.table[name].dtype.kind == "f"
    ]
    numbers = copied_rows(pd.concat([here[shared], there.table[shared]]))
    if numbers is None:
        return there
    is_known = np.isin(numbers[len(here) :], numbers[: len(here)])
    if not is_known.any():
        return there
    if is_known.mean() > 0.9:
        raise InputError(
            f"{there.name} holds the patients that the model was learned from, so it is no test."
        )
    notes.append(
        f"{is_known.sum():,} patient(s) are also in the cohort that was learned from, and were left out."
    )
    return there.only(~is_known)


def _recalibrated_model(model: Model, there: Cohort, seed: int) -> Model:
    # Imported here so that opening a page never waits for numba.
    from mindmerge_core.fitting.recalibration import recalibrated

    variables = model.network.variables
    codes = encode(variables, there.table)
    with threadpool_limits(1, "blas"):
        network = recalibrated(model.network, codes, partial(outcome_risks, table=there.table), seed)
    assert network.outcome
    outcome = replace(network.outcome, population=f"the patients of {there.name} (recalibrated)")
    note = (
        f"Recalibrated to {len(there.table):,} patients of {there.name}, which moved the tables as far as "
        f"those patients support. The graph and the bands are still those of {model.title}."
    )
    if absent := [variable.label for variable, row in zip(variables, codes, strict=True) if (row < 0).all()]:
        note += f" Not measured there, so their tables are unchanged: {', '.join(absent)}."
    return replace(
        model,
        network=replace(network, outcome=outcome),
        title=f"{model.title}, for {there.name}",
        notes=(*model.notes, note),
        validated=(),
    )


def _learned_afresh(recipe: Recipe, there: Cohort, runner: Runner) -> Model:
    ours = recipe.choices
    choices = Choices(
        outcome=ours.outcome,
        event=ours.event,
        read_as={name: reading for name, reading in ours.read_as.items() if name in there.table},
        limits={name: limits for name, limits in ours.limits.items() if name in there.table},
    )
    return recipe.changed(cohort=there, choices=choices).learn(runner)


def _recurrence(model: Model, afresh: Model) -> list[dict[str, str]]:
    ours = _roles(model)
    theirs = _roles(afresh)
    labels = {
        variable.name: variable.label for variable in (*afresh.network.variables, *model.network.variables)
    }

    def verdict(source: str, target: str) -> str:
        if (source, target) not in ours:
            return "only there"
        if not afresh.network.nodes.keys() >= {source, target}:
            return "a variable is not in the graph there"
        if (source, target) in theirs:
            return "recurs"
        return "recurs, reversed" if (target, source) in theirs else "not found there"

    only_there = {arc: role for arc, role in theirs.items() if arc not in ours and arc[::-1] not in ours}
    rows = []
    for (source, target), role in (ours | only_there).items():
        arc = f"{labels[source]} → {labels[target]}"
        if role != CAUSAL:
            arc += " (predictive only)"
        rows.append({"Arc": arc, "Learned afresh": verdict(source, target)})
    return rows


def _roles(model: Model) -> dict[tuple[str, str], str]:
    return {
        (source, target): role for source, target, role in model.arcs[["source", "target", "role"]].to_numpy()
    }
