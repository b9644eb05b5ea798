"""Reading the first rows of a large file at once, to be shown while all of it is read."""

import codecs
from contextlib import suppress
from pathlib import Path

import numpy as np
import pyarrow as pa

from workbench.errors import WorkbenchError
from workbench.io.options import ReadOptions
from workbench.io.parquet import first_batch, open_parquet, parquet_source
from workbench.io.reader_registry import reader_for
from workbench.io.reading import read_data
from workbench.table.table import Table

FIRST_ROWS = 200
# A smaller file opens whole in little more time than its first rows would take.
LARGE_TEXT_BYTES = 20_000_000
LARGE_PARQUET_CELLS = 2_500_000
# So does one that is wide and short, since most of its time goes to inferring types.
MANY_ROWS = 10_000
_HEAD_BYTES = 100_000


def first_rows(path: Path) -> Table | None:
    """Return None unless this is a large text or Parquet file whose start can be read by itself.

    Later rows may change the encoding or the types, and only reading them all reports an error.
    """
    with suppress(WorkbenchError, OSError, pa.ArrowException, UnicodeError):
        # What is taken from a pipe would be lost to the real reading.
        if path.is_file():
            with path.open("rb") as file:
                head = file.read(_HEAD_BYTES)
            kind = reader_for(head, path.name).id
            if kind == "parquet":
                return _of_parquet(path)
            size = path.stat().st_size
            is_long = size * head.count(b"\n") >= MANY_ROWS * len(head)
            if kind in ("text", "json") and size >= LARGE_TEXT_BYTES and is_long:
                return _of_text(head, path.name)
    return None


def _of_text(head: bytes, name: str) -> Table:
    # In UTF-16, a line feed has a second byte.
    end = head.rfind(b"\n") + 1 + head.startswith(codecs.BOM_UTF16_LE)
    table = read_data(head[:end], name, ReadOptions(), FIRST_ROWS).table
    # The head may end within a cell that has line breaks.
    cut = [row for each in table.remarks if each.kind == "unclosed_quote" for row in each.rows]
    return table.select(np.flatnonzero(table.rows.ids < max(cut))) if cut else table


def _of_parquet(path: Path) -> Table | None:
    # With a buffer, only the first pages of each column are read.
    with open_parquet(path, buffer_size=_HEAD_BYTES, pre_buffer=False) as file:
        rows = file.metadata.num_rows
        if rows < MANY_ROWS or rows * file.metadata.num_columns < LARGE_PARQUET_CELLS:
            return None
        return parquet_source(
            first_batch(file, FIRST_ROWS), path.name, ReadOptions(), 0, rows
        ).table
