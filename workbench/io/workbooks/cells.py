"""Transposing a sheet's rows into columns, with only a batch held as Python objects."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench import progress
from workbench.io.cell_values import OBJECTS_AT_ONCE, chunks_by_type
from workbench.io.type_unification import Values, concat_chunks, whole_if_possible
from workbench.table.arrays import NO_TEXT, Array, Floats

_CELLS_AT_ONCE = 100_000


def sheet_columns(rows: Iterator[Sequence[Any]], height: int, width: int) -> list[Values]:
    """Read the next `height` rows, each of which has `width` cells, as columns."""
    columns: list[list[Values]] = [[] for _ in range(width)]
    at_once = min(OBJECTS_AT_ONCE, max(500, _CELLS_AT_ONCE // max(1, width)))
    for start in progress.track(range(0, height, at_once)):
        batch = list(islice(rows, min(at_once, height - start)))
        for pieces, cells in zip(columns, zip(*batch, strict=True), strict=True):
            pieces += chunks_by_type(cells, start)
    return [_column(pieces) for pieces in columns]


def round_significant(numbers: Floats, digits: int) -> Floats:
    """Round to so many significant digits. This is exact from about 1e-8 to 1e15."""
    with np.errstate(all="ignore"):
        scale = 10 ** (digits - 1 - np.floor(np.log10(abs(numbers))))
        return np.where(np.isfinite(scale), np.rint(numbers * scale) / scale, numbers)


def _column(pieces: list[Values]) -> Values:
    progress.report()
    if any(piece.is_filled and not piece.is_declared_text for piece in pieces):
        # A formula that shows nothing gives "", which does not make its numbers text.
        pieces = [replace(piece, cells=_without_empty(piece.cells)) for piece in pieces]
    return whole_if_possible(concat_chunks(pieces))


def _without_empty(cells: Array) -> Array:
    return pc.if_else(pc.equal(cells, ""), NO_TEXT, cells) if cells.type == pa.string() else cells
