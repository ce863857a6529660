"""Patients' raw values as the states that they allow."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mindmerge_core.errors import InputError
from mindmerge_core.variables.catalogue import concepts, recognise
from mindmerge_core.variables.cells import format_number, level_key, tidy
from mindmerge_core.variables.variable import BLANK, UNREADABLE, Variable

# A smaller file's median says little about its unit.
_ENOUGH_FOR_A_UNIT = 30


@dataclass(frozen=True)
class Encoding:
    """`[variable, row]`: the first and last state allowed, which differ if a band needs an unknown sex."""

    first: np.ndarray
    last: np.ndarray

    @property
    def codes(self) -> np.ndarray:
        """The state where it is certain, and BLANK elsewhere."""
        return np.where((self.first == self.last) & (self.first >= 0), self.first, BLANK).astype(np.int8)


def encode(variables: Sequence[Variable], table: pd.DataFrame) -> Encoding:
    """`table` has the variables' own names and units. An absent column is blank."""
    readings = np.full((2, len(variables), len(table)), BLANK, np.int8)
    for position, variable in enumerate(variables):
        if variable.name in table:
            readings[:, position] = variable.read(table[variable.name])
    female, male = readings
    if (sex := next((position for position, v in enumerate(variables) if v.gives_sex), None)) is not None:
        keys = [level_key(state) for state in variables[sex].states]
        is_female = female[sex] == keys.index("f")
        is_male = female[sex] == keys.index("m")
        female, male = np.where(is_male, male, female), np.where(is_female, female, male)
    return Encoding(np.minimum(female, male), np.maximum(female, male))


def align(
    variables: Sequence[Variable], patients: pd.DataFrame, conversions: list[str] | None = None
) -> pd.DataFrame:
    """The patients' columns under the variables' names and in their units.

    Values that look like another unit are refused, or with `conversions` converted and noted there.
    """
    headers = {str(header): header for header in patients.columns}
    names = {v.name for v in variables}
    if len(headers) < len(patients.columns):
        raise InputError("Two of the patients' columns have the same name.")
    spare = [header for header in headers if header not in names]
    columns = {}
    for variable in variables:
        matches = [variable.name] if variable.name in headers else _matches(variable, variables, spare)
        if len(matches) > 1:
            raise InputError(f"Both {matches[0]!r} and {matches[1]!r} could be {variable.name}. Keep one.")
        if matches:
            stated = patients.attrs.get("units", {}).get(matches[0], recognise(matches[0])[1])
            columns[variable.name] = _in_unit(variable, patients[headers[matches[0]]], stated, conversions)
    if not columns:
        raise InputError(
            f"No column is a variable of the model, such as {', '.join(v.name for v in variables[:3])}."
        )
    return pd.DataFrame(columns)


def _matches(variable: Variable, variables: Sequence[Variable], headers: list[str]) -> list[str]:
    same = [header for header in headers if tidy(header).casefold() == tidy(variable.name).casefold()]
    if same or not variable.concept or sum(other.concept == variable.concept for other in variables) > 1:
        return same
    return [header for header in headers if recognise(header)[0] == concepts().get(variable.concept)]


def _in_unit(variable: Variable, column: pd.Series, stated: str, conversions: list[str] | None) -> pd.Series:
    concept = concepts().get(variable.concept or "")
    own = concept.unit_named(variable.bands.unit) if concept and variable.bands else None
    if concept is None or own is None:
        return column
    is_numeric = column.dtype.kind in "iuf"
    if stated:
        theirs = concept.unit_named(stated)
        if theirs is None or (theirs != own and not is_numeric):
            raise InputError(f"Can't convert {column.name!r} from {stated} to the model's {own.names[0]}.")
        return column if theirs == own else own.from_standard(theirs.to_standard(column)).round(9)
    if is_numeric and column.count() >= _ENOUGH_FOR_A_UNIT:
        fitting = concept.units_fitting(column.median())
        if len(fitting) == 1 and own not in fitting and conversions is not None:
            conversions.append(
                f"{variable.name} seems to be in {fitting[0].names[0]}, and was converted to {own.names[0]}."
            )
            return _in_unit(variable, column, fitting[0].names[0], conversions)
        if fitting and own not in fitting:
            raise InputError(
                f"The model has {variable.name} in {own.names[0]}, "
                f"but these values look like {fitting[0].names[0]}. "
                f"State the unit in the header, as in '{variable.name} ({fitting[0].names[0]})'."
            )
    return column


def describe_unreadable(variables: Sequence[Variable], table: pd.DataFrame, encoded: Encoding) -> np.ndarray:
    """For each row, the values that were taken as unknown because the model has no state for them."""
    notes = np.full(len(table), "", object)
    for variable, codes in zip(variables, encoded.first, strict=True):
        if len(rows := np.flatnonzero(codes == UNREADABLE)):
            why = "is not a plausible value" if variable.bands else "is not a known state"
            for row, value in zip(rows, table[variable.name].iloc[rows], strict=True):
                shown = format_number(value) if isinstance(value, float) else value
                notes[row] += f"{'; ' * bool(notes[row])}{variable.name} {shown} {why}, so taken as unknown"
    return notes
