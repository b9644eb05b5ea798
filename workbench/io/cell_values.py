"""Conversion of arbitrary Python and Arrow values to the types that cells can store."""

import datetime as dt
import decimal
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from types import NoneType
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench import progress
from workbench.errors import WorkbenchError
from workbench.io.json_text import LongNumber, json_text
from workbench.io.type_unification import Values, concat_chunks
from workbench.table.arrays import Array, Chunks, as_text, chunked, in_slices, joined, matches
from workbench.wording import quoted

# No other thread runs while a list is converted, so long ones go in batches.
OBJECTS_AT_ONCE = 20_000

_NATIVE = (str, bool, int, float, decimal.Decimal, dt.date, dt.time, dt.timedelta, np.generic)
_NESTED = (list, tuple, dict, np.ndarray)
_ESCAPED_IN_JSON = r'["\\\x00-\x1f]'
_CONVERSION_ERRORS = (pa.ArrowException, OverflowError, TypeError, ValueError)
_PLAIN_TYPES = (
    pa.types.is_integer,
    pa.types.is_floating,
    pa.types.is_boolean,
    pa.types.is_decimal128,
    pa.types.is_decimal256,
    pa.types.is_date,
    pa.types.is_time,
    pa.types.is_timestamp,
    pa.types.is_duration,
)


def from_objects(objects: Sequence[Any]) -> Values:
    """Convert Python values. None is null, a single type is kept, and a mixture becomes text."""
    return concat_chunks(chunks_by_type(objects))


def chunks_by_type(objects: Sequence[Any], first_row: int = 0) -> list[Values]:
    """Split the objects into one chunk for each Python type among them."""
    kinds = set(map(type, objects))
    if len(kinds - {NoneType}) <= 1:
        return [_from_one_type(objects, kinds - {NoneType})]
    held = np.fromiter(objects, object, len(objects))
    numbered = {kind: number for number, kind in enumerate(kinds)}
    kind_numbers = np.fromiter(map(numbered.__getitem__, map(type, objects)), int, len(objects))
    places = {kind: np.flatnonzero(kind_numbers == numbered[kind]) for kind in kinds}
    return [
        replace(_from_one_type(held[rows].tolist(), {kind} - {NoneType}), rows=first_row + rows)
        for kind, rows in places.items()
    ]


def from_arrow(cells: Array | Chunks) -> Values:
    """Convert Arrow values. Lists, structs, periods and bytes become text."""
    kind = cells.type
    if pa.types.is_dictionary(kind):
        return from_arrow(cells.cast(kind.value_type))
    if kind in (pa.string(), pa.large_string(), pa.string_view(), pa.null()):
        return Values(cells.cast(pa.string()), is_declared_text=True)
    if kind == pa.float16():
        return Values(cells.cast(pa.float32()))
    if pa.types.is_timestamp(kind) and kind.tz:
        _require_zone(kind.tz)
    if any(is_plain(kind) for is_plain in _PLAIN_TYPES):
        return Values(cells)
    if pa.types.is_decimal(kind):
        return Values(cells.cast(pa.decimal128(kind.precision, kind.scale)))
    if getattr(kind, "extension_name", "").startswith("pandas."):
        codes, distinct = cells.to_pandas().factorize()
        text = _text_array(distinct.tolist())
        return Values(text.take(pa.array(codes, mask=codes < 0)), is_declared_text=True)
    try:
        slices = progress.track(in_slices(cells, OBJECTS_AT_ONCE))
        parts = [Values(_written(each)) for each in slices]
    except (OverflowError, ValueError) as error:
        raise WorkbenchError(f"a value of the type {kind} is out of range ({error}).") from error
    is_nested = pa.types.is_nested(getattr(kind, "storage_type", kind)) or kind == pa.json_()
    return replace(
        concat_chunks(parts), is_declared_text=True, json_kind="nested" if is_nested else ""
    )


def _written(cells: Array | Chunks) -> Array:
    """Write values as text. Lists of whole numbers or of plain words need no Python objects."""
    if pa.types.is_list(cells.type) and cells.type.value_type in (pa.string(), pa.int64()):
        lists = pa.concat_arrays(chunked(cells).chunks)
        items = lists.values.cast(pa.string())
        if not matches(items, _ESCAPED_IN_JSON).any():
            items = joined('"', items, '"') if lists.type.value_type == pa.string() else items
            lists = pa.ListArray.from_arrays(
                lists.offsets, items.fill_null("null"), mask=lists.is_null()
            )
            return joined("[", pc.binary_join(lists, ", "), "]")
    return _text_array(cells.to_pylist())


def _require_zone(zone: str) -> None:
    try:
        as_text(pa.array([0], pa.timestamp("s", zone)))
    except pa.ArrowInvalid as error:
        raise WorkbenchError(f"this system does not know the time zone {quoted(zone)}.") from error


def _from_one_type(objects: Sequence[Any], kinds: set[type]) -> Values:
    if all(issubclass(kind, _NATIVE) for kind in kinds) and not _mixes_zones(objects, kinds):
        with suppress(*_CONVERSION_ERRORS):
            return Values(from_arrow(pa.array(objects)).cells, is_declared_text=kinds == {str})
    text = _text_array(objects)
    if kinds <= {int, LongNumber}:
        return Values(text, has_written_fractions=LongNumber in kinds, json_kind="number")
    is_nested = all(issubclass(kind, _NESTED) for kind in kinds)
    return Values(text, kinds == {str}, json_kind="nested" if is_nested else "")


def _mixes_zones(objects: Sequence[Any], kinds: set[type]) -> bool:
    """Whether the times are in several zones, which Arrow would all convert to the first."""
    if not any(issubclass(kind, dt.datetime) for kind in kinds):
        return False
    return len({moment.tzinfo for moment in objects if moment is not None}) > 1


def _text_array(objects: Sequence[Any]) -> Array:
    # Half of a surrogate pair is no character, and UTF-8 cannot hold it.
    written = (o if o is None else _as_text(o).encode(errors="backslashreplace") for o in objects)
    return pa.array(written, pa.binary()).cast(pa.string())


def _as_text(value: Any) -> str:
    if isinstance(value, bytes):
        with suppress(UnicodeDecodeError):
            return value.decode()
        return "0x" + value.hex()
    if isinstance(value, _NESTED):
        with suppress(TypeError, ValueError):
            try:
                return _JSON.encode(value)
            except _LongNumberError:
                return json_text(value, _JSON.encode)
    return str(value)


class _LongNumberError(Exception):
    pass


def _for_json(value: Any) -> Any:
    if isinstance(value, LongNumber):
        raise _LongNumberError
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else _as_text(value)


_JSON = json.JSONEncoder(ensure_ascii=False, default=_for_json)
