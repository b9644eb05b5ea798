"""Taking a file out of its archive, and telling what kind of file it is."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import PurePosixPath

from workbench import progress
from workbench.errors import WorkbenchError
from workbench.io.limits import check_size
from workbench.io.options import FileKind
from workbench.wording import listed, quoted

TEXT_SUFFIXES = (".csv", ".tsv", ".tab", ".psv", ".txt", ".dat")
JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
SPREADSHEET_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
TABLE_SUFFIXES = (*TEXT_SUFFIXES, *SPREADSHEET_SUFFIXES, ".parquet", *JSON_SUFFIXES)
ARCHIVE_SUFFIXES = (".gz", ".bz2", ".xz", ".zip")

ZIP_MARKS = (b"PK\x03\x04", b"PK\x05\x06")
_OLD_EXCEL_MARK = b"\xd0\xcf\x11\xe0"
_COMPRESSIONS: dict[bytes, tuple[str, Callable[[io.BytesIO], io.BufferedIOBase]]] = {
    rb"\x1f\x8b": ("gzip", gzip.open),
    rb"BZh\d1AY": ("bzip2", bz2.open),
    rb"\xfd7zXZ": ("xz", lzma.open),
}
_CHUNK = 16_000_000


@dataclass(frozen=True)
class Unpacked:
    data: bytes
    name: str
    account: tuple[str, ...] = ()
    # Of a zip archive: the tables in it, and the one taken.
    members: tuple[str, ...] = ()
    member: str | None = None

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @property
    def kind(self) -> FileKind:
        """By content first, since many a CSV file is named .xls. Text may yet prove JSON."""
        if self.data.startswith((*ZIP_MARKS, _OLD_EXCEL_MARK)):
            return "spreadsheet"
        if self.data.startswith(b"PAR1\x15") or self.suffix == ".parquet":
            return "parquet"
        return "json" if self.suffix in JSON_SUFFIXES else "text"


def unpack(data: bytes, name: str, member: str | None) -> Unpacked:
    for mark, (compression, opener) in _COMPRESSIONS.items():
        if re.match(mark, data):
            with _unless_damaged(), opener(io.BytesIO(data)) as stream:
                inner = re.sub(r"(?i)\.(gz|bz2|xz)$", "", name)
                return Unpacked(_read_all(stream), inner, (f"unpacked from {compression}",))
    if not data.startswith(ZIP_MARKS):
        return Unpacked(data, name)
    with opened_zip(data) as archive:
        if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
            return Unpacked(data, name)
        members = _tables_in(archive)
        if not members:
            raise WorkbenchError("the archive holds no table.")
        member = member or members[0]
        if member not in members:
            raise WorkbenchError(f"it holds no {quoted(member)}, only {listed(members, 8)}.")
        entry = archive.getinfo(member)
        if entry.flag_bits & 1:
            raise WorkbenchError("it is protected by a password.")
        check_size(entry.file_size)
        return Unpacked(archive.read(entry), member, (f"{member} from the zip",), members, member)


@contextmanager
def opened_zip(data: bytes) -> Iterator[zipfile.ZipFile]:
    with _unless_damaged(), zipfile.ZipFile(io.BytesIO(data)) as archive:
        yield archive


@contextmanager
def _unless_damaged() -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, ValueError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        raise WorkbenchError(f"it is damaged or cut short ({error}).") from error
    except RuntimeError as error:
        raise WorkbenchError(f"it is packed in a way that cannot be read ({error}).") from error


def _read_all(stream: io.BufferedIOBase) -> bytes:
    unpacked = io.BytesIO()
    while chunk := stream.read(_CHUNK):
        progress.report()
        unpacked.write(chunk)
        check_size(unpacked.tell())
    return unpacked.getvalue()


def _tables_in(archive: zipfile.ZipFile) -> tuple[str, ...]:
    """Plain text comes last, as it is most often a note about the others."""
    names = [
        name
        for name in archive.namelist()
        if not name.endswith("/") and not re.search(r"(^|/)(\.[^/]|__MACOSX)", name)
    ]
    tables = [name for name in names if name.lower().endswith(TABLE_SUFFIXES)]
    if not tables and len(names) == 1:
        return tuple(names)
    return tuple(sorted(tables, key=lambda name: name.lower().endswith(".txt")))
