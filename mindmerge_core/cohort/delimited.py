"""Delimited text to a grid of cells, whatever its separator and whatever stands above the table."""

import csv
import io
import re
from collections import Counter
from itertools import islice
from typing import TYPE_CHECKING

import chardet
import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

from mindmerge_core.cohort.limits import MAX_COLUMNS, TEXT_CELL_BYTES, check_unpacked
from mindmerge_core.errors import InputError

if TYPE_CHECKING:
    from _csv import Reader

SEPARATORS = "\t;,|"
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_SNIFFED_ROWS = 200
_DECIMAL_COMMA = re.compile(r"[<>≤≥=+\- ]*\d+,\d+\s*")


def decode(data: bytes, encoding: str | None) -> str:
    # charset-normalizer takes a lone ≤ in UTF-8 for three letters of Windows-1252.
    used = encoding or chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1)["encoding"]
    try:
        return data.decode(used or "utf-8").removeprefix("\ufeff")
    except (UnicodeError, LookupError):
        tried = encoding or "UTF-8, UTF-16 or Windows-1252"
        raise InputError(
            f"The file is not a table of text in {tried}. Save it as CSV, or name its encoding."
        ) from None


def read_grid(text: str, file_size: int, keeps_blank_lines: bool = False) -> tuple[pd.DataFrame, list[str]]:
    """The rows that are as wide as the table, as text, and notes on the lines that were not."""
    if "\0" in text:
        raise InputError("The file holds binary data, not a table of text.")
    separator, width = _sniff(text)
    if width > MAX_COLUMNS:
        raise InputError(f"The file has {width:,} columns; the limit is {MAX_COLUMNS:,}.")
    n_cells = text.count(separator)
    if keeps_blank_lines:
        text = _without_false_lines(text, width)
        # An empty line costs a cell in every column.
        n_cells = width * text.count("\n")
    check_unpacked(TEXT_CELL_BYTES * n_cells, file_size)
    odd_rows: list[arrow_csv.InvalidRow] = []
    blank_rows: list[arrow_csv.InvalidRow] = []

    def skip(row: arrow_csv.InvalidRow) -> str:
        (odd_rows if row.text.strip(separator + ' "\t') else blank_rows).append(row)
        return "skip"

    names = [str(position) for position in range(width)]
    table = arrow_csv.read_csv(
        io.BytesIO(text.encode() + b"\n"),
        arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=1 << 24),
        arrow_csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            ignore_empty_lines=not keeps_blank_lines,
            invalid_row_handler=skip,
        ),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), strings_can_be_null=False),
    )
    _refuse_ragged(odd_rows, text, separator, width)
    notes = []
    if odd_rows:
        notes.append(f"{len(odd_rows)} line(s) above or below the table were left out.")
    grid = table.to_pandas()
    if keeps_blank_lines and (odd_rows or blank_rows):
        grid = _with_blank_rows(grid, odd_rows, blank_rows)
    return grid, notes


def _without_false_lines(text: str, width: int) -> str:
    """Without the empty lines that are no rows. Only in a table of one column can the last row be one."""
    # Python's csv module ends a line so on Windows, unless it is told not to.
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return text.rstrip("\n") if width > 1 else text.removesuffix("\n")


def _with_blank_rows(
    grid: pd.DataFrame, odd_rows: list[arrow_csv.InvalidRow], blank_rows: list[arrow_csv.InvalidRow]
) -> pd.DataFrame:
    """With an empty row for each blank line of another width, and none between the table and a footnote."""
    numbers = pd.RangeIndex(1, 1 + len(grid) + len(odd_rows) + len(blank_rows))
    kept = numbers.difference([row.number for row in odd_rows])
    parsed = kept.difference([row.number for row in blank_rows])
    grid = grid.set_axis(parsed).reindex(kept, fill_value="")
    last_filled = grid.index[grid.ne("").any(axis=1)].max()
    has_footnote = bool(odd_rows) and odd_rows[-1].number > last_filled
    return grid.loc[:last_filled] if has_footnote else grid


def _rows(text: str, separator: str) -> "Reader":
    return csv.reader(io.StringIO(text, newline=None), delimiter=separator)


def _sniff(text: str) -> tuple[str, int]:
    """The separator that cuts the most rows to one width, and that width."""
    head = text[: 1 << 22]
    if _is_one_column_of_decimal_commas(head):
        return "\t", 1
    best = (",", 1)
    most_agreeing = 0
    for separator in SEPARATORS:
        widths = [len(row) for row in islice(_rows(head, separator), _SNIFFED_ROWS) if "".join(row).strip()]
        wide = Counter(width for width in widths if width > 1)
        if wide:
            agreeing, width = max((count, width) for width, count in wide.items())
            if agreeing > most_agreeing and 3 * wide.total() >= len(widths):
                best = (separator, width)
                most_agreeing = agreeing
    return best


def _is_one_column_of_decimal_commas(head: str) -> bool:
    """Whether the header has no separator, and the only commas are inside numbers."""
    lines = list(islice(filter(str.strip, io.StringIO(head, newline=None)), _SNIFFED_ROWS))
    parted = [line for line in lines if any(separator in line for separator in SEPARATORS)]
    return bool(parted) and parted[0] != lines[0] and all(map(_DECIMAL_COMMA.fullmatch, parted))


def _refuse_ragged(odd_rows: list[arrow_csv.InvalidRow], text: str, separator: str, width: int) -> None:
    """Titles and footnotes may have any width. A patient's cells could end up under the wrong headers."""
    if not odd_rows:
        return
    reader = _rows(text, separator)
    started = False
    footnote = None
    for row in reader:
        if not "".join(row).strip():
            continue
        if len(row) == width:
            started = started or sum(bool(cell.strip()) for cell in row) > width / 2
            culprit = footnote
        elif started and len(row) <= max(1, width // 4):
            footnote = footnote or (reader.line_num, len(row))
            culprit = None
        else:
            is_title = not started and (len(row) <= 3 or abs(len(row) - width) > 1)
            culprit = None if is_title else (reader.line_num, len(row))
        if culprit:
            raise InputError(
                f"Line {culprit[0]} has {culprit[1]} cell(s), but the table has {width} columns. "
                f"Look there for a missing or extra {separator!r}, or an unclosed quote."
            )
