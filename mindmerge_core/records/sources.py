"""Telling what kind of source a file, an archive or a folder is, and reading it."""

import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import IO

from mindmerge_core.errors import InputError
from mindmerge_core.records.database import Database, database, tables_among
from mindmerge_core.records.eicu import read_eicu
from mindmerge_core.records.example import EXAMPLE, example_records
from mindmerge_core.records.long_file import read_long_file
from mindmerge_core.records.mimic import read_mimic
from mindmerge_core.records.options import Reading
from mindmerge_core.records.physionet import OUTCOMES_NAME, RECORD_NAME, read_physionet
from mindmerge_core.records.records import Records
from mindmerge_core.runtime.progress import Progress

ARCHIVES = (".zip", ".tar", ".tar.gz", ".tgz")
MAX_UNPACKED = 16 << 30
MAX_MEMBERS = 100_000
MAX_RECORD = 1 << 20
_DEPTH = 3


def read_records(
    source: str | PathLike[str], progress: Progress | None = None, **options: str | None
) -> Records:
    """A long file, or PhysioNet 2012, eICU, MIMIC-III or MIMIC-IV in its original layout.

    The options are those of `Reading`, for a long file that is ambiguous.
    """
    if source == EXAMPLE:
        return example_records()
    path = Path(source).expanduser()
    progress = progress or Progress()
    try:
        with tempfile.TemporaryDirectory(prefix="mindmerge-") as scratch, database(progress) as opened:
            return _read(opened, path.resolve(strict=True), Path(scratch), Reading(**options))
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        raise InputError(f"{path.name} is a damaged or encrypted archive.") from None
    except OSError as error:
        raise InputError(f"Can't read {source}: {error.strerror or 'it is damaged'}.") from None


def _read(opened: Database, path: Path, scratch: Path, reading: Reading) -> Records:
    found = (
        [path]
        if path.is_file()
        else sorted(p for depth in range(_DEPTH) for p in path.glob("*/" * depth + "*") if p.is_file())
    )
    found = [file for file in found if file == path or not file.name.startswith(".")]
    texts = [(file.stem, file.read_bytes()) for file in found if RECORD_NAME.fullmatch(file.name)]
    # An archive beside its own unpacked records would list each stay twice.
    archives = [file for file in found if file.name.lower().endswith(ARCHIVES)]
    files = [file for file in found if file not in archives]
    unpacked = {file.parent.name for file in found if RECORD_NAME.fullmatch(file.name)}
    for archive in archives:
        if archive.name.partition(".")[0] not in unpacked:
            opened.progress.begin(f"Unpacking {archive.name}")
            for name, content in _members(archive):
                if RECORD_NAME.fullmatch(name):
                    texts.append((name.removesuffix(".txt"), content.read(MAX_RECORD)))
                else:
                    with (scratch / name).open("wb") as target:
                        shutil.copyfileobj(content, target)
                    files.append(scratch / name)
    tables = tables_among(files)
    if texts:
        outcomes = [
            file for file in (*files, *path.parent.glob("[Oo]utcomes*")) if OUTCOMES_NAME.fullmatch(file.name)
        ]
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


def _members(archive: Path) -> Iterator[tuple[str, IO[bytes]]]:
    """Each file under its bare name, so that none can land outside the scratch folder."""
    total = 0
    for number, (name, size, content) in enumerate(
        _zipped(archive) if archive.suffix.lower() == ".zip" else _tarred(archive)
    ):
        total += size
        if total > MAX_UNPACKED or number >= MAX_MEMBERS:
            raise InputError(
                f"{archive.name} unpacks to over {MAX_UNPACKED >> 30} GiB or {MAX_MEMBERS:,} files. "
                "Unpack it, and give its folder."
            )
        if not (bare := PurePosixPath(name.replace("\\", "/")).name).startswith(".") and bare:
            yield bare, content


def _zipped(archive: Path) -> Iterator[tuple[str, int, IO[bytes]]]:
    with zipfile.ZipFile(archive) as opened:
        yield from (
            (each.filename, each.file_size, opened.open(each))
            for each in opened.infolist()
            if not each.is_dir()
        )


def _tarred(archive: Path) -> Iterator[tuple[str, int, IO[bytes]]]:
    with tarfile.open(archive) as opened:
        yield from (
            (each.name, each.size, content)
            for each in opened
            if each.isfile() and (content := opened.extractfile(each))
        )
