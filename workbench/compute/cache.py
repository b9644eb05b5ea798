"""Caches of what is computed from columns and tables.

A result lives no longer than the cells or the table that it came from, so it must not refer to
them. `Cells.release` frees a column's results earlier. Any thread may call, and two that ask at
once may both compute. The storage is `Cells.cached`, which only `table/` and this module use.
"""

from collections.abc import Callable, Hashable, Sequence
from functools import wraps
from operator import is_
from typing import TypeVar, TypeVarTuple
from weakref import WeakKeyDictionary

from workbench.table.column import Column
from workbench.table.table import Table

T = TypeVar("T")
Keys = TypeVarTuple("Keys")


def cached_per_column(compute: Callable[[Column, *Keys], T]) -> Callable[[Column, *Keys], T]:
    """Cache by the column's cells and meaning and by the other arguments, but not by its name."""

    @wraps(compute)
    def cached(column: Column, *keys: *Keys) -> T:
        return column.cells.cached((compute, column.meaning, keys), lambda: compute(column, *keys))

    return cached


def cached_per_named_column(compute: Callable[[Column], T]) -> Callable[[Column], T]:
    """Cache by the column's cells, meaning and name."""
    by_name = cached_per_column(lambda column, _name: compute(column))
    return wraps(compute)(lambda column: by_name(column, column.name))


def cached_per_table(
    compute: Callable[[*Keys, Table], T], tables: int = 1
) -> Callable[[*Keys, Table], T]:
    """Cache for the latest few tables. The table is the last argument, and any before it, such as
    the step whose `fit`, `apply` and `notes` share the work, must be the very same objects."""
    known: WeakKeyDictionary[Table, tuple[tuple[object, ...], T]] = WeakKeyDictionary()

    def keep_latest(count: int) -> None:
        for reference in known.keyrefs()[::-1][count:]:
            if (table := reference()) is not None:
                known.pop(table, None)

    @wraps(compute)
    def cached(*arguments: *tuple[*Keys, Table]) -> T:
        others, table = arguments[:-1], arguments[-1]
        entry = known.get(table)
        if entry is None or not all(map(is_, entry[0], others)):
            # Room is made first, to lower the peak of memory, and again for other threads' results.
            keep_latest(tables - 1)
            entry = known[table] = others, compute(*arguments)
            keep_latest(tables)
        return entry[1]

    return cached


def cached_latest(
    name: Hashable, holders: Sequence[Column], key: Hashable, compute: Callable[[], T]
) -> T:
    """Cache one result under this name, for as long as `key`, which covers all that it depends on,
    stays equal. It is kept with each holder's cells, and is found while any of those remain."""
    slots: list[dict[Hashable, T]] = [column.cells.cached(name, dict) for column in holders]
    # Another thread may be clearing a slot.
    known = [result for slot in slots for stored, result in slot.copy().items() if stored == key]
    result = known[0] if known else compute()
    for slot in slots:
        slot.clear()
        slot[key] = result
    return result
