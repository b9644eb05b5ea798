"""Taking a file out of its archive."""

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

from workbench import progress
from workbench.errors import WorkbenchError
from workbench.io.limits import check_size
from workbench.io.reader_registry import reader_by_ending
from workbench.wording import listed, quoted

ZIP_MARKS = (b"PK\x03\x04", b"PK\x05\x06")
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
    # For a zip archive, these name the tables in it and the one that was read.
    members: tuple[str, ...] = ()
    member: str | None = None


def unpack(data: bytes, name: str, member: str | None) -> Unpacked:
    if (reader := reader_by_ending(name)) and reader.package:
        # Another package's format may itself be compressed, which is for its reader to undo.
        return Unpacked(data, name)
    for mark, (compression, opener) in _COMPRESSIONS.items():
        if re.match(mark, data):
            with _unless_damaged(), opener(io.BytesIO(data)) as stream:
                inner = re.sub(r"(?i)\.(gz|bz2|xz)$", "", name)
                return Unpacked(_read_all(stream), inner, (f"unpacked from {compression}",))
    if not data.startswith(ZIP_MARKS):
        return Unpacked(data, name)
    with _unless_damaged(), zipfile.ZipFile(io.BytesIO(data)) as archive:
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
    tables = [name for name in names if reader_by_ending(name)]
    if not tables and len(names) == 1:
        return tuple(names)
    return tuple(sorted(tables, key=lambda name: name.lower().endswith(".txt")))
