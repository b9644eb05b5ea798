"""What a reader is, the decorator that declares one, and which reader a file goes to."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any, TypeVar

from workbench.errors import WorkbenchError
from workbench.io.decoding import Decoded, decode
from workbench.io.options import ReadOptions
from workbench.io.source import Source
from workbench.registry import Registry, package_of

ARCHIVE_ENDINGS = (".gz", ".bz2", ".xz", ".zip")


@dataclass(frozen=True)
class RawFile:
    """What a reader is handed: a file's bytes, out of any archive, and how to read them."""

    data: bytes
    name: str
    options: ReadOptions
    # A preview needs only this many rows.
    most_rows: int | None = None

    @cached_property
    def decoded(self) -> Decoded:
        decoded = decode(self.data, self.options.encoding)
        if not re.search(rb"\S", decoded.utf8):
            raise WorkbenchError("it is empty.")
        return decoded

    @property
    def text(self) -> str:
        return self.decoded.utf8.decode()


# A reader that has nothing to say of how it read returns just each column's values by its name.
Read = Callable[[RawFile], Source | Mapping[str, Any]]
R = TypeVar("R", bound=Read)


@dataclass(frozen=True)
class Reader:
    id: str
    read: Read
    signature: re.Pattern[bytes] | None
    options: Sequence[str]
    needs_signature: bool
    # The package that declares it, which is empty for our own.
    package: str


# A reader is registered under its id and under each of its endings.
READERS: Registry[Reader] = Registry(
    "reader", "workbench.io", reserved=("frame", ".wbp", *ARCHIVE_ENDINGS)
)


def reader(
    id: str,
    *endings: str,
    signature: bytes | None = None,
    options: Sequence[str] = ("decimal",),
    needs_signature: bool = False,
) -> Callable[[R], R]:
    """Declare a reader of files with these endings, and of files whose first bytes match the
    regular expression `signature`. With `needs_signature`, the ending alone is not trusted.
    `options` names the fields of `ReadOptions` that matter to it."""
    if "." in id or not all(re.fullmatch(r"\.[^.\s]+", ending) for ending in endings):
        raise WorkbenchError('A reader takes an id and then endings: reader("json", ".json").')

    def declare(read: R) -> R:
        pattern, module = re.compile(signature) if signature else None, read.__module__
        declared = Reader(id, read, pattern, options, needs_signature, package_of(module))
        READERS.add(declared, module, id, *map(str.lower, endings))
        return read

    return declare


def readable_endings() -> tuple[str, ...]:
    return (*sorted(key for key in READERS if key.startswith(".")), *ARCHIVE_ENDINGS)


def reader_by_ending(name: str) -> Reader | None:
    return READERS.get(PurePosixPath(name).suffix.lower())


def reader_for(data: bytes, name: str) -> Reader:
    """Content counts for more than the ending, since many a CSV file is named .xls. Another
    package's ending is trusted, as its format may well be a zip file, like a workbook."""
    named = reader_by_ending(name)
    if named and named.package and not named.needs_signature:
        return named
    for candidate in filter(None, (named, *READERS.values())):
        if candidate.signature and candidate.signature.match(data):
            return candidate
    return named if named and not named.needs_signature else READERS["text"]


def applicable_options(source: Source) -> tuple[str, ...]:
    """The names of the options worth showing for this file."""
    readers = [READERS[kind] for kind in (source.kind, *source.stacked_kinds) if kind in READERS]
    options = dict.fromkeys(name for each in readers for name in each.options)
    names = (name for name in options if name != "sheets" or source.sheets)
    return ("member", *names) if len(source.members) > 1 else tuple(names)
