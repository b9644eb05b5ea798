"""Comparison keys, under which values are equal although their text differs.

They cover Unicode normalisation, an instant written with another offset, and a number or a date in
another format.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.table.arrays import (
    Array,
    Ints,
    Mask,
    Moments,
    joined,
    matches,
    may_hold,
    overlaid,
    texts,
    to_mask,
)
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.dates import ParsedDates
from workbench.table.text import case_folded, composed


def index_among(text: Array, names: Sequence[str] | Array) -> Array:
    """Return each value's index in `names` under NFC, or null. An exact match wins."""
    known = texts(names)
    exact, keys = pc.index_in(text, known), (composed(text), composed(known))
    return exact if keys[0] is text and keys[1] is known else pc.coalesce(exact, pc.index_in(*keys))


def is_among(text: Array, names: Sequence[str] | Array) -> Mask:
    return to_mask(index_among(text, names).is_valid())


def caseless_keys(text: Array) -> Array:
    """Make keys that ignore letter case. KIRIKKALE equals Kırıkkale, but sık is not sik."""
    loose = case_folded(text)
    if not (dotless := to_mask(pc.match_substring(text, "ı"))).any():
        return loose
    # Folding makes all of the i's one, so a stand-in keeps the dotless one apart.
    keys = case_folded(pc.replace_substring(text, "ı", "\ufdd0"))
    open_ended = to_mask(pc.match_substring(composed(text), "I"))
    turkish = keys.filter(dotless).take(pc.index_in(loose, loose.filter(dotless)))
    is_settled = pc.is_in(keys, keys.filter(~open_ended))
    return pc.if_else(is_settled, keys, pc.coalesce(turkish, keys))


def zoned_values(column: Column) -> Mask:
    """Mark the distinct values that are dates with an offset from UTC."""
    text = column.distinct
    # Parsing costs far more than these tests, which rule out most columns.
    if column.meaning.type == "date" and may_hold(text, b":") and matches(text, ":.*[-+ZT]").any():
        return column.date_parts.zoned & column.date_parts.is_date
    return np.zeros(len(text), bool)


def has_several_offsets(column: Column) -> bool:
    zoned = zoned_values(column)
    return bool(zoned.any() and np.ptp(column.date_parts.utc_offset[zoned]))


def written_offset(minutes: int) -> str:
    return f"{'-' if minutes < 0 else '+'}{abs(minutes) // 60:02}:{abs(minutes) % 60:02}"


def time_zone(offsets: Ints) -> str:
    """Choose a zone for these offsets in microseconds: the one that they share, or else UTC."""
    is_shared = len(offsets) and offsets[0] and (offsets == offsets[0]).all()
    return written_offset(int(offsets[0]) // 60_000_000) if is_shared else "UTC"


def clock_moments(column: Column) -> Moments:
    """Return each distinct value's local day and time as written, ignoring its offset."""
    moments, kind = column.distinct_moments, column.cells.type
    if pa.types.is_timestamp(kind) and not kind.tz:
        return moments
    return np.asarray(moments + column.date_parts.utc_offset.astype("timedelta64[us]"))


def comparable_moments(column: Column, limit: ParsedDates) -> tuple[Moments, np.datetime64]:
    """Return the distinct values and a limit, in forms that can be compared.

    A limit with an offset is an instant, one without is compared with local times, and one without
    a time covers its whole day.
    """
    if limit.zoned[0]:
        return column.distinct_moments, limit.moments[0]
    if limit.clock[0].as_py():
        return clock_moments(column), limit.moments[0]
    return clock_moments(column).astype("datetime64[D]"), limit.days[0]


def as_keys(column: Column, text: Array) -> Array:
    """Normalise `text`, which has an entry per distinct value, to NFC and its instants to UTC."""
    keys = composed(text)
    if not (zoned := zoned_values(column)).any():
        return keys
    return overlaid(keys, zoned, joined(written_moments(column).filter(zoned), "Z"))


def written_moments(column: Column) -> Array:
    """Write each distinct date canonically, in UTC if it has an offset; null for other values."""
    text = pa.array(column.distinct_moments, from_pandas=True).cast(pa.string())
    # A moment holds microseconds, and times may differ in later digits.
    if not (finer := matches(column.distinct, r":\d\d\.\d{6}0*[1-9]")).any():
        return text
    digits = pc.extract_regex(column.distinct.filter(finer), r":\d\d\.\d{6}(?P<rest>\d*[1-9])")
    return overlaid(text, finer, joined(text.filter(finer), digits.field("rest")))


def value_keys(column: Column) -> Array:
    """Make a key for each distinct value: trimmed, and with numbers and dates in one format."""
    text, kind = column.distinct_tidy, column.meaning.type
    if kind == "text":
        return text
    if kind == "date":
        return pc.coalesce(written_moments(column), text)
    if not (odd := matches(text, r"\D|^0")).any():
        return text
    # Numbers are compared by their digits, since floats would confuse long ids.
    parts = column.number_parts
    digits = pc.replace_substring_regex(parts.plain, r"^(-?\d*)(?:\.0*|(\.\d*?[1-9])0+)$", r"\1\2")
    digits = pc.replace_substring_regex(digits, r"^(-?)0+(\d)", r"\1\2")
    spellings, spelt = parts.units
    return pc.if_else(odd, pc.coalesce(joined(digits, texts(spellings).take(spelt)), text), text)


def by_value(column: Column) -> Column:
    """Do as `with_equal_merged`, and also merge the different formats of one number or date."""

    def merged() -> Cells | None:
        is_date = column.meaning.type == "date"
        values = np.sort(column.distinct_moments if is_date else column.distinct_numbers)
        # Sorting costs far less than making keys, and rules out most columns.
        if not (values[1:] == values[:-1]).any():
            return None
        return merged_by(column.cells, as_keys(column, value_keys(column)))

    if column.cells.is_text and column.meaning.type != "text":
        cells = column.cells.cached(("by value", column.meaning), merged)
        if cells is not None:
            return column.with_cells(cells)
    return with_equal_merged(column)


def with_equal_merged(column: Column) -> Column:
    """Merge values that differ only in Unicode form or UTC offset into the first of them."""
    if not column.cells.is_text:
        return column
    cells = column.cells.cached(
        ("unified", column.meaning),
        lambda: merged_by(column.cells, as_keys(column, column.distinct)),
    )
    return column if cells is None else column.with_cells(cells)


def merged_by(cells: Cells, keys: Array) -> Cells | None:
    """Replace values that share a key with the first of them, or return None if none do."""
    if keys is cells.text or len((sets := Cells.of(keys)).values) == len(keys):
        return None
    codes, first = sets.codes[cells.codes], np.full(len(sets.values), len(cells))
    np.minimum.at(first, codes, np.arange(len(cells)))
    return Cells.from_codes(codes, cells.values.take(cells.codes[first]))
