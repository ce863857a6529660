"""DuckDB, which scans tables too large for memory."""

import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb
import pandas as pd

from mindmerge_core.cohort.parquet_files import check_parquet_on_disk
from mindmerge_core.errors import InputError
from mindmerge_core.runtime.progress import Progress
from mindmerge_core.runtime.runner import available_cores

TABLE_SUFFIXES = (".csv", ".csv.gz", ".parquet")
# Beyond this DuckDB spills to a private temporary folder.
MEMORY = "700MB"


class Database:
    def __init__(self, connection: duckdb.DuckDBPyConnection, progress: Progress) -> None:
        self.connection = connection
        self.progress = progress

    def run(self, sql: str, *parameters: Any) -> duckdb.DuckDBPyConnection:
        self.progress.stop_if_cancelled()
        return self.connection.execute(sql, parameters)

    def frame(self, sql: str, *parameters: Any) -> pd.DataFrame:
        return self.run(sql, *parameters).df()

    def put(self, name: str, table: Any) -> None:
        self.connection.register(name, table)

    def put_names(self, name: str, codes: Mapping[str, Sequence[Any]]) -> None:
        """A table (code, variable) from each variable's codes."""
        pairs = [(str(code), variable) for variable in codes for code in codes[variable]]
        self.put(name, pd.DataFrame(pairs, columns=["code", "variable"]))

    def open(self, name: str, path: Path, needed: Sequence[str] = ()) -> list[str]:
        """Make a file's table a view of text, and give its columns. SQL ignores their letter case."""
        self.progress.begin(f"Reading {path.name}")
        # DuckDB takes these characters in a path for a pattern.
        exact = "".join(f"[{character}]" if character in "*?[" else character for character in str(path))
        if path.suffix.lower() == ".parquet":
            check_parquet_on_disk(path)
            table = self.connection.read_parquet(exact).project("columns(*)::varchar")
        else:
            packing: Any = "gzip" if path.suffix.lower() == ".gz" else "none"
            table = self.connection.read_csv(
                exact, header=True, all_varchar=True, quotechar='"', escapechar='"', compression=packing
            )
        if missing := [column for column in needed if column not in map(str.lower, table.columns)]:
            raise InputError(f"{path.name} has no column {missing[0]!r}. It must be in its original layout.")
        table.create_view(name)
        return table.columns


@contextmanager
def database(progress: Progress) -> Iterator[Database]:
    with tempfile.TemporaryDirectory(prefix="mindmerge-") as spill:
        settings: dict[str, Any] = {
            "memory_limit": MEMORY,
            "threads": min(available_cores(), 4),
            "temp_directory": spill,
            "preserve_insertion_order": False,
            "autoinstall_known_extensions": False,
        }
        with duckdb.connect(config=settings) as connection, _interrupted_on_cancel(connection, progress):
            connection.execute("set enable_progress_bar = false; set timezone = 'UTC'")
            try:
                yield Database(connection, progress)
            except (
                duckdb.InvalidInputException,
                duckdb.ConversionException,
                duckdb.IOException,
                duckdb.InterruptException,
            ):
                progress.stop_if_cancelled()
                # DuckDB's own message quotes the row.
                raise InputError(
                    f"{progress.stage} failed: it is damaged, is not UTF-8, "
                    "or has a row or value that doesn't fit."
                ) from None
            except duckdb.OutOfMemoryException:
                raise InputError(
                    f"{progress.stage} failed: it needs more memory or disk than it may take."
                ) from None


@contextmanager
def _interrupted_on_cancel(connection: duckdb.DuckDBPyConnection, progress: Progress) -> Iterator[None]:
    finished = threading.Event()

    def watch() -> None:
        while not finished.wait(0.2):
            if progress.cancelled.is_set():
                connection.interrupt()

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()


def tables_among(files: Sequence[Path]) -> dict[str, Path]:
    """By name in lower case, without the extension."""
    return {
        path.name.lower().removesuffix(suffix): path
        for suffix in TABLE_SUFFIXES
        for path in files
        if path.name.lower().endswith(suffix)
    }
