"""Choosing each column's output type for the typed formats: Parquet, JSON and xlsx."""

from collections import defaultdict
from collections.abc import Callable

import pyarrow as pa
import pyarrow.compute as pc

from workbench import progress
from workbench.io.source import Source
from workbench.io.type_restoration import is_untouched
from workbench.table.arrays import NO_TEXT, Array, same
from workbench.table.column import Column
from workbench.table.keys import has_several_offsets
from workbench.table.table import Table
from workbench.table.typed import Typed, typed
from workbench.wording import counted, listed, quoted

# Returns the reason why a format cannot hold these values in their type, or "" if it can.
Objection = Callable[[Array], str]
# Returns a column's values as the source's lists, categories or the like, if a format has those.
Restorer = Callable[[Column, Array, Source], "Array | None"]
_UTC = pa.timestamp("us", "UTC")


def typed_columns(
    table: Table,
    source: Source,
    objection: Objection | None,
    keeps_offsets: bool = False,
    restore: Restorer | None = None,
) -> tuple[list[Array], list[str]]:
    """Return each column's distinct values in its output type, and notes for the user.

    A format that writes times as text `keeps_offsets`; the others need one zone for a column.
    """
    distinct: list[Array] = []
    by_reason: dict[str, list[str]] = defaultdict(list)
    units, in_utc, marks, marked_cells = [], [], dict[str, None](), 0
    for column in progress.track(table.columns):
        result = _declared_text(column, table, source) or typed(column)
        if restore and (values := restore(column, result.distinct, source)) is not None:
            result = Typed(values)
        elif (
            restore
            and _was_nested(column, source)
            and result.distinct.null_count < len(result.distinct)
        ):
            result = Typed(result.distinct, "the cells are not all lists or objects of one form")
        reason = objection(result.distinct) if objection else ""
        loses_offsets = column.cells.is_text and result.distinct.type == _UTC
        loses_offsets = loses_offsets and has_several_offsets(column)
        if reason or (loses_offsets and keeps_offsets):
            result = Typed(pc.if_else(result.distinct.is_valid(), column.distinct, NO_TEXT), reason)
        elif loses_offsets:
            in_utc.append(quoted(column.name))
        distinct.append(result.distinct)
        if result.kept_as_text:
            by_reason[result.kept_as_text].append(quoted(column.name))
        elif column.cells.is_text and column.meaning.type == "number" and column.meaning.unit:
            units.append(f"{quoted(column.name)} ({column.meaning.unit})")
        if column.meaning.missing:
            marked = column.distinct_missing & ~same(column.distinct_tidy, "")
            marks |= dict.fromkeys(map(quoted, column.distinct_tidy.filter(marked).to_pylist()))
            marked_cells += int(column.counts[marked].sum())
    notes = [
        f"{listed(names, 8)} went out as text: {reason}." for reason, names in by_reason.items()
    ]
    if units:
        notes.append(f"{listed(units, 8)} went out as numbers, without the unit in the cells.")
    if in_utc:
        notes.append(f"{listed(in_utc, 8)} went out in UTC, as the times have several offsets.")
    if marked_cells:
        notes.append(
            f"{counted(marked_cells, 'cell')} marked as missing ({listed(marks)}) went out empty."
        )
    return distinct, notes


def _was_nested(column: Column, source: Source) -> bool:
    known = source.schema.columns.get(column.id)
    return known is not None and known.json_kind == "nested" and column.meaning.type == "text"


def _declared_text(column: Column, table: Table, source: Source) -> Typed | None:
    """Keep what a typed file declared as text, until a step rewrites or retypes the column."""
    original = source.table.by_id.get(column.id)
    if column.id not in source.text_columns or original is None:
        return None
    # A DataFrame often holds as text what pandas could not read, and cleaning it is converting it.
    outlasts_edits = source.kind != "frame" and column.cells.shares_storage(original.cells)
    if column.meaning.type != original.meaning.type:
        return None
    if not outlasts_edits and not is_untouched(column, table, source):
        return None
    is_empty = same(column.distinct, "")
    gaps = column.distinct_missing & ~same(column.distinct_tidy, "")
    if not same(original.cells.values, "").any():
        gaps |= is_empty
    reason = "" if column.meaning.type == "text" else "that is what the source holds"
    return Typed(pc.if_else(gaps, NO_TEXT, column.cells.values), reason)
