"""Building the steps that give particular cells particular values."""

from workbench.compute.chunking import as_strings
from workbench.engine.finding import Flagged
from workbench.engine.step import Step
from workbench.table.arrays import Array, Ints, to_mask
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.transform.edits import CorrectCells, ReplaceValues, SetMissing

# A step that lists more values than this is of no use to read or to edit.
MAX_OFFERED = 1_000


def value_mapping(column: Column, old: Array, new: Array) -> Step:
    mapping = dict(zip(as_strings(old), as_strings(new), strict=True))
    return ReplaceValues.model_construct(columns=(column.name,), mapping=mapping)


def emptying(column: Column, values: Array) -> Step | None:
    """Make the step that empties the cells with these values, or None if they are too many."""
    if not 0 < len(values) <= MAX_OFFERED:
        return None
    return SetMissing(columns=(column.name,), values=tuple(values.to_pylist()))


def corrected(
    table: Table, column: Column, positions: Ints, suggestions: Array, reasons: Array | None
) -> tuple[Flagged, tuple[Step, ...]]:
    """Flag these cells, and make the step that corrects those whose suggestion is not null."""
    rows = table.rows.ids[positions]
    known = to_mask(suggestions.is_valid())
    if not known.any():
        return Flagged(column.id, rows, reasons=reasons), ()
    step = CorrectCells.model_construct(
        column=column.name,
        rows=tuple(rows[known].tolist()),
        before=tuple(as_strings(column.text_at(positions[known]))),
        after=tuple(as_strings(suggestions.drop_null())),
    )
    return Flagged(column.id, rows, suggestions, reasons), (step,)
