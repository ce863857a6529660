"""One user's studies on disk, in a folder that only they can read.

A save writes new files first and then replaces the manifest in one step, so the last good version opens.
"""

import json
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from uuid import uuid4
from zipfile import BadZipFile

import pyarrow as pa
from filelock import FileLock

from mindmerge_core.errors import InputError
from mindmerge_core.runtime.storage import write_atomically
from mindmerge_core.study.study import Study
from mindmerge_core.study.study_format import VERSION, describe, restore

MANIFEST = "study.json"
_ID = re.compile("[0-9a-f]{32}")


class Deleted(Exception):
    """The study was deleted since it was opened."""


@dataclass(frozen=True)
class SavedVersion:
    """A version of a study, as its holder last read or wrote it."""

    id: str
    name: str
    revision: int = 0
    time: str = ""
    content: str = ""  # its manifest, to tell whether anything has changed


@dataclass(frozen=True)
class StudyStore:
    folder: Path

    def studies(self) -> list[SavedVersion]:
        """The latest first. One that can't be read is listed too, so that it can be deleted."""
        found = []
        for path in self.folder.glob("*"):
            if _ID.fullmatch(path.name) and path.is_dir():
                try:
                    found.append(self._header(path.name))
                except InputError:
                    found.append(SavedVersion(path.name, "(can't be read)"))
        return sorted(found, key=lambda saved: saved.time, reverse=True)

    def open(self, study_id: str) -> tuple[Study, SavedVersion]:
        with self._locked(), self._reading():
            saved = self._header(study_id)
            folder = self._path(study_id)
            study = restore(json.loads(saved.content), lambda name: (folder / Path(name).name).read_bytes())
        return study, replace(saved, content=json.dumps(describe(study)[0]))

    def save(self, study: Study, last: SavedVersion | None, name: str) -> SavedVersion:
        """If someone else has saved it since `last`, this becomes a copy with a new id, and theirs stays."""
        manifest, files = describe(study)
        content = json.dumps(manifest)
        if last and last.content == content:
            return last
        with self._locked():
            current = self._version_to_follow(last, name)
            folder = self._path(current.id)
            try:
                folder.mkdir(mode=0o700, exist_ok=True)
                for file, make in files.items():
                    if not (folder / file).exists():
                        write_atomically(make(), folder / file)
                time = datetime.now(UTC).isoformat(timespec="milliseconds")
                saved = replace(current, revision=current.revision + 1, time=time, content=content)
                self._write(saved)
            except InputError:
                if current.revision == 0:
                    shutil.rmtree(folder, ignore_errors=True)
                raise
            _remove_all_but(folder, {MANIFEST, *files})
        return saved

    def _version_to_follow(self, last: SavedVersion | None, name: str) -> SavedVersion:
        """The one on disk, or revision 0 of a new study or of a copy."""
        if last is None:
            return SavedVersion(uuid4().hex, name)
        if not self._path(last.id).exists():
            raise Deleted
        current = self._header(last.id)
        if current.revision != last.revision:
            return SavedVersion(uuid4().hex, f"{current.name} (copy)")
        return current

    def rename(self, study_id: str, name: str) -> None:
        with self._locked():
            self._write(replace(self._header(study_id), name=" ".join(name.split())[:120] or "Untitled"))

    def delete(self, study_id: str) -> None:
        with self._locked(), suppress(FileNotFoundError):
            shutil.rmtree(self._path(study_id))

    def last_opened(self, browser: str) -> str | None:
        with suppress(OSError):
            study_id = (self.folder / f"browser-{browser}").read_text()
            return study_id if _ID.fullmatch(study_id) and self._path(study_id).is_dir() else None
        return None

    def remember(self, browser: str, study_id: str | None) -> None:
        """Which study this browser opens next time."""
        if self.last_opened(browser) != study_id:
            with self._locked():
                write_atomically((study_id or "").encode(), self.folder / f"browser-{browser}")

    def _path(self, study_id: str) -> Path:
        if not _ID.fullmatch(study_id):
            raise InputError("There is no such study.")
        return self.folder / study_id

    def _header(self, study_id: str) -> SavedVersion:
        with self._reading():
            stored = json.loads((self._path(study_id) / MANIFEST).read_bytes())
            if stored["version"] > VERSION:
                raise InputError("This study was saved by a newer MINDMerge. Upgrade to open it.")
            return SavedVersion(
                id=study_id,
                name=stored["name"],
                revision=stored["revision"],
                time=stored["time"],
                content=json.dumps(stored["study"]),
            )

    def _write(self, saved: SavedVersion) -> None:
        stored = {
            "version": VERSION,
            "name": saved.name,
            "revision": saved.revision,
            "time": saved.time,
            "study": json.loads(saved.content),
        }
        write_atomically(json.dumps(stored).encode(), self._path(saved.id) / MANIFEST)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """Against other tabs, and against another server that uses the same folder."""
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(self.folder / "lock"):
                yield
        except OSError as error:
            raise InputError(f"Can't use the studies' folder: {error.strerror}.") from None

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except (OSError, ValueError, LookupError, TypeError, EOFError, BadZipFile, pa.ArrowException):
            raise InputError("This study's files are damaged or missing.") from None


def _remove_all_but(folder: Path, kept: set[str]) -> None:
    for path in folder.iterdir():
        if path.name in kept:
            continue
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()
