"""Stable ids for the rows that steps create, and helpers that gather and repeat rows.

A step gives each new row the negative of a key, and the history turns that into an id. A key
depends only on where the row came from, so editing an earlier step cannot hand the id to another
record.
"""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench import progress
from workbench.errors import WorkbenchError
from workbench.table.arrays import Array, Floats, Ints, concatenated_bytes, in_slices
from workbench.table.cells import Cells
from workbench.table.table import Rows, Table

# Ids stay below 2**53, and so exact in any tool, for the first 9,000 steps.
KEYS_PER_STEP = 10**12
MAX_ROWS = 20_000_000
# Hashing takes several numbers for each byte of text.
_HASHED_AT_ONCE = 5_000


def row_keys(*origins: Ints) -> Ints:
    """Hash each combination of origins, such as a parent's id and a copy number, to a new key."""
    mixed = np.zeros(len(origins[0]), np.uint64)
    for origin in origins:
        mixed = _splitmix(mixed + origin.astype(np.uint64))
    while True:
        keys = (mixed % np.uint64(KEYS_PER_STEP - 1)).astype(np.int64) + 1
        repeated = np.ones(len(keys), bool)
        repeated[np.unique(keys, return_index=True)[1]] = False
        if not repeated.any():
            return keys
        mixed[repeated] = _splitmix(mixed[repeated] + np.flatnonzero(repeated).astype(np.uint64))


def random_numbers(ids: Ints, seed: int) -> Floats:
    """Give each row a number from 0 to 1 that depends only on its id and the seed."""
    return np.asarray(_splitmix(_splitmix(ids.astype(np.uint64)) + np.uint64(seed)) / 2.0**64)


def with_row_ids(table: Table, step_id: int) -> Table:
    ids = table.rows.ids
    if not len(ids) or ids.min() > 0:
        return table
    return replace(table, rows=Rows(np.where(ids < 0, step_id * KEYS_PER_STEP - ids, ids)))


def row_label(row_id: int) -> str:
    """Label a row: its number in the source, `+12` for row 12 of an added table, or `new`.
    In a diff, `−12` is row 12 of the other table."""
    if row_id < 0:
        return "−" + row_label(-row_id)
    step, key = divmod(row_id, KEYS_PER_STEP)
    return str(key) if not step else f"+{key}" if key < 10**8 else "new"


def gather_rows(table: Table, positions: Ints, ids: Ints) -> Table:
    """Take rows by position, repeats allowed, and give them these ids. -1 gives an empty row."""
    columns = (c.with_cells(gather_cells(c.cells, positions)) for c in table.columns)
    return replace(table, columns=tuple(columns), rows=Rows(ids))


def gather_cells(cells: Cells, positions: Ints) -> Cells:
    progress.report()
    present = positions >= 0
    if len(positions) < len(cells.values) or not present.any():
        values = cells.values.take(pa.array(cells.codes).take(pa.array(positions, mask=~present)))
        return Cells.of(values.fill_null("") if cells.is_text else values)
    codes, values = cells.codes[positions], cells.values
    if present.all():
        return Cells.among_distinct(codes, values)
    empty = pa.array([""]) if cells.is_text else pa.nulls(1, values.type)
    codes[~present], values = len(values), pa.concat_arrays([values, empty])
    return Cells.from_codes(codes, values)


def repeat_rows(table: Table, parents: Ints, origins: Ints) -> Table:
    """Repeat rows as the ascending `parents` say, with an empty row for -1.

    A row's first copy keeps its id, and `origins` tells the other copies apart.
    """
    is_further = (np.diff(parents, prepend=-1) == 0) | (parents < 0)
    if not is_further.any():
        return table if len(parents) == len(table) else table.select(parents)
    ids = np.append(table.rows.ids, [0])[parents]
    ids[is_further] = -row_keys(ids[is_further], origins[is_further])
    return gather_rows(table, parents, ids)


def check_row_count(count: int) -> None:
    if count > MAX_ROWS:
        raise WorkbenchError(f"That would make {count:,} rows; a step may make {MAX_ROWS:,}.")


def text_origins(text: Array) -> Ints:
    """Hash each value's text to a number, for use in `row_keys`."""
    pieces = in_slices(text, _HASHED_AT_ONCE)
    return np.concatenate([np.empty(0, np.int64), *map(_hashed, pieces)])


def _hashed(text: Array) -> Ints:
    progress.report()
    lengths = np.asarray(pc.binary_length(text), np.int64)
    ends = np.cumsum(lengths)
    content = np.frombuffer(concatenated_bytes(text), np.uint8)
    places = np.arange(len(content)) - np.repeat(ends - lengths, lengths)
    sums = np.cumsum(_splitmix((places << 8 | content).view(np.uint64)))
    return np.asarray(np.diff(np.append(np.uint64(0), sums)[np.append([0], ends)]).view(np.int64))


def concat_cells(top: Cells, bottom: Cells) -> Cells:
    """Concatenate two columns' cells. If their types differ, the result is text."""
    alike = top.type == bottom.type
    values = pa.concat_arrays([cells.values if alike else cells.text for cells in (top, bottom)])
    return Cells.from_codes(np.concatenate([top.codes, bottom.codes + len(top.values)]), values)


def _splitmix(bits: np.ndarray) -> np.ndarray:
    """Mix bits with the finaliser of SplitMix64."""
    bits = bits + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits = (bits ^ (bits >> np.uint64(shift))) * np.uint64(factor)
    return np.asarray(bits ^ (bits >> np.uint64(31)))
