"""Input past a limit is refused in one line, in a process that can't take the memory that it would need."""

import os
import resource
import subprocess
import sys
import zipfile
import zlib

import numpy as np
import openpyxl
import pyarrow as pa
import pytest
from pyarrow import parquet

CAP = 900 << 20


def huge_file(path):
    with path.open("wb") as file:
        file.truncate(2 << 30)


def gzip_bomb(path):
    path.write_bytes(zlib.compress(b"1,2\n" * (4 << 20), wbits=31) * 80)


def stray_cell(path):
    book = openpyxl.Workbook()
    book.active["A1"] = "age"
    book.active["ZZ1000000"] = 1
    book.save(path)


def zip_bomb(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("model.json", b" " * (70 << 20))


FILES = {
    "huge.csv": (huge_file, "1 GiB"),
    "bomb.csv.gz": (gzip_bomb, "1 GiB"),
    "long.csv": (lambda path: path.write_bytes(b"a,b\n" + b"1,2\n" * 30_000_000), "2,000,000 rows"),
    "wide.csv": (lambda path: path.write_bytes((b"a," * 5000 + b"z\n") * 100), "limit is 1,000"),
    "long.parquet": (
        lambda path: parquet.write_table(pa.table({"a": np.zeros(3_000_000)}), path),
        "2,000,000 rows",
    ),
    "stray.xlsx": (stray_cell, "50,000,000 cells"),
    "bomb.mindmerge": (zip_bomb, "too large once unpacked"),
}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux caps a process's data")
@pytest.mark.parametrize("name", FILES)
@pytest.mark.slow
def test_it_is_refused_under_a_memory_cap(tmp_path, name):
    make, cause = FILES[name]
    make(tmp_path / name)
    run = subprocess.run(
        [
            sys.executable,
            "-m",
            "mindmerge_core.cli",
            "arcs" if "mindmerge" in name else "prepare",
            tmp_path / name,
        ],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP)),
        env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 2
    assert cause in run.stderr
    assert run.stderr.count("\n") == 1
