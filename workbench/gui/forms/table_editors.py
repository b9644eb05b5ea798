"""Editors for the columns of a second table."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import QSignalBlocker

from workbench.gui.forms.checklist import ChecklistEditor
from workbench.gui.forms.editors import ChoiceEditor
from workbench.gui.widgets.builders import label
from workbench.transform.joins.second_table import StoredTable


def _names_there(parameters: Mapping[str, Any]) -> list[str] | None:
    stored = parameters.get("table")
    return stored.table.names if isinstance(stored, StoredTable) else None


class OtherColumnEditor(ChoiceEditor):
    def __init__(self, none: Mapping[None, str]) -> None:
        self._none = none
        self._names: list[str] | None = None
        self._wanted: str | None = None
        super().__init__(none)

    def set_value(self, value: Any) -> None:
        """The value may be set before the second table is loaded, and is remembered until then."""
        self._wanted = value if self._names is None else None
        super().set_value(value)

    def follow(self, parameters: Mapping[str, Any]) -> None:
        if (names := _names_there(parameters)) not in (None, self._names):
            wanted, self._names = self._wanted or self.value(), names
            self.set_choices({**self._none, **{name: name for name in names or ()}})
            with QSignalBlocker(self):
                self.set_value(wanted)


class OtherColumnsEditor(ChecklistEditor):
    def __init__(self) -> None:
        super().__init__({})
        self._names: list[str] | None = None
        self._wanted: tuple[str, ...] = ()
        self._waiting = label("Choose the second table first.", "muted")
        self._layout.addWidget(self._waiting)
        self.list.hide()

    def value(self) -> tuple[str, ...]:
        return self._wanted if self._names is None else super().value()

    def set_value(self, value: Any) -> None:
        """The value may be set before the second table is loaded, and is remembered until then."""
        self._wanted = tuple(value or ())
        super().set_value(value)

    def follow(self, parameters: Mapping[str, Any]) -> None:
        if (names := _names_there(parameters)) not in (None, self._names):
            wanted, self._names = self.value(), names
            self.set_choices(dict.fromkeys(names or ()))
            with QSignalBlocker(self):
                self.set_value(wanted)
            self._waiting.hide()
            self.list.show()
