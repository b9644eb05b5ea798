"""The schema of a typed source (dtypes, index, categories, nesting), kept for round trips."""

from __future__ import annotations

import json
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

# This registers pandas' extension types, or Arrow would read periods and intervals as bare numbers.
import pandas.core.arrays.arrow.extension_types  # type: ignore[import-not-found]  # noqa: F401
import pyarrow as pa

from workbench.io.arrow_ipc import read_stream, write_stream
from workbench.io.type_unification import JsonKind
from workbench.table.arrays import Array
from workbench.table.column import Column
from workbench.table.table import Table

KeyPath = tuple[str, ...]

_ARRAYS = ("originals", "categories")


@dataclass(frozen=True, eq=False)
class ColumnSchema:
    # `name` is its name on reading. `label` is pandas' own, which may be a number, a tuple or None.
    name: str
    label: Hashable = None
    is_index: bool = False
    # The name of its pandas dtype or, if it is categorical, that of its categories.
    dtype: str = ""
    categories: Array | None = None
    # For lists, periods or bytes that are shown as text, the original of each distinct cell.
    originals: Array | None = None
    json_kind: JsonKind = ""
    # Its path of keys within a JSON record, if it was flattened out of an object.
    keys: KeyPath = ()
    # A pandas array of all rows, for what Arrow cannot hold. A project file does not keep it.
    objects: Any = None


@dataclass(frozen=True, eq=False)
class Schema:
    # The keys are column ids.
    columns: Mapping[str, ColumnSchema] = field(default_factory=dict)
    # A DataFrame's unnamed integer index is kept here, and not as a column.
    row_labels: Array | range | None = None
    # These are a DataFrame's index frequency, and the level names and dtype of its column labels.
    frequency: str | None = None
    label_names: tuple[Hashable, ...] = (None,)
    label_dtype: str = ""

    def under_its_name(self, column: Column) -> ColumnSchema | None:
        """Return a column's schema unless it was renamed, which voids its label and its keys."""
        found = self.columns.get(column.id)
        return found if found and found.name == column.name else None

    def index_of(self, table: Table) -> list[Column]:
        """Return the columns of the source's index that are still in the table, as labels."""
        levels = (table.by_id.get(id) for id, column in self.columns.items() if column.is_index)
        return [column for column in levels if column and not column.meaning.rescaled]

    @property
    def spread(self) -> set[KeyPath]:
        """The keys of the JSON objects that became several columns."""
        return {c.keys[:depth] for c in self.columns.values() for depth in range(1, len(c.keys))}

    def without_rows(self) -> Schema:
        columns = {
            id: replace(c, originals=None if c.originals is None else pa.nulls(0, c.originals.type))
            for id, c in self.columns.items()
        }
        return replace(self, columns=columns)


def packed_schema(schema: Schema) -> memoryview:
    """An Arrow stream of one row, which has each array as a list."""
    arrays, columns = dict[str, Array](), {}
    for id, column in schema.columns.items():
        facts = {name: v for name, v in vars(column).items() if v is not None and name != "objects"}
        arrays |= {f"{id}.{name}": facts.pop(name) for name in _ARRAYS if name in facts}
        columns[id] = facts
    labels = schema.row_labels
    if isinstance(labels, pa.Array):
        arrays["row_labels"] = labels
    about = {
        "columns": columns,
        "range": [labels.start, labels.stop, labels.step] if isinstance(labels, range) else None,
        "frequency": schema.frequency,
        "label_names": schema.label_names,
        "label_dtype": schema.label_dtype,
    }
    lists = {name: pa.LargeListArray.from_arrays([0, len(a)], a) for name, a in arrays.items()}
    batch = pa.record_batch(lists, metadata={"about": json.dumps(about, default=str)})
    return memoryview(write_stream(batch))


def unpacked_schema(data: bytes) -> Schema:
    if not data:
        return Schema()
    batch = read_stream(data)
    arrays: dict[str, Any] = {name: batch[name].values for name in batch.schema.names}
    about = json.loads(batch.schema.metadata[b"about"])
    columns = {
        id: ColumnSchema(
            **{name: _with_tuples(value) for name, value in facts.items()},
            originals=arrays.get(f"{id}.originals"),
            categories=arrays.get(f"{id}.categories"),
        )
        for id, facts in about["columns"].items()
    }
    labels = range(*about["range"]) if about["range"] else arrays.get("row_labels")
    return Schema(
        columns,
        labels,
        about["frequency"],
        _with_tuples(about["label_names"]),
        about["label_dtype"],
    )


def _with_tuples(value: Any) -> Any:
    return tuple(map(_with_tuples, value)) if isinstance(value, list) else value
