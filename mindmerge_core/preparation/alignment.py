"""Other patients' columns under a model's names and in its units."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from mindmerge_core.cohort.cohort import Cohort
from mindmerge_core.errors import InputError
from mindmerge_core.variables.catalogue import concepts, recognise
from mindmerge_core.variables.cells import BLANKS, bound_signs, format_number, tidy_all
from mindmerge_core.variables.concept import Unit
from mindmerge_core.variables.finding_reader import Conversion
from mindmerge_core.variables.names import is_same_name
from mindmerge_core.variables.variable import Variable
from mindmerge_core.variables.written_cells import WrittenCells

# A smaller file's median says little about its unit, unless most of its values are impossible in ours.
_ENOUGH_FOR_A_UNIT = 30
_ENOUGH_IMPOSSIBLE = 3


class FindingColumn(NamedTuple):
    column: pd.Series  # under the file's own header
    cells: WrittenCells
    convert: Conversion | None = None  # into the variable's unit


def finding_columns(variables: Sequence[Variable], patients: Cohort) -> dict[str, FindingColumn]:
    """The column of each variable that has one. Values that look like another unit are refused."""
    columns = {}
    for variable, column in _matched(variables, patients):
        cells = variable.finding_reader.cells_of(column, patients.decimal_marks)
        numbers = cells.numbers[cells.positions]
        convert = _conversion(variable, str(column.name), numbers, patients, conversions=None)
        columns[variable.name] = FindingColumn(column, cells, convert)
    return columns


def align(variables: Sequence[Variable], patients: Cohort, conversions: list[str]) -> pd.DataFrame:
    """A typed cohort's columns under the variables' names and in their units.

    Values that look like another unit are converted, and noted in `conversions`.
    """
    columns = {}
    for variable, column in _matched(variables, patients):
        is_numeric = column.dtype.kind in "iuf"
        numbers = column.to_numpy(float, na_value=np.nan) if is_numeric else np.empty(0)
        convert = _conversion(variable, str(column.name), numbers, patients, conversions)
        if convert and not is_numeric:
            raise InputError(f"Can't convert {column.name!r} to the model's unit: it holds text.")
        columns[variable.name] = pd.Series(convert(numbers), column.index) if convert else column
    return pd.DataFrame(columns)


def as_findings(variables: Sequence[Variable], patients: Cohort, aligned: pd.DataFrame) -> pd.DataFrame:
    """The aligned table with the bounds and words that typing turned into numbers and blanks."""
    if patients.written is None:
        return aligned
    findings = aligned.copy(deep=False)
    for name, header in match_columns(variables, list(patients.written)).items():
        numbers = aligned[name]
        written = patients.written[header].loc[aligned.index]
        if numbers.dtype.kind != "f" or written.dtype.kind in "iuf":
            continue
        texts = tidy_all(written).fillna("")
        signs = bound_signs(texts)
        is_word = numbers.isna() & ~texts.str.lower().isin(BLANKS)
        if is_word.any() or signs.ne("").any():
            findings[name] = (signs + numbers.map(format_number)).where(numbers.notna(), texts)
    return findings


def _matched(variables: Sequence[Variable], patients: Cohort) -> list[tuple[Variable, pd.Series]]:
    table = patients.table.set_axis(list(map(str, patients.table.columns)), axis=1)
    headers = match_columns(variables, list(table.columns))
    if not headers:
        examples = ", ".join(variable.name for variable in variables[:3])
        raise InputError(f"No column is a variable of the model, such as {examples}.")
    return [(variable, table[headers[variable.name]]) for variable in variables if variable.name in headers]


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


def _conversion(
    variable: Variable, header: str, numbers: np.ndarray, patients: Cohort, conversions: list[str] | None
) -> Conversion | None:
    """None if the column is in the variable's unit already."""
    concept = concepts().get(variable.concept or "")
    ours = concept.unit_named(variable.bands.unit) if concept and variable.bands else None
    if concept is None or ours is None:
        return None
    if stated := patients.units.get(header, recognise(header)[1]):
        theirs = concept.unit_named(stated)
        if theirs is None:
            raise InputError(f"Can't convert {header!r} from {stated} to the model's {ours.names[0]}.")
        return None if theirs == ours else partial(_converted, theirs, ours)
    known = numbers[~np.isnan(numbers)]
    fitting = concept.units_fitting(float(np.median(known))) if _tell_a_unit(variable, known) else []
    if not fitting or ours in fitting:
        return None
    likely = fitting[0].names[0]
    if len(fitting) > 1 or conversions is None:
        raise InputError(
            f"The model has {variable.name} in {ours.names[0]}, but these values look like {likely}. "
            f"State the unit in the header, as in '{variable.name} ({likely})'."
        )
    conversions.append(f"{variable.name} seems to be in {likely}, and was converted to {ours.names[0]}.")
    return partial(_converted, fitting[0], ours)


def _tell_a_unit(variable: Variable, values: np.ndarray) -> bool:
    assert variable.bands
    if len(values) >= _ENOUGH_FOR_A_UNIT:
        return True
    n_impossible = int((~variable.bands.is_plausible(values)).sum())
    return n_impossible >= _ENOUGH_IMPOSSIBLE and n_impossible > len(values) / 2


def _converted(theirs: Unit, ours: Unit, values: np.ndarray) -> np.ndarray:
    # The catalogue's factors have seven digits, and 100.4 °F must be 38 °C, not just over it.
    return ours.from_standard(theirs.to_standard(values)).round(4)
