"""How a step's work divides when a batch holds the table in partitions."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from workbench.table.arrays import Array, Ints
from workbench.table.table import Table


class ShuffleKey(NamedTuple):
    """Rows with equal keys are brought into one partition."""

    # For each column of the key, its distinct texts and each row's place among them.
    columns: list[tuple[Array, Ints]]
    # The positions of the rows that have a key. The others may go anywhere.
    rows: Ints


class RowWise:
    """Each row's result depends only on that row and on what was learned."""


class WholeTable:
    """It needs all rows at once, so a batch refuses it."""


class Sorting:
    """It only puts the rows in order, by the columns that it reads."""


@dataclass(frozen=True)
class ByKey:
    """A row's result depends on the rows that share its key."""

    key: Callable[[Table], ShuffleKey]
    # Given if it only removes rows: the columns that decide which, or none for all of them.
    filters_by: tuple[str, ...] | None = None


@dataclass(frozen=True)
class Windowed:
    """A row's result depends on the rows around it, in a column's order or else the table's."""

    order_by: str | None
    # The positions of a partition's rows that can bear on another partition.
    overlap: Callable[[Table], Ints]


@dataclass(frozen=True)
class Aggregating:
    """It makes one row for each key, sorted by the columns in `by`."""

    key: Callable[[Table], ShuffleKey]
    by: tuple[str, ...]
    # Hours overlap between time zones that are not a whole number of hours apart.
    is_hourly: bool


@dataclass(frozen=True)
class OuterJoin:
    """It is a left join of each partition, and then the second table's rows that none matched."""

    # The parameters that make the step a left join.
    as_left_join: Mapping[str, object]
    # The positions of the second table's rows that no row of a partition matches.
    unmatched: Callable[[Table], Ints]


Partitioning = RowWise | WholeTable | Sorting | ByKey | Windowed | Aggregating | OuterJoin
