"""How large a table may be. Each check comes before the memory that it protects is taken."""

import gzip
import io
import re
import zipfile
from math import inf

from mindmerge_core.errors import InputError

MAX_BYTES = 1 << 30
MAX_ROWS = 2_000_000
MAX_COLUMNS = 1000
MAX_CELLS = 500_000_000
# A workbook is read as one rectangle, from its first cell to its last.
MAX_SHEET_CELLS = 50_000_000
# What a table may take in memory, and the least that a cell does.
MAX_TABLE_BYTES = 4 << 30
CELL_BYTES = 8
# A cell that is read as text is held in several forms until it is typed.
TEXT_CELL_BYTES = 32
# Real patients differ too much for their table to be packed tighter than this.
MAX_PACKING = 200
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"[^>]*(?<!/)>')
_CHUNK = 1 << 24


def check_size(n_bytes: int) -> None:
    if n_bytes > MAX_BYTES:
        raise InputError(f"The file is larger than {MAX_BYTES >> 30} GiB once unpacked, which is the limit.")


def check_unpacked(n_bytes: int, file_size: int, ceiling: float = inf) -> None:
    """Past MAX_BYTES, a table must come from a file that is large too."""
    most = min(max(MAX_BYTES, MAX_PACKING * file_size), ceiling)
    if n_bytes > most:
        raise InputError(
            "The table is too large once unpacked: the limit for a file of its size is "
            f"{most / 2**30:.3g} GiB. Keep only the columns that you need."
        )


def reader_memory(file_size: int) -> int:
    """What a confined reader may take: enough to start, for the table, and for copies of the file."""
    return (512 << 20) + min(MAX_PACKING * file_size, MAX_TABLE_BYTES) + 8 * file_size


def reader_seconds(file_size: int) -> int:
    """Its processor time: half a minute, and ten seconds for each megabyte."""
    return 30 + file_size // 100_000


def check_shape(n_rows: int, n_columns: int, most_cells: int = MAX_CELLS) -> None:
    if n_rows > MAX_ROWS or n_columns > MAX_COLUMNS or n_rows * n_columns > most_cells:
        raise InputError(
            f"The table has {n_rows:,} rows and {n_columns:,} columns; the limits are "
            f"{MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns and {most_cells:,} cells."
        )


def check_lines(data: bytes) -> None:
    """Empty lines and quoted line breaks are not rows, so there is slack."""
    if (n_lines := max(data.count(b"\n"), data.count(b"\r"))) > 3 * MAX_ROWS:
        raise InputError(f"The file has {n_lines:,} lines; the limit is {MAX_ROWS:,} rows.")


def check_gzip(data: bytes) -> None:
    with gzip.GzipFile(fileobj=io.BytesIO(data)) as stream:
        while stream.read(_CHUNK):
            check_size(stream.tell())


def check_workbook(data: bytes) -> None:
    """One stray cell in a far corner would make the reader allocate the whole sheet."""
    if not zipfile.is_zipfile(io.BytesIO(data)):
        return
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_size(sum(member.file_size for member in archive.infolist()))
        for name in filter(re.compile(r"xl/worksheets/[^/]+\.xml").fullmatch, archive.namelist()):
            letters = {b"A"}
            last_row = 0
            with archive.open(name) as sheet:
                while chunk := sheet.read(_CHUNK):
                    cells = _FILLED_CELL.findall(chunk)
                    letters |= {column for column, _ in cells}
                    last_row = max([last_row, *(int(row) for _, row in cells[-1:])])
            last = max(letters, key=lambda column: (len(column), column))
            n_columns = sum(26**place * (letter - 64) for place, letter in enumerate(last[::-1]))
            check_shape(last_row, n_columns, MAX_SHEET_CELLS)
