"""Opening a file or a DataFrame as a source table."""

from __future__ import annotations

import csv
import hashlib
import io
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import chardet
import pyarrow as pa
import pyarrow.csv

from workbench import progress
from workbench.errors import WorkbenchError
from workbench.files.options import ReadOptions
from workbench.files.source import Source
from workbench.table.inference import build_table

if TYPE_CHECKING:
    import pandas as pd

SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "pipes"}
READABLE_SUFFIXES = (".csv", ".tsv", ".txt")


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise WorkbenchError(f"Cannot read {path}: {error.strerror}.") from error


def read_file(path: Path, options: ReadOptions) -> Source:
    return replace(read_data(read_bytes(path), path.name, options), path=path.resolve())


def read_data(
    data: bytes, name: str, options: ReadOptions, preview_rows: int | None = None
) -> Source:
    if not data.strip():
        raise WorkbenchError(f"{name} is empty.")
    encoding = options.encoding or chardet.detect(data)["encoding"]
    if encoding is None:
        raise WorkbenchError(f"{name} is a binary file, not a table.")
    encoding = "utf-8" if encoding == "ascii" else encoding
    try:
        start = data[:65_536].decode(encoding, errors="ignore")
        separator = options.separator or _separator(start)
        names = next(csv.reader(io.StringIO(start, newline=""), delimiter=separator))
        arrow = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(encoding=encoding),
            pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=True),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except (pa.ArrowInvalid, UnicodeError, LookupError, csv.Error) as error:
        raise WorkbenchError(f"Cannot read {name}: {error}") from error
    if len(set(arrow.column_names)) < arrow.num_columns:
        raise WorkbenchError(f"{name} has two columns with the same name.")
    arrow = arrow.slice(0, preview_rows)
    with progress.part(0.4, 1):
        table = build_table(dict(zip(arrow.column_names, arrow.columns, strict=True)))
    return Source(
        table=table,
        name=name,
        sha256=hashlib.sha256(data).hexdigest(),
        size=len(data),
        kind="text",
        asked=options,
        resolved=ReadOptions(encoding=encoding, separator=separator),
        account=(encoding.upper(), f"separated by {SEPARATORS.get(separator, separator)}"),
    )


def read_frame(frame: pd.DataFrame) -> Source:
    columns = {str(name): pa.array(values, from_pandas=True) for name, values in frame.items()}
    for name, values in columns.items():
        if pa.types.is_large_string(values.type):
            columns[name] = values.cast(pa.string())
    return Source(build_table(columns), "DataFrame")


def _separator(start: str) -> str:
    with suppress(csv.Error):
        return csv.Sniffer().sniff(start[:8_192], "".join(SEPARATORS)).delimiter
    return ","
