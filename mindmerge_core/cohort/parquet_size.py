"""The memory that a Parquet file's table takes, found by unpacking it, since its metadata need not tell."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
from pyarrow import parquet

from mindmerge_core.cohort.limits import CELL_BYTES, MAX_TABLE_BYTES, check_shape, check_unpacked

_BATCH_ROWS = 1 << 14
# pandas makes a Python object of each decimal, and of each value in a list or a record.
_OBJECT_BYTES = 100


def batches(file: parquet.ParquetFile, use_threads: bool) -> Iterator[pa.RecordBatch]:
    """Measuring and reading both go through this, so that they see the same rows."""
    return file.iter_batches(_BATCH_ROWS, use_threads=use_threads)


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
    for batch in batches(file, use_threads=False):
        total += sum(map(_size, batch.columns))
        yield total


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
