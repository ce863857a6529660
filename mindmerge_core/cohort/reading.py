"""Reading a cohort from a flat file."""

import csv
import gzip
import zipfile
import zlib
from collections.abc import Collection
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from mindmerge_core.cohort.cohort import Cohort
from mindmerge_core.cohort.column_types import type_columns, untyped_cohort
from mindmerge_core.cohort.delimited import decode, read_grid
from mindmerge_core.cohort.frames import frame_from_cohort, raw_table, with_decimal_marks, with_lost_cells
from mindmerge_core.cohort.grids import find_rows_to_score, find_table
from mindmerge_core.cohort.limits import check_gzip, check_lines, check_shape, check_size
from mindmerge_core.cohort.parquet_files import read_parquet, read_parquet_as_written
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
    as_written: bool = False,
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
    as_written : bool, default=False
        Keep empty rows, and every cell as the file has it. This is how ``mindmerge score`` reads a file.

    Returns
    -------
    pandas.DataFrame
        Each column holds floats, text or dates. ``attrs["notes"]`` says what was left out or read as missing,
        and ``attrs["units"]`` has the units that a row under the header gave. pandas drops both at a merge.
        In a column of floats a bound is its nearest number and a word is blank, but a model that scores the
        table still reads them as they were written.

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
    data, name, catalogue = _load(path)
    raw = parse_cells(data, name, sheet, encoding, every_row, catalogue, as_written=as_written)
    if raw.cells.shape[1] == 1 and not as_written:
        # In a table of one column, an empty row is a patient's blank cell.
        raw = parse_cells(data, name, sheet, encoding, every_row, catalogue, as_written=True)
    raw = replace(raw, levels=(*kept_levels, *raw.levels))
    if as_written:
        cohort = untyped_cohort(raw, name, decimal)
        return with_decimal_marks(frame_from_cohort(cohort), cohort)
    cohort = type_columns(raw, name, decimal)
    return with_lost_cells(frame_from_cohort(cohort), raw, cohort)


def load_cohort(path: str | PathLike[str], **options: Any) -> Cohort:
    """The options are those of `parse_cohort`."""
    data, name, catalogue = _load(path)
    return parse_cohort(data, name, catalogue=catalogue, **options)


def _load(path: str | PathLike[str]) -> tuple[bytes, str, bytes | None]:
    """A file's contents, its name, and the SAS value labels beside it."""
    path = as_path(path)
    catalogue = None
    if path.suffix.lower() == ".sas7bdat":
        beside = (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat"))
        catalogue = next((read_file(file) for file in beside if file.is_file()), None)
    return read_file(path), path.name, catalogue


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
    as_written: bool = False,
    keeps_written: bool = False,
) -> Cohort:
    """A file's contents, with the options of `read_cohort`. `catalogue` holds SAS value labels.

    `keeps_written` is for a cohort that a model is tested on, which is both typed and scored.
    """
    raw = parse_cells(data, name, sheet, encoding, every_row, catalogue, as_written=as_written)
    make_cohort = untyped_cohort if as_written else type_columns
    cohort = make_cohort(replace(raw, levels=(*levels, *raw.levels)), name, decimal)
    if keeps_written:
        return replace(cohort, written=raw.cells.set_axis(cohort.table.columns, axis=1))
    return cohort


def parse_cells(
    data: bytes,
    name: str,
    sheet: str | None,
    encoding: str | None,
    every_row: bool = False,
    catalogue: bytes | None = None,
    *,
    as_written: bool = False,
) -> RawTable:
    """The extension of `name` tells the format."""
    suffix = Path(name).suffix.lower()
    try:
        if suffix in STATISTICAL:
            raw = RawTable(read_statistical(data, suffix, encoding, catalogue))
        elif suffix == ".parquet" and as_written:
            raw = raw_table(read_parquet_as_written(data))
        elif suffix == ".parquet":
            raw = raw_table(read_parquet(data).reset_index(drop=True))
        else:
            if suffix in WORKBOOKS:
                grid, notes = read_sheet(data, sheet)
            else:
                grid, notes = read_grid(_read_text(data, suffix, encoding), len(data), as_written)
            found = find_rows_to_score(grid, every_row) if as_written else find_table(grid, every_row)
            raw = replace(found, notes=(*notes, *found.notes))
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile, pa.ArrowException):
        raise InputError(f"{name} is damaged, or is not the kind of file that its name says.") from None
    except csv.Error:
        raise InputError(f"{name} has a very long cell, probably from an unclosed quote.") from None
    if raw.cells.empty:
        raise InputError(f"{name} has a header but no patients.")
    check_shape(*raw.cells.shape)
    return raw


def _read_text(data: bytes, suffix: str, encoding: str | None) -> str:
    if suffix == ".gz":
        check_gzip(data)
        data = gzip.decompress(data)
    check_lines(data)
    return decode(data, encoding)
