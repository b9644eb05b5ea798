"""Handing a table to pandas with the index, labels and dtypes that its source had."""

from __future__ import annotations

from collections.abc import Collection, Hashable
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from workbench.io.json_text import nested_value
from workbench.io.source import Source
from workbench.io.source_schema import ColumnSchema, Schema
from workbench.io.type_restoration import categorical, in_source_type, is_untouched
from workbench.table.arrays import Array, Ints
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.table.typed import as_series, to_pandas, typed


def to_frame(table: Table, source: Source, encoded: Collection[str] = ()) -> pd.DataFrame:
    """Convert to a typed DataFrame. What no step has touched in a source frame comes back as is.
    The levels of its index whose ids are in `encoded` go on labelling the rows as they did."""
    schema = source.schema
    if not schema.columns and schema.row_labels is None:
        return to_pandas(table)
    positions = source.table.rows.find(table.rows.ids)
    series = {column.id: _series(column, table, source, positions) for column in table.columns}
    levels = [(column, series.pop(column.id)) for column in schema.index_of(table)]
    given, rows = schema.index_of(source.table), np.arange(len(source.table))
    for place, column in enumerate(given if (positions >= 0).all() else ()):
        if column.id in encoded:
            labels = _series(column, source.table, source, rows).take(positions)
            levels.insert(place, (column, labels))
    index = _row_labels(schema, positions)
    if levels:
        index = _index([labels for _, labels in levels], [_label(c, schema) for c, _ in levels])
        if schema.frequency and isinstance(index, pd.DatetimeIndex | pd.TimedeltaIndex):
            # The frequency no longer holds once rows are removed or sorted.
            with suppress(ValueError):
                index = type(index)(index, freq=schema.frequency)  # type: ignore[arg-type, unused-ignore]
    frame = pd.DataFrame(series, index=pd.RangeIndex(len(table)), copy=False)
    frame.index = index
    columns = [table.by_id[id] for id in series]
    frame.columns = _column_labels([_label(column, schema) for column in columns], schema)
    if schema.label_dtype and all(map(schema.under_its_name, columns)):
        with suppress(TypeError, ValueError):
            frame.columns = frame.columns.astype(schema.label_dtype)
    return frame


def _series(column: Column, table: Table, source: Source, positions: Ints) -> pd.Series:
    known = source.schema.columns.get(column.id)
    if known is None:
        return as_series(typed(column).distinct.take(column.codes))
    may_be_as_given = column.id in source.text_columns or not column.cells.is_text
    # Text from a file is converted to its inferred type, unless it is plain text with no missing
    # markers.
    may_be_as_given &= source.kind == "frame" or (
        column.meaning.type == "text" and not column.meaning.missing
    )
    is_as_given = may_be_as_given and is_untouched(column, table, source)
    if is_as_given and known.objects is not None and (positions >= 0).all():
        objects = known.objects.take(positions)
        return pd.Series(objects, dtype=objects.dtype, copy=False)
    if known.json_kind == "nested" and known.originals is None and column.meaning.type == "text":
        cells = typed(column).distinct.to_pylist()
        return pd.Series(np.fromiter(map(nested_value, cells), object)[column.codes], dtype=object)
    if (values := in_source_type(column, source)) is not None:
        return _in_dtype(_from_arrow(values), known).take(column.codes).reset_index(drop=True)
    values = column.cells.values if is_as_given else typed(column).distinct
    if (among := categorical(column, values, source, keep_vanished=True)) is not None:
        categories = pd.Index(_in_dtype(_from_arrow(among.dictionary), known))
        codes = among.indices.fill_null(-1).to_numpy()[column.codes]
        return pd.Series(pd.Categorical.from_codes(codes, categories, among.type.ordered))
    series = as_series(values.take(column.codes))
    is_same_type = values.type == source.table.by_id[column.id].cells.type
    return _in_dtype(series, known, values) if is_same_type else series


def _from_arrow(values: Array) -> pd.Series:
    if pa.types.is_nested(values.type):
        return pd.Series(values.to_pylist(), dtype=object)
    return as_series(values)


def _in_dtype(series: pd.Series, known: ColumnSchema, values: Array | None = None) -> pd.Series:
    """Cast to the source's dtype, if that can hold the column's present values."""
    with suppress(TypeError, ValueError, NotImplementedError):
        dtype = pd.api.types.pandas_dtype(known.dtype)
        if dtype == np.dtype(object) and values is not None:
            objects = series.astype(object)
            if pa.types.is_date(values.type):
                objects = series.dt.date.astype(object)
            return objects.where(series.notna(), None)
        holds_gaps = not isinstance(dtype, np.dtype) or dtype.kind not in "biu"
        if holds_gaps or not series.hasnans:
            return series.astype(dtype)
    return series


def _index(levels: list[pd.Series], names: list[Hashable]) -> pd.Index[Any]:
    if len(levels) > 1:
        return pd.MultiIndex.from_arrays(levels, names=names)
    index: pd.Index[Any] = pd.Index(levels[0], dtype=levels[0].dtype, tupleize_cols=False)
    return index.rename(names[0])


def _row_labels(schema: Schema, positions: Ints) -> pd.Index[Any]:
    """Build the index. Rows that a step added get numbers that no source row had."""
    given, is_new = schema.row_labels, positions < 0
    if given is None or (is_new.all() and len(positions)):
        return pd.RangeIndex(len(positions))
    labels = (
        pd.RangeIndex.from_range(given) if isinstance(given, range) else pd.Index(as_series(given))
    )
    if is_new.any():
        first = max(0, int(labels.max()) + 1)
        positions = np.where(is_new, len(labels) + np.cumsum(is_new) - 1, positions)
        labels = labels.append(pd.RangeIndex(first, first + int(is_new.sum())))
    return labels.take(positions)


def _label(column: Column, schema: Schema) -> Hashable:
    known = schema.under_its_name(column)
    return known.label if known else column.name


def _column_labels(labels: list[Hashable], schema: Schema) -> pd.Index[Any]:
    if (depth := len(schema.label_names)) == 1:
        index: pd.Index[Any] = pd.Index(labels, name=schema.label_names[0], tupleize_cols=False)
        return index
    tuples = [x if isinstance(x, tuple) else (x, *[""] * (depth - 1)) for x in labels]
    return pd.MultiIndex.from_tuples(tuples, names=schema.label_names)
