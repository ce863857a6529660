"""Parquet files, measured before they are read."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from mindmerge_core.cohort.confinement import confined
from mindmerge_core.cohort.limits import MAX_ROWS
from mindmerge_core.cohort.parquet_size import check_scanned, check_table

_WHOLE_NUMBERS = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}


def check_parquet_on_disk(path: Path) -> None:
    confined(check_scanned, path, file_size=path.stat().st_size)


def read_parquet(data: bytes, is_own: bool = False) -> pd.DataFrame:
    """With its index and `attrs`. A file that this installation wrote itself needs no measuring."""
    return _as_frame(_read(data, is_own), {})


def read_parquet_as_written(data: bytes) -> pd.DataFrame:
    """A named index is a column, and a long id is not rounded to a float."""
    frame = _as_frame(_read(data, is_own=False), _WHOLE_NUMBERS)
    names = [name for name in frame.index.names if name is not None and name not in frame]
    return frame.reset_index(names).reset_index(drop=True)


def _read(data: bytes, is_own: bool) -> pa.Table:
    if not is_own:
        confined(check_table, data, file_size=len(data))
    file = parquet.ParquetFile(pa.BufferReader(data))
    # As it was measured. Where the metadata contradicts itself, `read` could find other rows.
    batches = [
        batch for group in range(file.num_row_groups) for batch in file.iter_batches(MAX_ROWS, [group])
    ]
    return pa.Table.from_batches(batches, file.schema_arrow)


def _as_frame(table: pa.Table, dtypes: Mapping[pa.DataType, Any]) -> pd.DataFrame:
    """Raises OSError if what pandas noted in the file is damaged."""
    try:
        attributes = (table.schema.metadata or {}).get(b"PANDAS_ATTRS")
        if about := table.schema.pandas_metadata:
            # Headers are text to us, and the type that is noted for them could be gigabytes wide.
            table = table.replace_schema_metadata({"pandas": json.dumps(about | {"column_indexes": []})})
        frame = table.to_pandas(types_mapper=dtypes.get)
        if attributes:
            frame.attrs = json.loads(attributes)
    except (LookupError, TypeError, ValueError, AttributeError):
        raise OSError from None
    return frame
