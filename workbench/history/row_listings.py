"""The rows that were changed, and those that were removed, as listings."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.compute.threads import map_row_batches
from workbench.history.difference import Difference
from workbench.history.history import History
from workbench.history.ledger import reason_for
from workbench.table.arrays import Array, among_sorted, joined, texts
from workbench.table.table import Table


@dataclass(frozen=True)
class RowListing:
    rows: Table
    # The leading columns, each as a function that gives its values for a slice of the rows.
    facts: dict[str, Callable[[slice], Array]]

    @property
    def schema(self) -> pa.Schema:
        names = [*map(self.rows.free_name, self.facts), *self.rows.names]
        return pa.schema((name, pa.string()) for name in names)

    def __iter__(self) -> Iterator[pa.RecordBatch]:
        schema, every = self.schema, np.arange(len(self.rows))

        def batch(rows: slice) -> pa.RecordBatch:
            facts = [values(rows).cast(pa.string()) for values in self.facts.values()]
            cells = [column.text_at(every[rows]) for column in self.rows.columns]
            return pa.record_batch([*facts, *cells], schema=schema)

        return map_row_batches(self.rows, batch)


def changed_rows(history: History) -> RowListing:
    """List the result's rows that are new or changed, each with the columns that differ."""
    difference, table = Difference(history.source, history.table), history.table
    added = np.arange(len(table)) if difference.is_replacement else difference.rows_added
    marked = [
        ("(new row)", added),
        *((c.after.name, c.after_positions) for c in difference.changed),
    ]
    is_listed = np.zeros(len(table), bool)
    for _, positions in marked:
        is_listed[positions] = True
    listed = np.flatnonzero(is_listed)

    def names(rows: slice) -> Array:
        some = listed[rows]
        parts = (pc.if_else(among_sorted(some, at), f", {name}", "") for name, at in marked)
        return pc.utf8_slice_codeunits(joined(*parts), 2)

    rows = table.select(listed)
    return RowListing(rows, {"row": pa.array(rows.rows.ids).__getitem__, "changed": names})


def removed_rows(history: History) -> RowListing:
    """List the source's rows that are not in the result, with the step that removed each."""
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
    facts = {"row": pa.array(rows.rows.ids), "step": pa.array(steps), "reason": why}
    return RowListing(rows, {name: values.__getitem__ for name, values in facts.items()})
