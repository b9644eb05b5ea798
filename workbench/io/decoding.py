"""Character encoding detection, and transcoding of a file's bytes to UTF-8."""

import codecs
import io
import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import chardet

from workbench import progress
from workbench.errors import WorkbenchError
from workbench.table.arrays import is_utf8
from workbench.wording import quoted

_CHUNK_BYTES = 1_000_000  # bytes
_COMMON_ENCODINGS = (
    "ascii",
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp1258"),
    *("iso8859-1", "iso8859-2", "koi8-r", "mac-roman", "cp850", "cp874"),
    *("cp932", "euc-jp", "gb18030", "big5", "cp949"),
)
_WIDE_BOMS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_LINES_SHOWN = 3
_FROM_BEYOND_ASCII = re.compile(rb"[\x80-\xff][^\r\n]*")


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
    is_valid_utf8 = is_utf8(data)
    # chardet holds the GIL while it reads, and a sample of valid UTF-8 is enough.
    encoding = codecs.lookup(
        asked or _detected(data, _CHUNK_BYTES if is_valid_utf8 else len(data))
    ).name
    if encoding in ("utf-16", "utf-32") and not data.startswith(_WIDE_BOMS):
        encoding += "-le"
    if encoding.startswith("utf-8") and is_valid_utf8:
        if not data.startswith(codecs.BOM_UTF8):
            return Decoded(data, "utf-8")
        return Decoded(_joined(_chunks(data, len(codecs.BOM_UTF8))), "utf-8-sig")
    try:
        text = codecs.iterdecode(_chunks(data), encoding)
        first = next(text, "").removeprefix("\ufeff")
        utf8 = _joined(map(str.encode, itertools.chain([first], text)))
    except UnicodeError as error:
        if not asked:
            raise WorkbenchError(
                "it is a binary file, not a table. If it is text, choose its encoding."
            ) from error
        raise WorkbenchError(
            f"line {_first_invalid_line(data, encoding):,} is not valid {encoding}. "
            "Choose the encoding that it was saved in."
        ) from error
    is_certain = asked or encoding.startswith("utf")
    return Decoded(utf8, encoding, () if is_certain else (_encoding_warning(utf8, encoding),))


def _detected(data: bytes, most: int) -> str:
    found = chardet.detect(data, max_bytes=most + 1, include_encodings=_COMMON_ENCODINGS)
    # ASCII is UTF-8, and chardet names no encoding for text with many control characters.
    return "utf-8" if found["encoding"] in ("ascii", None) else str(found["encoding"])


def _chunks(data: bytes, start: int = 0) -> Iterator[bytes]:
    """Yield the data in chunks, because one call on a large file would freeze the window."""
    return (
        data[at : at + _CHUNK_BYTES] for at in progress.track(range(start, len(data), _CHUNK_BYTES))
    )


def _joined(pieces: Iterable[bytes]) -> bytes:
    whole = io.BytesIO()
    whole.writelines(pieces)
    return whole.getvalue()


def _first_invalid_line(data: bytes, encoding: str) -> int:
    try:
        data.decode(encoding)
    except UnicodeDecodeError as error:
        return line_number(data[: error.start].decode(encoding, "replace").encode(errors="replace"))
    return 1


def line_number(before: bytes) -> int:
    """Return the number of the line on which this text ends."""
    lone_returns = before.count(b"\r") - before.count(b"\r\n") if b"\r" in before else 0
    return before.count(b"\n") + lone_returns + 1


def _encoding_warning(utf8: bytes, encoding: str) -> str:
    shown = []
    for match in itertools.islice(_FROM_BEYOND_ASCII.finditer(utf8), _LINES_SHOWN):
        before = utf8[: match.start()]
        start = re.split(rb"[\r\n]", before[-26:])[-1]
        excerpt = "…" * (len(start) > 25) + (start[-25:] + match[0][:200]).decode(errors="ignore")
        shown.append(f"line {line_number(before):,}, {quoted(excerpt)}")
    return (
        f"The file does not name its encoding, and was read as {Decoded(b'', encoding).title}. "
        f"If these look wrong, choose another: {'; '.join(shown)}."
    )
