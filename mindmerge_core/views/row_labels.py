"""The columns that tell a reader which patient a row of results belongs to."""

import re
from collections.abc import Collection

import pandas as pd

from mindmerge_core.preparation.roles import id_column, is_id_name
from mindmerge_core.variables.catalogue import recognise
from mindmerge_core.variables.cells import BLANKS, folded

_LABEL_NAME = re.compile(r"(?<![a-z])(\w*name|bed|room|ward|unit|label|code|row|no|nr|number)(?![a-z])")
_NUMBER = r"[<>≤≥=+\- ]*(0|[1-9]\d*)?([.,]\d+)?"
_LOOKED_AT = 1000


def with_ids(patients: pd.DataFrame, results: pd.DataFrame) -> pd.DataFrame:
    """The results, behind the patients' ids if the file has them."""
    name = id_column(patients)
    if name is None or name in results:
        return results
    return pd.concat([_as_label(patients[name]), results], axis=1)


def with_labels(patients: pd.DataFrame, results: pd.DataFrame, variables: Collection[str]) -> pd.DataFrame:
    """As `with_ids`, followed by each row's number and the other columns that label it.

    Those come last because programs read `risk` and `note` by position.
    """
    table = with_ids(patients, results).assign(row=range(1, len(results) + 1))
    first_id = id_column(patients)
    labels = {}
    for name, column in patients.items():
        if name != first_id and name not in variables and _is_label(name, column):
            header = name
            while header in table or header in labels:
                header += " (file)"
            labels[header] = _as_label(column)
    return pd.concat([table, pd.DataFrame(labels, table.index)], axis=1)


def _is_label(name: str, column: pd.Series) -> bool:
    """By its name, or by holding words, codes, or a different whole number in each row."""
    if is_id_name(name):
        return True
    if recognise(name)[0]:
        return False
    if _LABEL_NAME.search(folded(name)):
        return True
    if column.dtype == object and pd.api.types.infer_dtype(column) == "bytes":
        return False
    texts = _as_label(column.dropna().head(_LOOKED_AT)).astype("str").str.strip()
    texts = texts[~texts.str.lower().isin(BLANKS)]
    is_numbering = texts.is_unique and texts.str.isdecimal().all()
    return not texts.empty and (is_numbering or texts.str.fullmatch(_NUMBER).mean() < 0.8)


def _as_label(column: pd.Series) -> pd.Series:
    """SPSS and Stata keep the id 7 as 7.0."""
    return column.convert_dtypes() if column.dtype.kind == "f" else column
