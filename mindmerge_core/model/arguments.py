"""What a Python caller may give to the estimator, as the types that a recipe holds."""

from collections.abc import Mapping
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.utils.validation import check_array, column_or_1d

from mindmerge_core.errors import InputError
from mindmerge_core.runtime.checks import as_tuple, check_number


def as_frame(table: Any) -> pd.DataFrame:
    """A DataFrame as it is, a Series or a dict of values as one patient, or the rows of an array."""
    if isinstance(table, pd.DataFrame):
        return table
    if isinstance(table, pd.Series):
        return pd.DataFrame([table.to_dict()])
    if isinstance(table, str | PathLike) or table is None:
        raise InputError("X must be a table of patients. To read one from a file, use read_cohort.")
    if issparse(table):
        raise InputError("X must be dense, since a zero is a value. Convert a sparse matrix with toarray.")
    try:
        if isinstance(table, Mapping):
            is_one_patient = all(map(pd.api.types.is_scalar, table.values()))
            return pd.DataFrame([table] if is_one_patient else table)
        if isinstance(table, list) and all(isinstance(row, Mapping) for row in table):
            return pd.DataFrame(table)
        if hasattr(table, "to_pandas"):
            return table.to_pandas()
        if getattr(getattr(table, "dtype", None), "names", None):
            return pd.DataFrame(table)
        array = check_array(table, dtype=None, ensure_all_finite=False, input_name="X")
    except (TypeError, ValueError) as error:
        raise InputError(f"X is not a table with a row for each patient. {_without_data(error)}") from None
    # NumPy would make text of a list's numbers if it also holds text.
    return pd.DataFrame(table if isinstance(table, list) else array).infer_objects()


def _without_data(error: Exception) -> str:
    """scikit-learn's advice, without the lines on which it quotes the array."""
    lines = str(error).splitlines()
    advice = [line for line in lines[1:] if line.startswith("Reshape your data")]
    return " ".join([lines[0], *advice])


def has_names(frame: pd.DataFrame) -> bool:
    """An array's columns are numbered from 0."""
    return list(frame.columns) != list(range(frame.shape[1]))


def as_labels(values: Any, n_patients: int, what: str = "y") -> np.ndarray:
    try:
        labels = column_or_1d(np.asarray(values), warn=True)
    except ValueError:
        raise InputError(f"{what} should be a 1d array, with one value for each patient.") from None
    if len(labels) != n_patients:
        raise InputError(f"X has {n_patients:,} rows, but {what} has {len(labels):,} values.")
    return labels


def outcome_column(outcome: str | None, y: Any) -> str:
    """The name under which `y` joins the cohort."""
    name = getattr(y, "name", None) if outcome is None else outcome
    return name if name and isinstance(name, str) else "outcome"


def as_seed(random_state: Any) -> Any:
    """A generator, or None, gives a seed. Anything else is left for `Settings` to check."""
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31 - 1))
    if random_state is None or isinstance(random_state, np.random.Generator):
        return int(np.random.default_rng(random_state).integers(2**31))
    return random_state


def as_limits(name: str, limits: Any) -> tuple[float, ...]:
    values = as_tuple(f"the band limits of {name}", limits)
    for value in values:
        check_number(f"band limit of {name}", value)
    return values
