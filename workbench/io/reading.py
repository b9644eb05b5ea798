"""Opening a file, bytes or a DataFrame as a source table."""

import hashlib
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pyarrow as pa

from workbench.compute.threads import in_background
from workbench.errors import WorkbenchError
from workbench.io.archives import unpack
from workbench.io.cell_values import from_arrow
from workbench.io.dataframes.reader import frame_source
from workbench.io.limits import check_size
from workbench.io.non_records import with_non_records
from workbench.io.options import ReadOptions
from workbench.io.raw_grid import column_names
from workbench.io.reader_registry import RawFile, reader_for
from workbench.io.source import Source
from workbench.io.table_builder import typed_table
from workbench.registry import blaming
from workbench.table.memory import release_memory
from workbench.wording import listed, quoted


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
    with _naming(name):
        hashing = in_background(hashlib.sha256, data) if preview_rows is None else None
        file = unpack(data, name, options.member)
        source = _read(RawFile(file.data, name, options, preview_rows), file.name)
        if source.kind not in ("text", "spreadsheet") and preview_rows is None:
            source = with_non_records(source)
    release_memory()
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
    if not isinstance(frame, pd.DataFrame):
        raise WorkbenchError(f"Give a file's path or a DataFrame, not a {type(frame).__name__}.")
    with _naming("the DataFrame"):
        return with_non_records(frame_source(frame))


def _read(file: RawFile, inner_name: str) -> Source:
    if not file.data:
        raise WorkbenchError("it is empty.")
    reader = reader_for(file.data, inner_name)
    with blaming(reader.package):
        read = reader.read(file)
        return read if isinstance(read, Source) else _source_of(pa.table(read), file, reader.id)


def _source_of(columns: pa.Table, file: RawFile, kind: str) -> Source:
    names, account = column_names(columns.column_names)
    cells = map(from_arrow, columns.slice(0, file.most_rows).columns)
    table = typed_table(dict(zip(names, cells, strict=True)), file.options.decimal)
    account.insert(0, kind.replace("_", " "))
    return Source(table, file.name, kind=kind, resolved=file.options, account=tuple(account))


@contextmanager
def _naming(name: str) -> Iterator[None]:
    """The readers give only the cause."""
    try:
        yield
    except WorkbenchError as error:
        raise WorkbenchError(f"Cannot read {name}: {error}") from error
    except MemoryError as error:
        raise WorkbenchError(f"Cannot read {name}: it is too large for the memory.") from error
