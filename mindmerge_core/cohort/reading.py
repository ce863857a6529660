"""Reading a cohort from a flat file."""

import csv
import gzip
import io
import zipfile
import zlib
from collections.abc import Collection
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from pyarrow import parquet
from python_calamine import CalamineError

from mindmerge_core.cohort.cohort import Cohort
from mindmerge_core.cohort.column_types import type_columns
from mindmerge_core.cohort.delimited import decode, read_grid
from mindmerge_core.cohort.frames import frame_from_cohort, raw_table
from mindmerge_core.cohort.grids import find_table
from mindmerge_core.cohort.limits import (
    MAX_COLUMNS,
    check_gzip,
    check_lines,
    check_parquet,
    check_shape,
    check_size,
)
from mindmerge_core.cohort.raw_table import RawTable
from mindmerge_core.cohort.statistical import STATISTICAL, read_statistical
from mindmerge_core.cohort.workbooks import WORKBOOKS, read_sheet
from mindmerge_core.errors import InputError
from mindmerge_core.runtime.checks import as_path, as_tuple, check_text

SUFFIXES = (".csv", ".tsv", ".txt", ".gz", ".parquet", *WORKBOOKS, *STATISTICAL)


def read_cohort(
    path: str | PathLike[str],
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    every_row: bool = False,
    levels: Collection[str] | None = (),
) -> pd.DataFrame:
    """Read a table with a row for each patient, as people save it.

    Titles, totals and empty rows are left out, numbers are read with either decimal mark, and the spellings
    of one level become one.

    Parameters
    ----------
    path : str or path-like
        A CSV, TSV (also gzipped), Excel, OpenDocument, Parquet, SPSS, Stata or SAS file. Its extension tells
        the format. A SAS file's value labels are read from a ``.sas7bcat`` beside it.
    sheet : str, optional
        The sheet of a workbook. By default, the largest.
    encoding : str, optional
        Needed only for text that is not UTF-8, UTF-16 or Windows-1252.
    decimal : {".", ","}, optional
        The decimal mark. It settles numbers such as 1,234 where the file does not.
    every_row : bool, default=False
        Take the first row as the header and every other as a patient.
    levels : list of str, optional
        Texts, such as ``"NA"``, that are levels and not blanks.

    Returns
    -------
    pandas.DataFrame
        Each column holds floats, text or dates. ``attrs["notes"]`` says what was left out or read as missing,
        and ``attrs["units"]`` has the units that a row under the header gave. pandas drops both at a merge.

    Raises
    ------
    InputError
        If the file can't be read, is ambiguous, or is past a limit.

    Examples
    --------
    >>> from pathlib import Path
    >>> from mindmerge_core import read_cohort
    >>> _ = Path("ward.csv").write_text("age;lactate\\n68;2,4\\n41;n/a\\n")
    >>> cohort = read_cohort("ward.csv")
    >>> cohort["lactate"].tolist()
    [2.4, nan]
    >>> cohort.attrs["notes"]
    ["lactate: 1 read as missing ('n/a')."]
    """
    check_text("encoding", encoding)
    kept_levels = [str(level) for level in as_tuple("levels", levels)]
    cohort = load_cohort(
        path, sheet=sheet, encoding=encoding, decimal=decimal, every_row=every_row, levels=kept_levels
    )
    return frame_from_cohort(cohort)


def load_cohort(path: str | PathLike[str], **options: Any) -> Cohort:
    """The options are those of `parse_cohort`."""
    path = as_path(path)
    catalogue = None
    if path.suffix.lower() == ".sas7bdat":
        beside = (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat"))
        catalogue = next((read_file(file) for file in beside if file.is_file()), None)
    return parse_cohort(read_file(path), path.name, catalogue=catalogue, **options)


def read_file(path: str | PathLike[str]) -> bytes:
    try:
        check_size(Path(path).stat().st_size)
        return Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror}.") from None


def parse_cohort(
    data: bytes,
    name: str,
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    every_row: bool = False,
    levels: Collection[str] = (),
    catalogue: bytes | None = None,
) -> Cohort:
    """A file's contents, with the options of `read_cohort`. `catalogue` holds SAS value labels."""
    raw = parse_cells(data, name, sheet=sheet, encoding=encoding, every_row=every_row, catalogue=catalogue)
    return type_columns(replace(raw, levels=(*levels, *raw.levels)), name, decimal)


def parse_cells(
    data: bytes,
    name: str,
    sheet: str | None,
    encoding: str | None,
    every_row: bool = False,
    catalogue: bytes | None = None,
) -> RawTable:
    """The extension of `name` tells the format."""
    suffix = Path(name).suffix.lower()
    try:
        if suffix in STATISTICAL:
            raw = RawTable(read_statistical(data, suffix, encoding, catalogue))
        elif suffix == ".parquet":
            raw = raw_table(_read_parquet(data))
        else:
            grid, notes = (
                read_sheet(data, sheet) if suffix in WORKBOOKS else _read_text(data, suffix, encoding)
            )
            found = find_table(grid, every_row)
            raw = replace(found, notes=(*notes, *found.notes))
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile, CalamineError, pa.ArrowException):
        raise InputError(f"{name} is damaged, or is not the kind of file that its name says.") from None
    except csv.Error:
        raise InputError(f"{name} has a very long cell, probably from an unclosed quote.") from None
    if raw.cells.empty:
        raise InputError(f"{name} has a header but no patients.")
    check_shape(*raw.cells.shape)
    return raw


def _read_parquet(data: bytes) -> pd.DataFrame:
    file = parquet.ParquetFile(io.BytesIO(data))
    check_parquet(file)
    return file.read().to_pandas().reset_index(drop=True)


def _read_text(data: bytes, suffix: str, encoding: str | None) -> tuple[pd.DataFrame, list[str]]:
    if suffix == ".gz":
        check_gzip(data)
        data = gzip.decompress(data)
    check_lines(data)
    return read_grid(decode(data, encoding), MAX_COLUMNS)
