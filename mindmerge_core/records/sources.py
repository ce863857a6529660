"""Telling what kind of source a file, an archive or a folder is, and reading it."""

import shutil
import tarfile
import tempfile
import zipfile
import zlib
from os import PathLike
from pathlib import Path

from mindmerge_core.errors import InputError
from mindmerge_core.records.archives import ARCHIVES, archive_members
from mindmerge_core.records.database import Database, database, tables_among
from mindmerge_core.records.eicu import read_eicu
from mindmerge_core.records.example import EXAMPLE, example_records
from mindmerge_core.records.long_file import read_long_file
from mindmerge_core.records.mimic import read_mimic
from mindmerge_core.records.physionet import OUTCOMES_NAME, RECORD_NAME, read_physionet
from mindmerge_core.records.reading import Reading
from mindmerge_core.records.records import Records
from mindmerge_core.runtime.checks import as_path
from mindmerge_core.runtime.progress import Progress

MAX_RECORD = 1 << 20
_DEPTH = 3


def read_records(
    source: str | PathLike[str],
    *,
    time_unit: str | None = None,
    date_order: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Records:
    """Read time-stamped records of many stays.

    Parameters
    ----------
    source : str or path-like
        A long file with the columns stay, time, variable and value; an archive or a folder of PhysioNet 2012,
        eICU, MIMIC-III or MIMIC-IV in its original layout; or ``"example:rules"``.
    time_unit : {"seconds", "minutes", "hours", "days"}, optional
        The unit of a long file's times, if they are numbers and their header doesn't say.
    date_order : {"day-first", "month-first"}, optional
        It settles dates such as 01/02/2024 where the file does not.
    decimal : {".", ","}, optional
        The decimal mark. It settles numbers such as 1,234 where the file does not.
    encoding : str, optional
        Needed only for text that is not UTF-8, UTF-16 or Windows-1252.
    sheet : str, optional
        The sheet of a workbook. By default, the largest.

    Returns
    -------
    Records
        The stays and their events, for `LabRules`. Its ``notes`` say what was left out or assumed.

    Raises
    ------
    InputError
        If the source can't be read, is ambiguous, or is past a limit.

    Examples
    --------
    >>> from mindmerge_core import read_records
    >>> len(read_records("example:rules").stays)
    2500
    """
    reading = Reading(
        time_unit=time_unit, date_order=date_order, decimal=decimal, encoding=encoding, sheet=sheet
    )
    return load_records(source, reading, Progress())


def load_records(source: str | PathLike[str], reading: Reading, progress: Progress) -> Records:
    path = as_path(source).expanduser()
    if source == EXAMPLE:
        return example_records()
    try:
        with tempfile.TemporaryDirectory(prefix="mindmerge-") as scratch, database(progress) as opened:
            return _read(opened, path.resolve(strict=True), Path(scratch), reading)
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        raise InputError(f"{path.name} is a damaged or encrypted archive.") from None
    except OSError as error:
        raise InputError(f"Can't read {source}: {error.strerror or 'it is damaged'}.") from None


def _read(opened: Database, path: Path, scratch: Path, reading: Reading) -> Records:
    files, texts = _gather(path, scratch, opened.progress)
    tables = tables_among(files)
    if texts:
        beside = (*files, *path.parent.glob("[Oo]utcomes*"))
        outcomes = [file for file in beside if OUTCOMES_NAME.fullmatch(file.name)]
        return read_physionet(opened, path.name, texts, outcomes)
    if "icustays" in tables and "patient" not in tables and len(files) > 1:
        return read_mimic(opened, path.name, tables)
    if "patient" in tables and "icustays" not in tables and len(files) > 1:
        return read_eicu(opened, path.name, tables)
    if len(files) != 1:
        raise InputError(
            f"{path.name} is not one long file, PhysioNet 2012, "
            "eICU (with patient.csv) or MIMIC (with icustays.csv)."
        )
    return read_long_file(opened, files[0], reading)


def _gather(path: Path, scratch: Path, progress: Progress) -> tuple[list[Path], list[tuple[str, bytes]]]:
    """The source's files, with archives unpacked into `scratch`, and the id and text of PhysioNet's stays."""
    found = _files_under(path)
    stay_files = [file for file in found if RECORD_NAME.fullmatch(file.name)]
    texts = [(file.stem, file.read_bytes()) for file in stay_files]
    archives = [file for file in found if file.name.lower().endswith(ARCHIVES)]
    files = [file for file in found if file not in archives]
    # An archive beside its own unpacked records would list each stay twice.
    unpacked = {file.parent.name for file in stay_files}
    for archive in archives:
        if archive.name.partition(".")[0] in unpacked:
            continue
        progress.begin(f"Unpacking {archive.name}")
        for name, content in archive_members(archive):
            if RECORD_NAME.fullmatch(name):
                texts.append((name.removesuffix(".txt"), content.read(MAX_RECORD)))
            else:
                with (scratch / name).open("wb") as target:
                    shutil.copyfileobj(content, target)
                files.append(scratch / name)
    return files, texts


def _files_under(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    found = [file for depth in range(_DEPTH) for file in path.glob("*/" * depth + "*")]
    return sorted(file for file in found if file.is_file() and not file.name.startswith("."))
