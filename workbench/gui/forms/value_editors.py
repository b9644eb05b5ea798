"""Editors that offer the values of the columns chosen in another field."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from PySide6.QtCore import QSignalBlocker

from workbench.compute.list_items import items_of, likely_separator
from workbench.declarations import Input
from workbench.gui.forms.editors import DropDown, LinesEditor, SuggestingEditor
from workbench.gui.forms.pair_editors import PairsEditor
from workbench.table.column import Column
from workbench.table.table import Table

MAX_OFFERED = 300
# Lists are taken apart on the GUI thread, so only this many rows are.
LIST_ROWS = 5_000


class Suggestions:
    """It suggests the commonest values, or list items, of the columns chosen in the form."""

    def __init__(self, table: Table | None, asked: Input) -> None:
        self._table, self._asked = table, asked
        self._seen: object = None
        self.values: list[str] = []

    def use(self, table: Table) -> None:
        self._table, self._seen = table, None

    def follow(self, parameters: Mapping[str, Any]) -> bool:
        """Update the suggestions from the form's values, and return whether they changed."""
        chosen = parameters.get(self._asked.of) or ()
        names = (chosen,) if isinstance(chosen, str) else tuple(chosen)[:5]
        separator = parameters.get("separator")
        if self._table is None or (names, separator) == self._seen:
            return False
        self._seen = names, separator
        columns = [self._table[name] for name in names if name in self._table]
        found = (value for column in columns for value in self._commonest(column, separator))
        self.values = [value for value in dict.fromkeys(found) if value]
        return True

    def _commonest(self, column: Column, separator: str | None) -> list[str]:
        if self._asked.kind == "item":
            some = np.arange(0, len(column), len(column) // LIST_ROWS + 1)
            column = column.with_cells(column.cells.select(some))
            items = items_of(column, separator or likely_separator(column))
            text, counts = items.cells.values, items.rows_by_item(column)
        else:
            text, counts = column.distinct, column.counts
        return list(text.take(np.argsort(-counts, kind="stable")[:MAX_OFFERED]).to_pylist())


class ValueEditor(SuggestingEditor):
    def __init__(self, suggestions: Suggestions) -> None:
        super().__init__((), "Choose or type a value")
        self._suggestions = suggestions

    def follow(self, parameters: Mapping[str, Any]) -> None:
        if self._suggestions.follow(parameters):
            with QSignalBlocker(self.box):
                typed = self.box.currentText()
                self.box.clear()
                self.box.addItems(["", *self._suggestions.values])
                self.box.setCurrentText(typed)


class _Picker(DropDown):
    """A drop-down that adds one of the suggested values to the editor above it."""

    def __init__(self, suggestions: Suggestions, add: Callable[[str], None]) -> None:
        super().__init__("Pick from the column")
        self.setAccessibleName(self.placeholderText())
        self._suggestions, self._add = suggestions, add
        self.setEnabled(False)
        self.activated.connect(self._pick)

    def follow(self, parameters: Mapping[str, Any]) -> None:
        if self._suggestions.follow(parameters):
            self.clear()
            self.addItems(self._suggestions.values)
            self.setEnabled(bool(self._suggestions.values))

    def _pick(self, number: int) -> None:
        self.setCurrentIndex(-1)
        self._add(self._suggestions.values[number])


class ValuesEditor(LinesEditor):
    def __init__(self, suggestions: Suggestions) -> None:
        super().__init__()
        self.picker = _Picker(suggestions, self._add)
        self._layout.addWidget(self.picker)

    def follow(self, parameters: Mapping[str, Any]) -> None:
        self.picker.follow(parameters)

    def _add(self, value: str) -> None:
        self.set_value(dict.fromkeys([*(self.value() or ()), value]))


class MappingEditor(PairsEditor):
    def __init__(self, headings: tuple[str, str], suggestions: Suggestions) -> None:
        super().__init__(headings)
        self._suggestions = suggestions
        self.picker = _Picker(suggestions, self._add)
        self._layout.addWidget(self.picker)

    def follow(self, parameters: Mapping[str, Any]) -> None:
        self.picker.follow(parameters)
        self.delegate.completions = self._suggestions.values

    def _add(self, value: str) -> None:
        """The picked value maps to itself until the user types its replacement."""
        pairs = self.value()
        pairs.setdefault(value, value)
        self.set_value(pairs)
        self.table.setFocus()
        self.table.setCurrentCell(list(pairs).index(value), 1)
