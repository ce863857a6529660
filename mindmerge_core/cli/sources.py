"""The commands that start from time-stamped records."""

import sys
from argparse import Namespace
from dataclasses import fields
from pathlib import Path

from mindmerge_core.cli.console import note
from mindmerge_core.cli.files import output_path
from mindmerge_core.errors import InputError
from mindmerge_core.records import download as downloading
from mindmerge_core.records import extraction
from mindmerge_core.records.design import Design
from mindmerge_core.records.kdigo import onset_table, staging_notes
from mindmerge_core.records.reading import Reading
from mindmerge_core.records.records import Records, source_definition
from mindmerge_core.records.sources import load_records
from mindmerge_core.runtime.progress import Progress
from mindmerge_core.runtime.storage import write_atomically
from mindmerge_core.views.tables import inert_csv


def read_source(source: str, options: Namespace) -> Records:
    reading = Reading(**{field.name: getattr(options, field.name) for field in fields(Reading)})
    records = load_records(source, reading, Progress())
    note(records.headline, *records.notes)
    return records


def kdigo(options: Namespace) -> None:
    records = read_source(options.source, options)
    table = onset_table(records, options.criteria)
    note(*staging_notes(records, options.criteria))
    if excluded := len(records.stays) - len(table):
        note(f"{excluded:,} stay(s) with end-stage kidney disease or earlier dialysis were left out.")
    sys.stdout.write(inert_csv(table))


def extract(options: Namespace) -> None:
    output = output_path(options.output, options.source)
    if output.suffix.lower() not in (".csv", ".parquet"):
        raise InputError(f"Can't write a cohort as {output.suffix!r}. End its name with .csv or .parquet.")
    design = Design(options.design, options.landmark, options.horizon, options.criteria)
    made = extraction.extract(read_source(options.source, options), design)
    content = inert_csv(made.table).encode() if output.suffix.lower() == ".csv" else made.table.to_parquet()
    write_atomically(content, output)
    note(*(f"{count:,} excluded: {reason}." for reason, count in made.flow[1:] if count), *made.notes)
    note(f"Wrote {output}: {len(made.table):,} stays, {made.table['aki'].sum():,} with AKI {made.window}.")


def download(options: Namespace) -> None:
    note(source_definition(options.name)["credit"])
    print(downloading.download(options.name, Path(options.output or options.name), Progress()))
