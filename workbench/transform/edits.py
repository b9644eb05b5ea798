"""Steps that edit cells: setting, replacing and moving their values."""

from collections.abc import Iterator, Mapping, Set
from typing import Annotated, Any, Literal, Self

import numpy as np
import pyarrow.compute as pc
from pydantic import Field, model_validator

from workbench.compute.row_conditions import (
    Conditions,
    Match,
    columns_tested,
    in_words,
    rows_meeting,
)
from workbench.declarations import ChoiceLabels, ChosenRows, ColumnName, Input
from workbench.engine.step import (
    ColumnUse,
    KnownValues,
    Learned,
    NewIds,
    RewriteStep,
    RowsChoice,
    Step,
    positions_of,
)
from workbench.errors import WorkbenchError
from workbench.table.arrays import NO_TEXT, Array, Ints, same, texts
from workbench.table.column import Column
from workbench.table.keys import index_among, is_among
from workbench.table.row_ids import row_label
from workbench.table.search import as_pattern, checked_replacement, replaced
from workbench.table.table import Table
from workbench.wording import counted, listed, quoted

Texts = Annotated[tuple[str, ...], Input("hidden")]
_UNSEEN = {" ": "A space", "\n": "A line break", "\t": "A tab"}


class EditCell(Step):
    """Type a new value into one cell."""

    id = "edit_cell"
    title = "Edit a cell"
    icon = "pencil-outline"
    operation = "correction"

    row: int = Field(title="Row", description="The row's id.")
    column: ColumnName = Field(title="Column", description="The cell's column.")
    before: str | None = Field(
        None, title="Old value", description="The edit is refused if the cell holds anything else."
    )
    after: str = Field(title="New value", description="The cell's new text.")

    def data_held(self, is_fitted: bool) -> str:
        return "the values of corrected cells"

    def apply(self, table: Table, learned: Learned) -> Table:
        before = None if self.before is None else (self.before,)
        return _edited(table, self.column, (self.row,), before, (self.after,))

    def describe(self) -> str:
        return f"Set {self.column} in row {row_label(self.row)} to {quoted(self.after)}"

    def named_rows(self) -> tuple[int, ...]:
        return (self.row,)

    def edited_cell(self) -> tuple[int, str]:
        return self.row, self.column

    def carried_over(self, new_ids: NewIds) -> Step | None:
        row = int(new_ids([self.row])[0])
        return self.changed(row=row) if row else None

    def without(self, absent: Set[str]) -> Step | None:
        return None if self.column in absent else self

    def adapted_to(self, table: Table) -> Step | None:
        held = table[self.column].text_at(positions_of(table, (self.row,)))
        return self.changed(before=held[0].as_py())


class CorrectCells(Step):
    """Give particular cells of a column new values."""

    id = "correct_cells"
    title = "Correct cells"
    icon = "pencil-outline"
    operation = "correction"
    is_literal = True

    column: ColumnName = Field(title="Column", description="The cells' column.")
    rows: ChosenRows = Field(title="Rows", description="The rows' ids.")
    before: Texts = Field(title="Old values", description="What each cell must hold now.")
    after: Texts = Field(title="New values", description="Each cell's new text.")

    @model_validator(mode="after")
    def _aligned(self) -> Self:
        if not len(self.rows) == len(self.before) == len(self.after):
            raise ValueError("rows, before and after must be equally long")
        return self

    def data_held(self, is_fitted: bool) -> str:
        return "the values of corrected cells"

    def apply(self, table: Table, learned: Learned) -> Table:
        return _edited(table, self.column, self.rows, self.before, self.after)

    def describe(self) -> str:
        return f"Corrected {counted(len(self.rows), 'cell')} of {self.column}"

    def adapted_to(self, table: Table) -> Step | None:
        held = table[self.column].text_at(table.rows.positions(self.rows))
        return self.limited_to(table.rows.ids).changed(before=tuple(held.to_pylist()))

    def carried_over(self, new_ids: NewIds) -> Step | None:
        moved = new_ids(self.rows)
        renumbered = self.changed(rows=tuple(moved.tolist()))
        return renumbered.limited_to(moved[moved > 0]) if moved.any() else None

    def limited_to(self, rows: Ints) -> Self:
        kept = np.isin(self.rows, rows)
        return self.changed(
            rows=tuple(np.array(self.rows)[kept].tolist()),
            before=tuple(texts(self.before).filter(kept).to_pylist()),
            after=tuple(texts(self.after).filter(kept).to_pylist()),
        )

    def joined(self, other: Step) -> Step | None:
        if not isinstance(other, CorrectCells) or other.column != self.column:
            return None
        if not set(self.rows).isdisjoint(other.rows):
            return None
        return self.changed(
            rows=self.rows + other.rows,
            before=self.before + other.before,
            after=self.after + other.after,
        )


class ReplaceValues(RewriteStep):
    """Replace whole values with others, such as a misspelling with the right spelling."""

    id = "replace_values"
    title = "Replace values"
    icon = "swap-horizontal"
    menu = ("Clean", "Values")
    search_terms = ("recode", "map values", "mass edit")
    is_literal = True
    records_values = True

    mapping: Annotated[dict[str, str], Input("value", "columns")] = Field(
        title="Replace", description="Each old value and its new one.", min_length=1
    )

    def rewrite(self, column: Column) -> Array:
        index = index_among(column.distinct, list(self.mapping))
        return texts(list(self.mapping.values())).take(index)

    def known_values(self, table: Table, learned: Learned) -> Iterator[KnownValues]:
        for column in table.only(self.columns).columns:
            known = is_among(column.distinct, (*self.mapping, *self.mapping.values()))
            yield KnownValues.of(column, known, "They stay as they are.", needs_record=True)

    def describe(self) -> str:
        targets = set(self.mapping.values())
        if len(targets) > 1:
            return f"Replaced {counted(len(self.mapping), 'value')} in {self._subject}"
        old = listed(map(quoted, self.mapping), most=3)
        return f"Replaced {old} with {quoted(targets.pop())} in {self._subject}"

    def joined(self, other: Step) -> Step | None:
        if isinstance(other, ReplaceValues) and other.changed(mapping=self.mapping) == self:
            chained = {old: other.mapping.get(new, new) for old, new in self.mapping.items()}
            return self.changed(mapping=other.mapping | chained)
        return super().joined(other)


class SetMissing(RewriteStep):
    """Empty the cells that hold a mark such as N/A or -999."""

    id = "set_missing"
    title = "Set values to missing"
    icon = "eraser"
    menu = ("Clean", "Gaps")
    search_terms = ("blank out cells", "to null", "clear")

    values: Annotated[tuple[str, ...], Input("value", "columns")] = Field(
        title="Values", description="The values that stand for a gap.", min_length=1
    )

    def rewrite(self, column: Column) -> Array:
        marked = is_among(column.distinct, self.values) | is_among(
            column.distinct_tidy, self.values
        )
        return pc.if_else(marked, "", NO_TEXT)

    def describe(self) -> str:
        return f"Emptied {listed(map(quoted, self.values), most=3)} in {self._subject}"


def _edited(
    table: Table,
    name: str,
    rows: tuple[int, ...],
    before: tuple[str, ...] | None,
    after: tuple[str, ...],
) -> Table:
    column, positions = table[name], positions_of(table, rows)
    held = column.text_at(positions)
    if before is not None and (other := ~same(held, texts(before))).any():
        first = int(other.argmax())
        raise WorkbenchError(
            f"Row {row_label(rows[first])} of {name} holds {quoted(held[first].as_py())}, "
            f"not {quoted(before[first])}."
        )
    return table.replacing(column.with_cells(column.cells.replaced(positions, texts(after))))


class FindReplace(RewriteStep):
    """Replace a piece of text wherever it occurs in a value. Gaps stay as they are."""

    id = "find_replace"
    title = "Find and replace"
    icon = "find-replace"
    menu = ("Clean", "Values")
    search_terms = ("SUBSTITUTE", "regex")

    find: Annotated[str, ChoiceLabels(_UNSEEN)] = Field(
        title="Find", description="Type the text to look for.", min_length=1
    )
    replace: Annotated[str, ChoiceLabels({None: "Nothing", **_UNSEEN})] = Field(
        "", title="Replace with", description="Leave it empty to remove what is found."
    )
    match_case: bool = Field(
        True, title="Match letter case", description="Otherwise “st” also finds “St”."
    )
    pattern: bool = Field(
        False,
        title="Find by pattern",
        description=r"A regular expression, such as (\d+) kg. Write \1 for its first brackets.",
    )

    def rewrite(self, column: Column) -> Array:
        pattern = as_pattern(self.find, self.pattern, self.match_case)
        new = checked_replacement(pattern, self.replace, self.pattern)
        return pc.if_else(column.distinct_missing, NO_TEXT, replaced(column.distinct, pattern, new))

    def settled(self, column: Column, before: Column) -> Column:
        """Forget a unit that was removed from every value, or the next new value would have it."""
        if column.meaning.unit and column.number_parts.units[0] == [""]:
            return column.with_meaning(prefix="", suffix="")
        return column

    def describe(self) -> str:
        found = f"{'the pattern ' * self.pattern}{quoted(self.find)}"
        if not self.replace:
            return f"Removed {found} from {self._subject}"
        return f"Replaced {found} with {quoted(self.replace)} within {self._subject}"


class MoveValues(RowsChoice):
    """Put values that were entered in the wrong column into the right one."""

    id = "move_values"
    title = "Move or swap values"
    icon = "arrow-left-right"
    menu = ("Clean", "Values")

    column: ColumnName = Field(title="From", description="Where the values are now.")
    to: ColumnName = Field(title="To", description="Where they belong.")
    action: Annotated[
        Literal["move", "swap"], ChoiceLabels({"move": "Move into gaps", "swap": "Swap the two"})
    ] = Field("move", title="Action", description="Moving never writes over a value.")
    where: Conditions = Field((), title="Only where", description="With none, in every row.")
    match: Match = "all"

    @model_validator(mode="after")
    def _has_two_columns(self) -> Self:
        if self.column == self.to:
            raise ValueError("Choose two different columns.")
        return self

    @classmethod
    def proposed(cls, table: Table, given: Mapping[str, Any]) -> dict[str, Any]:
        names = table.names
        place = names.index(given["column"]) if given.get("column") in names else 0
        return {"to": names[(place + 1) % len(names)]} if names else {}

    def reads(self) -> tuple[str, ...]:
        return (self.column, self.to, *columns_tested(self.where))

    def column_use(self) -> ColumnUse:
        return ColumnUse((self.column, self.to), self.reads()) if self.rows is None else ColumnUse()

    def apply(self, table: Table, learned: Learned) -> Table:
        source, target = table[self.column], table[self.to]
        positions = self._wanted(table)
        if self.action == "move":
            positions = positions[target.missing[positions] & ~source.missing[positions]]
        going, coming = (_carried(column, positions) for column in (source, target))
        return table.replacing(
            source.with_cells(source.cells.replaced(positions, coming)),
            target.with_cells(target.cells.replaced(positions, going)),
        )

    def notes(self, table: Table) -> list[str]:
        both = ~(table[self.column].missing | table[self.to].missing)
        if self.action == "move" and (count := int(both[self._wanted(table)].sum())):
            return [f"{counted(count, 'value')} not moved, as {self.to} already has one."]
        return []

    def describe(self) -> str:
        where = f" where {in_words(self.where, self.match)}" if self.where else ""
        if self.action == "swap":
            return f"Swapped {self.column} and {self.to}{where}{self._limit}"
        return f"Moved values from {self.column} to {self.to}{where}{self._limit}"

    def _wanted(self, table: Table) -> Ints:
        return rows_meeting(self.where, self.match, table, self.positions(table))


def _carried(column: Column, positions: Ints) -> Array:
    """Return the text to move, with markers emptied, as they would be values in another column."""
    return pc.if_else(column.missing[positions], "", column.text_at(positions))
