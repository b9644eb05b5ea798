"""The rows, columns and marks that the grid shows at one moment. It does not use Qt."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.gui.state.problems import Problems
from workbench.history.difference import Difference
from workbench.table.arrays import NO_TEXT, Array, Floats, Ints, same
from workbench.table.column import Column
from workbench.table.table import Rows, Table

LONGEST_SHOWN = 200
LONGEST_COMPARED = 20_000
# How many characters are shown before a change in a long text.
CONTEXT = 12
DENSITY_BINS = 240
# A new column's first value is looked for in this many rows.
ROWS_SEARCHED = 10_000

_UNSEEN = re.compile(
    r"^ +| +$| {2,}|[\x00-\x1f\x7f\xa0\xad\u2000-\u200b\u200e\u200f\u202a-\u202f\u2060\ufeff]"
)
_SYMBOLS = {"\n": "¶", "\r": "¶", "\t": "→", " ": "·"}


def show_invisibles(text: str) -> str:
    """Replace stray spaces, line breaks and invisible characters with visible symbols."""
    return _UNSEEN.sub(_symbols, text.replace("\r\n", "\n"))


def _symbols(found: re.Match[str]) -> str:
    return "".join(_SYMBOLS.get(c, "°" if c.isspace() else "◊") for c in found[0])


def from_first_difference(old: str, new: str) -> tuple[str, str]:
    """Cut two long texts so that they start just before the place where they first differ."""
    start = len(list(takewhile(bool, map(str.__eq__, old, new)))) - CONTEXT
    if max(len(old), len(new)) > 3 * CONTEXT and start > 1:
        return f"…{old[start:]}", f"…{new[start:]}"
    return old, new


class CellLook(NamedTuple):
    text: str
    # The text before a change, where one is being shown.
    was: str | None
    is_removed: bool
    mark: int
    row_mark: int


@dataclass(frozen=True, eq=False)
class Sheet:
    table: Table
    # The rows shown, in the order shown.
    rows: Rows
    problems: Problems
    columns: tuple[Column, ...]
    # When a change is shown, the table before it. Its removed rows and columns are shown too.
    before: Table | None = None
    # This many of the first columns do not scroll.
    frozen: int = 0
    # When a change is shown, the row id and the column id where it first shows, if it has them.
    first_change: tuple[int | None, str | None] = (None, None)

    @classmethod
    def of_table(cls, problems: Problems) -> Sheet:
        return cls(problems.table, problems.table.rows, problems, problems.table.columns)

    @classmethod
    def of_change(cls, difference: Difference, problems: Problems, only_affected: bool) -> Sheet:
        before, after = difference.before, difference.after
        if len(difference.rows_removed) == len(before) and len(after):
            corner = (None, after.columns[0].id if after.columns else None)
            return cls(after, after.rows, problems, after.columns, before, first_change=corner)
        columns = list(after.columns)
        for column in difference.columns_removed:
            columns.insert(before.columns.index(column), column)
        if len(difference.rows_removed) and not difference.rows_reordered:
            ids = np.concatenate([before.rows.ids, after.rows.ids[difference.rows_added]])
        else:
            ids = np.concatenate([after.rows.ids, before.rows.ids[difference.rows_removed]])
        if only_affected:
            touched = np.zeros(len(after) + 1, bool)
            touched[[-1]] = touched[difference.rows_added] = True
            for cells in difference.changed:
                touched[cells.after_positions] = True
            if (affected := touched[after.rows.find(ids)]).any():
                ids = ids[affected]
        first = _first_change(difference)
        return cls(after, Rows(ids), problems, tuple(columns), before, first_change=first)

    @cached_property
    def column_numbers(self) -> dict[str, int]:
        return {column.id: number for number, column in enumerate(self.columns)}

    @cached_property
    def density(self) -> Floats:
        """The share of rows with a sure or likely problem, in each stretch of the rows shown."""
        has_problem = self.problems.has_problem
        if self.rows is not self.problems.table.rows:
            has_problem = np.append(has_problem, False)[
                self.problems.table.rows.find(self.rows.ids)
            ]
        if not len(has_problem):
            return np.zeros(0)
        stretches = np.array_split(has_problem, min(DENSITY_BINS, len(has_problem)))
        return np.array([np.count_nonzero(stretch) / len(stretch) for stretch in stretches])

    def prepared(self) -> Sheet:
        """Do now, off the GUI thread, what the first paint or look-up would otherwise do."""
        for rows in (self.rows, self.table.rows):
            rows.find([0])
        _ = self.density
        return self

    def text(self, row: int, column: int) -> str:
        """Return a cell's exact text."""
        return self.texts(self.columns[column].id, self.rows.ids[row : row + 1])[0].as_py() or ""

    def texts(self, column_id: str, ids: Ints) -> Array:
        """Return the exact text of some cells, including those that the change removed."""
        tables = (table for table in (self.table, self.before) if table is not None)
        return pc.coalesce(*(_texts(table, column_id, ids) for table in tables))

    def looks(self, start: int, stop: int, column: int) -> list[CellLook]:
        ids, column_id = self.rows.ids[start:stop], self.columns[column].id
        # A change may lie beyond the part of a text that is otherwise shown.
        length = LONGEST_SHOWN if self.before is None else LONGEST_COMPARED
        now = _shown_texts(self.table, column_id, ids, length)
        was = now if self.before is None else _shown_texts(self.before, column_id, ids, length)
        looks = []
        marks = zip(self.marks(ids, column_id), self.marks(ids, None), strict=True)
        for new, old, (mark, row_mark) in zip(now, was, marks, strict=True):
            if new is None:
                looks.append(CellLook(_visible(old or ""), None, True, 0, 0))
            elif new != old:
                old, new = map(_visible, from_first_difference(old or "", new))
                looks.append(CellLook(new, old, False, 0, 0))
            else:
                looks.append(CellLook(_visible(new), None, False, mark, row_mark))
        return looks

    def looks_like(self, other: Sheet, column: int) -> bool:
        """Whether a column is drawn alike in a sheet with the same rows and columns."""
        mine, theirs = self.problems.layers, other.problems.layers
        return (
            self.before is other.before
            and self.columns[column] is other.columns[column]
            and all(mine.get(id) is theirs.get(id) for id in (self.columns[column].id, None))
        )

    def marks(self, ids: Ints, column_id: str | None) -> list[int]:
        if (layer := self.problems.layers.get(column_id)) is None or not len(layer.marks):
            return [0] * len(ids)
        positions = self.problems.table.rows.find(ids)
        return list(np.where(positions >= 0, layer.marks[positions], 0).tolist())


def _texts(table: Table, column_id: str, ids: Ints) -> Array:
    """The result is null where the table has no such cell."""
    if column_id not in table.by_id or not len(table):
        return pa.repeat(NO_TEXT, len(ids))
    positions = table.rows.find(ids)
    text = table.by_id[column_id].text_at(np.maximum(positions, 0))
    return pc.if_else(positions >= 0, text, NO_TEXT) if (positions < 0).any() else text


def _shown_texts(table: Table, column_id: str, ids: Ints, length: int) -> list[str | None]:
    return list(pc.utf8_slice_codeunits(_texts(table, column_id, ids), 0, length).to_pylist())


def _visible(text: str) -> str:
    return show_invisibles(text[:LONGEST_SHOWN])


def _first_change(difference: Difference) -> tuple[int | None, str | None]:
    before, after = difference.before, difference.after
    if difference.columns_added:
        column = difference.columns_added[0]
        top = np.arange(min(len(after), ROWS_SEARCHED))
        filled = after.rows.ids[top[~same(column.text_at(top), "")]]
        return int(filled[0]) if len(filled) else None, column.id
    if difference.changed:
        cells = min(difference.changed, key=lambda each: each.after_positions[0])
        return int(after.rows.ids[cells.after_positions[0]]), cells.after.id
    rows = (
        *before.rows.ids[difference.rows_removed[:1]],
        *after.rows.ids[difference.rows_added[:1]],
    )
    renamed = [new for old, new in difference.columns_kept if old.name != new.name]
    columns = difference.columns_removed + renamed
    return int(rows[0]) if rows else None, columns[0].id if columns else None
