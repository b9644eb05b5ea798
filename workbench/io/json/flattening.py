"""Flattening of nested JSON records into columns."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from workbench import progress
from workbench.errors import WorkbenchError
from workbench.io import limits
from workbench.io.cell_values import OBJECTS_AT_ONCE, chunks_by_type
from workbench.io.raw_grid import column_names
from workbench.io.source_schema import KeyPath
from workbench.io.type_unification import Values, concat_chunks


@dataclass(frozen=True)
class _Member:
    """The values of one key, in the records that have it."""

    keys: KeyPath
    rows: list[int]
    values: list[Any]


def json_columns(records: list[Any], spread: Container[KeyPath] | None = None) -> list[Values]:
    """Make a column for each key, and flatten nested objects into a column for each of theirs.

    `spread` lists the objects to flatten. By default all are, unless their keys differ so much
    between records that the table would be mostly empty.
    """
    if records and all(isinstance(record, list) for record in records):
        first, *rest = records
        has_header = bool(rest) and all(isinstance(cell, str) for cell in first)
        names = [*(first if has_header else []), *[""] * max(map(len, records))]
        names = column_names(names[: max(map(len, records))])[0]
        records = [dict(zip(names, row, strict=False)) for row in (rest if has_header else records)]
    records = [record if type(record) is dict else {"value": record} for record in records]
    height, outer = len(records), _members((), range(len(records)), records)
    members = [leaf for member in outer for leaf in _leaves(member, height, spread)]
    if spread is None and _are_too_many(members, height):
        members = outer
    limits.check_shape(height, len(members))
    if spread is None and _are_too_many(members, height):
        raise WorkbenchError(
            f"its {height:,} records have {len(members):,} different keys, so nearly every cell "
            "would be empty. Put each kind of record in a file of its own, or the keys that vary "
            "in an object within the record."
        )
    return [_column(member, height) for member in progress.track(members)]


def too_deep() -> WorkbenchError:
    return WorkbenchError(f"it is nested deeper than the limit of {limits.DEEPEST_JSON} levels.")


def _members(keys: KeyPath, rows: Sequence[int], objects: list[Any]) -> list[_Member]:
    if len(keys) >= limits.DEEPEST_JSON:
        raise too_deep()
    found: dict[str, _Member] = {}
    for row, members in zip(rows, objects, strict=True):
        if not row % OBJECTS_AT_ONCE:
            progress.report()
        for key, value in members.items() if members else ():
            if (member := found.get(key)) is None:
                member = found[key] = _Member((*keys, key), [], [])
            member.rows.append(row)
            member.values.append(value)
    return list(found.values())


def _leaves(member: _Member, height: int, spread: Container[KeyPath] | None) -> Iterator[_Member]:
    are_objects = all(value is None or type(value) is dict for value in member.values)
    if are_objects and any(member.values) and (spread is None or member.keys in spread):
        inner = _members(member.keys, member.rows, member.values)
        if spread is not None or not _are_too_many(inner, height):
            yield from (leaf for each in inner for leaf in _leaves(each, height, spread))
            return
    yield member


def _are_too_many(members: list[_Member], height: int) -> bool:
    filled = sum(len(member.rows) for member in members)
    return len(members) > limits.MAX_COLUMNS or limits.is_too_sparse(height * len(members), filled)


def _column(member: _Member, height: int) -> Values:
    starts = range(0, len(member.values), OBJECTS_AT_ONCE)
    batches = (chunks_by_type(member.values[at : at + OBJECTS_AT_ONCE], at) for at in starts)
    values = concat_chunks([piece for batch in batches for piece in batch])
    if len(member.rows) < height:
        places = np.full(height, -1, np.int32)
        places[member.rows] = np.arange(len(member.rows))
        values = replace(values, cells=values.cells.take(pa.array(places, mask=places < 0)))
    return replace(values, keys=member.keys)
