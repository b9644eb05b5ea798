"""How a file is read. What is left unset is worked out from the file."""

import re
from typing import Annotated, Literal, Self

from pydantic import Field, PositiveInt, field_validator

from workbench.declarations import ChoiceLabels, Declared
from workbench.table.meaning import DecimalMark

Quote = Literal["double", "single", "none"]
MergedFilling = Literal["labels", "all", "none"]

MAX_HEADER_ROWS = 6
LONGEST_LINE = 2_000  # characters of fixed-width text
# As the option `table`, this reads the tables of a sheet or a file as one.
ALL_TABLES = "all"
# These options read the cells as they stand. Format 1 of projects and recipes did so.
PLAIN_LAYOUT = {"table": ALL_TABLES, "header_rows": 1, "merged": "none", "fixed_width": False}

SEPARATOR_NAMES = {",": "comma", ";": "semicolon", "\t": "tab", "|": "pipe", " ": "space"}
CELL_RANGE = re.compile(r"([A-Z]{1,3})([1-9]\d{0,6})?(?::([A-Z]{1,3})([1-9]\d{0,6})?)?")

_QUOTES = ChoiceLabels({"double": "Double quotes", "single": "Single quotes", "none": "None"})
_MERGED = ChoiceLabels({"labels": "Labels fill their rows", "all": "Numbers too", "none": "None"})
_DECIMALS = ChoiceLabels({".": "Point (1,234.5)", ",": "Comma (1.234,5)"})


class ReadOptions(Declared):
    """Options that do not apply to a kind of file are ignored when it is read."""

    member: str | None = Field(
        None, title="File in the archive", description="Which file of a zip archive to read."
    )
    encoding: str | None = Field(None, title="Encoding", description="Such as utf-8 or cp1252.")
    separator: str | None = Field(
        None,
        title="Separator",
        description="The character between cells, or comma, semicolon, tab, pipe or space.",
    )
    quote: Annotated[Quote | None, _QUOTES] = Field(
        None,
        title="Quotes",
        description="What encloses a cell that holds a separator. With none, quotes are text.",
    )
    sheets: tuple[str, ...] | None = Field(
        None,
        title="Sheets",
        description="The sheet to read, or a JSON file's list. Several are stacked.",
    )
    table: str | None = Field(
        None,
        title="Table",
        description="A database's table or view; or the number or title of one in a file, or all.",
    )
    query: str | None = Field(
        None, title="Query", description="One SELECT statement to run on a database."
    )
    labels: bool | None = Field(
        None,
        title="Show value labels",
        description="Whether an SPSS, Stata or SAS file gives its labels in place of its codes.",
    )
    cell_range: str | None = Field(
        None, title="Cell range", description="Such as B5:F200, B:F, or B5 for all from there on."
    )
    header: bool | None = Field(
        None, title="Has a header", description="Whether the table starts with column names."
    )
    header_row: int | None = Field(
        None,
        title="Header row",
        description="The line or sheet row where the table starts. Those above it are skipped.",
        ge=1,
    )
    header_rows: int | None = Field(
        None,
        title="Rows in the header",
        description="How many rows the header has. A column's labels are joined into its name.",
        ge=1,
        le=MAX_HEADER_ROWS,
    )
    merged: Annotated[MergedFilling | None, _MERGED] = Field(
        None,
        title="Fill merged cells",
        description="Which merged cells repeat in each row that they cover: labels, all or none.",
    )
    fixed_width: bool | None = Field(
        None, title="Fixed width", description="Whether the columns are aligned with spaces."
    )
    column_starts: tuple[PositiveInt, ...] | None = Field(
        None,
        title="Columns start at",
        description="For fixed width, the first character of each column, such as 1,17,31.",
    )
    empty_rows: bool | None = Field(
        None, title="Keep empty rows", description="Rows without any value are otherwise skipped."
    )
    decimal: Annotated[DecimalMark | None, _DECIMALS] = Field(
        None, title="Decimal mark", description="For numbers such as 1,234 that read either way."
    )

    @property
    def chooses_table(self) -> bool:
        return self.table not in (None, ALL_TABLES)

    def with_plain_layout(self) -> Self:
        """Read the cells as they stand, wherever these options do not say otherwise."""
        return self.changed(**PLAIN_LAYOUT | self.model_dump(exclude_none=True))

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str | None) -> str | None:
        try:
            "a".encode(name or "utf-8")
        except (LookupError, ValueError) as error:
            raise ValueError(f"there is no encoding named {name}") from error
        return name or None

    @field_validator("separator")
    @classmethod
    def _one_character(cls, given: str | None) -> str | None:
        if not given:
            return None
        named = {name: mark for mark, name in SEPARATOR_NAMES.items()} | {"\\t": "\t"}
        mark = named.get(given.lower(), given)
        if len(mark) != 1 or not mark.isascii() or mark in '"\r\n\0':
            raise ValueError("give one ASCII character, other than a quote or a line break")
        return mark

    @field_validator("sheets", mode="before")
    @classmethod
    def _one_or_many(cls, given: object) -> object:
        return (given,) if given and isinstance(given, str) else given or None

    @field_validator("column_starts", mode="before")
    @classmethod
    def _listed_numbers(cls, given: object) -> object:
        return (given.replace(",", " ").split() if isinstance(given, str) else given) or None

    @field_validator("column_starts")
    @classmethod
    def _ascending(cls, starts: tuple[int, ...] | None) -> tuple[int, ...] | None:
        if starts and (list(starts) != sorted(set(starts)) or starts[-1] > LONGEST_LINE):
            raise ValueError(f"give rising numbers up to {LONGEST_LINE:,}, such as 1,17,31")
        return starts

    @field_validator("cell_range")
    @classmethod
    def _cell_range(cls, given: str | None) -> str | None:
        cells = re.sub(r"[$\s]", "", given or "").upper()
        if cells and not CELL_RANGE.fullmatch(cells):
            raise ValueError("write it like B5:F200")
        return cells or None
