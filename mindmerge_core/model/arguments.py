"""What a Python caller may give to the estimator, as the types that a recipe holds."""

from collections.abc import Iterator, Mapping, Sequence
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.utils.validation import check_array, column_or_1d

from mindmerge_core.cohort.column_types import FEW_VALUES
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
        return _converted(table)
    except (TypeError, ValueError) as error:
        raise InputError(f"X is not a table with a row for each patient. {_without_data(error)}") from None


def _converted(table: Any) -> pd.DataFrame:
    if isinstance(table, Mapping):
        is_one_patient = all(map(pd.api.types.is_scalar, table.values()))
        return pd.DataFrame([table] if is_one_patient else table)
    if hasattr(table, "to_pandas"):
        return table.to_pandas()
    if isinstance(table, np.ndarray) and (table.dtype.names or np.ma.isMaskedArray(table)):
        # scikit-learn would lose the fields' names, or the mask.
        return pd.DataFrame(table)
    if isinstance(table, Sequence | Iterator):
        rows = list(table)
        # NumPy would lose the names of dicts, and make text of numbers that stand beside text.
        if not any(map(pd.api.types.is_scalar, rows)):
            return pd.DataFrame(rows)
    array = check_array(table, dtype=None, ensure_all_finite=False, ensure_min_samples=0, input_name="X")
    return pd.DataFrame(array).infer_objects()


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


def outcome_column(frame: pd.DataFrame, y: Any) -> str:
    """The name under which `y` joins the cohort. It replaces a column of that name only if it recodes it."""
    name = str(getattr(y, "name", None) or "outcome")
    if name in frame:
        pairs = pd.DataFrame({"column": frame[[name]].iloc[:, 0].to_numpy(), "y": as_labels(y, len(frame))})
        pairs = pairs.dropna().astype("str").drop_duplicates()
        if len(pairs) > FEW_VALUES or pairs["column"].duplicated().any():
            raise InputError(
                f"y would replace X's column {name!r}, which holds something else. "
                "Drop the column, or give y another name with outcome=."
            )
    return name


def as_weights(weights: Any, scored: np.ndarray) -> np.ndarray:
    """Those of the patients that `scored` flags."""
    if weights is None:
        return np.ones(scored.sum())
    numbers = pd.to_numeric(as_labels(weights, len(scored), "sample_weight"), errors="coerce")[scored]
    if not (np.isfinite(numbers).all() and (numbers >= 0).all() and numbers.any()):
        raise InputError("sample_weight must hold numbers from 0 up, not all of them 0.")
    return numbers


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
