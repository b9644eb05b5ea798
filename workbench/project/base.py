"""What a project holds. The other modules of this folder each add one side of its API."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from workbench.engine.rule import Rule
from workbench.engine.scanner import Scanner
from workbench.history.history import History
from workbench.history.revision import Entry, Revision
from workbench.io.dataframes.writer import to_frame
from workbench.io.source import Source
from workbench.io.writing import Written
from workbench.project.project_file import ProjectFile
from workbench.report.subject import PartFile
from workbench.table.table import Table
from workbench.table.typed import to_pandas
from workbench.wording import counted

if TYPE_CHECKING:
    import pandas as pd


PathName = str | PathLike[str]


class ProjectBase:
    def __init__(self, source: Source, data: bytes = b"", history: History | None = None) -> None:
        """`data` is the source's bytes, which are held until a project file holds them."""
        self.source = source
        opened = Revision(0, None, f"Opened {source.name}", source.table.describe_size())
        self.history = history or History(source.table, {0: opened})
        # What the user should know about how this opened, in sentences.
        self.notices = self.history.notices
        self.notices += source.doubts if history is None else ()
        self._data = data
        self._file: ProjectFile | None = None
        self._exported: tuple[Written, Revision] | None = None
        self._exported_parts: tuple[Sequence[PartFile], Revision] | None = None
        self._scanner = Scanner()
        self._skip: Collection[str] = ()

    def __repr__(self) -> str:
        size = f"{len(self.table):,} x {len(self.table.columns):,}"
        return f"<Project {self.source.name}: {size}, {counted(len(self.steps), 'step')}>"

    @property
    def path(self) -> Path | None:
        """The project file that every action goes to, if there is one."""
        return self._file.path if self._file else None

    @property
    def table(self) -> Table:
        return self.history.table

    @property
    def steps(self) -> list[Entry]:
        """The steps in force, each with what it learned and what it changed."""
        return self.history.current.steps

    @property
    def rules(self) -> list[Rule]:
        return list(self.history.current.rules)

    def to_pandas(self, text: bool = False) -> pd.DataFrame:
        """The table, typed, with the index and the dtypes that it came with. With `text`, every
        column that the window shows, as each cell's exact text and "" where it is empty."""
        return to_pandas(self.table, text) if text else to_frame(self.table, self._outgoing)

    @property
    def _outgoing(self) -> Source:
        """The source as typed outputs need it: its text stays text unless a step converted it."""
        names = {name for entry in self.steps for name in entry.step.converts()}
        converted = {
            c.id for c in (*self.source.table.columns, *self.table.columns) if c.name in names
        }
        kept = tuple(id for id in self.source.text_columns if id not in converted)
        return replace(self.source, text_columns=kept)


def as_frame(schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> pd.DataFrame:
    """As the file has it: text is "" where there is none, and ids stay whole numbers."""
    import pandas as pd

    lines = pa.Table.from_batches(batches, schema)
    columns = [c.fill_null("") if c.type == pa.string() else c for c in lines.columns]
    frame: pd.DataFrame = pa.table(columns, schema=schema).to_pandas(
        types_mapper={pa.int64(): pd.Int64Dtype()}.get
    )
    return frame
