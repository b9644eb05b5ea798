"""Steps on columns whose cells are lists, such as tags or the answers to a multiple choice."""

from typing import Annotated

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field

from workbench import progress
from workbench.analysis.list_items import Items, items_of, likely_separator
from workbench.declarations import Input, Labels
from workbench.steps.step import Learned, RowLimited, learned_for
from workbench.table.arrays import NO_TEXT, Array, same, texts, to_mask
from workbench.table.column import Column
from workbench.table.parts import training
from workbench.table.table import Table
from workbench.wording import counted, listed, quoted

_MARKS = {None: "Work it out", ";": ";", ",": ",", "|": "|", " ": "A space", "\n": "A line break"}
Separator = Annotated[
    str | None,
    Labels(_MARKS),
    Field(title="Items are separated by", description="Choose a mark or type one.", min_length=1),
]


class RenameItems(RowLimited):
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

    def fit(self, table: Table) -> Learned:
        if self.separator:
            return {}
        return {c.name: {"separator": likely_separator(c)} for c in self.chosen(training(table))}

    def apply(self, table: Table, learned: Learned) -> Table:
        positions = self.positions(table)
        for column in progress.track(self.chosen(table)):
            separator = self.separator or learned_for(column, learned)["separator"]
            table = table.replacing(column.rewritten(self._renamed(column, separator), positions))
        return table

    def describe(self) -> str:
        targets = set(self.mapping.values())
        if len(targets) > 1:
            return f"Renamed {counted(len(self.mapping), 'item')} in {self._subject}"
        old, new = listed(map(quoted, self.mapping), most=3), targets.pop()
        if not new:
            return f"Removed {old} from the lists in {self._subject}"
        return f"Renamed {old} to {quoted(new)} in the lists in {self._subject}"

    def _renamed(self, column: Column, separator: str) -> Array:
        items = items_of(column, separator)
        index = pc.index_in(items.text, pc.utf8_trim_whitespace(texts(list(self.mapping))))
        touched = np.zeros(len(column.distinct), bool)
        touched[items.owners[to_mask(index.is_valid())]] = True
        text = pc.coalesce(texts(list(self.mapping.values())).take(index), items.text)
        kept = touched[items.owners] & ~same(text, "")
        items = Items(text.filter(kept), items.owners[kept]).each_once()
        offsets = np.searchsorted(items.owners, np.arange(len(touched) + 1)).astype(np.int32)
        is_spaced = pc.match_substring(column.distinct, separator + " ")
        marks = pc.if_else(is_spaced, separator + " ", separator)
        rejoined = pc.binary_join(pa.ListArray.from_arrays(offsets, items.text), marks)
        return pc.if_else(touched, rejoined, NO_TEXT)
