"""Steps on columns whose cells are lists, such as tags or the answers to a multiple choice."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, NotRequired

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field
from typing_extensions import TypedDict

from workbench import progress
from workbench.compute.column_kinds import list_separator
from workbench.compute.grouping import places_within
from workbench.compute.list_items import (
    Items,
    items_of,
    likely_separator,
    lists_of,
    plain_items_of,
)
from workbench.declarations import ChoiceLabels, ColumnName, Input
from workbench.engine.deriving_step import with_new_columns
from workbench.engine.step import KnownValues, L, RowLimited, Step, learned_for
from workbench.errors import WorkbenchError
from workbench.table.arrays import NO_TEXT, Array, overlaid, same, texts, to_mask
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.keys import index_among, is_among
from workbench.table.meaning import Meaning
from workbench.table.row_ids import check_row_count, repeat_rows, text_origins
from workbench.table.search import SEPARATOR_NAMES
from workbench.table.table import Table
from workbench.table.train_test import training
from workbench.wording import counted, listed, quoted

Separator = Annotated[
    str | None,
    ChoiceLabels({None: "Work it out", **SEPARATOR_NAMES}),
    Field(title="Items are separated by", description="Choose a mark or type one.", min_length=1),
]


class ListFormat(TypedDict):
    separator: str


class Vocabulary(ListFormat):
    # Absent from state stored by versions that cut at every separator.
    nested: NotRequired[bool]
    # Each of these gets a column, and the rest share one if `other`.
    items: list[str]
    other: bool


def items_as_learned(column: Column, known: Vocabulary) -> Items:
    """Split a column's lists as the vocabulary's were, or its items would not be found again."""
    return (items_of if known.get("nested") else plain_items_of)(column, known["separator"])


class RenameItems(RowLimited[dict[str, ListFormat]]):
    """Rename items inside lists such as “latex; pollen”. An empty new name removes the item."""

    id = "rename_items"
    title = "Rename items"
    icon = "format-list-bulleted"
    menu = ("Clean", "Lists")

    separator: Separator = None
    mapping: Annotated[dict[str, str], Input("item", "columns")] = Field(
        title="Rename", description="Each old item and its new name.", min_length=1
    )

    @property
    def learns(self) -> bool:
        return False

    def fit(self, table: Table) -> dict[str, ListFormat]:
        if self.separator:
            return {}
        return {c.name: {"separator": likely_separator(c)} for c in self.chosen(training(table))}

    def apply(self, table: Table, learned: dict[str, ListFormat]) -> Table:
        positions, renamed = self.positions(table), []
        for column in progress.track(self.chosen(table)):
            separator = self.separator or learned_for(column, learned)["separator"]
            renamed.append(column.rewritten(self._renamed(column, separator), positions))
        return table.replacing(*renamed)

    def describe(self) -> str:
        targets = set(self.mapping.values())
        if len(targets) > 1:
            return f"Renamed {counted(len(self.mapping), 'item')} in {self._subject}"
        old, new = listed(map(quoted, self.mapping), most=3), targets.pop()
        if not new:
            return f"Removed {old} from the lists in {self._subject}"
        return f"Renamed {old} to {quoted(new)} in the lists in {self._subject}"

    def _renamed(self, column: Column, separator: str) -> Array:
        lists = lists_of(column, separator)
        index = index_among(lists.items, pc.utf8_trim_whitespace(texts(list(self.mapping))))
        changed = to_mask(index.is_valid())
        touched = np.bincount(lists.owners[changed], minlength=len(column.counts)) > 0
        new = texts(list(self.mapping.values())).take(index.drop_null())
        text = overlaid(lists.items, changed, new)
        left = np.flatnonzero(touched[lists.owners] & ~same(text, ""))
        kept = np.zeros(len(text), bool)
        kept[left[Items(text.take(left), lists.owners[left]).firsts]] = True
        return pc.if_else(touched, lists.rewritten(changed, new, kept), NO_TEXT)


class _OfOneList(Step[L]):
    column: ColumnName = Field(title="Column", description="The column of lists.")
    separator: Separator = None

    @classmethod
    def proposed(cls, table: Table, given: Mapping[str, Any]) -> dict[str, Any]:
        return {"column": next((c.name for c in table.columns[:50] if list_separator(c)), None)}

    def _separator_in(self, column: Column) -> str:
        separator = self.separator or likely_separator(column)
        is_used = self.separator or pc.any(pc.match_substring(column.distinct, separator)).as_py()
        if not (is_used or lists_of(column, separator).enclosed.any()):
            raise WorkbenchError(
                f"No lists were found in {quoted(column.name)}. Say what separates their items."
            )
        return separator


class ItemsToRows(_OfOneList[dict[str, ListFormat]]):
    """Give each item of a list a row of its own. The rest of the row is repeated."""

    id = "items_to_rows"
    title = "Split lists into rows"
    icon = "table-row-plus-after"
    menu = ("Clean", "Lists")
    search_terms = ("split multi-valued cells", "explode")

    @property
    def learns(self) -> bool:
        return False

    def fit(self, table: Table) -> dict[str, ListFormat]:
        separator = self._separator_in(training(table)[self.column])
        return {self.column: {"separator": separator}}

    def apply(self, table: Table, learned: dict[str, ListFormat]) -> Table:
        column = table[self.column]
        items = items_of(column, self.separator or learned_for(column, learned)["separator"])
        lengths = np.bincount(items.owners, minlength=len(column.counts))
        copies = np.maximum(lengths, 1)[column.codes]
        check_row_count(int(copies.sum()))
        parents = np.repeat(np.arange(len(table)), copies)
        nth = places_within(copies)
        codes = column.codes[parents]
        # A missing value stays as it is, and an empty list becomes a missing value.
        itemless = pc.if_else(column.distinct_missing, column.distinct, "")
        starts = np.where(
            lengths, np.cumsum(lengths) - lengths, len(items.text) + np.arange(len(lengths))
        )
        cells = Cells.from_codes(starts[codes] + nth, pa.concat_arrays([items.text, itemless]))
        longer = repeat_rows(table, parents, text_origins(cells.values)[cells.codes])
        return longer.replacing(column.with_cells(cells))

    def describe(self) -> str:
        return f"Split the lists in {self.column} into rows"


class ItemsToColumns(_OfOneList[dict[str, Vocabulary]]):
    """Make a column for each item, with 1 where the list has it and 0 where it does not."""

    id = "items_to_columns"
    title = "Split lists into columns"
    icon = "table-column-plus-after"
    menu = ("Clean", "Lists")
    search_terms = ("multiple choice", "dummies")

    most: int = Field(
        50,
        title="At most this many columns",
        description="The commonest items get one each; the rest share one named “other”.",
        ge=1,
        le=2_000,
    )
    keep: bool = Field(
        True, title="Keep the old column", description="Otherwise the new ones take its place."
    )

    def fit(self, table: Table) -> dict[str, Vocabulary]:
        column = table[self.column]
        separator = self._separator_in(column)
        items = items_of(column, separator).each_once()
        found = pa.table({"item": items.cells.values, "rows": items.rows_by_item(column)})
        if not len(found):
            raise WorkbenchError(f"{quoted(self.column)} has no items.")
        commonest = found.sort_by([("rows", "descending"), ("item", "ascending")])["item"]
        named = commonest[: self.most].to_pylist()
        other = len(found) > self.most
        return {self.column: Vocabulary(separator=separator, nested=True, items=named, other=other)}

    def apply(self, table: Table, learned: dict[str, Vocabulary]) -> Table:
        column = table[self.column]
        known = learned_for(column, learned)
        items = items_as_learned(column, known)
        places = index_among(items.text, known["items"]).fill_null(len(known["items"])).to_numpy()
        names = dict.fromkeys(table.names)
        new = []
        for place, item in enumerate(
            progress.track([*known["items"], *["other"] * known["other"]])
        ):
            flags = np.where(column.distinct_missing, 2, 0).astype(np.int32)
            flags[items.owners[places == place]] = 1
            name = f"{self.column}_{item}"
            while name in names:
                name += "_"
            names[name] = None
            cells = Cells.from_codes(flags[column.codes], pa.array([0, 1, None], pa.int8()))
            new.append(Column(name, cells, Meaning(type="number", attribute="asymmetric_binary")))
        return with_new_columns(table, new, self.reads(), () if self.keep else self.reads())

    def known_values(self, table: Table, learned: dict[str, Vocabulary]) -> Iterator[KnownValues]:
        if known := learned.get(self.column):
            items = items_as_learned(column := table[self.column], known)
            values, counts = items.cells.values, items.rows_by_item(column)
            fate = "They count as “other”." if known["other"] else "They were encoded as 0."
            yield KnownValues(column.name, values, counts, is_among(values, known["items"]), fate)

    def describe(self) -> str:
        return f"Split the lists in {self.column} into a column for each item"
