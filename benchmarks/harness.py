"""What the benchmarks share: their data, timing, peak memory, and running R."""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import pandas as pd

from mindmerge_core.formats.model_file import open_model
from mindmerge_core.network.network import Network

Rows = Iterable[Mapping[str, Any]]


def data(*parts: str) -> Path:
    if "MINDMERGE_DATA" not in os.environ:
        sys.exit("Set MINDMERGE_DATA to the folder that holds networks/ and cohorts/.")
    return Path(os.environ["MINDMERGE_DATA"], *parts)


@cache
def standard(name: str) -> Network:
    return open_model(data("networks", f"{name}.bif")).network


def seconds(task: Callable[[], Any], repeats: int = 3) -> float:
    """The shortest of the runs: on a shared machine, noise only adds time."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        task()
        times.append(time.perf_counter() - start)
    return min(times)


def _with_peak(task: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    return task(*arguments), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def in_fresh_process(task: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    """The task's result, and the peak memory of its whole process in MiB."""
    with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
        return pool.submit(_with_peak, task, *arguments).result()


def run_r(script: str, table: pd.DataFrame, *arguments: object) -> Any:
    """The JSON that one of the R scripts beside this file prints for a table. RSCRIPT names the program."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        table.to_csv(path, index=False)
        command = [os.environ.get("RSCRIPT", "Rscript"), Path(__file__).with_name(script), path, *arguments]
        one_core = {**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        return json.loads(
            subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, check=True, env=one_core).stdout
        )


def print_table(rows: Rows) -> None:
    """Markdown, a row at a time, as docs/benchmarks.md has it."""
    for number, row in enumerate(rows):
        if number == 0:
            print(f"| {' | '.join(row)} |\n{'|---' * len(row)}|")
        print(f"| {' | '.join(map(_cell, row.values()))} |", flush=True)


def _cell(value: object) -> str:
    if not isinstance(value, float):
        return str(value)
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
