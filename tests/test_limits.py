"""Input past a limit is refused in one line, in a process that can't take the memory that it would need."""

import gzip
import os
import resource
import subprocess
import sys
import zipfile
import zlib
from functools import partial

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

from mindmerge_core import InputError
from mindmerge_core.cohort.confinement import confined
from mindmerge_core.cohort.workbooks import read_sheet

CAP = 900 << 20
TEXT = "x" * 10_000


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


def workbook(path, n_sheets=1, n_rows=30_000):
    """Ten cells a row share one text."""
    cells = '<c t="s"><v>0</v></c>' * 10
    numbers = range(1, n_sheets + 1)
    sheets = "".join(f'<sheet name="s{n}" sheetId="{n}" r:id="r{n}"/>' for n in numbers)
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    links = "".join(f'<Relationship Id="r{n}" Type="{kind}/worksheet" Target="a.xml"/>' for n in numbers)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        start = f'<Relationship Id="r" Type="{kind}/officeDocument" Target="xl/workbook.xml"/>'
        archive.writestr("_rels/.rels", f"<Relationships>{start}</Relationships>")
        archive.writestr(
            "xl/workbook.xml", f'<workbook xmlns:r="{kind}"><sheets>{sheets}</sheets></workbook>'
        )
        archive.writestr("xl/_rels/workbook.xml.rels", f"<Relationships>{links}</Relationships>")
        archive.writestr("xl/sharedStrings.xml", f"<sst><si><t>{TEXT * 3}</t></si></sst>")
        rows = f"<row>{cells}</row>" * n_rows + '<row r="500000"><c r="J500000"><v>1</v></c></row>'
        archive.writestr("xl/a.xml", f"<worksheet><sheetData>{rows}</sheetData></worksheet>")


def repeated_cells(path, n_rows=1000):
    cell = f'<table:table-cell table:number-columns-repeated="900" office:value-type="string"><text:p>{TEXT}'
    row = f'<table:table-row table:number-rows-repeated="{n_rows}">{cell}</text:p></table:table-cell>'
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="s">{row}</table:table-row></table:table>')


def one_text(n_rows=1_000_000):
    return pa.DictionaryArray.from_arrays(np.zeros(n_rows, np.int8), [TEXT])


def write_parquet(column, **options):
    return lambda path: parquet.write_table(pa.table({"a": column()}), path, **options)


def delta_encoded(path):
    """Each text is stored as what it adds to the one before."""
    table = pa.table({"a": [TEXT] * 1000})
    options = {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY", "compression": "zstd"}
    parquet.write_table(pa.concat_tables([table] * 130), path, **options)


def understated(path):
    """Its footer claims 9,000 rows, where the row group has a million."""
    write_parquet(one_text, store_schema=False)(path)
    million, fewer = b"\x16\x80\x89\x7a\x19\x1c", b"\x16\xd0\x8c\x01\x19\x1c"
    path.write_bytes(path.read_bytes().replace(million, fewer))
    assert parquet.read_metadata(path).num_rows == 9000


def unused_categories(path):
    """Each of its rows brings a dictionary of 20 MB."""
    table = pa.table({"a": pa.DictionaryArray.from_arrays([0] * 60, ["x", TEXT * 2000])})
    parquet.write_table(table, path, row_group_size=1, compression="zstd", dictionary_pagesize_limit=1 << 30)


def constant_columns(path):
    parquet.write_table(pa.table(dict.fromkeys(map(str, range(80)), pa.nulls(2_000_000, pa.int8()))), path)


def padded_records(path):
    """Large enough to be scanned from disk."""
    noise = np.random.default_rng(0).random(1_000_000)
    parquet.write_table(
        pa.table({"stay": noise, "hour": noise, "variable": one_text(), "value": 0 * noise}), path
    )


def long_label(path):
    table = pd.DataFrame({"a": np.ones(100_000, np.int32)})
    table.to_stata(path, write_index=False, value_labels={"a": {1: TEXT * 3}})


def long_string(path):
    pd.DataFrame({"a": [TEXT * 10] * 20_000}, dtype=object).to_stata(path, version=117, convert_strl=["a"])


def model_with_patients(path):
    write_parquet(one_text)(path)
    cohort = path.read_bytes()
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("model.json", '{"recipe": {"cohort": {}}}')
        archive.writestr("cohort.parquet", cohort)


UNPACKED = "too large once unpacked"
FILES = {
    "huge.csv": (huge_file, "1 GiB"),
    "bomb.csv.gz": (gzip_bomb, "1 GiB"),
    "long.csv": (lambda path: path.write_bytes(b"a,b\n" + b"1,2\n" * 30_000_000), "2,000,000 rows"),
    "wide.csv": (lambda path: path.write_bytes((b"a," * 5000 + b"z\n") * 100), "limit is 1,000"),
    "long.parquet": (write_parquet(lambda: np.zeros(3_000_000)), "2,000,000 rows"),
    "stray.xlsx": (stray_cell, "50,000,000 cells"),
    "bomb.mindmerge": (zip_bomb, UNPACKED),
    "shared.xlsx": (workbook, UNPACKED),
    "dictionary.parquet": (write_parquet(one_text, store_schema=False), UNPACKED),
}
# These share one process, to spare each its start.
RELATIVES = {
    "sheets.xlsm": (partial(workbook, n_sheets=500, n_rows=1), "read_cohort", "Name the one to read"),
    "repeated.ods": (repeated_cells, "read_cohort", UNPACKED),
    "categories.parquet": (write_parquet(one_text), "read_cohort", UNPACKED),
    "list.parquet": (
        write_parquet(lambda: pa.ListArray.from_arrays([0, 1_000_000], one_text()), store_schema=False),
        "read_cohort",
        UNPACKED,
    ),
    "delta.parquet": (delta_encoded, "read_cohort", UNPACKED),
    "understated.parquet": (understated, "read_cohort", UNPACKED),
    "unused.parquet": (unused_categories, "read_cohort", UNPACKED),
    "constant.parquet": (constant_columns, "read_cohort", UNPACKED),
    "label.dta": (long_label, "read_cohort", UNPACKED),
    "strl.dta": (long_string, "read_cohort", UNPACKED),
    "empty_lines.csv": (
        lambda path: path.write_text("a," * 900 + "z" + "\n" * 1_000_000 + "1," * 900 + "1"),
        "read_to_score",
        UNPACKED,
    ),
    "zeros.csv.gz": (
        lambda path: path.write_bytes(gzip.compress(b"a," * 900 + b"z\n" + (b"0," * 900 + b"0\n") * 50_000)),
        "read_cohort",
        UNPACKED,
    ),
    "records.xlsx": (workbook, "read_records", UNPACKED),
    "records.parquet": (padded_records, "read_records", UNPACKED),
    "patients.mindmerge": (model_with_patients, "read_recipe", UNPACKED),
}
READ_EACH = """
import sys
from pathlib import Path
from mindmerge_core import InputError, read_cohort, read_records
from mindmerge_core.formats.model_file import parse_recipe

read_to_score = lambda path: read_cohort(path, as_written=True)
read_recipe = lambda path: parse_recipe(Path(path).read_bytes(), path)
for reader, path in zip(sys.argv[1::2], sys.argv[2::2]):
    try:
        globals()[reader](path)
        print("read")
    except InputError as error:
        print(error)
"""
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="only Linux caps a process's data"),
]


def run_capped(*arguments):
    return subprocess.run(
        [sys.executable, *arguments],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP)),
        env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
    )


@pytest.mark.parametrize("name", FILES)
def test_it_is_refused_under_a_memory_cap(tmp_path, name):
    make, cause = FILES[name]
    make(tmp_path / name)
    run = run_capped(
        "-m", "mindmerge_core.cli", "arcs" if "mindmerge" in name else "prepare", tmp_path / name
    )
    assert run.returncode == 2
    assert cause in run.stderr
    assert run.stderr.count("\n") == 1


def test_every_way_of_packing_a_huge_table_is_refused_under_a_memory_cap(tmp_path):
    arguments = []
    for name, (make, reader, _) in RELATIVES.items():
        make(tmp_path / name)
        arguments += [reader, tmp_path / name]
    run = run_capped("-c", READ_EACH, *arguments)
    assert run.stderr == ""
    for (name, (*_, cause)), message in zip(RELATIVES.items(), run.stdout.splitlines(), strict=True):
        assert cause in message, name


def test_the_same_workbooks_open_when_they_are_short(tmp_path):
    """So those above are refused for their size, not as damaged."""
    workbook(tmp_path / "short.xlsx", n_rows=2)
    repeated_cells(tmp_path / "short.ods", n_rows=2)
    firsts = [read_sheet(path.read_bytes(), None)[0].iloc[0, 0] for path in sorted(tmp_path.iterdir())]
    assert firsts == [TEXT, TEXT * 3]


def test_a_reader_is_capped_even_where_its_caller_is_not():
    with pytest.raises(InputError, match="512 MiB"):
        confined(bytearray, 600 << 20, file_size=0)
