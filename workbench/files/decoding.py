"""Turning a file's bytes into UTF-8."""

import codecs
import re
from dataclasses import dataclass

import chardet
import numpy as np

from workbench.errors import WorkbenchError
from workbench.table.arrays import is_utf8
from workbench.wording import quoted

_EVIDENCE_BYTES = 200_000
_LINES_SHOWN = 3
_BEYOND_ASCII = re.compile(rb"[\x80-\xff]")


@dataclass(frozen=True)
class Decoded:
    utf8: bytes
    encoding: str
    doubts: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        if self.encoding == "utf-8-sig":
            return "UTF-8 with a byte-order mark"
        return re.sub(r"^CP(?=125)", "Windows-", self.encoding.upper()).replace("_", "-")


def decode(data: bytes, asked: str | None) -> Decoded:
    encoding = codecs.lookup(asked or _detected(data)).name
    if encoding.startswith("utf-8") and is_utf8(data):
        marked = data.startswith(codecs.BOM_UTF8)
        return Decoded(data.removeprefix(codecs.BOM_UTF8), "utf-8-sig" if marked else "utf-8")
    try:
        utf8 = data.decode(encoding).removeprefix("\ufeff").encode()
    except UnicodeError as error:
        before = data[: getattr(error, "start", 0)].decode(encoding, errors="replace")
        raise WorkbenchError(
            f"line {line_number(before.encode(errors='replace'))} is not valid {encoding}. "
            "Choose the encoding that it was saved in."
        ) from error
    is_certain = asked or encoding.startswith("utf")
    return Decoded(utf8, encoding, () if is_certain else (_doubt(utf8, encoding),))


def line_number(before: bytes) -> int:
    """The number of the line that follows on from this text."""
    return before.count(b"\n") + before.count(b"\r") - before.count(b"\r\n") + 1


def _detected(data: bytes) -> str:
    start = data[:_EVIDENCE_BYTES]
    is_wide_or_binary = start.count(0) * 10 > len(start) or start[:2] in (b"\xff\xfe", b"\xfe\xff")
    if not is_wide_or_binary and is_utf8(data):
        return "utf-8"
    # Lines of plain ASCII say nothing, and the first that does may lie far into the file.
    evidence = start if is_wide_or_binary else b"\n".join(line for _, line in _telling_lines(data))
    encoding = chardet.detect(evidence, prefer_superset=True)["encoding"]
    if encoding is None:
        raise WorkbenchError("it is a binary file, not a table.")
    return encoding


def _telling_lines(data: bytes, most: int = 1_000) -> list[tuple[int, bytes]]:
    """The first lines that go beyond ASCII, each with its offset."""
    beyond = np.frombuffer(data, np.uint8) >= 0x80
    lines: list[tuple[int, bytes]] = []
    end = 0
    while len(lines) < most and end < len(data) and beyond[at := end + int(beyond[end:].argmax())]:
        before, after = data[max(end, at - 200) : at], data[at : at + 200]
        start = at - len(re.split(rb"[\r\n]", before)[-1])
        end = at + len(after.splitlines()[0])
        # A long line is cut where no character of several bytes can be split.
        end += len(re.split(rb"[\x00-\x2f]", data[end : end + 2_000], maxsplit=1)[0])
        lines.append((start, data[start:end]))
    return lines


def _doubt(utf8: bytes, encoding: str) -> str:
    shown = []
    for offset, line in _telling_lines(utf8, _LINES_SHOWN):
        first = match.start() if (match := _BEYOND_ASCII.search(line)) else 0
        excerpt = line[max(0, first - 25) :].decode(errors="ignore")
        shown.append(f"line {line_number(utf8[:offset]):,}, {quoted(excerpt)}")
    return (
        f"The file does not name its encoding, and was read as {Decoded(b'', encoding).title}. "
        f"If these look wrong, choose another: {'; '.join(shown)}."
    )
