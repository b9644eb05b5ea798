"""A lookup table: a further source of the project, which steps join, look up in or append.

Steps share it in memory. A project or a recipe stores it once, and its steps refer to it by name.
"""

import base64
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field

from workbench.declarations import Declared, Input
from workbench.engine.step import Step
from workbench.errors import WorkbenchError
from workbench.io.arrow_ipc import pack_table, unpack_table
from workbench.io.options import ReadOptions
from workbench.io.reading import fetch, read_frame
from workbench.io.source import Source
from workbench.table.column import Column
from workbench.table.table import Table, name_not_among

MAX_STORED_BYTES = 256 * 2**20


class StoredTable(Declared):
    name: str
    # The hash of the file's bytes, which is empty for a DataFrame.
    sha256: str
    size: str
    # These are the reader's warnings about what could have been read another way.
    doubts: tuple[str, ...] = ()
    reading: ReadOptions = ReadOptions()
    # The sheet that it is on, in a workbook of several; or its name in a database.
    sheet: str | None = None
    # Where it was read from. Only a project keeps this, as a recipe is for passing on.
    path: Path | None = Field(None, exclude=True)
    # The packed table, in base64.
    data: str = Field(repr=False)

    @classmethod
    def of(cls, source: Source) -> Self:
        if len(data := pack_table(source.table)) > MAX_STORED_BYTES:
            raise WorkbenchError(
                f"{source.name} is too large for a lookup table, where it may take "
                f"{MAX_STORED_BYTES >> 20} MB compressed. Open it as the main table instead."
            )
        sheets = source.resolved.sheets or ()
        sheet = sheets[0] if len(sheets) == 1 and len(source.sheets) > 1 else None
        return cls(
            name=source.name,
            sha256=source.sha256,
            size=source.table.describe_size(),
            doubts=source.doubts,
            reading=source.options,
            sheet=source.resolved.table if source.kind == "database" else sheet,
            path=source.path,
            data=base64.b64encode(data).decode(),
        )

    def __eq__(self, other: object) -> bool:
        """A table is the same wherever its file was kept."""
        return isinstance(other, StoredTable) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    @property
    def _identity(self) -> tuple[object, ...]:
        return self.name, self.sha256, self.sheet, self.data

    @property
    def title(self) -> str:
        return self.sheet or self.name

    @property
    def is_from_server(self) -> bool:
        """Whether it came from a database that is not a file known here."""
        is_named = self.sheet is not None and self.sheet == self.reading.table
        return not self.path and bool(is_named or self.reading.query)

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
    is_stored = isinstance(given, dict | StoredTable) and not _names_a_file(given)
    return given if is_stored else StoredTable.of(read_second(given))


def read_second(given: Any) -> Source:
    if not _names_a_file(given):
        return read_frame(given)
    reading = dict(given) if isinstance(given, dict) else {"file": given}
    origin = reading.pop("file")
    options = ReadOptions.from_parameters(reading)
    return fetch(origin if isinstance(origin, Path) else str(origin), options).read(options)


class WithSecondTable(Step):
    table: Annotated[StoredTable, BeforeValidator(_read_once), Input("table")] = Field(
        title="Second table", description="The project keeps it, and can read it again."
    )

    @classmethod
    def refuse_to_read(cls, parameters: Mapping[str, Any]) -> None:
        given = parameters.get("table")
        if _names_a_file(given) or (isinstance(given, dict) and "path" in given):
            raise WorkbenchError(
                "It names a file for its second table, and a recipe or a project may only hold a "
                "copy. Apply the step in the window or in Python, and save the recipe from there."
            )

    def data_held(self, is_fitted: bool) -> str:
        return f"a copy of {self.table.name}"


def tables_of(step: Step) -> dict[str, StoredTable]:
    """Return a step's lookup tables, by the parameter that holds each."""
    return {name: value for name, value in vars(step).items() if isinstance(value, StoredTable)}


def with_tables(step: Step, later: Mapping[StoredTable, StoredTable]) -> Step:
    """Return the step with the later versions of its lookup tables."""
    changes = {name: later[table] for name, table in tables_of(step).items() if table in later}
    return step.changed(**changes) if changes else step


def by_title(tables: Iterable[StoredTable]) -> dict[str, StoredTable]:
    titled: dict[str, StoredTable] = {}
    for table in dict.fromkeys(tables):
        titled[name_not_among(titled, table.title)] = table
    return titled


def references_in(step: Step, name_of: Callable[[StoredTable], str]) -> dict[str, Any]:
    """Return what stands for a step's lookup tables in its stored JSON."""
    return {parameter: {"lookup": name_of(table)} for parameter, table in tables_of(step).items()}


def dereferenced(stored: Mapping[str, Any], named: Callable[[str], StoredTable]) -> dict[str, Any]:
    """Put the lookup tables back in a step's stored JSON. Format 1 has them there already."""
    reference = stored.get("table")
    if isinstance(reference, dict) and reference.keys() == {"lookup"}:
        return {**stored, "table": named(str(reference["lookup"]))}
    return dict(stored)
