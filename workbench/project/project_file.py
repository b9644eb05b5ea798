"""A project on disk. Every action is written to it before it takes effect."""

from __future__ import annotations

import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from workbench import progress
from workbench.errors import WorkbenchError
from workbench.history.history import History
from workbench.history.revision import Revision
from workbench.io.atomic_write import is_same_file
from workbench.io.source import Source
from workbench.project import database
from workbench.project.database import DamagedError, NoProjectError, Transaction
from workbench.project.stored_history import (
    get_revisions,
    holds_other_work,
    put_revision,
    put_revisions,
)
from workbench.project.stored_source import compressed, get_source, get_source_bytes, put_source
from workbench.version import VERSION

PROJECT_SUFFIX = ".wbp"


@dataclass(eq=False)
class ProjectFile:
    path: Path
    history: History
    # The source's bytes, compressed. They stay in memory, as the file may be moved or deleted.
    data: memoryview
    # All copies of one project share this random id.
    _identity: str
    # This changes with every write, which shows when somebody else has written.
    _stamp: str = ""

    @classmethod
    def create(cls, path: Path, source: Source, data: bytes, history: History) -> ProjectFile:
        with progress.part(0, 0.5):
            file = cls(path.resolve(), history, compressed(data), secrets.token_hex(8))
        with progress.part(0.5, 1):
            return file.copied_to(path, source)

    @classmethod
    def open(cls, path: Path) -> tuple[ProjectFile, Source]:
        with _reading(path) as records:
            source, head = get_source(records), records.get("head")[0]
            revisions = get_revisions(records, head["revisions"])
            history = History(source.table, revisions, head["current"], dict(head["redo"]))
            data = get_source_bytes(records)
            return cls(path.resolve(), history, data, _identity(head), head["stamp"]), source

    def copied_to(self, path: Path, source: Source) -> ProjectFile:
        """Write the project as it is in memory, to its own path or to another."""
        file, history = replace(self, path=path.resolve()), self.history
        with database.creating(path) as records:
            put_source(records, source, self.data)
            put_revisions(records, history.revisions.values())
            file._stamp = file._put_head(records, history.current, history.redo_to)
            # This is checked last, so that what others write during a long save is seen too.
            if self._would_erase_work(path):
                raise WorkbenchError(
                    f"{path.name} has been changed by another window or program, and saving "
                    "would erase that work. Save this version under another name."
                )
        return file

    def _would_erase_work(self, path: Path) -> bool:
        """Another project may be replaced on purpose. This one's own newer work may not."""
        if not path.exists():
            return False
        is_own = bool(self._stamp) and is_same_file(path, self.path)
        try:
            with _reading(path) as records:
                head = records.get("head")[0]
                if is_own:
                    return bool(head["stamp"] != self._stamp)
                is_copy = _identity(head) == self._identity
                return is_copy and holds_other_work(records, self.history.revisions)
        except NoProjectError:
            return False

    def record(self, current: Revision, redo_to: Mapping[int, int]) -> None:
        """Note the revision that is about to become current, and add it if it is new."""
        with database.writing(self.path) as records:
            if records.get("head").get(0, {}).get("stamp") != self._stamp:
                raise WorkbenchError(
                    f"{self.path.name} has been changed by another window or program, so nothing "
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
    with _reading(path) as records:
        return records.get("source")[0]["name"], records.get("head")[0]["revisions"] - 1


@contextmanager
def _reading(path: Path) -> Iterator[Transaction]:
    with database.reading(path) as records:
        try:
            yield records
        except (
            LookupError,
            TypeError,
            ValueError,
            StopIteration,
            OSError,
            pa.ArrowException,
        ) as error:
            raise DamagedError from error
