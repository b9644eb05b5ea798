"""A second table, embedded in the step that uses it, so that its file is never read again."""

import base64
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field

from workbench.declarations import Declared, Input
from workbench.engine.step import Step
from workbench.errors import WorkbenchError
from workbench.io.arrow_ipc import pack_table, unpack_table
from workbench.io.options import ReadOptions
from workbench.io.reading import read_file, read_frame
from workbench.io.source import Source
from workbench.table.column import Column
from workbench.table.table import Table

MAX_STORED_BYTES = 256 * 2**20


class StoredTable(Declared):
    name: str
    # The hash of the file's bytes, which is empty for a DataFrame.
    sha256: str
    size: str
    # These are the reader's warnings about what could have been read another way.
    doubts: tuple[str, ...] = ()
    # The packed table, in base64.
    data: str = Field(repr=False)

    @classmethod
    def of(cls, source: Source) -> Self:
        if len(data := pack_table(source.table)) > MAX_STORED_BYTES:
            raise WorkbenchError(
                f"{source.name} is too large to keep inside a step, where it may take "
                f"{MAX_STORED_BYTES >> 20} MB compressed. Open it as the main table instead."
            )
        return cls(
            name=source.name,
            sha256=source.sha256,
            size=source.table.describe_size(),
            doubts=source.doubts,
            data=base64.b64encode(data).decode(),
        )

    @cached_property
    def table(self) -> Table:
        try:
            return unpack_table(base64.b64decode(self.data))
        except ValueError as error:
            raise WorkbenchError(f"The stored copy of {self.name} is damaged.") from error

    def column(self, name: str) -> Column:
        try:
            return self.table[name]
        except WorkbenchError as error:
            raise WorkbenchError(f"In {self.name}: {error}") from None


def _names_a_file(given: Any) -> bool:
    return isinstance(given, str | Path) or (isinstance(given, dict) and "file" in given)


def _read_once(given: Any) -> Any:
    """Read a path, a path with options or a DataFrame, so that the step holds only the copy."""
    if not _names_a_file(given):
        is_stored = isinstance(given, dict | StoredTable)
        return given if is_stored else StoredTable.of(read_frame(given))
    reading = dict(given) if isinstance(given, dict) else {"file": given}
    path = Path(str(reading.pop("file")))
    return StoredTable.of(read_file(path, ReadOptions.from_parameters(reading)))


class WithSecondTable(Step):
    table: Annotated[StoredTable, BeforeValidator(_read_once), Input("table")] = Field(
        title="Second table", description="It is read once, and the project keeps a copy."
    )

    @classmethod
    def refuse_to_read(cls, parameters: Mapping[str, Any]) -> None:
        if _names_a_file(parameters.get("table")):
            raise WorkbenchError(
                "It names a file for its second table, and a recipe or a project may only hold a "
                "copy. Apply the step in the window or in Python, and save the recipe from there."
            )

    def data_held(self, is_fitted: bool) -> str:
        return f"a copy of {self.table.name}"
