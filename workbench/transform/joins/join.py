"""Joins and look-ups by key. In names, `here` is the left table and `there` the right one."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator, Field

from workbench import progress
from workbench.compute.cache import cached_per_table
from workbench.compute.grouping import Grouping
from workbench.declarations import ChoiceLabels, ColumnName, ColumnRecord, Input, Lead, one_or_many
from workbench.engine.computed_columns import with_added
from workbench.engine.partitioning import OuterJoin, Partitioning, RowWise
from workbench.engine.step import ColumnUse, Learned
from workbench.table.arrays import Ints, Mask, same
from workbench.table.column import Column
from workbench.table.row_ids import gather_cells, repeat_rows
from workbench.table.table import Table
from workbench.table.train_test import data_columns
from workbench.transform.joins.second_table import StoredTable, WithSecondTable
from workbench.transform.key_matching import JoinKeys, conformed, likely_key, match_names
from workbench.wording import counted, listed, quoted

_KEPT = {
    "all": "All of this table (left join)",
    "matched": "Only matched rows (inner join)",
    "unmatched": "Only rows with no match",
    "both": "All of both tables (full join)",
}
_SHARED = {
    "both": "Keep both, side by side",
    "fill": "Only fill this table's gaps",
    "overwrite": "Prefer the second table's values",
}


class JoinKey(ColumnRecord):
    column: ColumnName = Field(title="Column", description="The key in this table.")
    there: Annotated[
        str | None, Input("other_column"), Lead("="), ChoiceLabels({None: "The same name"})
    ] = Field(None, title="In the second table", description="The key in the second table.")


class _KeyedStep(WithSecondTable):
    on: Annotated[
        tuple[JoinKey, ...], BeforeValidator(one_or_many), ChoiceLabels({"add": "Add a key"})
    ] = Field(
        title="Match on",
        description="The columns whose values must agree. A gap matches nothing.",
        min_length=1,
    )
    ignore_case: bool = Field(
        False, title="Ignore letter case in keys", description="Stray spaces never matter."
    )
    bring: Annotated[tuple[str, ...], BeforeValidator(one_or_many), Input("other_columns")] = Field(
        (), title="Columns to bring", description="Choose none to bring them all."
    )
    shared: Annotated[Literal["both", "fill", "overwrite"], ChoiceLabels(_SHARED)] = Field(
        "both", title="Columns in both tables", description="A gap never replaces a value."
    )

    @classmethod
    def proposed(cls, table: Table, given: Mapping[str, Any]) -> dict[str, Any]:
        stored = given.get("table")
        if not isinstance(stored, StoredTable) or not (key := likely_key(table, stored.table)):
            return {}
        return {"on": [{"column": key[0], "there": key[1]}]}

    def reads(self) -> tuple[str, ...]:
        return tuple(key.column for key in self.on)

    def column_use(self) -> ColumnUse:
        return ColumnUse(predictors=() if self.shared == "both" else self.reads())

    def _key_columns(self, table: Table) -> list[tuple[Column, Column]]:
        twins = match_names(self.reads(), self.table.table.names)
        return [
            (table[key.column], self.table.column(key.there or twins.get(key.column, key.column)))
            for key in self.on
        ]

    @cached_per_table
    def _keys(self, table: Table) -> JoinKeys:
        return JoinKeys.of(self._key_columns(table), self.ignore_case)

    def _brought(self, table: Table) -> list[tuple[Column, Column | None]]:
        """List each column to bring, with the left table's column of the same name, if any."""
        keys = {there.name for _, there in self._key_columns(table)}
        names = self.bring or [name for name in self.table.table.names if name not in keys]
        twins = match_names(names, (column.name for column in data_columns(table)))
        return [
            (self.table.column(name), table[twins[name]] if name in twins else None)
            for name in dict.fromkeys(names)
        ]

    def _with_brought(
        self, table: Table, rows: Table, answering: Callable[[Column], Ints]
    ) -> Table:
        """Add the right table's columns to `rows`. `answering` gives each one's matching rows."""
        merged, new = [], []
        for column, twin in progress.track(self._brought(table)):
            there = answering(column)
            if twin is not None and self.shared != "both":
                merged.append(_merged(rows[twin.name], column, there, self.shared == "fill"))
            else:
                new.append(Column(column.name, gather_cells(column.cells, there), column.meaning))
        return with_added(rows.replacing(*merged), new)

    def _match_notes(self, table: Table, keys: JoinKeys) -> list[str]:
        pairs, unmatched = self._key_columns(table), keys.partners == 0
        notes = [f"{int((~unmatched).sum()):,} of {counted(len(table), 'row')} matched."]
        if (lost := unmatched & (keys.here >= 0)).any():
            first = np.flatnonzero(lost)[:1]
            example = quoted(", ".join(here.text_at(first)[0].as_py() for here, _ in pairs))
            notes.append(f"{counted(int(lost.sum()), 'row')} found no match, such as {example}.")
            loose = (
                0 if self.ignore_case else np.count_nonzero(JoinKeys.of(pairs, True).partners[lost])
            )
            notes += [f"{loose:,} of them would if letter case were ignored."] if loose else []
        if blank := int((keys.here < 0).sum()):
            notes.append(f"{counted(blank, 'row')} with a gap in the key.")
        return notes

    def _conflict_notes(
        self, twin: Column | None, column: Column, here: Ints, there: Ints
    ) -> list[str]:
        if twin is None:
            return []
        here, there = here[there >= 0], there[there >= 0]
        if not (differs := _differing(twin, column, here, there)).any():
            return []
        mine, theirs = (
            quoted(side.text_at(rows[differs][:1])[0].as_py())
            for side, rows in ((twin, here), (column, there))
        )
        count = counted(int(differs.sum()), "conflict")
        return [f"{count} in {twin.name}, such as {mine} here and {theirs} there."]

    @property
    def _key_names(self) -> str:
        return listed(
            k.column + (f" = {k.there}" if k.there not in (None, k.column) else "") for k in self.on
        )


class Join(_KeyedStep):
    """Add the columns of a second table to the rows with the same key. A row that matches several
    there is repeated for each."""

    id = "join"
    title = "Join a table"
    icon = "set-center"
    menu = ("Clean", "Combine")
    search_terms = ("merge tables", "merge queries")

    keep: Annotated[Literal["all", "matched", "unmatched", "both"], ChoiceLabels(_KEPT)] = Field(
        "all", title="Rows to keep", description="Rows with no match get empty cells."
    )

    def partitioning(self) -> Partitioning:
        if self.keep != "both":
            return RowWise()
        return OuterJoin({"keep": "all"}, lambda table: self._keys(table).unused)

    def apply(self, table: Table, learned: Learned) -> Table:
        pairs, keys = self._key_columns(table), self._keys(table)
        if self.keep == "unmatched":
            return table.without_rows(np.flatnonzero(keys.partners))
        here, there = keys.pairs(keep_unmatched=self.keep != "matched")
        if self.keep == "both":
            here = np.concatenate([here, np.full(len(keys.unused), -1)])
            there = np.concatenate([there, keys.unused])
        result = repeat_rows(table, here, there)
        for mine, theirs in pairs if self.keep == "both" else ():
            result = result.replacing(
                _merged(result[mine.name], theirs, np.where(here < 0, there, -1), False)
            )
        return self._with_brought(table, result, lambda _: there)

    def notes(self, table: Table) -> list[str]:
        keys = self._keys(table)
        notes = self._match_notes(table, keys)
        if self.keep == "unmatched":
            return notes
        if len(several := keys.partners[keys.partners > 1]):
            notes.append(
                f"{counted(len(several), 'row')} matched several, giving {several.sum():,}."
            )
        if len(keys.unused):
            notes.append(
                f"{counted(len(keys.unused), 'row')} of {self.table.name} matched nothing."
            )
        here, there = keys.pairs(keep_unmatched=False)
        brought = progress.track(self._brought(table))
        conflicts = (self._conflict_notes(twin, c, here, there) for c, twin in brought)
        return notes + _first_few(chain.from_iterable(conflicts))

    def describe(self) -> str:
        if self.keep == "unmatched":
            return f"Kept the rows with no match in {self.table.name} on {self._key_names}"
        kept = {"matched": ", keeping matched rows", "both": ", keeping the rows of both"}
        return f"Joined {self.table.name} on {self._key_names}{kept.get(self.keep, '')}"


class LookUp(_KeyedStep):
    """Fetch values from a reference table, such as the city for a postcode. The rows stay as they
    are, and a key with two different answers gets none."""

    id = "look_up"
    title = "Look up in a table"
    icon = "table-search"
    menu = ("Clean", "Combine")
    search_terms = ("VLOOKUP", "XLOOKUP", "INDEX MATCH", "cross")

    def apply(self, table: Table, learned: Learned) -> Table:
        keys = self._keys(table)
        return self._with_brought(table, table, lambda column: _answers(keys, column)[0])

    def notes(self, table: Table) -> list[str]:
        keys = self._keys(table)
        return self._match_notes(table, keys) + _first_few(self._doubts(table, keys))

    def _doubts(self, table: Table, keys: JoinKeys) -> Iterator[str]:
        for column, twin in progress.track(self._brought(table)):
            there, unclear = _answers(keys, column)
            if count := int(unclear.sum()):
                yield f"{counted(count, 'row')} with several answers for {column.name}."
            yield from self._conflict_notes(twin, column, np.arange(len(table)), there)

    def describe(self) -> str:
        return (
            f"Looked up {listed(self.bring) or 'values'} in {self.table.name} by {self._key_names}"
        )


def _answers(keys: JoinKeys, column: Column) -> tuple[Ints, Mask]:
    """For each left row, return its matching right row or -1, and whether matches conflict."""
    rows = np.flatnonzero((keys.there >= 0) & ~column.missing)
    answers = Grouping(keys.there, keys.count + 1).first_among(rows)
    unclear = np.zeros(len(answers), bool)
    first = answers[keys.there[rows]]
    if len(later := rows[column.codes[rows] != column.codes[first]]):
        unclear[
            keys.there[later[_differing(column, column, later, answers[keys.there[later]])]]
        ] = True
    return np.where(unclear, -1, answers)[keys.here], unclear[keys.here]


def _differing(mine: Column, theirs: Column, here: Ints, there: Ints) -> Mask:
    """Mark the pairs of rows in which both have a value, and the values differ."""
    differs = ~same(mine.text_at(here), theirs.text_at(there))
    if mine.meaning != theirs.meaning:
        # 1,234 may be two different numbers, and 04/07 two different days.
        differs[:] = True
    if differs.any():
        values = JoinKeys.of([(_rows_of(mine, here[differs]), _rows_of(theirs, there[differs]))])
        differs[differs] = (values.here != values.there) & (values.here >= 0) & (values.there >= 0)
    return differs


def _rows_of(column: Column, positions: Ints) -> Column:
    return column.with_cells(gather_cells(column.cells, positions))


def _merged(mine: Column, theirs: Column, there: Ints, only_gaps: bool) -> Column:
    rows = np.flatnonzero(~np.append(theirs.missing, True)[there])
    taken = mine.missing[rows]
    if not only_gaps:
        taken |= _differing(mine, theirs, rows, there[rows])
    values = conformed(theirs, mine).text_at(there[rows[taken]])
    return mine.with_cells(mine.cells.replaced(rows[taken], values))


def _first_few(notes: Iterable[str]) -> list[str]:
    first = list(islice(notes, 4))
    return first if len(first) < 4 else [*first[:2], "There is more of this in other columns."]
