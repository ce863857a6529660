"""Other patients' columns under a model's names and in its units."""

from collections.abc import Sequence

import pandas as pd

from mindmerge_core.cohort.cohort import Cohort
from mindmerge_core.errors import InputError
from mindmerge_core.variables.catalogue import concepts, recognise
from mindmerge_core.variables.names import is_same_name
from mindmerge_core.variables.variable import Variable

# A smaller file's median says little about its unit.
_ENOUGH_FOR_A_UNIT = 30


def align(
    variables: Sequence[Variable], patients: Cohort, conversions: list[str] | None = None
) -> pd.DataFrame:
    """The patients' columns under the variables' names and in their units.

    Values that look like another unit are refused, or with `conversions` converted and noted there.
    """
    table = patients.table.set_axis(list(map(str, patients.table.columns)), axis=1)
    headers = match_columns(variables, list(table.columns))
    if not headers:
        examples = ", ".join(variable.name for variable in variables[:3])
        raise InputError(f"No column is a variable of the model, such as {examples}.")
    columns = {}
    for variable in variables:
        if variable.name in headers:
            header = headers[variable.name]
            stated = patients.units.get(header, recognise(header)[1])
            columns[variable.name] = _in_unit(variable, table[header], stated, conversions)
    return pd.DataFrame(columns)


def match_columns(variables: Sequence[Variable], headers: Sequence[str]) -> dict[str, str]:
    """The header of each variable that has one."""
    if len(set(headers)) < len(headers):
        raise InputError("Two of the patients' columns have the same name.")
    names = {variable.name for variable in variables}
    spare = [header for header in headers if header not in names]
    matched = {}
    for variable in variables:
        matches = [variable.name] if variable.name in headers else _matches(variable, variables, spare)
        if len(matches) > 1:
            raise InputError(f"Both {matches[0]!r} and {matches[1]!r} could be {variable.name}. Keep one.")
        if matches:
            matched[variable.name] = matches[0]
    return matched


def _matches(variable: Variable, variables: Sequence[Variable], headers: list[str]) -> list[str]:
    same = [header for header in headers if is_same_name(header, variable.name)]
    if same or not variable.concept or sum(other.concept == variable.concept for other in variables) > 1:
        return same
    return [header for header in headers if recognise(header)[0] == concepts().get(variable.concept)]


def _in_unit(variable: Variable, column: pd.Series, stated: str, conversions: list[str] | None) -> pd.Series:
    concept = concepts().get(variable.concept or "")
    ours = concept.unit_named(variable.bands.unit) if concept and variable.bands else None
    if concept is None or ours is None:
        return column
    is_numeric = column.dtype.kind in "iuf"
    if stated:
        theirs = concept.unit_named(stated)
        if theirs is None or (theirs != ours and not is_numeric):
            raise InputError(f"Can't convert {column.name!r} from {stated} to the model's {ours.names[0]}.")
        return column if theirs == ours else ours.from_standard(theirs.to_standard(column)).round(9)
    if is_numeric and column.count() >= _ENOUGH_FOR_A_UNIT:
        fitting = concept.units_fitting(column.median())
        if len(fitting) == 1 and ours not in fitting and conversions is not None:
            conversions.append(
                f"{variable.name} seems to be in {fitting[0].names[0]}, and was converted to {ours.names[0]}."
            )
            return _in_unit(variable, column, fitting[0].names[0], conversions)
        if fitting and ours not in fitting:
            raise InputError(
                f"The model has {variable.name} in {ours.names[0]}, "
                f"but these values look like {fitting[0].names[0]}. "
                f"State the unit in the header, as in '{variable.name} ({fitting[0].names[0]})'."
            )
    return column
