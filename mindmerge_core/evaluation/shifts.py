"""How a variable differs between two cohorts."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from mindmerge_core.variables.catalogue import concepts
from mindmerge_core.variables.finding_reader import Verdict
from mindmerge_core.variables.variable import Variable

# Worth naming: a standardised difference, a change in the share missing, and a share of unusable values.
SHIFTED = 0.2
EMPTIER = 0.25
UNUSABLE = 0.05
IN_WORDS = "name a band and give no number"


class _Column(NamedTuple):
    codes: np.ndarray
    numbers: np.ndarray
    verdicts: np.ndarray  # as the network reads each cell

    @property
    def known(self) -> np.ndarray:
        return self.codes >= 0

    @property
    def measured(self) -> np.ndarray:
        return self.numbers[self.known & ~np.isnan(self.numbers)]

    @property
    def missing(self) -> float:
        return float((self.verdicts != Verdict.USABLE).mean())

    def share(self, flags: np.ndarray) -> float:
        """Among the cells that are not blank."""
        return flags.sum() / max((self.verdicts != Verdict.BLANK).sum(), 1)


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
    findings = _unusual_cells(variable, theirs)
    if not (len(theirs.measured) if variable.bands else theirs.known.any()):
        row["Finding"] = "; ".join(findings) or "absent, so unknown for everyone"
        return row
    if variable.bands:
        our_values = ours.measured
        their_values = theirs.measured
        row["Here"] = f"median {np.median(our_values):.4g}"
        row["There"] = f"median {np.median(their_values):.4g}"
    else:
        state = _most_shifted_state(variable, ours, theirs)
        our_values = ours.codes[ours.known] == state
        their_values = theirs.codes[theirs.known] == state
        row["Here"] = f"{our_values.mean():.1%} {variable.states[state]}"
        row["There"] = f"{their_values.mean():.1%} {variable.states[state]}"
    pooled_variance = (np.var(our_values) + np.var(their_values)) / 2
    difference = (np.mean(their_values) - np.mean(our_values)) / np.sqrt(pooled_variance + 1e-12)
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
    reader = variable.finding_reader
    written = reader.cells_of(cells)
    return _Column(
        codes=variable.read(cells)[0],
        numbers=written.numbers[written.positions],
        verdicts=reader.read(written).verdicts,
    )


def _most_shifted_state(variable: Variable, ours: _Column, theirs: _Column) -> int:
    """Of equals the last, so that yes is shown rather than no."""

    def shares(column: _Column) -> np.ndarray:
        return np.bincount(column.codes[column.known], minlength=len(variable.states)) / column.known.sum()

    shifts = np.abs(shares(ours) - shares(theirs)).round(9)
    return len(shifts) - 1 - int(shifts[::-1].argmax())


def _unusual_cells(variable: Variable, column: _Column) -> list[str]:
    kinds = {"are no state of the model, and were taken as unknown": column.verdicts == Verdict.UNREADABLE}
    if variable.bands:
        is_implausible = column.verdicts == Verdict.IMPLAUSIBLE
        why = _why_implausible(variable, column.numbers[is_implausible])
        kinds[f"{why}, and were taken as unknown"] = is_implausible
        kinds[IN_WORDS] = (column.verdicts == Verdict.USABLE) & np.isnan(column.numbers)
    shares = {kind: column.share(flags) for kind, flags in kinds.items()}
    return [f"{share:.0%} of its values {kind}" for kind, share in shares.items() if share >= UNUSABLE]


def _why_implausible(variable: Variable, numbers: np.ndarray) -> str:
    concept = concepts().get(variable.concept or "")
    if not (concept and concept.units and len(numbers)):
        return "are outside the model's range"
    fitting = concept.units_fitting(float(np.median(numbers)))
    return f"seem to be in {fitting[0].names[0] if fitting else 'another unit'}"
