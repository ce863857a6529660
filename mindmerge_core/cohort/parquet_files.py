"""Parquet files, measured before they are read."""

import json
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from mindmerge_core.cohort.confinement import confined
from mindmerge_core.cohort.parquet_size import batches, check_scanned, check_table

_WHOLE_NUMBERS = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}


def check_parquet_on_disk(path: Path) -> None:
    confined(check_scanned, path, file_size=path.stat().st_size)


def read_parquet(data: bytes, is_own: bool = False) -> pd.DataFrame:
    """With its index and `attrs`. A file that this installation wrote itself needs no measuring."""
    table = _read(data, is_own)
    frame = table.to_pandas()
    # Before pyarrow carried `attrs` itself, only this entry of pandas' had them.
    if stored := (table.schema.metadata or {}).get(b"PANDAS_ATTRS"):
        frame.attrs = json.loads(stored)
    return frame


def read_parquet_as_written(data: bytes) -> pd.DataFrame:
    """A named index is a column, and a long id is not rounded to a float."""
    frame = _read(data, is_own=False).to_pandas(types_mapper=_WHOLE_NUMBERS.get)
    names = [name for name in frame.index.names if name is not None and name not in frame]
    return frame.reset_index(names).reset_index(drop=True)


def _read(data: bytes, is_own: bool) -> pa.Table:
    if not is_own:
        confined(check_table, data, file_size=len(data))
    file = parquet.ParquetFile(pa.BufferReader(data))
    return pa.Table.from_batches(batches(file, use_threads=True), file.schema_arrow)
