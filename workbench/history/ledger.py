"""The ledger: a line per change. Applying its lines to the source, in order, gives the result.

The listings of changed and of removed rows give the same changes, a row at a time.
"""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench import progress
from workbench.compute.threads import map_row_batches
from workbench.history.difference import Difference
from workbench.history.history import History
from workbench.history.revision import Entry
from workbench.io.delimited.writer import csv_fields
from workbench.io.options import ReadOptions
from workbench.table.arrays import NO_TEXT, Array, Ints, among_sorted, joined, same, texts
from workbench.table.column import Column
from workbench.table.meaning import Meaning
from workbench.table.table import Rows, Table
from workbench.table.train_test import BOOKKEEPING_IDS

LEDGER_SCHEMA = pa.schema(
    {
        "step": pa.int64(),
        "action": pa.string(),
        "row": pa.int64(),
        "column": pa.string(),
        "before": pa.string(),
        "after": pa.string(),
        "reason": pa.string(),
    }
)
LINES_PER_BATCH = 100_000
# In the settings of an added column, this key says that it holds the split, the folds or the like.
BOOKKEEPING = "bookkeeping"

_READ = "The source was read with these options."
_REFITTED = "The split and the steps after it, as fitted for this fold."
GUARDED = "On export, an apostrophe keeps spreadsheets from running this as a formula."


def ledger_lines(
    history: History, reading: ReadOptions, exported: Table | None = None
) -> Iterator[pa.RecordBatch]:
    """Yield the lines. Any reading options are step 0, and any export's changes a last step."""
    revision, table = history.current, history.table
    yield from reading_lines(reading)
    for number, (entry, difference) in enumerate(history.differences(revision), start=1):
        progress.report(number / (len(revision.entries) + 1))
        yield from StepLines(number, reason_for(entry), difference)
    if exported is not None:
        yield from StepLines(len(revision.steps) + 1, GUARDED, Difference(table, exported))


def fold_ledger_lines(
    history: History, reading: ReadOptions, split: Entry, fold: Table
) -> Iterator[pa.RecordBatch]:
    """Yield a fold's lines, in which the split and the refitted steps after it are one step."""
    yield from reading_lines(reading)
    for number, (entry, difference) in enumerate(history.differences(history.current), start=1):
        if entry is split:
            yield from StepLines(number, _REFITTED, Difference(difference.before, fold))
            return
        yield from StepLines(number, reason_for(entry), difference)


def reading_lines(reading: ReadOptions) -> Iterator[pa.RecordBatch]:
    if options := reading.model_dump(mode="json", exclude_none=True):
        yield ledger_batch(0, _READ, "meaning_changed", after=_json(options))


def reason_for(entry: Entry) -> str:
    return entry.note or entry.reason or entry.step.describe()


class StepLines:
    """The lines of one step: columns first, then rows, then cells under their new names."""

    def __init__(self, number: int, reason: str, difference: Difference) -> None:
        self._number, self._reason, self._difference = number, reason, difference
        self._lines = partial(ledger_batch, number, reason)

    def __iter__(self) -> Iterator[pa.RecordBatch]:
        if self._difference.is_replacement:
            # The old table is gone as a whole, and the new one is built up from nothing.
            yield self._lines("table_replaced", after=self._difference.digest)
            nothing = Table((), Rows.numbered(0))
            yield from StepLines(
                self._number, self._reason, Difference(nothing, self._difference.after)
            )
            return
        yield from self._column_lines()
        yield from self._row_lines()
        yield from self._cell_lines()

    def _column_lines(self) -> Iterator[pa.RecordBatch]:
        difference = self._difference
        for column in difference.columns_removed:
            yield self._lines("column_removed", column=column.name)
        for old, new in difference.columns_kept:
            if old.name != new.name:
                yield self._lines("column_renamed", None, old.name, old.name, new.name)
        for old, new in difference.columns_kept:
            if old is not new and old.meaning != new.meaning:
                was, now = _contrast(old.meaning, new.meaning), _contrast(new.meaning, old.meaning)
                yield self._lines("meaning_changed", None, new.name, was, now)
        for column in difference.columns_added:
            settings = json.loads(_contrast(column.meaning, Meaning()))
            settings |= {BOOKKEEPING: column.id} if column.id in BOOKKEEPING_IDS else {}
            yield self._lines("column_added", column=column.name, after=_json(settings))
        # An added column goes last until a line says otherwise.
        after = difference.after
        kept = [after.by_id[c.id] for c in difference.before.columns if c.id in after.by_id]
        implied = [column.name for column in kept + difference.columns_added]
        if implied != after.names:
            yield self._lines("columns_reordered", None, None, _json(implied), _json(after.names))

    def _row_lines(self) -> Iterator[pa.RecordBatch]:
        difference = self._difference
        before, after = difference.before, difference.after
        for positions in _batches(difference.rows_removed):
            content = row_texts(before, positions)
            yield self._lines("row_removed", before.rows.ids[positions], before=content)
        for positions in _batches(difference.rows_added):
            yield self._lines("row_added", after.rows.ids[positions])
        if difference.rows_reordered or len(difference.rows_added):
            kept = np.delete(before.rows.ids, difference.rows_removed)
            implied = np.concatenate([kept, after.rows.ids[difference.rows_added]])
            for positions in _batches(np.flatnonzero(implied != after.rows.ids)):
                ids = implied[positions]
                yield move_lines(self._number, self._reason, ids, positions, after.rows.find(ids))

    def _cell_lines(self) -> Iterator[pa.RecordBatch]:
        difference = self._difference
        ids = difference.after.rows.ids
        for cells in difference.changed:
            pairs = zip(
                _batches(cells.before_positions), _batches(cells.after_positions), strict=True
            )
            for was, now in pairs:
                old, new = cells.before.text_at(was), cells.after.text_at(now)
                yield self._lines("changed", ids[now], cells.after.name, old, new)
        for _, column in difference.columns_kept:
            yield from self._new_cell_lines(column, difference.rows_added)
        for column in difference.columns_added:
            yield from self._new_cell_lines(column, np.arange(len(column)))

    def _new_cell_lines(self, column: Column, every: Ints) -> Iterator[pa.RecordBatch]:
        for positions in _batches(every):
            text = column.text_at(positions)
            filled = ~same(text, "")
            ids = self._difference.after.rows.ids[positions[filled]]
            yield self._lines("changed", ids, column.name, "", text.filter(filled))


def ledger_batch(
    step: int,
    reason: str,
    action: str,
    rows: Ints | None = None,
    column: str | None = None,
    before: Array | str | None = None,
    after: Array | str | None = None,
) -> pa.RecordBatch:
    """Make a line for each row, or a single line that is about no row."""
    count = 1 if rows is None else len(rows)
    words = (
        text if isinstance(text, pa.Array) else pa.repeat(NO_TEXT if text is None else text, count)
        for text in (column, before, after, reason)
    )
    row = pa.nulls(1, pa.int64()) if rows is None else rows
    arrays = [pa.repeat(step, count), pa.repeat(action, count), row, *words]
    return pa.record_batch(arrays, schema=LEDGER_SCHEMA)


def move_lines(step: int, reason: str, rows: Ints, was: Ints, now: Ints) -> pa.RecordBatch:
    """Make the lines for rows that change position. The ledger counts places from 1."""
    before, after = (pa.array(positions + 1).cast("string") for positions in (was, now))
    return ledger_batch(step, reason, "rows_reordered", rows, None, before, after)


def _batches(positions: Ints) -> Iterator[Ints]:
    for start in range(0, len(positions), LINES_PER_BATCH):
        progress.report()
        yield positions[start : start + LINES_PER_BATCH]


def row_texts(table: Table, positions: Ints) -> Array:
    fields = (csv_fields(column.text_at(positions)) for column in table.columns)
    return pc.binary_join_element_wise(*fields, ",")


def _contrast(meaning: Meaning, other: Meaning) -> str:
    return _json({name: value for name, value in meaning if value != getattr(other, name)})


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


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
