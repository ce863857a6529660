"""The files that commands read and write."""

from argparse import Namespace
from pathlib import Path

from mindmerge_core.cohort.cohort import Cohort
from mindmerge_core.cohort.reading import load_cohort
from mindmerge_core.errors import InputError


def read_table(path: str, options: Namespace, **how: bool) -> Cohort:
    """`how` goes to `parse_cohort`."""
    return load_cohort(
        path,
        sheet=options.sheet,
        encoding=options.encoding,
        decimal=options.decimal,
        every_row=options.every_row,
        levels=options.level,
        **how,
    )


def output_path(output: str, *inputs: str | None) -> Path:
    """Checked before the work starts."""
    path = Path(output)
    if path.resolve() in [Path(each).resolve() for each in inputs if each]:
        raise InputError(f"Can't write {path}: it is the file being read.")
    if path.is_dir():
        raise InputError(f"Can't write {path}: it is a folder.")
    if not path.parent.is_dir():
        raise InputError(f"Can't write {path}: there is no such folder.")
    return path
