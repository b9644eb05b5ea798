"""Mending quotes that would otherwise lose text or swallow rows."""

import re
from dataclasses import dataclass

import pyarrow.compute as pc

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
    quote, mark = dialect.quote.encode(), dialect.separator.encode()
    ends = rb"\x%02x\r\n" % ord(mark)
    text = _without_spaces_before_quotes(text, dialect)
    # Within quotes, a lone quote is always followed by a cell's end. So one that starts a cell
    # and is followed by anything else must open it, whatever came before.
    opened = rb"[^Q%b](?:[^Q]|QQ)*" % ends
    stray = (rb"(?:^|[%b])Q%b(?:Q *[^ Q%b]|$)" % (ends, opened, ends)).replace(b"Q", quote)
    if not _holds(text, stray, quote):
        return Mended(text)
    doubled = text.replace(b"\\" + quote, quote * 2)
    if doubled != text and not _holds(doubled, stray, quote):
        return Mended(doubled, ("quotes escaped with backslashes",))

    strays: dict[int, bytes] = {}

    def as_written(match: re.Match[bytes]) -> bytes:
        strays[match.start()] = match[0]
        return quote + match[0].replace(quote, quote * 2) + quote

    well_closed = rb"(?:[^Q]++|QQ)*+Q *+(?:[%b]|\Z)" % ends
    cell = rb"Q(?<![^%b]Q)(?=[^Q%b])(?!%b)[^%b]*" % (ends, ends, well_closed, ends)
    mended = re.sub(cell.replace(b"Q", quote), as_written, text)
    unclosed = {offset: cell for offset, cell in strays.items() if cell.count(quote) % 2}
    if not unclosed:
        return Mended(mended)
    line = first_line - 1 + line_number(text[: min(unclosed)])
    doubt = f"A quote on line {line:,} is never closed, so it was read as part of the text."
    return Mended(mended, (), tuple(cell.decode() for cell in unclosed.values()), (doubt,))


def _holds(text: bytes, pattern: bytes, quote: bytes) -> bool:
    # Often only the header is quoted. Spaces may follow the last quote.
    quoted_part = memoryview(text)[max(0, text.find(quote) - 1) : text.rfind(quote) + 1_000]
    return bool(pc.match_substring_regex(as_one_value(quoted_part), pattern.decode())[0].as_py())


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
