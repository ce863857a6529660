"""The plan for a cohort: which columns become variables, and with which states."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mindmerge_core.cohort.column_types import FEW_VALUES
from mindmerge_core.errors import InputError
from mindmerge_core.preparation.choices import Choices
from mindmerge_core.preparation.columns import BandingContext, categories, column_variable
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


@dataclass(frozen=True)
class Plan:
    variables: tuple[Variable, ...]
    outcome: Outcome | None
    rows: np.ndarray  # flags the patients used: those whose outcome is known
    set_aside: dict[str, str]  # column -> why
    implausible: dict[str, int]  # column -> values read as missing
    own_limits: frozenset[str]  # the variables whose bands the user set
    notes: tuple[str, ...]
    pinned: frozenset[str]

    def events(self, cohort: pd.DataFrame) -> np.ndarray:
        """Flags the patients who had the outcome."""
        assert self.outcome
        variable = next(variable for variable in self.variables if variable.name == self.outcome.name)
        return variable.read(cohort[variable.name])[0] == variable.states.index(self.outcome.event)

    def all_notes(self) -> tuple[str, ...]:
        """Everything that was left out or changed on the way from the file."""
        set_aside = (f"{name} was set aside: {why}." for name, why in self.set_aside.items())
        counts = ", ".join(f"{name} {count:,}" for name, count in self.implausible.items())
        return (*self.notes, *set_aside, *[f"Implausible values read as missing: {counts}."] * bool(counts))


def make_plan(cohort: pd.DataFrame, choices: Choices) -> Plan:
    """`cohort` must have been through `type_columns`."""
    notes: list[str] = list(cohort.attrs.get("notes", []))
    outcome, rows = _plan_outcome(cohort, choices, notes)
    cohort = cohort[rows]
    if len(cohort) < MIN_PATIENTS:
        raise InputError(f"There are {len(cohort)} usable patients; learning needs at least {MIN_PATIENTS}.")
    if (copies := copied_rows(cohort)) is not None and (count := len(copies) - len(set(copies))):
        notes.append(
            f"{count:,} row(s) are exact copies of another. Each counts as a patient, "
            "so intervals may be too narrow."
        )
    set_aside = _set_aside(cohort, choices, outcome, notes)
    names = [name for name in cohort if name not in set_aside]
    if not 2 <= len(names) <= MAX_VARIABLES:
        reasons = "".join(f" {name!r} is {why}." for name, why in list(set_aside.items())[:3])
        raise InputError(
            f"There are {len(names)} usable columns; learning needs 2 to {MAX_VARIABLES}.{reasons}"
        )
    stated = {
        **cohort.attrs.get("units", {}),
        **{find_name(n, cohort): unit for n, unit in choices.units.items()},
    }
    context = BandingContext.of(
        cohort, names, stated, {find_name(n, cohort): own for n, own in choices.read_as.items()}, notes
    )
    variables = {
        name: categories(name, cohort[name])
        if outcome and name == outcome.name
        else column_variable(name, cohort[name], context)
        for name in names
    }
    for wanted, limits in choices.limits.items():
        if (name := find_name(wanted, cohort)) in variables:
            if not (bands := variables[name].bands):
                raise InputError(f"{name!r} holds categories, so it has no band limits.")
            variables[name] = variables[name].with_bands(bands.with_limits(list(limits)))
    if outcome:
        variables[outcome.name] = replace(variables[outcome.name], kind="outcome")
    unreadable = {
        name: int((v.read(cohort[name])[0] == UNREADABLE).sum()) for name, v in variables.items() if v.bands
    }
    implausible = {name: count for name, count in unreadable.items() if count}
    own_limits = frozenset(find_name(name, cohort) for name in choices.limits)
    return Plan(
        _distinct_labels(list(variables.values())),
        outcome,
        rows,
        set_aside,
        implausible,
        own_limits,
        tuple(notes),
        frozenset(find_name(name, cohort) for name in choices.pinned),
    )


def outcome_candidates(cohort: pd.DataFrame) -> dict[str, tuple[str, ...]]:
    """The columns that could be the outcome, with their states."""
    few = [name for name in cohort if 2 <= cohort[name].nunique() <= FEW_VALUES]
    return {name: categories(name, cohort[name]).states for name in few}


def _plan_outcome(
    cohort: pd.DataFrame, choices: Choices, notes: list[str]
) -> tuple[Outcome | None, np.ndarray]:
    if choices.outcome is None:
        return None, np.ones(len(cohort), bool)
    name = find_name(choices.outcome, cohort)
    rows = cohort[name].notna().to_numpy()
    n_values = cohort[name].nunique()
    if not 2 <= n_values <= FEW_VALUES:
        raise InputError(
            f"The outcome {name!r} has {n_values:,} distinct value(s). "
            f"It needs 2 to {FEW_VALUES}, such as yes and no."
        )
    if not rows.all():
        notes.append(f"{(~rows).sum():,} patient(s) with no outcome were left out.")
    variable = categories(name, cohort[name])
    counts = dict(
        zip(variable.states, np.bincount(variable.read(cohort[name][rows])[0]).tolist(), strict=True)
    )
    event = (
        suggest_event(name, counts)
        if choices.event is None
        else variable.states[variable.states_of(choices.event).argmax()]
    )
    if min(counts[event], rows.sum() - counts[event]) < MIN_EVENTS and rows.sum() >= MIN_PATIENTS:
        raise InputError(
            f"{counts[event]} of {rows.sum()} patients have {name} = {event}. "
            f"Learning needs at least {MIN_EVENTS} with the outcome and {MIN_EVENTS} without."
        )
    # "Death" would be the wrong name for the chance of DEATH_EVENT = 0.
    label = variable.label if len(counts) == 2 and means_yes(event, counts) else f"{variable.label} = {event}"
    return Outcome(name, event, label, choices.window, choices.population), rows


def _set_aside(
    cohort: pd.DataFrame, choices: Choices, outcome: Outcome | None, notes: list[str]
) -> dict[str, str]:
    include, exclude = (
        {find_name(name, cohort) for name in ([names] if isinstance(names, str) else names)}
        for names in (choices.include, choices.exclude)
    )
    events = None
    if outcome:
        variable = categories(outcome.name, cohort[outcome.name])
        events = pd.Series(
            variable.read(cohort[outcome.name])[0] == variable.states.index(outcome.event), name=outcome.name
        )
    reasons = {}
    for name in cohort:
        if outcome and name == outcome.name:
            continue
        why = "left out by you" if name in exclude else why_unusable(name, cohort[name])
        if why := why or (None if name in include else why_unwise(name, cohort[name], events)):
            reasons[name] = why
        if why == IDENTIFIER and (repeats := cohort[name].dropna().duplicated().sum()):
            notes.append(
                f"{name}: {repeats:,} row(s) repeat an earlier id. "
                "Each row counts as a patient, so intervals may be too narrow."
            )
    return reasons


def _distinct_labels(variables: list[Variable]) -> tuple[Variable, ...]:
    """Two columns of one concept, such as first and last BUN, keep their own names."""
    labels = [variable.label for variable in variables]
    return tuple(replace(v, label=v.name) if labels.count(v.label) > 1 else v for v in variables)
