"""The step that merges each group of duplicates into one surviving row."""

from collections.abc import Sequence
from typing import Annotated, Literal, Self

import numpy as np
import pyarrow as pa
from pydantic import Field, model_validator

from workbench import progress
from workbench.compute.grouping import Grouping, renumbered
from workbench.declarations import ChoiceLabels, ChosenRows, Input, OnlyWhen, RowIds
from workbench.engine.partitioning import ByKey, Partitioning, ShuffleKey
from workbench.engine.step import Learned, NewIds, Step, positions_of
from workbench.errors import WorkbenchError
from workbench.table.arrays import Array, Floats, Ints, among
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.row_ids import row_label
from workbench.table.table import Table
from workbench.table.text import tidied
from workbench.table.train_test import is_test
from workbench.wording import counted, listed, quoted

Keep = Literal["first", "last", "newest", "most_complete"]

KEEP_TITLES: dict[Keep, str] = {
    "first": "The first",
    "last": "The last",
    "newest": "The newest",
    "most_complete": "The most complete",
}


class MergeRows(Step):
    """Keep one row of each group of duplicates, with any values that it should take from the
    others."""

    id = "merge_rows"
    title = "Merge duplicates"
    icon = "call-merge"
    operation = "correction"

    rows: ChosenRows = Field(title="Rows", description="The rows' ids.", min_length=2)
    groups: RowIds = Field(title="Groups", description="The rows of one record share a number.")
    keep: Annotated[Keep, ChoiceLabels(KEEP_TITLES)] = Field(
        "first", title="Keep", description="Which row stays. Of equals, the first does."
    )
    newest_by: Annotated[str | None, Input("column"), OnlyWhen("keep", ("newest",))] = Field(
        None, title="Newest by", description="A column of dates or numbers."
    )
    fill: Annotated[tuple[str, ...], Input("columns")] = Field(
        (), title="Fill gaps in", description="The kept row's gaps take the next best row's values."
    )
    take: Annotated[dict[str, int], Input("hidden")] = Field(
        default_factory=dict,
        title="Take from",
        description="For a column, the id of the row whose value its group keeps.",
    )

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if len(self.rows) != len(self.groups) or len(set(self.rows)) < len(self.rows):
            raise ValueError("each row must be named once, and have one group")
        if not set(self.take.values()) <= set(self.rows):
            raise ValueError("values can only be taken from the rows that are merged")
        if self.keep == "newest" and not self.newest_by:
            raise ValueError("Choose the column that says which row is the newest.")
        return self

    def reads(self) -> tuple[str, ...]:
        return (*self.fill, *self.take, *filter(None, [self.newest_by]))

    def partitioning(self) -> Partitioning:
        return ByKey(lambda table: ShuffleKey([], table.rows.positions(self.rows)))

    def apply(self, table: Table, learned: Learned) -> Table:
        ranked, groups = self.ranking(table)
        kept = _firsts(ranked, groups)
        merged, test = [], is_test(table)
        for column in progress.track(table.only([*self.fill, *self.take]).columns):
            donors = self.donors(table, column, ranked, groups)
            moved = donors != kept
            if (test[donors] != test[kept]).any():
                raise WorkbenchError(
                    "That would carry values between training and test rows. "
                    "Merge duplicates before the split."
                )
            cells = column.cells.replaced(kept[moved], column.cells.values_at(donors[moved]))
            merged.append(column.with_cells(cells))
        return table.replacing(*merged).without_rows(ranked[~np.isin(ranked, kept)])

    def adapted_to(self, table: Table) -> Step | None:
        present = table.rows.find(self.rows) >= 0
        if present.sum() < 2:
            return None
        rows, groups = (tuple(np.array(ids)[present].tolist()) for ids in (self.rows, self.groups))
        take = {name: row for name, row in self.take.items() if row in rows}
        return self.changed(rows=rows, groups=groups, take=take)

    def carried_over(self, new_ids: NewIds) -> Step | None:
        """A group is merged again only if all its rows are the same, so the same one stays."""
        moved, groups = new_ids(self.rows), np.array(self.groups)
        is_whole = ~np.isin(groups, groups[moved == 0])
        ids = dict(
            zip(np.array(self.rows)[is_whole].tolist(), moved[is_whole].tolist(), strict=True)
        )
        take = {name: ids[row] for name, row in self.take.items() if row in ids}
        rows, kept = tuple(ids.values()), tuple(groups[is_whole].tolist())
        return self.changed(rows=rows, groups=kept, take=take) if rows else None

    def ranking(self, table: Table) -> tuple[Ints, Ints]:
        """Return the rows' positions, each group's best row before its others, and their groups."""
        positions = positions_of(table, self.rows)
        order = np.lexsort((positions, -self._merit(table, positions)))
        return positions[order], renumbered(np.array(self.groups))[order]

    def donors(self, table: Table, column: Column, ranked: Ints, groups: Ints) -> Ints:
        """Return, for each group, the position of the row whose value survives in this column."""
        passed_over = _gap_counts([column] * (column.name in self.fill), ranked)
        chosen = table.rows.ids[ranked] == self.take.get(column.name, 0)
        order = np.lexsort((passed_over, ~chosen))
        return _firsts(ranked[order], groups[order])

    def without_idle_columns(self, table: Table) -> Self:
        """Return this step with only those columns in `fill` that it really fills in this table."""
        ranked, groups = self.ranking(table)
        kept = _firsts(ranked, groups)
        fill = (
            n for n in self.fill if (self.donors(table, table[n], ranked, groups) != kept).any()
        )
        return self.changed(fill=tuple(fill))

    def describe(self) -> str:
        if len(self.rows) > 3:
            which = f"{counted(len(set(self.groups)), 'group')} of duplicates"
        else:
            which = f"rows {listed(map(row_label, self.rows))}"
        by = f" by {self.newest_by}" * (self.keep == "newest")
        taken = f", with {listed(self.take)} chosen by hand" * bool(self.take)
        filled = " and filling its gaps" * bool(self.fill)
        return f"Merged {which}, keeping {KEEP_TITLES[self.keep].lower()}{by}{filled}{taken}"

    def _merit(self, table: Table, positions: Ints) -> Floats:
        if self.keep == "newest":
            return _recency(table[self.newest_by or ""], positions)
        if self.keep == "most_complete":
            return -_gap_counts(table.columns, positions)
        return positions.astype(float) if self.keep == "last" else np.zeros(len(positions))


def _firsts(positions: Ints, groups: Ints) -> Ints:
    """Return the first position that is listed for each group."""
    return Grouping(groups, int(groups.max()) + 1, positions).firsts


def _gap_counts(columns: Sequence[Column], positions: Ints) -> Floats:
    """Count the gaps in each of these rows, at a cost that does not grow with the table."""
    by_marks: dict[tuple[str, ...], list[Array]] = {}
    for column in progress.track(columns):
        by_marks.setdefault(column.meaning.missing, []).append(column.text_at(positions))
    counts = np.zeros(len(positions))
    for marks, text in by_marks.items():
        counts += among(tidied(pa.concat_arrays(text)), ("", *marks)).reshape(len(text), -1).sum(0)
    return counts


def _recency(column: Column, positions: Ints) -> Floats:
    """Return a number for each row that is larger for newer ones. A missing date is oldest."""
    cells = column.with_cells(Cells.of(column.cells.values_at(positions)))
    if column.meaning.type == "number":
        return np.nan_to_num(cells.numbers, nan=-np.inf)
    if column.meaning.type != "date":
        raise WorkbenchError(f"{quoted(column.name)} holds neither dates nor numbers.")
    if cells.date_parts.ambiguous.any() and not column.meaning.date_order:
        raise WorkbenchError(
            f"The dates in {quoted(column.name)} can be read day first or month first. "
            "Standardise them first."
        )
    cells.require_century(for_order_only=True)
    return cells.distinct_nominal_moments[cells.codes].astype(np.int64).astype(float)
