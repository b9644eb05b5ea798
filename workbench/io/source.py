"""A table as it was read, and where it came from."""

from dataclasses import dataclass, field
from pathlib import Path

from workbench.io.options import PLAIN_LAYOUT, ReadOptions
from workbench.io.source_schema import Schema
from workbench.table.table import Table
from workbench.wording import listed, quoted


@dataclass(frozen=True, eq=False)
class Source:
    """A table with the facts of how it was read.

    All fields but the table and the schema can be stored as JSON through pydantic's `TypeAdapter`.
    """

    table: Table
    name: str
    # The hash of the bytes of the file, the stack or the extract, which is empty for a DataFrame.
    sha256: str = ""
    size: int = 0
    path: Path | None = None
    # What `fetch` takes to read it afresh: whole paths, patterns, or an address with no password.
    origin: tuple[str, ...] = ()
    # The files of a stack. Its `path` is their folder, if that was opened as a whole.
    files: tuple[Path, ...] = ()
    # The id of its reader, or "frame" for a DataFrame. A stack has its files' readers too.
    kind: str = "frame"
    stacked_kinds: tuple[str, ...] = ()
    # `asked` holds the options that the user gave, and `resolved` adds those that were detected.
    asked: ReadOptions = ReadOptions()
    resolved: ReadOptions = ReadOptions()
    # How it was read, as short phrases: "UTF-8", "separated by commas", "3 empty lines skipped".
    account: tuple[str, ...] = ()
    # A sentence for each thing that could have been read another way.
    doubts: tuple[str, ...] = ()
    # What the options `sheets`, `table` and `member` can choose from.
    sheets: tuple[str, ...] = ()
    tables: tuple[str, ...] = ()
    members: tuple[str, ...] = ()
    # The lines above the header, which are not in the table.
    titles: tuple[str, ...] = ()
    # The ids of the columns that a file with types holds as text.
    text_columns: tuple[str, ...] = ()
    # A workbook's formats for percentages, money and numbers with a unit, by column id.
    number_formats: dict[str, str] = field(default_factory=dict)
    line_ending: str = "\n"
    schema: Schema = field(default_factory=Schema)

    @property
    def options(self) -> ReadOptions:
        """What a recipe pins for later files: what was asked, the header and the layout.

        Steps name columns, so the header must not come and go. The encoding, the separator,
        the title's height, the columns' widths and the sheet's name may differ next time, and are
        found afresh. One of several tables is pinned by its column names.
        """
        pinned = self.exact_options.changed(header=self.resolved.header)
        is_format_1 = pinned.header is not None and not self._layout
        return pinned.with_plain_layout() if is_format_1 else pinned

    @property
    def _layout(self) -> dict[str, object]:
        if self.resolved.header is None:
            return {}
        return self.resolved.model_dump(include=set(PLAIN_LAYOUT), exclude_none=True)

    @property
    def exact_options(self) -> ReadOptions:
        """What a ledger records: what was asked, and whatever was found to be other than plain."""
        unusual = {name: v for name, v in self._layout.items() if v != PLAIN_LAYOUT[name]}
        return self.asked.changed(**unusual)

    @property
    def is_extract(self) -> bool:
        """Whether its bytes are just the rows that a database gave, and others must be fetched."""
        return self.kind == "database"

    @property
    def server(self) -> str:
        """The address that it was read from, without a password, if it is from a server."""
        return self.origin[0] if self.is_extract and self.origin and not self.path else ""

    @property
    def argument(self) -> str:
        """What stands for it in a command that is run beside it."""
        if self.files and not self.path:
            return "FILES"
        return self.origin[0] if self.is_extract and not self.path else self.name

    @property
    def beyond_the_table(self) -> str:
        """A phrase for what else the file holds, which an export would lose; empty if nothing."""
        if self.kind in ("database", "sqlite"):
            return "all else in the database"
        if self.files:
            return "its rows as they came"
        if len(self.sheets) > 1:
            parts = "lists" if self.kind == "json" else "sheets"
            return f"its {parts} {listed(map(quoted, self.sheets))}"
        if len(self.tables) > 1:
            return f"its tables {listed(map(quoted, self.tables))}"
        return f"the cells outside {self.resolved.cell_range}" if self.resolved.cell_range else ""
