"""One user's studies on disk, in a folder that only they can read.

A save writes new files first and then replaces the manifest in one step, so the last good version opens.
"""

import json
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from uuid import uuid4
from zipfile import BadZipFile

import pyarrow as pa
from filelock import FileLock

from mindmerge_core.errors import InputError
from mindmerge_core.runtime.storage import DRAFT_PREFIX, write_atomically
from mindmerge_core.study.naming import unused_name
from mindmerge_core.study.study import Study
from mindmerge_core.study.study_format import VERSION, describe, restore
from mindmerge_core.variables.cells import tidy

MANIFEST = "study.json"
_ID = re.compile("[0-9a-f]{32}")
_DAMAGE = (
    OSError,
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    OverflowError,
    RecursionError,
    EOFError,
    BadZipFile,
    pa.ArrowException,
)


class Deleted(Exception):
    """The study was deleted since it was opened."""


@dataclass(frozen=True)
class SavedVersion:
    """A version of a study, as its holder last read or wrote it."""

    id: str
    name: str
    revision: int = 0
    time: datetime | None = None
    content: str = ""  # its manifest, to tell whether anything has changed
    format_version: int = VERSION
    problem: str = ""  # why it can't be opened


def _parse_time(stored: object) -> datetime | None:
    """A study without a usable time still opens."""
    try:
        return datetime.fromisoformat(str(stored)).astimezone()
    except (ValueError, OverflowError):
        return None


@dataclass(frozen=True)
class StudyStore:
    folder: Path

    def studies(self) -> list[SavedVersion]:
        """The latest first. One that can't be read is listed too, so that it can be deleted."""
        found = []
        for study_id in self._ids():
            try:
                found.append(self._header(study_id))
            except InputError as error:
                found.append(SavedVersion(study_id, "(can't be read)", problem=str(error)))
        return sorted(found, key=lambda saved: saved.time.timestamp() if saved.time else 0, reverse=True)

    def holds(self, study_id: str) -> bool:
        return self._path(study_id).is_dir()

    def open(self, study_id: str) -> tuple[Study, SavedVersion]:
        with self._locked(), self._reading():
            saved = self._header(study_id)
            folder = self._path(study_id)
            study = restore(
                json.loads(saved.content),
                saved.format_version,
                lambda name: (folder / Path(name).name).read_bytes(),
            )
            return study, replace(saved, content=json.dumps(describe(study)[0]))

    def save(self, study: Study, last: SavedVersion | None, name: str) -> SavedVersion:
        """If someone else has saved it since `last`, this becomes a copy with a new id, and theirs stays."""
        manifest, files = describe(study)
        content = json.dumps(manifest)
        if last and last.content == content:
            return last
        with self._locked():
            current = self._version_to_follow(last, name)
            saved = SavedVersion(current.id, current.name, current.revision + 1, datetime.now(UTC), content)
            folder = self._path(current.id)
            try:
                folder.mkdir(mode=0o700, exist_ok=True)
                for file, make in files.items():
                    if not (folder / file).exists():
                        write_atomically(make(), folder / file)
                self._write(saved)
            finally:
                self._tidy(current.id)
        return saved

    def _version_to_follow(self, last: SavedVersion | None, name: str) -> SavedVersion:
        """The one on disk, or revision 0 of a new study or of a copy."""
        if last is None:
            return SavedVersion(uuid4().hex, self._unused(name))
        if not self.holds(last.id):
            raise Deleted
        current = self._header(last.id)
        if current.revision != last.revision:
            return SavedVersion(uuid4().hex, self._unused(f"{current.name} (copy)"))
        return current

    def _unused(self, name: str) -> str:
        return unused_name(name, {saved.name for saved in self.studies()})

    def rename(self, study_id: str, name: str) -> None:
        with self._locked():
            self._write(replace(self._header(study_id), name=tidy(name)[:120] or "Untitled"))

    def replace_name(self, study_id: str, given: str, name: str) -> None:
        """Rename a study, unless the user has changed the name that it was `given`."""
        with self._locked():
            saved = self._header(study_id)
            if given != name and re.fullmatch(rf"{re.escape(given)}( \(\d+\))?", saved.name):
                self._write(replace(saved, name=self._unused(name)))

    def delete(self, study_id: str) -> None:
        """The manifest goes first, so that `sweep` finishes a deletion that was cut short."""
        with self._locked(), suppress(FileNotFoundError):
            (self._path(study_id) / MANIFEST).unlink(missing_ok=True)
            shutil.rmtree(self._path(study_id))

    def sweep(self) -> None:
        """Remove what a process that was killed left behind."""
        with self._locked():
            _remove_all_but(self.folder, lambda name: not name.startswith(DRAFT_PREFIX))
            for study_id in self._ids():
                self._tidy(study_id)

    def _tidy(self, study_id: str) -> None:
        """Only what the manifest names belongs to a study. Of one that can't be read, only drafts go."""
        folder = self._path(study_id)
        if not (folder / MANIFEST).exists():
            shutil.rmtree(folder, ignore_errors=True)
            return
        _remove_all_but(folder, lambda name: not name.startswith(DRAFT_PREFIX))
        with suppress(InputError):
            content = self._header(study_id).content
            _remove_all_but(folder, lambda name: name == MANIFEST or json.dumps(name) in content)

    def _ids(self) -> list[str]:
        return [path.name for path in self.folder.glob("*") if _ID.fullmatch(path.name) and path.is_dir()]

    def last_opened(self, browser: str) -> str | None:
        with suppress(OSError):
            study_id = (self.folder / f"browser-{browser}").read_text()
            return study_id if _ID.fullmatch(study_id) and self.holds(study_id) else None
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
            if not isinstance(stored["study"]["entries"], dict):
                raise TypeError("no manifest")
            return SavedVersion(
                id=study_id,
                name=str(stored["name"] or "Untitled"),
                revision=int(stored["revision"]),
                time=_parse_time(stored["time"]),
                content=json.dumps(stored["study"]),
                format_version=stored["version"],
            )

    def _write(self, saved: SavedVersion) -> None:
        stored = {
            "version": saved.format_version,
            "name": saved.name,
            "revision": saved.revision,
            "time": saved.time and saved.time.isoformat(timespec="milliseconds"),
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
        except _DAMAGE:
            raise InputError("This study's files are damaged or missing.") from None


def _remove_all_but(folder: Path, is_kept: Callable[[str], bool]) -> None:
    for path in folder.iterdir():
        if is_kept(path.name):
            continue
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()
