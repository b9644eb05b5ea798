"""A project on disk. Once it is saved, every action is written there before it takes effect."""

from __future__ import annotations

import secrets
from collections.abc import Mapping
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from workbench import progress
from workbench.errors import WorkbenchError
from workbench.history.history import History
from workbench.history.revision import Revision
from workbench.io.atomic_write import is_same_file
from workbench.io.source import Source
from workbench.project import database
from workbench.project.database import NoProjectError, Transaction
from workbench.project.deliveries import Refreshed
from workbench.project.stored_history import get_revisions, holds_other_work, put_revision
from workbench.project.stored_source import (
    compressed,
    decompressed,
    get_source,
    get_source_bytes,
    put_source,
)
from workbench.project.unnamed import discard, is_unnamed
from workbench.version import VERSION

PROJECT_SUFFIX = ".wbp"
PathName = str | PathLike[str]


class ProjectFile:
    def __init__(self, source: Source, history: History, data: bytes = b"") -> None:
        """`data` is the source's bytes. There is no path until the first save."""
        self.source, self.history, self._data = source, history, data
        self.path: Path | None = None
        self.refreshed: Refreshed | None = None
        # Saving compresses the bytes. They stay in memory, as the file may be moved or deleted.
        self._compressed = memoryview(b"")
        # All copies of one project share this random id.
        self._identity = secrets.token_hex(8)
        # This changes with every write, which shows when somebody else has written.
        self._stamp = ""

    @classmethod
    def open(cls, path: Path) -> ProjectFile:
        with database.reading(path) as records:
            source, head = get_source(records), records.get("head")[0]
            revisions = get_revisions(records, head["revisions"])
            file = cls(
                source, History(source.table, revisions, head["current"], dict(head["redo"]))
            )
            file._identity = _identity(head)
            if refreshed := records.get("refreshed"):
                file.refreshed = Refreshed.model_validate(refreshed[0])
            file._attach(path, get_source_bytes(records), head["stamp"])
        return file

    @property
    def lineage(self) -> tuple[str, ...]:
        """The ids of this project and of those that it was refreshed from."""
        return (*(self.refreshed.ancestors if self.refreshed else ()), self._identity)

    def source_bytes(self) -> bytes:
        return decompressed(self._compressed, self.source) if self.path else self._data

    def save(self, path: Path) -> None:
        """Write the project as it is in memory, to its own path or to another."""
        if path.suffix.lower() != PROJECT_SUFFIX:
            raise WorkbenchError(f"A project's name must end in .wbp, unlike {path.name}.")
        previous, history = self.path, self.history
        with progress.part(0, share := 0 if previous else 0.5):
            data = self._compressed if previous else compressed(self._data)
        with progress.part(share, 1), database.creating(path) as records:
            put_source(records, self.source, data)
            if self.refreshed:
                records.put("refreshed", 0, self.refreshed.model_dump(mode="json"))
            for each in history.revisions.values():
                put_revision(records, each, history.parent_of(each))
            stamp = self._put_head(records, history.current, history.redo_to)
            # This is checked last, so that what others write during a long save is seen too.
            if self._would_erase_work(path):
                raise WorkbenchError(
                    f"{path.name} has been changed by another window or program, and saving "
                    "would erase that work. Save this version under another name."
                )
        self._attach(path, data, stamp)
        if previous and previous != self.path and is_unnamed(previous):
            discard(previous)

    def detach(self) -> None:
        """Stop recording actions. A file that has no name is forgotten, as it may be discarded."""
        self.history.journal = None
        if self.path and is_unnamed(self.path):
            self._data, self._compressed, self.path = self.source_bytes(), memoryview(b""), None

    def take_over(self, other: ProjectFile) -> None:
        """Take another project's file, and overwrite it unless that project was detached."""
        if other.path:
            self.path, self._compressed = other.path, other._compressed
            self._identity, self._stamp = other._identity, other._stamp
            if other.history.journal:
                self.save(other.path)

    def _attach(self, path: Path, data: memoryview, stamp: str) -> None:
        """Record every later action in this file."""
        self._compressed, self._stamp = data, stamp
        self.path, self._data = path.resolve(), b""
        self.history.journal = partial(self._record, self.path)

    def _would_erase_work(self, path: Path) -> bool:
        """Another project may be replaced on purpose. This one's own newer work may not."""
        if not path.exists():
            return False
        is_own = self.path is not None and is_same_file(path, self.path)
        try:
            with database.reading(path) as records:
                head = records.get("head")[0]
                if is_own:
                    return bool(head["stamp"] != self._stamp)
                if _identity(head) in self.lineage[:-1]:
                    raise WorkbenchError(
                        f"{path.name} holds the work on an earlier delivery. Save this one under "
                        "another name, so that both stay."
                    )
                is_copy = _identity(head) == self._identity
                return is_copy and holds_other_work(records, self.history.revisions)
        except NoProjectError:
            return False

    def _record(self, path: Path, current: Revision, redo_to: Mapping[int, int]) -> None:
        """Note the revision that is about to become current, and add it if it is new."""
        with database.writing(path) as records:
            if records.get("head").get(0, {}).get("stamp") != self._stamp:
                raise WorkbenchError(
                    f"{path.name} has been changed by another window or program, so nothing "
                    "was done. Open it again, or save this version under another name."
                )
            if current.id not in self.history.revisions:
                put_revision(records, current, self.history.current)
            stamp = self._put_head(records, current, redo_to)
        self._stamp = stamp

    def _put_head(self, records: Transaction, current: Revision, redo_to: Mapping[int, int]) -> str:
        head = {
            "current": current.id,
            "revisions": max(len(self.history.revisions), current.id + 1),
            "redo": list(redo_to.items()),
            "project": self._identity,
            "stamp": (stamp := secrets.token_hex(8)),
            "written_by": VERSION,
        }
        records.put("head", 0, head)
        return stamp


def _identity(head: Mapping[str, Any]) -> str:
    """A file that names no project is known by its stamp, until its next write."""
    return str(head.get("project", head["stamp"]))


def summary(path: Path) -> tuple[str, int]:
    """Return the source's name and the number of actions, without loading the table."""
    with database.reading(path) as records:
        return records.get("source")[0]["name"], records.get("head")[0]["revisions"] - 1
