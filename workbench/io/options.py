"""How a file is read. What is left unset is worked out from the file."""

import re
from typing import Annotated, Literal

from pydantic import Field, field_validator

from workbench.declarations import ChoiceLabels, Declared
from workbench.table.meaning import DecimalMark

Quote = Literal["double", "single", "none"]

SEPARATOR_NAMES = {",": "comma", ";": "semicolon", "\t": "tab", "|": "pipe", " ": "space"}
CELL_RANGE = re.compile(r"([A-Z]{1,3})([1-9]\d{0,6})?(?::([A-Z]{1,3})([1-9]\d{0,6})?)?")

_QUOTES = ChoiceLabels({"double": "Double quotes", "single": "Single quotes", "none": "None"})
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
        None, title="Table", description="The table or view of a database to read."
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
    empty_rows: bool | None = Field(
        None, title="Keep empty rows", description="Rows without any value are otherwise skipped."
    )
    decimal: Annotated[DecimalMark | None, _DECIMALS] = Field(
        None, title="Decimal mark", description="For numbers such as 1,234 that read either way."
    )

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

    @field_validator("cell_range")
    @classmethod
    def _cell_range(cls, given: str | None) -> str | None:
        cells = re.sub(r"[$\s]", "", given or "").upper()
        if cells and not CELL_RANGE.fullmatch(cells):
            raise ValueError("write it like B5:F200")
        return cells or None
