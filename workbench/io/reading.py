"""Opening a file, bytes or a DataFrame as a source table."""

from __future__ import annotations

import hashlib
import re
import stat
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from workbench.errors import WorkbenchError
from workbench.io.archives import ARCHIVE_SUFFIXES, TABLE_SUFFIXES, Unpacked, unpack
from workbench.io.dataframes.reader import frame_source
from workbench.io.decoding import decode
from workbench.io.delimited.reader import read_delimited
from workbench.io.json.reader import looks_like_json, read_json
from workbench.io.limits import check_size
from workbench.io.non_records import with_non_records
from workbench.io.options import ReadOptions
from workbench.io.parquet import read_parquet
from workbench.io.source import Source
from workbench.io.workbooks.reader import read_spreadsheet
from workbench.table.memory import give_back_memory
from workbench.wording import listed, quoted

if TYPE_CHECKING:
    import pandas as pd

READABLE_SUFFIXES = (*TABLE_SUFFIXES, *ARCHIVE_SUFFIXES)


def read_bytes(path: Path) -> bytes:
    try:
        with _naming(str(path)):
            facts = path.stat()
            if stat.S_ISCHR(facts.st_mode):
                raise WorkbenchError("it is a device, not a file.")
            check_size(facts.st_size)
        return path.read_bytes()
    except OSError as error:
        raise WorkbenchError(f"Cannot read {path}: {error.strerror}.") from error


def read_file(path: Path, options: ReadOptions) -> Source:
    return replace(read_data(read_bytes(path), path.name, options), path=path.resolve())


def read_data(
    data: bytes, name: str, options: ReadOptions, preview_rows: int | None = None
) -> Source:
    """Read a file's bytes. A preview holds only the first rows, and has no hash."""
    with _naming(name), ThreadPoolExecutor(1) as beside:
        hashing = beside.submit(hashlib.sha256, data) if preview_rows is None else None
        file = unpack(data, name, options.member)
        source = _read(file, name, options, preview_rows)
        if source.kind not in ("text", "spreadsheet") and preview_rows is None:
            source = _with_non_records(source)
    give_back_memory()
    doubts = source.doubts
    if not options.member and (others := file.members[1:]):
        also = f"The archive also holds {listed(map(quoted, others))}."
        doubts = (f"Only {quoted(file.name)} was read. {also}", *doubts)
    return replace(
        source,
        sha256=hashing.result().hexdigest() if hashing else "",
        size=len(data),
        asked=options,
        resolved=source.resolved.changed(member=file.member),
        account=(*file.account, *source.account),
        doubts=doubts,
        members=file.members,
    )


def read_frame(frame: pd.DataFrame) -> Source:
    import pandas as pd

    if not isinstance(frame, pd.DataFrame):
        raise WorkbenchError(f"Give a file's path or a DataFrame, not a {type(frame).__name__}.")
    with _naming("the DataFrame"):
        return _with_non_records(frame_source(frame))


def _read(file: Unpacked, name: str, options: ReadOptions, most: int | None) -> Source:
    if not file.data:
        raise WorkbenchError("it is empty.")
    if file.kind == "spreadsheet":
        return read_spreadsheet(file.data, name, options, most)
    if file.kind == "parquet":
        return read_parquet(file.data, name, options, most)
    decoded = decode(file.data, options.encoding)
    if not re.search(rb"\S", decoded.utf8):
        raise WorkbenchError("it is empty.")
    is_json = file.kind == "json" or (looks_like_json(decoded.utf8) and not options.separator)
    return (read_json if is_json else read_delimited)(decoded, name, options, most)


def _with_non_records(source: Source) -> Source:
    return replace(source, table=with_non_records(source.table))


@contextmanager
def _naming(name: str) -> Iterator[None]:
    """The readers give only the cause."""
    try:
        yield
    except WorkbenchError as error:
        raise WorkbenchError(f"Cannot read {name}: {error}") from error
    except MemoryError as error:
        raise WorkbenchError(f"Cannot read {name}: it is too large for the memory.") from error
