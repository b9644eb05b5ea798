"""A table: columns over rows with permanent ids."""

from __future__ import annotations

import difflib
import itertools
import unicodedata
from collections.abc import Container, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from workbench.errors import WorkbenchError
from workbench.table.arrays import Ints
from workbench.table.column import Column
from workbench.table.remarks import Remark
from workbench.wording import counted, quoted

_tokens = itertools.count()


class Rows:
    """The ids of a table's rows, in order. A source row's id is its number, from 1."""

    def __init__(self, ids: Ints) -> None:
        self.ids = ids
        self.token = next(_tokens)

    @classmethod
    def numbered(cls, count: int) -> Rows:
        return cls(np.arange(1, count + 1))

    def __len__(self) -> int:
        return len(self.ids)

    def find(self, ids: Ints | Iterable[int]) -> Ints:
        """Return the position of each id, or -1 where no row has it."""
        wanted = ids if isinstance(ids, np.ndarray) else np.fromiter(ids, np.int64)
        if len(self.ids) == 0:
            return np.full(len(wanted), -1)
        if self._is_numbered:
            return np.where((wanted >= 1) & (wanted <= len(self.ids)), wanted - 1, -1)
        sorter = self._sorter
        index = np.searchsorted(self.ids, wanted, sorter=sorter).clip(max=len(self.ids) - 1)
        positions = index if sorter is None else sorter[index]
        return np.where(self.ids[positions] == wanted, positions, -1)

    def positions(self, ids: Ints | Iterable[int]) -> Ints:
        """Return the positions of those ids that are present."""
        found = self.find(ids)
        return found[found >= 0]

    @cached_property
    def _sorter(self) -> Ints | None:
        return None if (self.ids[1:] > self.ids[:-1]).all() else np.argsort(self.ids)

    @cached_property
    def _is_numbered(self) -> bool:
        return self._sorter is None and self.ids[0] == 1 and self.ids[-1] == len(self.ids)


@dataclass(frozen=True, eq=False)
class Table:
    """An immutable table. Tables derived from it share the columns that did not change."""

    columns: tuple[Column, ...]
    rows: Rows
    remarks: tuple[Remark, ...] = ()
    # The ids of the columns by which a step last sorted the rows.
    sorted_by: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        if len(self._by_name) < len(self.columns):
            twice = next(c.name for c in self.columns if self._by_name[c.name] is not c)
            raise WorkbenchError(f"There is already a column named {quoted(twice)}.")

    def __len__(self) -> int:
        return len(self.rows)

    def __contains__(self, name: str) -> bool:
        return name in self._by_name or _composed(name) in self._by_composed_name

    def __getitem__(self, name: str) -> Column:
        if name not in self:
            close = difflib.get_close_matches(name, self.names, n=1)
            hint = f" Did you mean {quoted(close[0])}?" if close else ""
            raise WorkbenchError(f"There is no column named {quoted(name)}.{hint}")
        exact = self._by_name.get(name)
        return self._by_composed_name[_composed(name)] if exact is None else exact

    @property
    def names(self) -> list[str]:
        return list(self._by_name)

    def describe_size(self) -> str:
        return f"{counted(len(self), 'row')}, {counted(len(self.columns), 'column')}"

    @cached_property
    def by_id(self) -> dict[str, Column]:
        return {column.id: column for column in self.columns}

    @cached_property
    def _by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @cached_property
    def _by_composed_name(self) -> dict[str, Column]:
        """The columns by NFC name: a keyboard types é as one character, and some files as two."""
        return {_composed(column.name): column for column in self.columns}

    def with_columns(self, columns: Iterable[Column]) -> Table:
        return replace(self, columns=tuple(columns))

    def replacing(self, *columns: Column) -> Table:
        """Put each column in the place of the one with its id."""
        new = {column.id: column for column in columns}
        return self.with_columns(new.get(column.id, column) for column in self.columns)

    def only(self, names: Iterable[str]) -> Table:
        return self.with_columns(self[name] for name in dict.fromkeys(names))

    def select(self, positions: Ints) -> Table:
        """Keep these rows, each at most once, in this order. No column is copied."""
        shared: dict[int, Ints] = {}
        positions = positions.astype(np.int32)
        columns = tuple(c.with_cells(c.cells.select(positions, shared)) for c in self.columns)
        return replace(self, columns=columns, rows=Rows(self.rows.ids[positions]))

    def without_rows(self, positions: Ints) -> Table:
        if len(positions) == 0:
            return self
        kept = np.ones(len(self), bool)
        kept[positions] = False
        return self.select(np.flatnonzero(kept))

    def free_name(self, wanted: str) -> str:
        return name_not_among(self._by_name, wanted)


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name) if isinstance(name, str) else name


def name_not_among(taken: Container[str], wanted: str) -> str:
    """Return `wanted`, or `wanted_2` and so on if that is taken."""
    names = itertools.chain([wanted], (f"{wanted}_{n}" for n in itertools.count(2)))
    return next(name for name in names if name not in taken)
