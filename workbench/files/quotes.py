"""Mending quotes that would otherwise lose text or swallow rows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import pyarrow.compute as pc

from workbench import progress
from workbench.files.decoding import line_number
from workbench.files.records import HEAD_BYTES, Dialect, read_head
from workbench.table.arrays import as_one_value


@dataclass(frozen=True)
class Mended:
    text: bytes
    account: tuple[str, ...] = ()
    # Cells that open a quote and never close it, which are read just as they are written.
    unclosed: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()


def mend_quotes(text: bytes, dialect: Dialect, first_line: int) -> Mended:
    """The text, rewritten where needed so that a strict reader gets what was meant."""
    if dialect.quote is None or dialect.quote.encode() not in text:
        return Mended(text)
    quote = dialect.quote.encode()
    text = _without_spaces_before_quotes(text, dialect)
    if _is_well_quoted(text, dialect):
        return Mended(text)
    doubled = text.replace(b"\\" + quote, quote * 2)
    if doubled != text and _is_well_quoted(doubled, dialect):
        return Mended(doubled, ("quotes escaped with backslashes",))

    strays = dict(_stray_cells(text, dialect))
    pieces, done = [], 0
    for offset, cell in strays.items():
        pieces += [text[done:offset], quote, cell.replace(quote, quote * 2), quote]
        done = offset + len(cell)
    mended = b"".join([*pieces, text[done:]])
    unclosed = {offset: cell for offset, cell in strays.items() if cell.count(quote) % 2}
    if not unclosed:
        return Mended(mended)
    line = first_line - 1 + line_number(text[: min(unclosed)])
    doubt = f"A quote on line {line:,} is never closed, so it was read as part of the text."
    return Mended(mended, (), tuple(cell.decode() for cell in unclosed.values()), (doubt,))


def _spelled_out(pattern: str, dialect: Dialect) -> str:
    """Q stands for the quote, and E for the characters that end a cell."""
    return pattern.replace("E", rf"\x{ord(dialect.separator):02x}\r\n").replace(
        "Q", dialect.quote or ""
    )


def _is_well_quoted(text: bytes, dialect: Dialect) -> bool:
    """Whether each cell that starts with a quote is closed by one, and ends there."""
    cell = "(?:Q(?:[^Q]|QQ)*Q *|[^QE][^E]*|)"
    quote = (dialect.quote or "").encode()
    # Often only the header is quoted.
    part = memoryview(text)[max(0, text.find(quote) - 1) : text.rfind(quote) + 1_000]
    pattern = _spelled_out(f"^{cell}(?:[E]{cell})*$", dialect)
    return bool(pc.match_substring_regex(as_one_value(part), pattern)[0].as_py())


def _stray_cells(text: bytes, dialect: Dialect) -> Iterator[tuple[int, bytes]]:
    """Each cell whose opening quote encloses nothing, up to the next separator, by its offset."""
    enclosed = r"Q(?:[^Q]++|QQ)*+Q *+(?![^E])"
    # A stretch at a time, so that other threads get their turn.
    pattern = rf"(?:[^Q]{{1,1000}}+|(?<=[^E])Q|{enclosed}){{1,10000}}+|(Q[^E]*)"
    for match in re.finditer(_spelled_out(pattern, dialect).encode(), text):
        progress.report()
        if match[1]:
            yield match.start(), match[1]


def _without_spaces_before_quotes(text: bytes, dialect: Dialect) -> bytes:
    """In `a, "b, c"` the quotes are meant to enclose a cell, though a space comes first."""
    mark, quote = dialect.separator, dialect.quote
    spaced, tight = f"{mark} {quote}".encode(), f"{mark}{quote}".encode()
    if mark == " " or spaced not in text[:HEAD_BYTES]:
        return text
    records = [record for record in read_head(text, dialect).records if len(record) > 1]
    if not any(cell.startswith(f" {quote}") for record in records for cell in record[1:]):
        return text
    # In a file with no such habit, the same characters may well stand inside a cell.
    later_cells = [cell for record in records for cell in record[1:] if cell]
    if sum(cell[0] == " " for cell in later_cells) < 0.8 * len(later_cells):
        return text
    return re.sub(re.escape(spaced) + b"(?!%b)" % tight[1:], tight, text)
