"""Repair of malformed CSV quoting that would otherwise lose text or swallow rows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from workbench import progress
from workbench.io.decoding import line_number
from workbench.io.delimited.records import HEAD_BYTES, Dialect, read_head
from workbench.table.arrays import CACHED_BYTES


@dataclass(frozen=True)
class QuoteRepair:
    text: bytes
    account: tuple[str, ...] = ()
    # These cells open a quote and never close it, and are read just as they are written.
    unclosed: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()


def repair_quotes(text: bytes, dialect: Dialect, first_line: int) -> QuoteRepair:
    """Rewrite the text where needed, so that a strict CSV parser reads what was meant."""
    if dialect.quote is None or dialect.quote.encode() not in text:
        return QuoteRepair(text)
    quote = dialect.quote.encode()
    text = _without_spaces_before_quotes(text, dialect)
    if not any(_stray_cells(text, dialect)):
        return QuoteRepair(text)
    doubled = text.replace(b"\\" + quote, quote * 2) if b"\\" in text else text
    if doubled != text and not any(_stray_cells(doubled, dialect)):
        return QuoteRepair(doubled, ("quotes escaped with backslashes",))

    strays = dict(_stray_cells(text, dialect))
    pieces, done = [], 0
    for offset, cell in strays.items():
        pieces += [text[done:offset], quote, cell.replace(quote, quote * 2), quote]
        done = offset + len(cell)
    mended = b"".join([*pieces, text[done:]])
    unclosed = {offset: cell for offset, cell in strays.items() if cell.count(quote) % 2}
    if not unclosed:
        return QuoteRepair(mended)
    line = first_line - 1 + line_number(text[: min(unclosed)])
    doubt = f"A quote on line {line:,} is never closed, so it was read as part of the text."
    return QuoteRepair(mended, (), tuple(cell.decode() for cell in unclosed.values()), (doubt,))


def _quotes_pair_up(text: bytes, dialect: Dialect) -> bool:
    """Whether the quotes open and close cells by turns. If so, there is no need to seek strays."""
    content, quote = np.frombuffer(text, np.uint8), dialect.quote or ""
    # A doubled quote counts as closing a cell and opening it again.
    is_edge = np.isin(np.arange(256), list(f"{dialect.separator}\r\n{quote}".encode()))
    inside = 0
    for start in range(0, len(content), CACHED_BYTES):
        places = start + np.flatnonzero(content[start : start + CACHED_BYTES] == ord(quote))
        outer = np.concatenate([places[inside::2] - 1, places[1 - inside :: 2] + 1])
        if not is_edge[content.take(outer, mode="clip")].all():
            return False
        inside = (inside + len(places)) % 2
    return not inside


def _stray_cells(text: bytes, dialect: Dialect) -> Iterator[tuple[int, bytes]]:
    """Yield the offset and text of each cell whose opening quote is not properly closed."""
    if _quotes_pair_up(text, dialect):
        return
    # Q stands for the quote, and E for the characters that end a cell.
    enclosed = r"Q(?:[^Q]++|QQ)*+Q *+(?![^E])"
    # Each match is short, so that other threads get their turn.
    pattern = rf"(?:[^Q]{{1,1000}}+|(?<=[^E])Q|{enclosed}){{1,1000}}+|(Q[^E]*)"
    pattern = pattern.replace("E", rf"\x{ord(dialect.separator):02x}\r\n")
    for match in re.finditer(pattern.replace("Q", dialect.quote or "").encode(), text):
        progress.report()
        if match[1]:
            yield match.start(), match[1]


def _without_spaces_before_quotes(text: bytes, dialect: Dialect) -> bytes:
    """Drop the space in `a, "b, c"`, where the quotes are meant to enclose a cell."""
    mark, quote = dialect.separator, dialect.quote
    spaced, tight = f"{mark} {quote}".encode(), f"{mark}{quote}".encode()
    if mark == " " or spaced not in text[:HEAD_BYTES]:
        return text
    records = [record for record in read_head(text, dialect).records if len(record) > 1]
    if not any(cell.startswith(f" {quote}") for record in records for cell in record[1:]):
        return text
    # Unless most cells start with a space, the same characters may well be inside a cell.
    later_cells = [cell for record in records for cell in record[1:] if cell]
    if sum(cell[0] == " " for cell in later_cells) < 0.8 * len(later_cells):
        return text
    return re.sub(re.escape(spaced) + b"(?!%b)" % tight[1:], tight, text)
