"""Nesting flattened columns back into the JSON objects that they came from."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from workbench.io.source_schema import Schema
from workbench.table.arrays import Array, Ints, Mask, to_mask
from workbench.table.table import Table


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
