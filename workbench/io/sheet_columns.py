"""Turning a raw grid of cells into named columns, without the empty rows and columns."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.errors import WorkbenchError
from workbench.io import limits
from workbench.io.table_builder import build_table
from workbench.table.arrays import Array, Chunks, Ints, Mask, take_rows, to_mask
from workbench.table.meaning import DecimalMark
from workbench.table.table import Table
from workbench.wording import counted


@dataclass(frozen=True)
class NamedColumns:
    columns: dict[str, Chunks]
    # `rows` and `places` are the positions of the rows and the columns that were kept.
    rows: Ints
    places: list[int]
    account: list[str]


def tidy_grid(
    header: Sequence[str] | None, columns: Sequence[Chunks], empty_rows: Mask
) -> NamedColumns:
    """Name the columns, and drop the empty rows and any column with neither name nor value."""
    written = [*(header or ()), *[""] * len(columns)][: len(columns)]
    places = [
        place
        for place, (name, cells) in enumerate(zip(written, columns, strict=True))
        if name.strip() or not blank(cells[:100]).all() or not blank(cells).all()
    ]
    rows = np.flatnonzero(~empty_rows)
    names, account = column_names([written[place].strip() for place in places])
    if header is None:
        account = []
    if padded := sum(written[place] != written[place].strip() for place in places):
        account.append(f"spaces around {counted(padded, 'column name')} dropped")
    if dropped := len(columns) - len(places):
        account.append(f"{counted(dropped, 'empty column')} skipped")
    kept = take_rows([columns[place] for place in places], rows)
    return NamedColumns(dict(zip(names, kept, strict=True)), rows, places, account)


def column_names(written: Sequence[str]) -> tuple[list[str], list[str]]:
    """Make the names unique and non-empty. Also return phrases that describe the changes."""
    reserved, names = set(written), dict[str, None]()
    last_suffix: Counter[str] = Counter()
    for number, given in enumerate(written, start=1):
        name = stem = given or f"column_{number}"
        while name in names or (name != given and name in reserved):
            last_suffix[stem] += 1
            name = f"{stem}_{last_suffix[stem] + 1}"
        names[name] = None
    changed = [given for given, name in zip(written, names, strict=True) if given != name]
    account = []
    if unnamed := changed.count(""):
        account.append(f"{counted(unnamed, 'unnamed column')} numbered")
    if repeated := len(changed) - unnamed:
        account.append(f"{counted(repeated, 'repeated column name')} numbered")
    return list(names), account


def blank(cells: Array | Chunks) -> Mask:
    if cells.type != pa.string():
        return to_mask(cells.is_null())
    return ~to_mask(pc.and_not(pc.not_equal(cells, ""), pc.utf8_is_space(cells)))


def blank_rows(columns: Sequence[Chunks]) -> Mask:
    found = blank(columns[0])
    for cells in columns[1:]:
        if not found.any():
            break
        found[found] = blank(cells.filter(found))
    return found


def table_within_limits(columns: dict[str, Array], decimal: DecimalMark | None) -> Table:
    """Build the table and infer its column types, unless it exceeds the size limits."""
    if not columns:
        raise WorkbenchError("it holds no table.")
    limits.check_shape(len(next(iter(columns.values()))), len(columns), memory_per_cell=4)
    for cells in columns.values():
        may_be_long = cells.type == pa.string() and cells.nbytes > limits.LONGEST_CELL
        if may_be_long and (pc.max(pc.binary_length(cells)).as_py() or 0) > limits.LONGEST_CELL:
            raise limits.cell_too_long()
    try:
        return build_table(columns, decimal)
    except pa.ArrowCapacityError as error:
        raise WorkbenchError("a column's different values come to more than 2 GB.") from error
