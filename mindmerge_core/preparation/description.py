"""A cohort in the tables that a paper opens with."""

import numpy as np
import pandas as pd

from mindmerge_core.measures.estimate import Z_95
from mindmerge_core.preparation.encoding import encode
from mindmerge_core.preparation.plan import Plan
from mindmerge_core.variables.variable import Variable

_INCIDENCE_BY = ("age", "sex", "bmi")


def baseline_table(cohort: pd.DataFrame, plan: Plan) -> pd.DataFrame:
    """Median (quartiles) or count (share of those known), for everyone and by the outcome."""
    cohort = cohort[plan.rows]
    groups = {"All": np.ones(len(cohort), bool)}
    if plan.outcome:
        events = plan.events(cohort)
        groups |= {"Without the outcome": ~events, "With the outcome": events}
    rows = [("Patients", *(f"{members.sum():,}" for members in groups.values()), "")]
    for variable in plan.variables:
        if plan.outcome and variable.name == plan.outcome.name:
            continue
        codes = variable.read(cohort[variable.name])[0]
        known = codes >= 0
        missing = f"{(~known).mean():.1%}"
        if variable.bands and cohort[variable.name].dtype.kind == "f":
            values = cohort[variable.name].to_numpy()
            label = f"{variable.label}, {variable.bands.unit}".rstrip(", ")
            quartiles = [_quartiles(values[known & members]) for members in groups.values()]
            rows.append((label, *quartiles, missing))
        else:
            for state in variable.indicator_states:
                shares = [_share(codes[known & members] == state) for members in groups.values()]
                rows.append((f"{variable.label}: {variable.states[state]}", *shares, missing))
    return pd.DataFrame(rows, columns=["Variable", *groups, "Missing"])


def _quartiles(values: np.ndarray) -> str:
    if not len(values):
        return "—"
    low, median, high = map(_rounded, np.quantile(values, [0.25, 0.5, 0.75]))
    return f"{median} ({low} to {high})"


def _rounded(value: float) -> str:
    digits = 4 if abs(value) >= 1000 else 3
    return np.format_float_positional(value, digits, fractional=False, trim="-")


def _share(flags: np.ndarray) -> str:
    return f"{flags.sum():,} ({flags.mean():.1%})" if len(flags) else "—"


def incidence_table(cohort: pd.DataFrame, plan: Plan) -> pd.DataFrame:
    """By age, sex and BMI, with crude odds ratios and Woolf's 95% intervals."""
    cohort = cohort[plan.rows]
    events = plan.events(cohort)
    variables = [variable for variable in plan.variables if variable.concept in _INCIDENCE_BY]
    rows = []
    for variable, codes in zip(variables, encode(variables, cohort), strict=True):
        sizes = np.bincount(codes[codes >= 0], minlength=len(variable.states))
        hits = np.bincount(codes[(codes >= 0) & events], minlength=len(variable.states))
        misses = sizes - hits
        reference = _reference(variable, sizes)
        for state in np.flatnonzero(sizes).tolist():
            cells = np.array([hits[state], misses[state], hits[reference], misses[reference]])
            ratio = "1 (reference)" if state == reference else _odds_ratio(cells)
            incidence = f"{hits[state]:,} ({hits[state] / sizes[state]:.1%})"
            rows.append((variable.label, variable.states[state], f"{sizes[state]:,}", incidence, ratio))
    return pd.DataFrame(
        rows, columns=["Variable", "Group", "Patients", "With the outcome", "Odds ratio (95% interval)"]
    )


def _reference(variable: Variable, sizes: np.ndarray) -> int:
    normal = variable.state_sets().get("normal", np.zeros(len(sizes), bool)) & (sizes > 0)
    return int(np.argmax(normal if normal.any() else sizes > 0))


def _odds_ratio(cells: np.ndarray) -> str:
    if not cells.all():
        return "too few to tell"
    ratio = cells[0] * cells[3] / (cells[1] * cells[2])
    factor = np.exp(Z_95 * np.sqrt((1 / cells).sum()))
    return f"{ratio:.2f} ({ratio / factor:.2f} to {ratio * factor:.2f})"
