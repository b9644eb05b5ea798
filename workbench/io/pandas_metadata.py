"""Reading and writing the index and dtypes that pandas keeps in Parquet metadata."""

import json
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow.pandas_compat import get_logical_type

from workbench.io.source_schema import Schema
from workbench.table.arrays import Chunks
from workbench.table.table import Table

# A column's name in the file, its label in pandas, and its cells. A RangeIndex is not in the file.
Field = tuple[str | None, str | None, Chunks]

_MALFORMED = (KeyError, TypeError, ValueError, AttributeError)
# Arrow's types alone do not tell pandas' nullable dtypes from numpy's.
_NULLABLE = {
    **{
        f"{sign}Int{bits}": f"{sign.lower()}int{bits}"
        for sign in ("", "U")
        for bits in (8, 16, 32, 64)
    },
    "Float32": "float",
    "Float64": "double",
    "boolean": "bool",
    "string": "string",
}


def read_metadata(arrow: pa.Table, start: int, rows: int) -> tuple[list[Field], dict[str, str]]:
    """Return the index's levels and the nullable dtypes, for a slice of a file of `rows` rows.

    What no longer fits the file is ignored, as other programs pass the metadata on.
    """
    with suppress(*_MALFORMED):
        about, names = json.loads(arrow.schema.metadata[b"pandas"]), arrow.column_names
        columns = {c.get("field_name", c["name"]): c for c in about["columns"]}
        dtypes = {
            name: c["numpy_type"] for name, c in columns.items() if c["numpy_type"] in _NULLABLE
        }
        for level in about["index_columns"]:
            if isinstance(level, dict):
                numbers, name = range(level["start"], level["stop"], level["step"]), level["name"]
                if len(numbers) != rows or (name is None and numbers == range(rows)):
                    return [], dtypes
                own = numbers[start : start + len(arrow)]
                cells = pa.chunked_array([np.arange(own.start, own.stop, own.step)])
                return [(None, _name(name), cells)], dtypes
        stored = dict.fromkeys(level for level in about["index_columns"] if level in names)
        return [(f, _name(columns[f]["name"]), arrow[names.index(f)]) for f in stored], dtypes
    return [], {}


def _name(name: object) -> str | None:
    return None if name is None or str(name).startswith("__index_level_") else str(name)


def with_metadata(arrow: pa.Schema, table: Table, schema: Schema) -> pa.Schema:
    """Add the metadata from which pandas restores the index and nullable dtypes, if any."""
    index = [column.name for column in schema.index_of(table)]
    columns: list[dict[str, Any]] = []
    for each in arrow:
        known = schema.columns.get(table[each.name].id) if each.name in table else None
        dtype = known.dtype if known and _NULLABLE.get(known.dtype) == str(each.type) else "object"
        label = known.label if known and known.is_index and known.name == each.name else each.name
        facts = None
        if pa.types.is_dictionary(each.type):
            facts = {"ordered": each.type.ordered}
        elif pa.types.is_timestamp(each.type) and each.type.tz:
            facts = {"timezone": each.type.tz}
        elif isinstance(each.type, pa.ExtensionType):
            dtype = str(each.type.to_pandas_dtype())
        columns.append(
            {
                "name": _name(label),
                "field_name": each.name,
                "pandas_type": get_logical_type(each.type),
                "numpy_type": dtype,
                "metadata": facts,
            }
        )
    if not index and all(column["numpy_type"] == "object" for column in columns):
        return arrow
    about = {"index_columns": index, "column_indexes": [], "columns": columns}
    return arrow.with_metadata({"pandas": json.dumps(about)})
