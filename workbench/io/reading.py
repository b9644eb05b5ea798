"""Opening files, a database, bytes or a DataFrame as a source table."""

import hashlib
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

import pandas as pd
import pyarrow as pa

from workbench import progress
from workbench.compute.threads import in_background
from workbench.errors import WorkbenchError
from workbench.io.archives import unpack
from workbench.io.bundles import bundled
from workbench.io.cell_values import from_arrow
from workbench.io.databases.address import Address, is_address, not_an_address
from workbench.io.databases.postgres import postgres_extract, postgres_tables
from workbench.io.databases.sqlite import is_sqlite, sqlite_extract, sqlite_tables
from workbench.io.dataframes.reader import frame_source
from workbench.io.file_sets import CATALOG_MARK, STACK_MARK, catalog_of, files_of, is_file_set
from workbench.io.limits import check_size
from workbench.io.non_records import with_non_records
from workbench.io.options import ReadOptions
from workbench.io.raw_grid import column_names
from workbench.io.reader_registry import RawFile, reader_for
from workbench.io.source import Source
from workbench.io.table_builder import typed_table
from workbench.registry import blaming
from workbench.table.memory import releasing_memory
from workbench.wording import listed, quoted

# A file, a folder, a glob pattern or a list of those; or, as text, a database's address.
Origin = str | PathLike[str] | Sequence[str | PathLike[str]]


@dataclass(frozen=True)
class Fetched:
    """The bytes that a source is read from, and that a project keeps. See `Source` for the rest."""

    data: bytes
    name: str
    path: Path | None = None
    origin: tuple[str, ...] = ()
    files: tuple[Path, ...] = ()
    doubts: tuple[str, ...] = ()

    @classmethod
    def kept(cls, data: bytes, source: Source) -> "Fetched":
        return cls(data, source.name, source.path, source.origin, source.files)

    def read(self, options: ReadOptions, preview_rows: int | None = None) -> Source:
        source = read_data(self.data, self.name, options, preview_rows)
        doubts = (*source.doubts, *self.doubts)
        return replace(source, path=self.path, origin=self.origin, files=self.files, doubts=doubts)


def fetch(origin: Origin, options: ReadOptions, preview_rows: int | None = None) -> Fetched:
    """Only an address given as text makes a connection. A `Path` or a list never does."""
    if isinstance(origin, str) and is_address(origin):
        address = Address.parse(origin)
        with _naming(str(address)):
            data = postgres_extract(address, options, preview_rows)
        return Fetched(data, address.name, origin=(str(address),))
    if isinstance(origin, str | PathLike):
        if origin == "":
            raise WorkbenchError("Give the name of a file.")
        paths = [path := _as_path(origin)]
        if not is_file_set(path):
            data, whole = _contents(path, options, preview_rows), path.resolve()
            return Fetched(data, path.name, whole, (str(whole),))
    else:
        paths = list(map(_as_path, origin))
    return _fetch_stack(paths, options, preview_rows)


def tables_of(database: Path | str) -> list[str]:
    """List the tables and views of an SQLite file, or of the database at an address."""
    if isinstance(database, Path):
        with _naming(database.name):
            return sqlite_tables(database)
    with _naming(str(address := Address.parse(database))):
        return postgres_tables(address)


def _as_path(given: object) -> Path:
    if not isinstance(given, str | PathLike):
        raise WorkbenchError(f"Give a list of files' paths, not of {type(given).__name__}.")
    if is_address(given):
        raise not_an_address()
    return Path(given)


def _fetch_stack(paths: list[Path], options: ReadOptions, preview_rows: int | None) -> Fetched:
    files, doubts = files_of(paths)
    contents, size = {}, 0
    for name, path in progress.track(files.items()):
        contents[name] = _contents(path, options, preview_rows)
        with _naming("the files as one table"):
            check_size(size := size + len(contents[name]))
    folder = paths[0].resolve() if len(paths) == 1 and paths[0].is_dir() else None
    name, path = next(iter(files.items()))
    return Fetched(
        bundled(STACK_MARK, contents),
        (folder or path.parents[name.count("/")]).name or "files",
        folder,
        tuple(str(path.absolute()) for path in paths),
        tuple(files.values()),
        tuple(doubts),
    )


def _contents(path: Path, options: ReadOptions, preview_rows: int | None) -> bytes:
    if is_sqlite(path) and path.suffix.lower() != ".wbp":
        with _naming(path.name):
            return sqlite_extract(path, options, preview_rows)
    data = read_bytes(path)
    if catalog := catalog_of(path):
        return bundled(CATALOG_MARK, {"data": data, catalog.name: read_bytes(catalog)})
    return data


def read_bytes(path: Path) -> bytes:
    path = _as_path(path)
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
    return fetch(path, options).read(options)


def read_data(
    data: bytes, name: str, options: ReadOptions, preview_rows: int | None = None
) -> Source:
    """Read a file's bytes. A preview holds only the first rows, and has no hash."""
    with _naming(name), releasing_memory():
        hashing = in_background(hashlib.sha256, data) if preview_rows is None else None
        file = unpack(data, name, options.member)
        source = _read(RawFile(file.data, name, options, preview_rows), file.name)
        is_typed = source.kind not in ("text", "spreadsheet", "web_page", "stack")
        if is_typed and preview_rows is None:
            source = with_non_records(source)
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
        # A file within a stack has named itself.
        named = f"{name}/{str(error).removeprefix('Cannot read ')}"
        is_within = str(error).startswith("Cannot read ")
        raise WorkbenchError(f"Cannot read {named if is_within else f'{name}: {error}'}") from error
    except MemoryError as error:
        raise WorkbenchError(f"Cannot read {name}: it is too large for the memory.") from error
