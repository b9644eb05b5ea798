"""Steps that replace part of a value, and that move values out of the wrong column."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

import pyarrow.compute as pc
from pydantic import Field, model_validator

from workbench.compute.row_conditions import (
    Conditions,
    Match,
    columns_tested,
    in_words,
    rows_meeting,
)
from workbench.declarations import ChoiceLabels, ColumnName
from workbench.engine.step import ColumnUse, Learned, RewriteStep, RowsChoice
from workbench.table.arrays import NO_TEXT, Array, Ints
from workbench.table.column import Column
from workbench.table.search import as_pattern, checked_replacement, replaced
from workbench.table.table import Table
from workbench.wording import counted, quoted

_UNSEEN = {" ": "A space", "\n": "A line break", "\t": "A tab"}


class FindReplace(RewriteStep):
    """Replace a piece of text wherever it occurs in a value. Gaps stay as they are."""

    id = "find_replace"
    title = "Find and replace"
    icon = "find-replace"
    menu = ("Clean", "Values")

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
