"""How a variable differs between two cohorts."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from mindmerge_core.preparation.columns import numbers_by_row
from mindmerge_core.variables.catalogue import concepts
from mindmerge_core.variables.variable import UNREADABLE, Variable

# Worth naming: a standardised difference, a change in the share missing, and a share of unusable values.
SHIFTED = 0.2
EMPTIER = 0.25
UNUSABLE = 0.05


class _Column(NamedTuple):
    cells: pd.Series
    codes: np.ndarray

    @property
    def known(self) -> np.ndarray:
        return self.codes >= 0

    @property
    def missing(self) -> float:
        return float((~self.known).mean())


def describe_shift(variable: Variable, here: pd.DataFrame, there: pd.DataFrame) -> dict[str, str]:
    """A row of text, by header."""
    ours = _column(variable, here)
    theirs = _column(variable, there)
    row = {
        "Variable": variable.label,
        "Here": "",
        "There": "",
        "Standardised difference": "",
        "Missing here": f"{ours.missing:.0%}",
        "Missing there": f"{theirs.missing:.0%}",
    }
    findings = _unusable(variable, theirs)
    if theirs.missing == 1:
        row["Finding"] = "; ".join(findings) or "absent, so unknown for everyone"
        return row
    if variable.bands:
        our_values = numbers_by_row(variable.name, ours.cells)[ours.known]
        their_values = numbers_by_row(variable.name, theirs.cells)[theirs.known]
        row["Here"] = f"median {np.nanmedian(our_values):.4g}"
        row["There"] = f"median {np.nanmedian(their_values):.4g}"
    else:
        state = _most_shifted_state(variable, ours, theirs)
        our_values = ours.codes[ours.known] == state
        their_values = theirs.codes[theirs.known] == state
        row["Here"] = f"{our_values.mean():.1%} {variable.states[state]}"
        row["There"] = f"{their_values.mean():.1%} {variable.states[state]}"
    pooled_variance = (np.nanvar(our_values) + np.nanvar(their_values)) / 2
    difference = (np.nanmean(their_values) - np.nanmean(our_values)) / np.sqrt(pooled_variance + 1e-12)
    if abs(difference) >= SHIFTED:
        findings.append("shifted")
    if theirs.missing - ours.missing >= EMPTIER:
        findings.append("measured less often")
    elif ours.missing - theirs.missing >= EMPTIER:
        findings.append("measured more often")
    row["Standardised difference"] = f"{difference:+.2f}"
    row["Finding"] = "; ".join(findings)
    return row


def _column(variable: Variable, table: pd.DataFrame) -> _Column:
    cells = table.get(variable.name, pd.Series(np.nan, table.index))
    return _Column(cells, variable.read(cells)[0])


def _most_shifted_state(variable: Variable, ours: _Column, theirs: _Column) -> int:
    """Of equals the last, so that yes is shown rather than no."""

    def shares(column: _Column) -> np.ndarray:
        return np.bincount(column.codes[column.known], minlength=len(variable.states)) / column.known.sum()

    shifts = np.abs(shares(ours) - shares(theirs)).round(9)
    return len(shifts) - 1 - int(shifts[::-1].argmax())


def _unusable(variable: Variable, column: _Column) -> list[str]:
    unusable = column.codes == UNREADABLE
    share = unusable.sum() / max(column.cells.count(), 1)
    if share < UNUSABLE:
        return []
    concept = concepts().get(variable.concept or "")
    if variable.bands and concept and concept.units:
        median = float(np.nanmedian(numbers_by_row(variable.name, column.cells)[unusable]))
        fitting = concept.units_fitting(median)
        unit = fitting[0].names[0] if fitting else "another unit"
        return [f"{share:.0%} of its values seem to be in {unit}, and were taken as unknown"]
    return [f"{share:.0%} of its values are no state of the model, and were taken as unknown"]
