"""Restoring columns to the lists, objects, periods or categories that their source held."""

import json
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from workbench import progress
from workbench.io import limits
from workbench.io.cell_values import from_arrow
from workbench.io.json_text import STARTS_NESTED, canonical_json
from workbench.io.source import Source
from workbench.io.source_schema import ColumnSchema, Schema
from workbench.table.arrays import (
    Array,
    Ints,
    Mask,
    as_text,
    chunked,
    matches,
    same,
    texts,
    to_mask,
)
from workbench.table.column import Column
from workbench.table.table import Table

_UNFIT = (pa.ArrowException, ValueError, TypeError, KeyError, OverflowError, RecursionError)


def is_untouched(column: Column, table: Table, source: Source) -> bool:
    """Whether each of the source's rows holds what it did, and it is still read the same way."""
    original = source.table.by_id.get(column.id)
    if original is None or column.cells.type != original.cells.type:
        return False
    was, now = original.meaning, column.meaning
    if (was.type, was.missing) != (now.type, now.missing):
        return False
    if table.rows is source.table.rows:
        return not len(original.cells.differences(column.cells))
    positions = source.table.rows.find(table.rows.ids)
    cells = column.cells
    if (positions < 0).any():
        cells, positions = cells.select(np.flatnonzero(positions >= 0)), positions[positions >= 0]
    return not len(original.cells.select(positions.astype(np.int32)).differences(cells))


def in_source_type(column: Column, source: Source) -> Array | None:
    """Convert the distinct texts back to the source's type, or return None if that cannot be."""
    known, original = source.schema.columns.get(column.id), source.table.by_id.get(column.id)
    if known is None or (known.originals is None and known.json_kind != "nested"):
        return None
    if not column.cells.is_text or (original and original.meaning.type != column.meaning.type):
        return None
    places = np.full(len(column.distinct), -1)
    # In a batch run, `originals` is empty and gives only the type.
    if original and known.originals is not None and len(known.originals):
        places = pc.index_in(column.cells.values, original.cells.values).fill_null(-1).to_numpy()
    values = known.originals
    if (is_new := (places < 0) & ~column.distinct_missing).any():
        new = _parsed(column.distinct.filter(is_new), known, len(column))
        if new is None:
            return None
        places = np.where(is_new, np.cumsum(is_new) - 1 + len(values or ()), places)
        values = new if values is None else pa.concat_arrays([values, new])
    return None if values is None else values.take(pa.array(places, mask=places < 0))


def _parsed(text: Array, known: ColumnSchema, height: int) -> Array | None:
    """Parse text into the source's type, or return None if the values would not round-trip."""
    kind = None if known.originals is None else known.originals.type
    with suppress(*_UNFIT):
        if getattr(kind, "extension_name", "") == "pandas.period":
            values = pa.array(pd.array(text.to_pylist(), kind.to_pandas_dtype()))  # type: ignore[union-attr]
        elif matches(text, STARTS_NESTED).all():
            objects = list(map(json.loads, progress.track(text.to_pylist())))
            kind = kind or pa.infer_type(objects)
            filled = height * text.nbytes // len(text) // 4
            if limits.is_too_sparse(height * _width(kind), filled):
                return None
            if known.originals is not None:
                objects = [_as_type(each, kind) for each in progress.track(objects)]
            values = pa.array(objects, kind)
        else:
            return None
        again = chunked(from_arrow(values).cells).combine_chunks()
        differs = ~same(again, text)
        if canonical_json(again.filter(differs)).equals(canonical_json(text.filter(differs))):
            return values
    return None


def _as_type(value: Any, kind: pa.DataType) -> Any:
    """Convert a parsed JSON value, which has pairs for maps and strings for times and decimals."""
    if value is None:
        return None
    if pa.types.is_struct(kind):
        return {key: _as_type(item, kind.field(key).type) for key, item in dict(value).items()}
    if pa.types.is_map(kind):
        return [(_as_type(k, kind.key_type), _as_type(v, kind.item_type)) for k, v in value]
    if pa.types.is_nested(kind):
        return [_as_type(item, kind.value_type) for item in value]
    is_spelt = pa.types.is_temporal(kind) or pa.types.is_decimal(kind)
    return pa.scalar(value).cast(kind).as_py() if is_spelt else value


def _width(kind: pa.DataType) -> int:
    if pa.types.is_struct(kind) and not kind.num_fields:
        raise ValueError("Parquet has no structure without fields.")
    return sum(_width(kind.field(number).type) for number in range(kind.num_fields)) or 1


def categorical(
    column: Column, values: Array, source: Source, keep_vanished: bool
) -> pa.DictionaryArray | None:
    """Encode `values` with the source's categories, in the column's present order.

    An unordered category may be a person's name, so a file keeps none that a step has removed.
    """
    known, original = source.schema.columns.get(column.id), source.table.by_id.get(column.id)
    if known is None or known.categories is None:
        return None
    categories, cells = known.categories, from_arrow(known.categories).cells
    if cells.type != values.type:
        return None
    names = chunked(as_text(cells)).combine_chunks()
    text = pc.if_else(values.is_valid(), column.distinct, None)
    present = text.drop_null()
    levels = texts(column.meaning.levels if column.meaning.attribute == "ordinal" else ())
    order = levels if len(levels) else names
    new = present.filter(~to_mask(pc.is_in(present, order))).unique()
    if len(levels) and len(new):
        return None
    if original and not len(levels) and (len(new) or not keep_vanished):
        vanished = pc.and_not(pc.is_in(order, original.distinct), pc.is_in(order, present))
        order = order.filter(pc.invert(vanished))
    order = pa.concat_arrays([order, new])
    places = pc.index_in(order, names)
    if places.null_count and categories.type != pa.string():
        return None
    dictionary = order if places.null_count else categories.take(places)
    return pa.DictionaryArray.from_arrays(
        pc.index_in(text, order), dictionary, ordered=bool(len(levels))
    )


@dataclass(frozen=True)
class NestedField:
    distinct: Array
    codes: Ints


Record: TypeAlias = dict[str, "NestedField | Record"]


def nested_record(table: Table, distinct: list[Array], schema: Schema) -> Record:
    """Nest the columns by their key paths, with each object in the place of its first column.

    An object stays flat if its key is now the name of a column.
    """
    record: Record = {}
    for column, values in zip(table.columns, distinct, strict=True):
        known = schema.under_its_name(column)
        keys = known.keys if known and known.keys and known.keys[0] not in table else (column.name,)
        members = record
        for key in keys[:-1]:
            inner = members.setdefault(key, {})
            assert isinstance(inner, dict)
            members = inner
        members[keys[-1]] = NestedField(values, column.codes)
    return record


def absent(member: NestedField | Record, rows: slice) -> Mask:
    """Mark the rows in which an object is null, which are those where all its members are."""
    if isinstance(member, NestedField):
        return to_mask(member.distinct.is_null().take(member.codes[rows]))
    return np.asarray(np.logical_and.reduce([absent(inner, rows) for inner in member.values()]))
