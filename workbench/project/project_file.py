"""A project on disk. Every action is written to it before it takes effect."""

from __future__ import annotations

import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from workbench.errors import WorkbenchError
from workbench.files.source import Source
from workbench.history.history import History
from workbench.history.revision import Revision
from workbench.project import database
from workbench.project.database import DamagedError, Records
from workbench.project.stored_history import get_revisions, put_revision, put_revisions
from workbench.project.stored_source import get_source, get_source_bytes, put_source
from workbench.version import VERSION

PROJECT_SUFFIX = ".wbp"


@dataclass(eq=False)
class ProjectFile:
    path: Path
    history: History
    # Changes with every write, which shows when somebody else has written.
    _stamp: str = ""

    @classmethod
    def create(cls, path: Path, source: Source, data: bytes, history: History) -> ProjectFile:
        file = cls(path.resolve(), history)
        with database.creating(path) as records:
            put_source(records, source, data)
            put_revisions(records, history.revisions.values())
            file._stamp = file._put_head(records, history.current, history.redo_to)
        return file

    @classmethod
    def open(cls, path: Path) -> tuple[ProjectFile, Source]:
        with _reading(path) as records:
            source, head = get_source(records), records.get("head")[0]
            revisions = get_revisions(records, head["revisions"])
            history = History(source.table, revisions, head["current"], dict(head["redo"]))
            return cls(path.resolve(), history, head["stamp"]), source

    def source_bytes(self, source: Source) -> bytes:
        with _reading(self.path) as records:
            return get_source_bytes(records, source)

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

    def _put_head(self, records: Records, current: Revision, redo_to: Mapping[int, int]) -> str:
        head = {
            "current": current.id,
            "revisions": max(len(self.history.revisions), current.id + 1),
            "redo": list(redo_to.items()),
            "stamp": (stamp := secrets.token_hex(8)),
            "written_by": VERSION,
        }
        records.put("head", 0, head)
        return stamp


def summary(path: Path) -> tuple[str, int]:
    """The source's name and the number of actions, without loading the table."""
    with _reading(path) as records:
        return records.get("source")[0]["name"], records.get("head")[0]["revisions"] - 1


@contextmanager
def _reading(path: Path) -> Iterator[Records]:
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
