"""The sentence that says which row a duplicate matches, in what, and where they differ."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench import progress
from workbench.compute.chunking import TEXTS_AT_ONCE, batches
from workbench.compute.excerpts import cut_short
from workbench.linkage.match_fields import is_identifying, is_surrogate
from workbench.table.arrays import Array, Ints, Mask, as_text, joined, texts
from workbench.table.column import Column
from workbench.table.table import Table

NAMED_COLUMNS = 3


def match_reasons(table: Table, positions: Ints, partners: Ints) -> Array:
    """Write a sentence for each row, which must differ from its partner in some column."""
    some = batches(len(positions), TEXTS_AT_ONCE)
    return pa.concat_arrays([_reasons(table, positions[batch], partners[batch]) for batch in some])


def _reasons(table: Table, positions: Ints, partners: Ints) -> Array:
    # Identifying columns are named first, and surrogate keys last.
    columns = sorted(
        table.columns, key=lambda column: (is_surrogate(column), not is_identifying(column))
    )
    agreeing, differing = _ColumnLists(len(positions)), _ColumnLists(len(positions))
    shown = np.full(len(positions), -1)
    for index, column in enumerate(columns):
        progress.report()
        ours, theirs = column.codes[positions], column.codes[partners]
        agreeing.add(index, (ours == theirs) & ~column.distinct_missing[ours])
        differing.add(index, (ours != theirs) & (shown >= 0))
        shown[(ours != theirs) & (shown < 0)] = index
    names = texts([column.name for column in columns])
    here, there = (_quoted(columns, shown, rows) for rows in (positions, partners))
    own, other = (as_text(pa.array(table.rows.ids[rows])) for rows in (positions, partners))
    return joined(
        "Matches row ",
        other,
        joined(" in ", agreeing.listed(names)).fill_null(" closely"),
        joined(", but ", names.take(shown), " is ", here, " in row ", own),
        joined(" and ", there, " in row ", other),
        joined(", and they also differ in ", differing.listed(names)).fill_null(""),
        ".",
    )


class _ColumnLists:
    """Collects for each row the first few columns that are added, and counts them all."""

    def __init__(self, size: int) -> None:
        self._first = np.zeros((NAMED_COLUMNS, size), np.int32)
        self._count = np.zeros(size, np.int32)

    def add(self, index: int, where: Mask) -> None:
        rows = np.flatnonzero(where & (self._count < NAMED_COLUMNS))
        self._first[self._count[rows], rows] = index
        self._count += where

    def listed(self, names: Array) -> Array:
        """Join each row's names as `wording.listed` does, giving null where there are none."""
        first, second, third = (names.take(line) for line in self._first)
        more = joined(as_text(pa.array(self._count - 2)), " more")
        last = pc.if_else(self._count > NAMED_COLUMNS, more, third)
        choices = first, joined(first, " and ", second), joined(first, ", ", second, " and ", last)
        choice = pa.array(self._count.clip(1, NAMED_COLUMNS) - 1, mask=self._count == 0)
        return pc.choose(choice, *choices)


def _quoted(columns: list[Column], places: Ints, rows: Ints) -> Array:
    order = np.argsort(places, kind="stable")
    parts = [columns[index].text_at(rows[places == index]) for index in np.unique(places)]
    progress.report()
    text = pa.concat_arrays([texts([]), *parts]).take(np.argsort(order))
    text = cut_short(text)
    return pc.if_else(pc.equal(text, ""), "empty", joined("“", text, "”"))
