"""Typed views of a table, for pandas and for file formats that have types."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from workbench.table.arrays import NO_TEXT, Array, Floats, Mask, matches, same, to_mask
from workbench.table.column import Column
from workbench.table.keys import time_zone
from workbench.table.table import Table
from workbench.wording import counted, quoted


@dataclass(frozen=True)
class Typed:
    """A column's distinct values in their real type, with nulls for missing ones."""

    distinct: Array
    # The reason why numbers or dates stay text, where converting would blank or guess something.
    kept_as_text: str = ""


def typed(column: Column) -> Typed:
    if not column.cells.is_text:
        return Typed(pc.if_else(column.distinct_missing, None, column.cells.values))
    text = column.distinct_or_null
    if column.meaning.type == "text":
        return Typed(text)
    converted = _numbers(column) if column.meaning.type == "number" else _dates(column)
    return Typed(text, converted) if isinstance(converted, str) else Typed(converted)


def _numbers(column: Column) -> Array | str:
    if column.meaning.decimal is None:
        return "its marks could be decimal marks or thousands marks"
    plain = pc.if_else(column.distinct_missing, NO_TEXT, column.number_parts.plain)
    unfit = np.isnan(column.distinct_numbers) | matches(plain, r"^0\d")
    if fault := _unfit(column, unfit, "will not convert to a number"):
        return fault
    if matches(plain, r"^-?\d{1,18}$").sum() == len(plain) - plain.null_count:
        return pc.cast(plain, pa.int64())
    too_long = matches(plain, r"^-?\d{16,}$|^[^eE]*[1-9](\.?\d){16,}\.?[1-9]")
    too_long |= np.isinf(column.distinct_numbers) & matches(plain, r"\d")
    too_long |= _are_rounded(plain, column.distinct_numbers, ~too_long)
    fault = _unfit(column, too_long, "would lose digits as a number")
    return fault or pa.array(column.distinct_numbers, from_pandas=True)


def _are_rounded(plain: Array, numbers: Floats, among: Mask) -> Mask:
    """Mark the numbers that a float rounds: some of 16 or 17 digits, and all the tiniest."""
    is_long = to_mask(pc.greater(pc.binary_length(plain), 16))
    rounded = among & (is_long | (np.abs(numbers) < 1e-300))
    written, numbers = plain.filter(rounded), numbers[rounded]
    digits = significant_digits(written)
    differ = ~same(digits, significant_digits(pa.array(numbers).cast(pa.string())))
    pairs = zip(digits.filter(differ).to_pylist(), numbers[differ].tolist(), strict=True)
    differ[differ] = [
        not f"{abs(number):.{max(0, len(given) - 1)}e}".replace(".", "").startswith(given)
        for given, number in pairs
    ]
    rounded[rounded] = differ
    return rounded


def significant_digits(numbers: Array) -> Array:
    """Return the significant digits of numbers written plainly or with an exponent."""
    mantissas = pc.list_element(pc.split_pattern(pc.ascii_lower(numbers), "e"), 0)
    return pc.ascii_trim(pc.replace_substring(mantissas, ".", ""), "+-0")


def _dates(column: Column) -> Array | str:
    parts, filled = column.date_parts, ~column.distinct_missing
    if parts.ambiguous.any():
        return "its day order is not settled"
    if fault := _unfit(column, ~parts.is_date, "will not convert to a date"):
        return fault
    if fault := _unfit(column, parts.no_century, "would need the century guessed"):
        return fault
    if fault := _unfit(column, matches(parts.clock, r"\.\d{6}\d*[1-9]"), "would lose digits"):
        return fault
    moments = pa.array(column.distinct_moments, from_pandas=True)
    if same(parts.clock, "")[filled].all():
        return moments.cast(pa.date32())
    if not parts.zoned.any():
        return moments
    if not parts.zoned[filled].all():
        return "only some of its times have an offset"
    return moments.cast(pa.timestamp("us", time_zone(parts.utc_offset[filled])))


def _unfit(column: Column, unfit: Mask, fault: str) -> str:
    unfit = unfit & ~column.distinct_missing
    if not unfit.any():
        return ""
    example = quoted(column.distinct[int(unfit.argmax())].as_py())
    return f"{counted(int(column.counts[unfit].sum()), 'cell')} {fault}, such as {example}"


def to_pandas(table: Table, text: bool = False) -> pd.DataFrame:
    """Convert to a DataFrame of typed values or, with `text`, of each cell's exact text."""
    series = {
        c.name: as_series((c.distinct if text else typed(c).distinct).take(c.codes))
        for c in table.columns
    }
    return pd.DataFrame(series, index=pd.RangeIndex(len(table)), copy=False)


def as_series(values: Array) -> pd.Series:
    # Whole numbers beside a gap must not turn into floats, which would round long ones.
    mapper = _nullable_type if values.null_count and pa.types.is_primitive(values.type) else None
    series: pd.Series = values.to_pandas(date_as_object=False, types_mapper=mapper)
    return series


def _nullable_type(kind: pa.DataType) -> object:
    if pa.types.is_integer(kind):
        return pd.UInt64Dtype() if kind == pa.uint64() else pd.Int64Dtype()
    return pd.BooleanDtype() if pa.types.is_boolean(kind) else None
