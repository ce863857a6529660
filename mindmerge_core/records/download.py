"""Fetching open data from its publisher, when the user asks."""

import os
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from mindmerge_core.errors import InputError
from mindmerge_core.records.reading import DOWNLOADS
from mindmerge_core.records.records import source_definition
from mindmerge_core.runtime.checks import check_choice
from mindmerge_core.runtime.progress import Progress
from mindmerge_core.runtime.storage import write_atomically

# Each file, and the bytes that it starts with. A proxy's or a hotel's login page starts otherwise.
_FILES = {
    "set-a.tar.gz": b"\x1f\x8b",
    "set-b.tar.gz": b"\x1f\x8b",
    "Outcomes-a.txt": b"RecordID",
    "Outcomes-b.txt": b"RecordID",
}
_LARGEST = 100 << 20
_CHUNK = 1 << 18
_PATIENCE = 30


def download(name: str, folder: Path, progress: Progress) -> Path:
    """Files already in the folder are kept. MINDMERGE_MIRROR names another address with the same files."""
    check_choice("data set", name, DOWNLOADS)
    address = (os.environ.get("MINDMERGE_MIRROR") or source_definition(name)["address"]).rstrip("/")
    for number, (file, start) in enumerate(_FILES.items()):
        if not (folder / file).is_file():
            progress.begin(f"Downloading {file}", len(_FILES), number)
            try:
                content = _fetch(f"{address}/{file}", progress)
                folder.mkdir(parents=True, exist_ok=True)
            except (OSError, HTTPException, ValueError) as error:
                raise InputError(
                    f"Could not download {address}/{file}: {getattr(error, 'reason', error)}."
                ) from None
            if not content.startswith(start):
                raise InputError(
                    f"{address}/{file} gave something other than the data, perhaps a sign-in page."
                )
            write_atomically(content, folder / file)
    return folder


def _fetch(url: str, progress: Progress) -> bytes:
    content = bytearray()
    with urlopen(url, timeout=_PATIENCE) as response:
        while chunk := response.read(_CHUNK):
            progress.stop_if_cancelled()
            content += chunk
            if len(content) > _LARGEST:
                raise OSError("it is far larger than it should be")
        if len(content) < int(response.headers.get("Content-Length", 0)):
            raise OSError("the transfer was cut short")
    return bytes(content)
