"""Making a column's categories fewer, by renaming them or by lumping the rare ones."""

from collections.abc import Iterator, Mapping

import pyarrow.compute as pc
from pydantic import Field

from workbench.compute.categories import categories_of, distinct_places
from workbench.compute.column_kinds import list_separator
from workbench.engine.step import KnownValues, RewriteStep, Step, learned_for
from workbench.table.arrays import NO_TEXT, Array, Mask
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.table.train_test import training
from workbench.transform.edits import ReplaceValues
from workbench.transform.lists import RenameItems
from workbench.wording import counted, quoted


def renaming(column: Column, mapping: Mapping[str, str]) -> Step:
    """Make the step that renames these values, or these items if the column holds lists."""
    if separator := list_separator(column):
        return RenameItems(columns=(column.name,), separator=separator, mapping=dict(mapping))
    return ReplaceValues(columns=(column.name,), mapping=dict(mapping))


class LumpRare(RewriteStep[dict[str, list[str]]]):
    """Keep the commonest values, and give all the others one name. Gaps stay as they are."""

    id = "lump_rare"
    title = "Lump rare values"
    icon = "set-merge"
    menu = ("Clean", "Values")
    search_terms = ("group into Other", "infrequent categories", "fct_lump", "top N")

    min_count: int = Field(
        2, title="Fewest rows", description="A value in fewer rows is lumped.", ge=1
    )
    max_levels: int = Field(
        50, title="Most values", description="Only this many of the commonest are kept.", ge=1
    )
    name: str = Field("Other", title="Call the rest", description="Their new text.", min_length=1)

    def fit(self, table: Table) -> dict[str, list[str]]:
        return {column.name: self._kept(column) for column in self.chosen(training(table))}

    def rewrite(self, column: Column) -> Array:
        return self.rewrite_as_learned(column, {column.name: self._kept(column)})

    def rewrite_as_learned(self, column: Column, learned: dict[str, list[str]]) -> Array:
        return pc.if_else(_stays(column, learned_for(column, learned)), NO_TEXT, self.name)

    def settled(self, column: Column, before: Column) -> Column:
        """Numbers and dates that stand beside Other are only labels."""
        if column is before or column.meaning.type == "text":
            return column
        return column.with_meaning(type="text", attribute="nominal")

    def known_values(self, table: Table, learned: dict[str, list[str]]) -> Iterator[KnownValues]:
        for column in table.only(self.columns).columns:
            if column.name in learned:
                stays, fate = (
                    _stays(column, learned[column.name]),
                    f"They became {quoted(self.name)}.",
                )
                yield KnownValues.of(column, stays, fate)

    def notes(self, table: Table) -> list[str]:
        notes = []
        for column in self.chosen(training(table)):
            kept, every = len(self._kept(column)), len(categories_of(column))
            notes.append(f"Keeps {kept:,} of the {counted(every, 'value')} of {column.name}.")
        return notes

    def describe(self) -> str:
        kept = f"at most {self.max_levels:,} with {counted(self.min_count, 'row')} or more"
        return f"Lumped the rare values of {self._subject} into {quoted(self.name)}, keeping {kept}"

    def _kept(self, column: Column) -> list[str]:
        # An Other that is there already takes the place of no real value.
        categories = categories_of(column)
        most = self.max_levels + (self.name in categories.commonest(self.max_levels).names)
        return categories.commonest(most, self.min_count).names


def _stays(column: Column, kept: list[str]) -> Mask:
    return (distinct_places(column, kept) >= 0) | column.distinct_missing
