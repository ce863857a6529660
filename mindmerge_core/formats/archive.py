"""Reading the zip of a `.mindmerge` file. Each size is checked before anything is unpacked."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from math import prod
from typing import Any

import numpy as np
import pyarrow as pa

from mindmerge_core.cohort.limits import MAX_BYTES
from mindmerge_core.errors import InputError
from mindmerge_core.formats.entries import MALFORMED, from_json
from mindmerge_core.network.limits import MAX_NODES

# A model has at most two members for each node, and a few more.
MAX_MEMBERS = 5 * MAX_NODES
_LARGEST_MANIFEST = 64 << 20
# The zip's own marks: before each member, and before each line of its directory.
_MEMBER_MARK = b"PK\x03\x04"
_DIRECTORY_MARK = b"PK\x01\x02"
# zipfile puts no bound on what the other methods unpack at once.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_DAMAGE = (zipfile.BadZipFile, zlib.error, pa.ArrowException, EOFError, OSError, *MALFORMED)


def is_archive(data: bytes) -> bool:
    return data.startswith(_MEMBER_MARK)


@contextmanager
def opened(data: bytes, name: str) -> Iterator[zipfile.ZipFile]:
    """Whatever goes wrong while it is open is put down to damage."""
    if data.count(_DIRECTORY_MARK) > MAX_MEMBERS:
        raise InputError(f"{name} holds more than {MAX_MEMBERS:,} files, which is the limit.")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            sizes = {member.filename: member.file_size for member in archive.infolist()}
            if sum(sizes.values()) > MAX_BYTES or sizes["model.json"] > _LARGEST_MANIFEST:
                raise InputError(f"{name} is too large once unpacked. The limit is {MAX_BYTES >> 30} GiB.")
            yield archive
    except InputError:
        raise
    except _DAMAGE:
        raise InputError(f"{name} is damaged, or is not a .mindmerge, BIF or XMLBIF file.") from None


def read_member(archive: zipfile.ZipFile, name: str) -> bytes:
    """No more is unpacked than the directory declares."""
    member = archive.getinfo(name)
    if member.compress_type not in _METHODS:
        raise ValueError("packed by another method")
    with archive.open(member) as file:
        return file.read(member.file_size)


def read_manifest(archive: zipfile.ZipFile) -> dict[str, Any]:
    return from_json(read_member(archive, "model.json").decode("utf-8-sig"))


def read_array(archive: zipfile.ZipFile, name: str, *shape: int) -> np.ndarray:
    if archive.getinfo(name).file_size != 8 * prod(shape):
        raise ValueError("an array of another size")
    values = np.frombuffer(read_member(archive, name), "<f8").reshape(shape)
    if not np.isfinite(values).all():
        raise ValueError("not a number")
    return values
