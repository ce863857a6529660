"""SPSS, Stata and SAS files, with their value labels."""

import io

import pandas as pd

from mindmerge_core.cohort.confinement import confined
from mindmerge_core.cohort.limits import check_shape
from mindmerge_core.variables.cells import format_number

_READERS = {
    ".sav": "read_sav",
    ".zsav": "read_sav",
    ".dta": "read_dta",
    ".sas7bdat": "read_sas7bdat",
    ".xpt": "read_xport",
}
STATISTICAL = tuple(_READERS)


def read_statistical(data: bytes, suffix: str, encoding: str | None, catalogue: bytes | None) -> pd.DataFrame:
    """Values that the file declares missing are blank. `catalogue` is a SAS file of value labels."""
    return confined(_read, data, suffix, encoding, catalogue, file_size=len(data))


def _read(data: bytes, suffix: str, encoding: str | None, catalogue: bytes | None) -> pd.DataFrame:
    import pyreadstat

    read = getattr(pyreadstat, _READERS[suffix])
    about = read(io.BytesIO(data), encoding=encoding, metadataonly=True)[1]
    check_shape(about.number_rows or 0, about.number_columns)
    table, about = read(io.BytesIO(data), encoding=encoding)
    labels = about.variable_value_labels
    if catalogue:
        sets = pyreadstat.read_sas7bcat(io.BytesIO(catalogue))[1].value_labels
        labels = {
            name: sets[set_name] for name, set_name in about.variable_to_label.items() if set_name in sets
        }
    for name, by_value in labels.items():
        spelled = {value: by_value.get(value) or _text(value) for value in table[name].dropna().unique()}
        table[name] = table[name].map(spelled).astype("str")
    return table


def _text(value: object) -> str:
    return format_number(value) if isinstance(value, float) else str(value)
