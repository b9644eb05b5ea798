"""Turning Python values of any type, and Arrow values of any type, into cells."""

import datetime as dt
import decimal
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from workbench.table.arrays import Array, Chunks, as_text, texts, to_floats

_NATIVE = (str, bool, int, float, decimal.Decimal, dt.date, dt.time, dt.timedelta, np.generic)
_UNFIT = (pa.ArrowException, OverflowError, TypeError, ValueError)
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


@dataclass(frozen=True)
class Values:
    cells: Array | Chunks
    # The source said that every one of them is text, whatever they look like.
    is_declared_text: bool = False
    # Numbers among text were written out, with a decimal point.
    has_written_fractions: bool = False


def from_objects(objects: Sequence[Any]) -> Values:
    """None is a gap. Values of one type keep it; a mixture becomes text."""
    kinds = set(map(type, objects)) - {type(None)}
    if kinds == {dt.date, dt.datetime}:
        objects = [dt.datetime.combine(o, dt.time()) if type(o) is dt.date else o for o in objects]
        kinds = {dt.datetime}
    if len(kinds) <= 1 or kinds == {int, float}:
        cells = _of_one_kind(objects, kinds)
        return Values(cells, is_declared_text=kinds == {str})
    mixed = np.full(len(objects), None, object)
    held = np.fromiter(objects, object, len(objects))
    numbered = {kind: number for number, kind in enumerate([*kinds, type(None)])}
    kind_numbers = np.fromiter(map(numbered.__getitem__, map(type, objects)), int, len(objects))
    for kind in kinds:
        places = kind_numbers == numbered[kind]
        text = as_text(_of_one_kind(held[places].tolist(), {kind}))
        mixed[places] = text.to_numpy(zero_copy_only=False)
    has_fractions = any(type(o) is float and not o.is_integer() for o in objects)
    return Values(texts(mixed), has_written_fractions=has_fractions)


def from_arrow(cells: Array | Chunks) -> Values:
    """Lists, structures and bytes become text."""
    kind = cells.type
    if pa.types.is_dictionary(kind):
        return from_arrow(cells.cast(kind.value_type))
    if kind in (pa.string(), pa.large_string(), pa.string_view(), pa.null()):
        return Values(cells.cast(pa.string()), is_declared_text=True)
    if kind == pa.float16():
        return Values(cells.cast(pa.float32()))
    if any(is_plain(kind) for is_plain in _PLAIN_TYPES):
        return Values(cells)
    if pa.types.is_decimal(kind):
        return Values(cells.cast(pa.decimal128(kind.precision, kind.scale)))
    return Values(_written_out(cells.to_pylist()), is_declared_text=True)


def whole_if_possible(cells: Array) -> Array:
    """A spreadsheet holds 12 as 12.0."""
    if cells.type != pa.float64():
        return cells
    numbers = to_floats(cells.drop_null())
    is_whole = (np.abs(numbers) < 2**53).all() and (numbers == np.rint(numbers)).all()
    return cells.cast(pa.int64()) if is_whole else cells


def _of_one_kind(objects: Sequence[Any], kinds: set[type]) -> Array:
    if all(issubclass(kind, _NATIVE) for kind in kinds) and not _mixes_zones(objects, kinds):
        with suppress(*_UNFIT):
            return from_arrow(pa.array(objects)).cells
    return _written_out(objects)


def _mixes_zones(objects: Sequence[Any], kinds: set[type]) -> bool:
    """Arrow would put all of them in the first one's zone."""
    if not any(issubclass(kind, dt.datetime) for kind in kinds):
        return False
    return len({moment.tzinfo for moment in objects if moment is not None}) > 1


def _written_out(objects: Sequence[Any]) -> Array:
    # Half of a surrogate pair is no character, and UTF-8 cannot hold it.
    written = (o if o is None else _as_text(o).encode(errors="backslashreplace") for o in objects)
    return pa.array(written, pa.binary()).cast(pa.string())


def _as_text(value: Any) -> str:
    if isinstance(value, bytes):
        with suppress(UnicodeDecodeError):
            return value.decode()
        return "0x" + value.hex()
    if isinstance(value, list | tuple | dict | np.ndarray):
        with suppress(TypeError, ValueError):
            return json.dumps(value, ensure_ascii=False, default=_for_json)
    return str(value)


def _for_json(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else _as_text(value)
