"""Locks on the projects that are open in a window, and recovering projects after a crash."""

from __future__ import annotations

import hashlib
import os
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from PySide6.QtCore import QLockFile

from workbench.errors import WorkbenchError
from workbench.project.unnamed import (
    data_folder,
    discard,
    discard_leftovers,
    is_unnamed,
    unnamed_paths,
)


class ProjectLock:
    """A window's lock on a project file. A file beside the lock names the project after a crash."""

    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        stem = data_folder("open") / hashlib.sha256(bytes(self.path)).hexdigest()[:24]
        self._note = stem.with_suffix(".path")
        self._lock = QLockFile(str(stem.with_suffix(".lock")))
        # A lock is stale once its process has ended, and never by age.
        self._lock.setStaleLockTime(0)

    def acquire(self) -> ProjectLock:
        if not self._lock.tryLock(0) and self._lock.error() == QLockFile.LockError.LockFailedError:
            raise WorkbenchError(
                f"{self.path.name} is open in another Workbench window. Close it there first."
            )
        with suppress(OSError):
            self._note.write_bytes(bytes(self.path))
        return self

    def release(self) -> None:
        self._note.unlink(missing_ok=True)
        self._lock.unlock()

    def is_free(self) -> bool:
        free = self._lock.tryLock(0)
        self._lock.unlock()
        return free


@dataclass(frozen=True)
class RecoverableProject:
    path: Path
    name: str
    actions: int
    time: datetime

    @property
    def is_unnamed(self) -> bool:
        return is_unnamed(self.path)

    def forget(self) -> None:
        """Stop offering the project, and delete it if the user never saved it under a name."""
        lock = ProjectLock(self.path).acquire()
        if self.is_unnamed:
            discard(self.path)
        lock.release()


def recoverable_projects() -> list[RecoverableProject]:
    """List unnamed projects that no window has open, and named ones whose window crashed."""
    discard_leftovers()
    noted = [Path(os.fsdecode(note.read_bytes())) for note in data_folder("open").glob("*.path")]
    found = []
    for path in dict.fromkeys([*noted, *(path.resolve() for path in unnamed_paths())]):
        if not ProjectLock(path).is_free():
            continue
        if not path.is_file():
            ProjectLock(path).release()
            continue
        # Imported here, so that an ordinary start does not wait for Arrow.
        from workbench.project.project_file import summary

        name, actions = "A damaged project", 1
        with suppress(WorkbenchError):
            name, actions = summary(path)
        time = datetime.fromtimestamp(path.stat().st_mtime)
        work = RecoverableProject(path, name if is_unnamed(path) else path.name, actions, time)
        if actions or not is_unnamed(path):
            found.append(work)
        else:
            work.forget()
    return found
