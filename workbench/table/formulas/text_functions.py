"""The functions of formulas that cut and rewrite text. A piece that is not there is null."""

import re
from typing import cast, get_args

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.errors import WorkbenchError
from workbench.table.arrays import NO_TEXT, Array
from workbench.table.dates import parse_dates, write_days
from workbench.table.meaning import DateOrder
from workbench.table.search import as_pattern, captured, checked_replacement, replaced
from workbench.table.text import composed
from workbench.table.unicode_patterns import escaped

_WIDEST = 1_000


def part(text: Array, separator: str, number: int) -> Array:
    if not number:
        raise WorkbenchError("Parts count from 1, or from -1 at the end.")
    pieces = pc.split_pattern(composed(text).fill_null(""), _needed(separator))
    offsets = pieces.offsets.to_numpy()
    places = offsets[:-1] + number - 1 if number > 0 else offsets[1:] + number
    absent = (np.diff(offsets) < abs(number)) | np.asarray(text.is_null())
    return pieces.values.take(pa.array(places, mask=absent))


def after(text: Array, separator: str) -> Array:
    return extract(text, f"(?s){escaped(_needed(separator))}(.*)")


def before_last(text: Array, separator: str) -> Array:
    return extract(text, f"(?s)^(.*){escaped(_needed(separator))}")


def left(text: Array, count: int) -> Array:
    return pc.utf8_slice_codeunits(composed(text), 0, count)


def right(text: Array, count: int) -> Array:
    return pc.utf8_slice_codeunits(composed(text), -count) if count else left(text, 0)


def extract(text: Array, pattern: str) -> Array:
    return captured(text, pattern)[0]


def replace(text: Array, old: str, new: str, edge: str = "") -> Array:
    pattern = edge + as_pattern(_needed(old), is_pattern=False) + edge
    result = replaced(text.fill_null(""), pattern, checked_replacement(pattern, new, False))
    return pc.if_else(text.is_valid(), result, NO_TEXT)


def pad(text: Array, width: int) -> Array:
    if not 0 <= width <= _WIDEST:
        raise WorkbenchError(f"A width must be between 0 and {_WIDEST:,}.")
    return pc.utf8_lpad(text, width, "0")


def format_date(dates: Array, date_format: str) -> Array:
    if not re.search("YY|M|D", date_format):
        raise WorkbenchError('Write the format of a date with D, M and Y, as in "D MMM YYYY".')
    days = dates.to_numpy(zero_copy_only=False)
    return pc.if_else(dates.is_valid(), write_days(days, date_format), NO_TEXT)


def is_date(text: Array, order: str) -> Array:
    if order not in get_args(DateOrder):
        raise WorkbenchError('The order of a date is "dmy" or "mdy".')
    found = parse_dates(text.fill_null(""), cast(DateOrder, order)).is_date
    return pa.array(found, mask=np.asarray(text.is_null()))


def _needed(text: str) -> str:
    if not text:
        raise WorkbenchError("The text to look for cannot be empty.")
    return str(composed(pa.array([text]))[0].as_py())
