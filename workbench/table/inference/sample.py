"""The sample of a column's values that inference goes by."""

import numpy as np
import pyarrow.compute as pc

from workbench.table.arrays import Array, Ints, Mask, among
from workbench.table.cells import Cells
from workbench.table.missing_markers import ALL_MARKERS
from workbench.table.text import tidied

# The type is judged on this many rows from all over the table; conventions on every row.
SAMPLE_ROWS = 5_000
TYPE_SHARE = 0.85


def sample_values(cells: Cells) -> tuple[Array, Ints]:
    """Give the tidy distinct values and their counts, in all rows or in a fixed sample of them."""
    return cells.cached("sample", lambda: _sampled(cells))


def _sampled(cells: Cells) -> tuple[Array, Ints]:
    if len(cells.values) > SAMPLE_ROWS:
        positions = np.random.default_rng(0).integers(0, len(cells), SAMPLE_ROWS)
        cells = Cells.of(cells.text_at(np.unique(positions)))
    if (text := tidied(cells.text)).equals(cells.values):
        return text, cells.counts
    tidy = Cells.of(text)
    return tidy.values, np.bincount(tidy.codes, cells.counts, len(tidy.values)).astype(np.int64)


def filled_sample(cells: Cells, marks: tuple[str, ...] = ALL_MARKERS) -> tuple[Array, Ints]:
    return cells.cached(("filled sample", marks), lambda: _without(marks, *sample_values(cells)))


def _without(marks: tuple[str, ...], text: Array, counts: Ints) -> tuple[Array, Ints]:
    filled = ~among(pc.utf8_lower(text), ("", *map(str.lower, marks)))
    return (text, counts) if filled.all() else (text.filter(filled), counts[filled])


def mostly(fits: Mask, counts: Ints, share: float = TYPE_SHARE) -> bool:
    total, misfits = counts.sum(), counts[~fits].sum()
    return bool(total and misfits <= max((1 - share) * total, total >= 4))


def commonest_text(text: Array, counts: Ints) -> str:
    if not counts.any():
        return ""
    cells = Cells.of(text)
    return str(cells.text[int(np.bincount(cells.codes, counts).argmax())].as_py())
