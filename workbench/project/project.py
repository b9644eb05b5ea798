"""The project: opening it and keeping it on disk."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workbench import progress
from workbench.errors import WorkbenchError
from workbench.history.editing import order_notices
from workbench.io.options import ReadOptions
from workbench.io.reading import read_bytes, read_data, read_frame
from workbench.project.project_file import PROJECT_SUFFIX, ProjectFile
from workbench.project.stored_source import decompressed
from workbench.project.unnamed import discard, is_unnamed
from workbench.recipes.recipe import Recipe, RecipeLike
from workbench.recipes.rereading import read_for

if TYPE_CHECKING:
    import pandas as pd

from workbench.project.base import PathName
from workbench.project.modelling import Modelling


class Project(Modelling):
    """One thread at a time may change a project. `scan` and the previews may run beside it."""

    @classmethod
    def open(cls, source: PathName | pd.DataFrame, **reading: Any) -> Project:
        options = ReadOptions.from_parameters(reading)
        if not isinstance(source, str | PathLike):
            return cls(read_frame(source))
        path = Path(source)
        if path.suffix.lower() == PROJECT_SUFFIX:
            return cls._load(path)
        return cls.of_bytes(read_bytes(path), path.name, options, path.resolve())

    @classmethod
    def of_bytes(
        cls, data: bytes, name: str, options: ReadOptions = ReadOptions(), path: Path | None = None
    ) -> Project:
        return cls(replace(read_data(data, name, options), path=path), data)

    @classmethod
    def _load(cls, path: Path) -> Project:
        with progress.part(0, 0.6):
            file, source = ProjectFile.open(path)
        with progress.part(0.6, 1):
            file.history.restore()
        project = cls(source, history=file.history)
        project._keep_in(file)
        project.notices += order_notices(file.history)
        return project

    def read_again(self, options: ReadOptions) -> Project:
        """A new project from the same bytes, with this one's steps if they still fit."""
        source = self.source
        if not (data := self.source_bytes()):
            raise WorkbenchError(f"This project does not hold the bytes of {source.name}.")
        return self._carried_to(Project.of_bytes(data, source.name, options, source.path))

    def as_read_by(self, recipe: Recipe) -> Project:
        """This project if it is read as the recipe says, and otherwise a new one that is."""
        source = read_for(recipe, self.source, self.source_bytes)
        if source is self.source:
            return self
        return self._carried_to(Project(source, self.source_bytes()))

    def replay(
        self, recipe: RecipeLike, refit: bool = False, columns: Mapping[str, str] | None = None
    ) -> list[str]:
        """Run a recipe as one action, on the file as the recipe's options read it. `columns` gives
        this table's name for each column that the recipe calls otherwise. Returns sentences on
        what was skipped, and on what was new."""
        recipe = Recipe.given(recipe)
        if (twin := self.as_read_by(recipe)) is self:
            return super().replay(recipe, refit, columns)
        account = ", ".join(twin.source.account)
        if any(each.entries or each.verdicts for each in self.history.revisions.values()):
            raise WorkbenchError(
                f"The recipe reads {self.source.name} in another way ({account}), and your steps "
                "were made on it as it is read now. Open it again and replay the recipe first."
            )
        if self.source_note:
            twin.describe_source(self.source_note)
        notes = twin.replay(recipe, refit, columns)
        if self._file:
            twin._file = replace(self._file, history=twin.history)
            if self.history.journal:
                twin.save(self._file.path)
        vars(self).update(vars(twin))
        return [f"Read again as the recipe says: {account}.", *notes]

    def _carried_to(self, project: Project) -> Project:
        if self.steps or self.rules:
            try:
                recipe = Recipe.of(self.source, self.history, whole=True)
                project.notices += project.keep_replay(project.preview_replay(recipe, refit=True))
            except WorkbenchError as error:
                project.notices.append(f"Your steps were not carried over. {error}")
        return project

    def save(self, path: PathName) -> None:
        """Write the project with its whole history. Later actions go to this file too."""
        target = Path(path)
        if target.suffix.lower() != PROJECT_SUFFIX:
            raise WorkbenchError(f"A project's name must end in .wbp, unlike {target.name}.")
        previous = self.path
        if self._file:
            self._keep_in(self._file.copied_to(target, self.source))
        else:
            self._keep_in(ProjectFile.create(target, self.source, self._data, self.history))
        if previous and previous != self.path and is_unnamed(previous):
            discard(previous)

    def detach(self) -> None:
        """Stop recording actions, so that the project file stays as it is."""
        self.history.journal = None

    def source_bytes(self) -> bytes:
        return decompressed(self._file.data, self.source) if self._file else self._data

    def _keep_in(self, file: ProjectFile) -> None:
        self._file, self._data = file, b""
        self.history.journal = file.record
