"""Where a project is kept: in memory until its first save, and in a project file from then on."""

from __future__ import annotations

from dataclasses import replace
from os import PathLike
from pathlib import Path

from workbench.errors import WorkbenchError
from workbench.history.history import History
from workbench.io.source import Source
from workbench.project.project_file import PROJECT_SUFFIX, ProjectFile
from workbench.project.stored_source import decompressed
from workbench.project.unnamed import discard, is_unnamed

PathName = str | PathLike[str]


class Storage:
    def __init__(self, source: Source, history: History, data: bytes) -> None:
        """`data` is the source's bytes, which are held here until a project file holds them."""
        self._source, self._history, self._data = source, history, data
        self._file: ProjectFile | None = None

    @property
    def path(self) -> Path | None:
        return self._file.path if self._file else None

    def source_bytes(self) -> bytes:
        return decompressed(self._file.data, self._source) if self._file else self._data

    def attach(self, file: ProjectFile) -> None:
        """Record every later action in this file."""
        self._file, self._data = file, b""
        self._history.journal = file.record

    def save(self, path: Path) -> None:
        if path.suffix.lower() != PROJECT_SUFFIX:
            raise WorkbenchError(f"A project's name must end in .wbp, unlike {path.name}.")
        previous = self.path
        if self._file:
            self.attach(self._file.copied_to(path, self._source))
        else:
            self.attach(ProjectFile.create(path, self._source, self._data, self._history))
        if previous and previous != self.path and is_unnamed(previous):
            discard(previous)

    def take_over(self, other: Storage) -> None:
        """Take another project's file, and overwrite it unless that project was detached."""
        if other._file:
            self._file = replace(other._file, history=self._history)
            if other._history.journal:
                self.save(other._file.path)
