"""The files inside a zip or tar archive, within limits."""

import tarfile
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO

from mindmerge_core.errors import InputError

ARCHIVES = (".zip", ".tar", ".tar.gz", ".tgz")
MAX_UNPACKED = 16 << 30
MAX_MEMBERS = 100_000


def archive_members(archive: Path) -> Iterator[tuple[str, IO[bytes]]]:
    """Each file under its bare name, so that none can land outside the scratch folder."""
    members = _zipped(archive) if archive.suffix.lower() == ".zip" else _tarred(archive)
    total = 0
    for number, (name, size, content) in enumerate(members):
        total += size
        if total > MAX_UNPACKED or number >= MAX_MEMBERS:
            raise InputError(
                f"{archive.name} unpacks to over {MAX_UNPACKED >> 30} GiB or {MAX_MEMBERS:,} files. "
                "Unpack it, and give its folder."
            )
        bare = bare_name(name)
        if bare and not bare.startswith("."):
            yield bare, content


def bare_name(path: str) -> str:
    """Without its folders, whichever system wrote them."""
    return PurePosixPath(path.replace("\\", "/")).name


def _zipped(archive: Path) -> Iterator[tuple[str, int, IO[bytes]]]:
    with zipfile.ZipFile(archive) as opened:
        for member in opened.infolist():
            if not member.is_dir():
                yield member.filename, member.file_size, opened.open(member)


def _tarred(archive: Path) -> Iterator[tuple[str, int, IO[bytes]]]:
    with tarfile.open(archive) as opened:
        for member in opened:
            if member.isfile() and (content := opened.extractfile(member)):
                yield member.name, member.size, content
