"""Steps on whole columns: removing, naming and ordering them, and saying what they mean."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from workbench.declarations import ChoiceLabels, ColumnName, Input, Purpose, one_or_many
from workbench.engine.step import ColumnsStep, Learned, Step
from workbench.engine.step_parameters import EarliestYear
from workbench.errors import WorkbenchError
from workbench.table.column import Column
from workbench.table.dates import century_from
from workbench.table.meaning import Attribute, DateOrder, DecimalMark, Meaning, Role, ValueType
from workbench.table.table import Table
from workbench.wording import listed, quoted

_AS_IT_IS: dict[Any, str] = {None: "Leave as it is"}
_WORDS = {".": "Point", ",": "Comma", "dmy": "Day first", "mdy": "Month first"}
USUAL_ATTRIBUTE = {"text": "nominal", "number": "ratio", "date": "interval"}


class DeleteColumns(ColumnsStep):
    """Remove columns from the table."""

    id = "delete_columns"
    title = "Delete columns"
    icon = "table-column-remove"
    menu = ("Clean", "Columns")
    search_terms = ("drop columns", "remove columns")
    discards = True

    def apply(self, table: Table, learned: Learned) -> Table:
        doomed = set(self.chosen(table))
        if len(doomed) == len(table.columns):
            raise WorkbenchError("A table must keep at least one column.")
        return table.with_columns(column for column in table.columns if column not in doomed)

    def assumed_unit(self, name: str, meaning: Meaning) -> str:
        return ""

    def describe(self) -> str:
        return f"Deleted {'the column ' if len(self.columns) == 1 else ''}{self._subject}"


class RenameColumn(Step):
    """Give a column another name."""

    id = "rename_column"
    title = "Rename a column"
    icon = "rename-outline"
    menu = ("Clean", "Columns")
    search_terms = ("header", "heading")

    column: ColumnName = Field(title="Column", description="The column to rename.")
    name: str = Field(title="New name", description="No other column may have it.", min_length=1)

    def apply(self, table: Table, learned: Learned) -> Table:
        return table.replacing(table[self.column].renamed(self.name))

    def renames(self) -> Mapping[str, str]:
        return {self.column: self.name}

    def describe(self) -> str:
        return f"Renamed {self.column} to {self.name}"


class ReorderColumns(Step):
    """Put the columns in another order."""

    id = "reorder_columns"
    title = "Reorder columns"
    icon = "view-column-outline"
    menu = ("Clean", "Columns")
    search_terms = ("move column", "rearrange")

    columns: Annotated[
        tuple[str, ...], BeforeValidator(one_or_many), Input("order"), Purpose("columns")
    ] = Field(
        title="Order",
        description="From left to right. Any not listed come last.",
        min_length=1,
    )

    def apply(self, table: Table, learned: Learned) -> Table:
        return table.only([*self.columns, *table.names])

    def describe(self) -> str:
        return f"Reordered the columns, starting with {listed(self.columns)}"


class SetMeaning(ColumnsStep):
    """Say how a column's values are to be read. No cell changes."""

    id = "set_meaning"
    title = "Set type and role"
    icon = "tag-outline"
    menu = ("Clean", "Columns")
    search_terms = ("format cells", "data type")

    type: Annotated[ValueType | None, ChoiceLabels(_AS_IT_IS)] = Field(
        None, title="Type", description="What the values are."
    )
    attribute: Annotated[Attribute | None, ChoiceLabels(_AS_IT_IS)] = Field(
        None, title="Attribute type", description="Decides which statistics and steps make sense."
    )
    role: Annotated[Role | None, ChoiceLabels(_AS_IT_IS), Purpose("role")] = Field(
        None, title="Role", description="A model predicts the target from the features."
    )
    decimal: Annotated[DecimalMark | None, ChoiceLabels(_AS_IT_IS | _WORDS), Purpose("decimal")] = (
        Field(None, title="Decimal mark", description="For numbers.")
    )
    date_order: Annotated[
        DateOrder | None, ChoiceLabels(_AS_IT_IS | _WORDS), Purpose("date_order")
    ] = Field(None, title="Day order", description="For dates such as 04/07/2031.")
    earliest_year: EarliestYear = None
    missing: tuple[str, ...] | None = Field(
        None, title="Marks for missing", description="Values that stand for a gap, such as NA."
    )
    levels: tuple[str, ...] | None = Field(
        None, title="Order of values", description="For an ordinal column, lowest first."
    )

    def apply(self, table: Table, learned: Learned) -> Table:
        return table.replacing(*map(self._redeclared, self.chosen(table)))

    def describe(self) -> str:
        fields, phrases = type(self).model_fields, []
        for name, value in self._changes().items():
            whose = f" of {self._subject}" if name == next(iter(self._changes())) else ""
            phrases.append(f"the {str(fields[name].title).lower()}{whose} to {_in_words(value)}")
        return f"Set {listed(phrases, len(fields))}" if phrases else f"Left {self._subject} alone"

    def converts(self) -> tuple[str, ...]:
        return self.columns if self.type in ("number", "date") else ()

    def _changes(self) -> dict[str, Any]:
        return self.model_dump(exclude={"columns"}, exclude_none=True)

    def _redeclared(self, column: Column) -> Column:
        implied: dict[str, Any] = {}
        if self.type not in (None, column.meaning.type):
            implied["attribute"] = USUAL_ATTRIBUTE[str(self.type)]
        if self.attribute:
            implied["declared"] = True
        if self.levels:
            implied["attribute"] = "ordinal"
        if self.decimal == column.meaning.thousands:
            implied["thousands"] = ""
        changes = self._changes()
        if years := century_from(changes.pop("earliest_year", None)):
            changes["years"] = years
        return column.with_meaning(**implied | changes)


class DescribeColumn(Step):
    """Write what a column holds, for the report's data dictionary."""

    id = "describe_column"
    title = "Describe a column"
    icon = "text-box-edit-outline"

    column: ColumnName = Field(title="Column", description="The column to describe.")
    description: str = Field(title="Description", description="What it holds, in your words.")

    def apply(self, table: Table, learned: Learned) -> Table:
        return table.replacing(table[self.column].with_meaning(description=self.description))

    def describe(self) -> str:
        return f"Described {self.column} as {quoted(self.description)}"


def _in_words(value: str | int | tuple[str, ...]) -> str:
    if isinstance(value, int):
        return str(value)
    if isinstance(value, tuple):
        return listed(map(quoted, value), 8) or "none"
    return _WORDS.get(value, value).replace("_", " ").lower()


class RestoreMeanings(Step):
    """Read columns as a recipe says, where this file alone would suggest another type, unit or
    day order. No cell changes."""

    id = "restore_meanings"
    title = "Read columns as the recipe does"
    icon = "tag-check-outline"

    meanings: Annotated[dict[str, Meaning], Input("hidden"), Purpose("meanings")] = Field(
        title="Meanings", description="What each column's values mean, by its name."
    )

    def reads(self) -> tuple[str, ...]:
        return tuple(self.meanings)

    def apply(self, table: Table, learned: Learned) -> Table:
        return table.replacing(*(replace(table[n], meaning=m) for n, m in self.meanings.items()))

    def describe(self) -> str:
        return f"Read {listed(self.meanings)} as the recipe does"
