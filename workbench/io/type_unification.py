"""Type unification: assembling one column from chunks of different types."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pyarrow as pa

from workbench.table.arrays import Array, Chunks, Ints, as_nullable_text, chunked, to_floats

# What a text column was in JSON: "nested" if it had lists or objects, "number" if only numbers.
JsonKind = Literal["", "nested", "number"]


@dataclass(frozen=True)
class Values:
    cells: Array | Chunks
    # The source declared all of the values to be text, whatever they look like.
    is_declared_text: bool = False
    # The column mixes text with numbers, which were converted to text with a decimal point.
    has_written_fractions: bool = False
    json_kind: JsonKind = ""
    # The path of keys to the values within a JSON record.
    keys: tuple[str, ...] = ()
    # For a chunk of a column, the positions of its rows; None if they follow the previous chunk's.
    rows: Ints | None = None

    @property
    def is_filled(self) -> bool:
        return bool(self.cells.null_count < len(self.cells))


def concat_chunks(pieces: Sequence[Values]) -> Values:
    """Concatenate the chunks in their common type, which is text if no other can hold them."""
    filled = [piece for piece in pieces if piece.is_filled]
    arrays = in_one_type([piece.cells for piece in pieces] or [pa.nulls(0)])
    chunks = [chunk for array in arrays for chunk in chunked(array).chunks]
    cells = chunks[0] if len(chunks) == 1 else pa.chunked_array(chunks, arrays[0].type)
    if any(piece.rows is not None for piece in pieces):
        cells = cells.take(_order(pieces, len(cells)))
    return Values(
        cells,
        is_declared_text=bool(filled) and all(values.is_declared_text for values in filled),
        has_written_fractions=cells.type == pa.string() and any(map(_has_fractions, filled)),
        json_kind=_json_kind(filled) if cells.type == pa.string() else "",
        keys=next((values.keys for values in filled), ()),
    )


def in_one_type(arrays: Sequence[Array]) -> list[Array]:
    """Cast the arrays to their common type. An all-null array has no say in that type."""
    kind = common_type(array.type for array in arrays if array.null_count < len(array))
    try:
        return [_as_type(array, kind) for array in arrays]
    except pa.ArrowInvalid:
        # A long integer would lose digits as a float.
        return [_as_type(array, pa.string()) for array in arrays]


def common_type(kinds: Iterable[pa.DataType]) -> pa.DataType:
    """Return a type that can hold all of these types, which is text if no other can."""
    kinds = set(kinds)
    if len(kinds) == 1:
        return kinds.pop()
    if kinds == {pa.date32(), pa.timestamp("us")}:
        return pa.timestamp("us")
    if kinds and all(pa.types.is_timestamp(kind) and kind.tz for kind in kinds):
        return pa.timestamp("ns" if any(kind.unit == "ns" for kind in kinds) else "us", "UTC")
    if kinds and all(map(pa.types.is_signed_integer, kinds)):
        return pa.int64()
    if kinds and all(pa.types.is_integer(kind) or pa.types.is_floating(kind) for kind in kinds):
        return pa.float64()
    return pa.string()


def _as_type(array: Array, kind: pa.DataType) -> Array:
    if array.type == kind:
        return array
    if array.null_count == len(array):
        return pa.nulls(len(array), kind)
    if kind == pa.string():
        return as_nullable_text(array)
    # By way of its text, a narrow 0.1 does not become 0.10000000149.
    return (array.cast(pa.string()) if array.type == pa.float32() else array).cast(kind)


def _order(pieces: Sequence[Values], length: int) -> Ints:
    order, start = np.arange(length), 0
    for piece in pieces:
        end = start + len(piece.cells)
        if piece.rows is not None:
            order[piece.rows] = np.arange(start, end)
        start = end
    return order


def _json_kind(filled: Sequence[Values]) -> JsonKind:
    kinds = {
        "number" if pa.types.is_integer(kind) or pa.types.is_floating(kind) else values.json_kind
        for values in filled
        for kind in [values.cells.type]
    }
    return "nested" if "nested" in kinds else "number" if kinds == {"number"} else ""


def _has_fractions(values: Values) -> bool:
    if not pa.types.is_floating(values.cells.type):
        return values.has_written_fractions
    numbers = to_floats(values.cells.drop_null())
    return bool((numbers != np.rint(numbers)).any())


def whole_if_possible(values: Values) -> Values:
    """Cast floats to integers if all are whole, since a spreadsheet holds 12 as 12.0."""
    if values.cells.type != pa.float64():
        return values
    numbers = to_floats(values.cells.drop_null())
    is_whole = (abs(numbers) < 2**53).all() and (numbers == numbers.round()).all()
    return replace(values, cells=values.cells.cast(pa.int64())) if is_whole else values
