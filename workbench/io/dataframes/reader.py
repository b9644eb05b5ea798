"""Reading a pandas DataFrame, recording its index and dtypes so that they can be restored."""

from __future__ import annotations

from collections.abc import Hashable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from workbench.io.cell_values import from_arrow, from_objects
from workbench.io.raw_grid import column_names
from workbench.io.source import Source
from workbench.io.source_schema import ColumnSchema, Schema
from workbench.io.table_builder import originals, typed_table, with_order
from workbench.io.type_unification import Values
from workbench.table.arrays import Array, chunked
from workbench.table.column import Column
from workbench.table.table import Rows, Table
from workbench.wording import counted

_CONVERSION_ERRORS = (pa.ArrowException, TypeError, ValueError)


def frame_source(frame: pd.DataFrame) -> Source:
    numbers = _row_labels(frame.index)
    levels = [
        (name, frame.index.get_level_values(level))
        for level, name in enumerate(frame.index.names if numbers is None else ())
    ]
    schema = Schema({}, numbers, getattr(frame.index, "freqstr", None), (*frame.columns.names,))
    schema = replace(schema, label_dtype=str(frame.columns.dtype) * (frame.columns.nlevels == 1))
    given: list[tuple[Hashable, Any]] = [*levels, *frame.items()]
    if not given:
        return Source(Table((), Rows.numbered(len(frame))), "DataFrame", schema=schema)
    written = ["index" if label is None else _label(label) for label, _ in levels]
    names, account = column_names([*written, *map(_label, frame.columns)])
    if levels:
        account.insert(0, f"a DataFrame, with its index in {counted(len(levels), 'column')}")
    values = [_values(series) for _, series in given]
    table = typed_table(dict(zip(names, values, strict=True)), None)
    known = {}
    for place, (column, (label, series)) in enumerate(zip(table.columns, given, strict=True)):
        known[column.id] = replace(
            _column_schema(column, series),
            label=label.item() if isinstance(label, np.generic) else label,
            is_index=place < len(levels),
            json_kind=values[place].json_kind,
        )
        if getattr(series.dtype, "ordered", False):
            table = table.replacing(with_order(column, _values(series.dtype.categories).cells))
        elif isinstance(series.dtype, pd.CategoricalDtype) and len(column.counts) > 2:
            # Numbers that were made categorical are codes.
            table = table.replacing(column.with_meaning(attribute="nominal"))
        elif isinstance(series.dtype, pd.PeriodDtype):
            table = table.replacing(column.with_meaning(role="feature"))
    return Source(
        table,
        "DataFrame",
        account=tuple(account),
        text_columns=tuple(column.id for column in table.columns if column.cells.is_text),
        schema=replace(schema, columns=known),
    )


def _row_labels(index: pd.Index[Any]) -> Array | range | None:
    """Return an unnamed integer index, which holds row positions and not data; otherwise None."""
    if index.names != [None]:
        return None
    if isinstance(index, pd.RangeIndex):
        return range(index.start, index.stop, index.step)
    if index.dtype.kind in "iu":
        return chunked(pa.array(index.copy(deep=True))).combine_chunks()
    return None if len(index) else range(0)


def _column_schema(column: Column, series: Any) -> ColumnSchema:
    dtype, known = series.dtype, ColumnSchema(column.name, dtype=str(series.dtype))
    if dtype == np.dtype(object):
        return replace(known, objects=series.to_numpy(copy=True))
    if isinstance(dtype, np.dtype | pd.StringDtype):
        return known
    known = replace(known, objects=series.array.copy())
    with suppress(*_CONVERSION_ERRORS):
        if not isinstance(dtype, pd.CategoricalDtype):
            return replace(known, originals=originals(pa.array(series), column))
        known = replace(known, dtype=str(dtype.categories.dtype))
        categories = chunked(pa.array(dtype.categories)).combine_chunks()
        is_text = categories.type == pa.large_string()
        return replace(known, categories=categories.cast(pa.string()) if is_text else categories)
    return known


def _label(label: object) -> str:
    parts = label if isinstance(label, tuple) else (label,)
    return "_".join(filter(None, (str(part) for part in parts if part is not None)))


def _values(series: Any) -> Values:
    if isinstance(series.dtype, pd.CategoricalDtype):
        codes = series.array.codes
        categories = _values(series.dtype.categories).cells
        return Values(categories.take(pa.array(codes, mask=codes < 0)))
    # Arrow would turn True among numbers into 1.
    if series.dtype != object:
        with suppress(*_CONVERSION_ERRORS):
            return from_arrow(pa.array(series, from_pandas=True))
    objects = series.to_numpy(object, copy=True)
    objects[np.asarray(series.isna())] = None
    return from_objects(objects.tolist())
