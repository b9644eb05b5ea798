"""A table of plain strings that spoilers write into, and the choice of what to spoil."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random

import numpy as np

from workbench.io.table_builder import build_table
from workbench.table.arrays import Mask, texts
from workbench.table.table import Table

MOST_SPOILED = 1 / 3


@dataclass(frozen=True, eq=False)
class Sheet:
    columns: dict[str, list[str]]

    @classmethod
    def of(cls, table: Table) -> Sheet:
        rows = np.arange(len(table))
        return cls({column.name: column.text_at(rows).to_pylist() for column in table.columns})

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    @cached_property
    def table(self) -> Table:
        """The table, with its types inferred afresh, as if it had been opened."""
        return build_table({name: texts(cells) for name, cells in self.columns.items()})

    def part(self, names: Sequence[str], rows: Sequence[int]) -> Sheet:
        return Sheet({name: [self.columns[name][row] for row in rows] for name in names})

    def filled_rows(self, name: str) -> list[int]:
        return list(np.flatnonzero(~self.table[name].missing).tolist())

    def differences(self, other: Sheet, name: str) -> Mask:
        pairs = zip(self.columns[name], other.columns[name], strict=True)
        return np.array([mine != theirs for mine, theirs in pairs], bool)


# A spoiler is given the right sheet, a column's name and some rows. It returns new text by row,
# or nothing if the column does not suit it. It chooses a style once, as one typist has one.
Spoiler = Callable[[Sheet, str, list[int], Random], dict[int, str]]


def spoiled(sheet: Sheet, spoilers: Sequence[Spoiler], chance: Random) -> Sheet:
    """Spoil some columns, each in one or two ways, in anything from one cell to a third."""
    columns = dict(sheet.columns)
    share_of_columns = chance.uniform(0.2, 0.8)
    for name in sheet.columns:
        if chance.random() > share_of_columns or len(filled := sheet.filled_rows(name)) < 6:
            continue
        count = _count(len(filled), chance)
        rows, ways = chance.sample(filled, count), chance.choice((1, 1, min(2, count)))
        columns[name] = list(columns[name])
        for spoiler in chance.sample(spoilers, len(spoilers)):
            changes = spoiler(sheet, name, sorted(rows[: len(rows) // ways]), chance)
            for row, text in changes.items():
                columns[name][row] = text
            if changes:
                rows, ways = rows[len(rows) // ways :], ways - 1
            if not ways:
                break
    return Sheet(columns)


def _count(rows: int, chance: Random) -> int:
    """A few cells, a count that is even on a log scale, and a large share are equally common."""
    most = rows * MOST_SPOILED
    counts = (chance.randint(1, 2), most ** chance.random(), most * chance.uniform(0.15, 1))
    return max(1, round(chance.choice(counts)))
