"""The rows that were changed, and those that were removed, as listings."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.files.batches import in_batches
from workbench.history.difference import Difference
from workbench.history.history import History
from workbench.history.ledger import reason_for
from workbench.table.arrays import Array, joined, texts
from workbench.table.table import Table


@dataclass(frozen=True)
class RowList:
    rows: Table
    # Columns that go in front, along the rows.
    facts: dict[str, Array]

    @property
    def schema(self) -> pa.Schema:
        names = [*map(self.rows.free_name, self.facts), *self.rows.names]
        return pa.schema((name, pa.string()) for name in names)

    def __iter__(self) -> Iterator[pa.RecordBatch]:
        schema, every = self.schema, np.arange(len(self.rows))

        def batch(rows: slice) -> pa.RecordBatch:
            facts = [values[rows].cast(pa.string()) for values in self.facts.values()]
            cells = [column.text_at(every[rows]) for column in self.rows.columns]
            return pa.record_batch([*facts, *cells], schema=schema)

        return in_batches(self.rows, batch)


def changed_rows(history: History) -> RowList:
    """The result's rows that are new or differ from the source, and the columns that differ."""
    difference, table = Difference(history.source, history.table), history.table
    added = np.arange(len(table)) if difference.is_replacement else difference.rows_added
    # Each row points at its list of names, and few lists occur.
    lists, codes = texts(["", ", (new row)"]), np.zeros(len(table), np.int64)
    codes[added] = 1
    for cells in difference.changed:
        earlier, places = np.unique(codes[cells.after_positions], return_inverse=True)
        codes[cells.after_positions] = len(lists) + places
        lists = pa.concat_arrays([lists, joined(lists.take(earlier), f", {cells.after.name}")])
    positions = np.flatnonzero(codes)
    names = pa.DictionaryArray.from_arrays(codes[positions], pc.utf8_slice_codeunits(lists, 2))
    rows = table.select(positions)
    return RowList(rows, {"row": pa.array(rows.rows.ids), "changed": names})


def removed_rows(history: History) -> RowList:
    """The source's rows that are not in the result, as they came, and the step that took each."""
    source, reasons = history.source, [""]
    steps = np.zeros(len(source), np.int64)
    for number, (entry, difference) in enumerate(history.differences(history.current), start=1):
        ids = difference.before.rows.ids
        gone = source.rows.positions(
            ids if difference.is_replacement else ids[difference.rows_removed]
        )
        steps[gone[steps[gone] == 0]] = number
        reasons.append(reason_for(entry))
    positions = np.flatnonzero(steps)
    rows, steps = source.select(positions), steps[positions]
    why = pa.DictionaryArray.from_arrays(steps, texts(reasons))
    return RowList(rows, {"row": pa.array(rows.rows.ids), "step": pa.array(steps), "reason": why})
