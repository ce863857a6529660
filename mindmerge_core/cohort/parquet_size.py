"""The memory that a Parquet file's table takes, found by unpacking it, since its metadata need not tell."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
from pyarrow import parquet

from mindmerge_core.cohort.limits import CELL_BYTES, MAX_TABLE_BYTES, check_shape, check_unpacked

_BATCH_ROWS = 1 << 14
# pandas makes a Python object of each decimal, and of each value in a list or a record.
_OBJECT_BYTES = 100


def check_table(data: bytes) -> None:
    """For a file that is to be held in memory. Run it confined."""
    file = parquet.ParquetFile(pa.BufferReader(data))
    check_shape(file.metadata.num_rows, file.metadata.num_columns)
    check_unpacked(CELL_BYTES * file.metadata.num_rows * file.metadata.num_columns, len(data))
    for n_bytes in _running_size(file):
        check_unpacked(n_bytes, len(data), MAX_TABLE_BYTES)


def check_scanned(path: Path) -> None:
    """For a file that is to be scanned from disk, and so may have any length. Run it confined."""
    file_size = path.stat().st_size
    for n_bytes in _running_size(parquet.ParquetFile(path, buffer_size=1 << 16, pre_buffer=False)):
        check_unpacked(n_bytes, file_size)


def _running_size(file: parquet.ParquetFile) -> Iterator[int]:
    total = 0
    for group in range(file.num_row_groups):
        spelled_out = 0
        # A dictionary can hold values that no row uses.
        stored = 0
        for batch in file.iter_batches(_BATCH_ROWS, [group], use_threads=False):
            spelled_out += sum(map(_size, batch.columns))
            stored = max(stored, batch.get_total_buffer_size())
            yield total + max(spelled_out, stored)
        total += max(spelled_out, stored)


def _size(array: pa.Array) -> int:
    """With every value that is stored once counted as often as it is used."""
    kind = array.type
    if isinstance(array, pa.ExtensionArray):
        return _size(array.storage)
    if pa.types.is_dictionary(kind):
        return _size(array.dictionary_decode())
    if pa.types.is_string_view(kind) or pa.types.is_binary_view(kind):
        return _size(array.cast(pa.large_binary()))
    if pa.types.is_nested(kind):
        parts = (
            [array.field(n) for n in range(kind.num_fields)] if pa.types.is_struct(kind) else [array.values]
        )
        return _OBJECT_BYTES * len(array) + sum(_OBJECT_BYTES * len(part) + _size(part) for part in parts)
    least = _OBJECT_BYTES if pa.types.is_decimal(kind) else CELL_BYTES
    return max(array.nbytes, least * len(array))
