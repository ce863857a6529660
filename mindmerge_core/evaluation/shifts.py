"""How a variable differs between two cohorts."""

import numpy as np
import pandas as pd

from mindmerge_core.preparation.columns import numbers_by_row
from mindmerge_core.variables.catalogue import concepts
from mindmerge_core.variables.variable import UNREADABLE, Variable

# A standardised difference, a change in the share missing, and a share of unusable values worth naming.
SHIFTED = 0.2
EMPTIER = 0.25
UNUSABLE = 0.05


def describe_shift(variable: Variable, here: pd.DataFrame, there: pd.DataFrame) -> dict[str, str]:
    row = dict.fromkeys(
        ("Variable", "Here", "There", "Standardised difference", "Missing here", "Missing there", "Finding"),
        "",
    )
    columns = [cohort.get(variable.name, pd.Series(np.nan, cohort.index)) for cohort in (here, there)]
    codes = [variable.read(column)[0] for column in columns]
    missing = [float((own < 0).mean()) for own in codes]
    row |= {
        "Variable": variable.label,
        "Missing here": f"{missing[0]:.0%}",
        "Missing there": f"{missing[1]:.0%}",
    }
    findings = _unusable(variable, columns[1], codes[1])
    if missing[1] == 1:
        return row | {"Finding": "; ".join(findings) or "absent, so unknown for everyone"}
    if variable.bands:
        values = [
            numbers_by_row(variable.name, column)[own >= 0]
            for column, own in zip(columns, codes, strict=True)
        ]
        shown = [f"median {np.nanmedian(own):.4g}" for own in values]
    else:
        shares = [
            np.bincount(own[own >= 0], minlength=len(variable.states)) / (own >= 0).sum() for own in codes
        ]
        state = len(variable.states) - 1 - int(np.abs(shares[0] - shares[1])[::-1].round(9).argmax())
        values = [own[own >= 0] == state for own in codes]
        shown = [f"{own.mean():.1%} {variable.states[state]}" for own in values]
    difference = (np.nanmean(values[1]) - np.nanmean(values[0])) / np.sqrt(
        np.mean([np.nanvar(own) for own in values]) + 1e-12
    )
    findings += ["shifted"] * bool(abs(difference) >= SHIFTED)
    findings += [f"measured {'less' if missing[1] > missing[0] else 'more'} often"] * (
        abs(missing[1] - missing[0]) >= EMPTIER
    )
    return row | {
        "Here": shown[0],
        "There": shown[1],
        "Standardised difference": f"{difference:+.2f}",
        "Finding": "; ".join(findings),
    }


def _unusable(variable: Variable, column: pd.Series, codes: np.ndarray) -> list[str]:
    unusable = codes == UNREADABLE
    if (share := unusable.sum() / max(column.count(), 1)) < UNUSABLE:
        return []
    concept = concepts().get(variable.concept or "")
    if variable.bands and concept and concept.units:
        fitting = concept.units_fitting(float(np.nanmedian(numbers_by_row(variable.name, column)[unusable])))
        unit = fitting[0].names[0] if fitting else "another unit"
        return [f"{share:.0%} of its values seem to be in {unit}, and were taken as unknown"]
    return [f"{share:.0%} of its values are no state of the model, and were taken as unknown"]
