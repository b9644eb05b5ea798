"""Working something out about a column only once."""

from collections.abc import Callable, Hashable, Sequence
from functools import wraps
from typing import TypeVar

from workbench.table.column import Column

T = TypeVar("T")


def kept_with_cells(compute: Callable[[Column], T]) -> Callable[[Column], T]:
    """For what follows from a column's cells and meaning, and not from its name."""

    @wraps(compute)
    def kept(column: Column) -> T:
        return column.cells.derived((compute, column.meaning), lambda: compute(column))

    return kept


def kept_while_same(
    name: Hashable, columns: Sequence[Column], content: Hashable, compute: Callable[[], T]
) -> T:
    """For what follows from several columns, all that matters of which is in `content`. The latest
    result is kept with each of these columns, and so must not refer to any."""
    slots: list[dict[Hashable, T]] = [column.cells.derived(name, dict) for column in columns]
    # Another thread may be clearing a slot.
    known = [result for slot in slots for key, result in slot.copy().items() if key == content]
    result = known[0] if known else compute()
    for slot in slots:
        slot.clear()
        slot[content] = result
    return result
