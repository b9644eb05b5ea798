"""Inferring whether a column holds numbers, dates or text."""

import numpy as np
import pyarrow as pa

from workbench.table.arrays import Array, Ints, matches
from workbench.table.cells import Cells
from workbench.table.column_names import names_people
from workbench.table.inference.dates import are_dates, date_meaning
from workbench.table.inference.numbers import (
    are_codes,
    are_lists,
    are_named_codes,
    number_meaning,
    plain_number_meaning,
)
from workbench.table.inference.roles import with_role
from workbench.table.inference.sample import filled_sample, mostly
from workbench.table.inference.semantic_type import is_hinted, recognise
from workbench.table.meaning import DecimalMark, Meaning
from workbench.table.missing_markers import markers_in

# Dates are hard to mistake for anything else, and so are many numbers beside a few words.
CLEAR_TYPE_SHARE = 0.6
# Nothing but its column's name tells a shorter code from an amount.
_LONG_CODE, _GLANCE = 8, 15
_PLAIN_NUMBER = r"^-?\d+(\.\d+)?$"


def infer_meaning(name: str, cells: Cells, decimal: DecimalMark | None = ".") -> Meaning:
    text, counts = filled_sample(cells)
    if _is_typed_number(cells):
        meaning = Meaning(type="number")
    elif are_named_codes(name, text, counts) or are_lists(text):
        meaning = Meaning()
    elif decimal != "," and len(text) and matches(text, _PLAIN_NUMBER).all():
        meaning = Meaning() if are_codes(text, counts) else plain_number_meaning(cells, decimal)
    elif not mostly(matches(text, r"\d"), counts, CLEAR_TYPE_SHARE):
        meaning = Meaning()
    elif are_dates(text, counts, CLEAR_TYPE_SHARE):
        meaning = date_meaning(cells)
    else:
        meaning = number_meaning(cells, text, counts, decimal) or Meaning()
    is_code = meaning.type == "number" and _are_recognised_codes(name, text, counts)
    if is_code and cells.is_text:
        meaning = Meaning()
    marks = markers_in(cells, meaning.type)
    # Null is a surname too.
    marks = tuple(mark for mark in marks if mark != "Null" or not names_people(name))
    meaning = meaning.changed(missing=marks)
    if meaning.type == "text":
        text, counts = filled_sample(cells, meaning.missing)
    meaning = with_role(meaning, name, text, counts)
    return meaning.changed(attribute="nominal") if is_code else meaning


def _are_recognised_codes(name: str, text: Array, counts: Ints) -> bool:
    """Whether numbers are phones, postal codes or the like. Most are plainly amounts, being short
    or of many lengths."""
    some = text.take(np.argsort(-counts)[:_GLANCE]).to_pylist()
    widths = [len(value) for value in some if len(value) >= _LONG_CODE and "." not in value]
    is_long = 2 * max(map(widths.count, widths), default=0) > len(some)
    return (is_long or is_hinted(name)) and recognise(name, text, counts) is not None


def _is_typed_number(cells: Cells) -> bool:
    kinds = (pa.types.is_floating, pa.types.is_integer, pa.types.is_decimal)
    return any(is_kind(cells.type) for is_kind in kinds)
