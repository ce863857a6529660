"""The plan for a cohort: which columns become variables, and with which states."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from mindmerge_core.cohort.cohort import Cohort
from mindmerge_core.cohort.column_types import FEW_VALUES
from mindmerge_core.errors import InputError
from mindmerge_core.preparation.choices import Choices
from mindmerge_core.preparation.columns import banding_context, categories, column_variable
from mindmerge_core.preparation.roles import (
    IDENTIFIER,
    copied_rows,
    means_yes,
    suggest_event,
    why_unusable,
    why_unwise,
)
from mindmerge_core.variables.names import find_name
from mindmerge_core.variables.outcome import Outcome
from mindmerge_core.variables.variable import UNREADABLE, Variable

MIN_PATIENTS = 20
MIN_EVENTS = 5
MAX_VARIABLES = 600


@dataclass(frozen=True, kw_only=True)
class Plan:
    variables: tuple[Variable, ...]
    outcome: Outcome | None
    rows: np.ndarray  # flags the patients used: those whose outcome is known
    set_aside: dict[str, str]  # column -> why
    implausible: dict[str, int]  # column -> values read as missing
    own_limits: frozenset[str]  # the variables whose bands the user set
    notes: tuple[str, ...]
    pinned: frozenset[str]

    @property
    def names(self) -> list[str]:
        return [variable.name for variable in self.variables]

    def variable(self, name: str) -> Variable:
        return self.variables[self.names.index(name)]

    def events(self, table: pd.DataFrame) -> np.ndarray:
        """Flags the patients who had the outcome."""
        assert self.outcome
        return _has_state(self.variable(self.outcome.name), table, self.outcome.event)

    def all_notes(self) -> tuple[str, ...]:
        """Everything that was left out or changed on the way from the file."""
        notes = list(self.notes)
        notes += [f"{name} was set aside: {why}." for name, why in self.set_aside.items()]
        if self.implausible:
            counts = ", ".join(f"{name} {count:,}" for name, count in self.implausible.items())
            notes.append(f"Implausible values read as missing: {counts}.")
        return tuple(notes)


def _has_state(variable: Variable, table: pd.DataFrame, state: str) -> np.ndarray:
    return variable.read(table[variable.name])[0] == variable.states.index(state)


def make_plan(cohort: Cohort, choices: Choices) -> Plan:
    """The cohort's columns must have been typed."""
    notes = list(cohort.notes)
    outcome, rows = _plan_outcome(cohort.table, choices, notes)
    table = cohort.table[rows]
    _check_patients(table, notes)
    set_aside = _set_aside(table, choices, outcome, notes)
    names = [name for name in table if name not in set_aside]
    if not 2 <= len(names) <= MAX_VARIABLES:
        reasons = "".join(f" {name!r} is {why}." for name, why in list(set_aside.items())[:3])
        raise InputError(
            f"There are {len(names)} usable columns; learning needs 2 to {MAX_VARIABLES}.{reasons}"
        )
    units = {**cohort.units, **_by_column(choices.units, table)}
    context = banding_context(table, names, units, _by_column(choices.read_as, table), notes)
    limits = _by_column(choices.limits, table)
    variables = []
    for name in names:
        if outcome and name == outcome.name:
            variable = replace(categories(name, table[name]), kind="outcome")
        else:
            variable = column_variable(name, table[name], context)
        variables.append(_with_limits(variable, limits[name]) if name in limits else variable)
    return Plan(
        variables=_distinct_labels(variables),
        outcome=outcome,
        rows=rows,
        set_aside=set_aside,
        implausible=_count_implausible(variables, table),
        own_limits=frozenset(limits),
        notes=tuple(notes),
        pinned=frozenset(find_name(name, table) for name in choices.pinned),
    )


def _by_column(by_name: Mapping[str, Any], table: pd.DataFrame) -> dict[str, Any]:
    return {find_name(name, table): value for name, value in by_name.items()}


def _check_patients(table: pd.DataFrame, notes: list[str]) -> None:
    if len(table) < MIN_PATIENTS:
        raise InputError(f"There are {len(table)} usable patients; learning needs at least {MIN_PATIENTS}.")
    numbers = copied_rows(table)
    n_copies = 0 if numbers is None else len(numbers) - len(set(numbers))
    if n_copies:
        notes.append(
            f"{n_copies:,} row(s) are exact copies of another. Each counts as a patient in learning, "
            "so the interval of a patient's risk may be too narrow."
        )


def _with_limits(variable: Variable, limits: Sequence[float]) -> Variable:
    if variable.bands is None:
        raise InputError(f"{variable.name!r} holds categories, so it has no band limits.")
    return variable.with_bands(variable.bands.with_limits(list(limits)))


def _count_implausible(variables: list[Variable], table: pd.DataFrame) -> dict[str, int]:
    counts = {
        variable.name: int((variable.read(table[variable.name])[0] == UNREADABLE).sum())
        for variable in variables
        if variable.bands
    }
    return {name: count for name, count in counts.items() if count}


def outcome_candidates(cohort: pd.DataFrame) -> dict[str, tuple[str, ...]]:
    """The columns that could be the outcome, with their states."""
    few = [name for name in cohort if 2 <= cohort[name].nunique() <= FEW_VALUES]
    return {name: categories(name, cohort[name]).states for name in few}


def _plan_outcome(
    table: pd.DataFrame, choices: Choices, notes: list[str]
) -> tuple[Outcome | None, np.ndarray]:
    """The outcome, and the patients in whom it is known."""
    if choices.outcome is None:
        return None, np.ones(len(table), bool)
    name = find_name(choices.outcome, table)
    rows = table[name].notna().to_numpy()
    n_values = table[name].nunique()
    if table[name].dtype.kind in "Mm":
        raise InputError(
            f"The outcome {name!r} holds dates or durations. It needs states, such as yes and no."
        )
    if not 2 <= n_values <= FEW_VALUES:
        raise InputError(
            f"The outcome {name!r} has {n_values:,} distinct value(s). "
            f"It needs 2 to {FEW_VALUES}, such as yes and no."
        )
    if not rows.all():
        notes.append(f"{(~rows).sum():,} patient(s) with no outcome were left out.")
    variable = categories(name, table[name])
    codes = variable.read(table[name][rows])[0]
    counts = dict(zip(variable.states, np.bincount(codes).tolist(), strict=True))
    event = suggest_event(name, counts) if choices.event is None else _chosen_event(variable, choices.event)
    if min(counts[event], rows.sum() - counts[event]) < MIN_EVENTS and rows.sum() >= MIN_PATIENTS:
        raise InputError(
            f"{counts[event]} of {rows.sum()} patients have {name} = {event}. "
            f"Learning needs at least {MIN_EVENTS} with the outcome and {MIN_EVENTS} without."
        )
    # "Death" would be the wrong name for the chance of DEATH_EVENT = 0.
    label = variable.label if len(counts) == 2 and means_yes(event, counts) else f"{variable.label} = {event}"
    return Outcome(name, event, label, window=choices.window, population=choices.population), rows


def _chosen_event(outcome: Variable, event: object) -> str:
    states = outcome.states_of(event)
    if states.sum() > 1:
        raise InputError(f"The event is one state of {outcome.name}. To join several, recode the column.")
    return outcome.states[states.argmax()]


def _set_aside(
    table: pd.DataFrame, choices: Choices, outcome: Outcome | None, notes: list[str]
) -> dict[str, str]:
    include = {find_name(name, table) for name in choices.include}
    exclude = {find_name(name, table) for name in choices.exclude}
    events = None
    if outcome:
        variable = categories(outcome.name, table[outcome.name])
        events = pd.Series(_has_state(variable, table, outcome.event), name=outcome.name)
    reasons = {}
    for name in table:
        if outcome and name == outcome.name:
            continue
        why = "left out by you" if name in exclude else why_unusable(name, table[name])
        if not why and name not in include:
            why = why_unwise(name, table[name], events)
        if why:
            reasons[name] = why
        if why == IDENTIFIER and (repeats := table[name].dropna().duplicated().sum()):
            notes.append(
                f"{name}: {repeats:,} row(s) repeat an earlier id. "
                "Each counts as a patient in learning, so the interval of a patient's risk may be too narrow."
            )
    return reasons


def _distinct_labels(variables: list[Variable]) -> tuple[Variable, ...]:
    """Two columns of one concept, such as first and last BUN, keep their own names."""
    labels = [variable.label for variable in variables]
    return tuple(replace(v, label=v.name) if labels.count(v.label) > 1 else v for v in variables)
