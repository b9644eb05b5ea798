"""Building the findings that give particular cells particular values."""

import pyarrow as pa
import pyarrow.compute as pc

from workbench.checks.finding import Flagged
from workbench.steps.edits import CorrectCells
from workbench.steps.step import Step
from workbench.table.arrays import Array, Ints, to_mask
from workbench.table.column import Column
from workbench.table.table import Table


def corrected(
    table: Table, column: Column, positions: Ints, suggestions: Array, reasons: Array | None
) -> tuple[Flagged, tuple[Step, ...]]:
    """The flagged cells, and the fix for those whose suggestion is not null."""
    rows = table.rows.ids[positions]
    known = to_mask(suggestions.is_valid())
    if not known.any():
        return Flagged(column.id, rows, reasons=reasons), ()
    step = CorrectCells.model_construct(
        column=column.name,
        rows=tuple(rows[known].tolist()),
        before=tuple(column.text_at(positions[known]).to_pylist()),
        after=tuple(suggestions.drop_null().to_pylist()),
    )
    return Flagged(column.id, rows, suggestions, reasons), (step,)


def shown(text: Array, longest: int = 60) -> Array:
    """Cells' text for use in a sentence."""
    cut = pc.binary_join_element_wise(pc.utf8_slice_codeunits(text, 0, longest - 1), "…", "")
    return pc.if_else(pc.greater(pc.utf8_length(text), longest), cut, text).cast(pa.string())
