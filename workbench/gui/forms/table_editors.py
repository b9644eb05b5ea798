"""Editors for a second table and its columns."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, Signal

from workbench.gui.forms.checklist import ChecklistEditor
from workbench.gui.forms.editors import ChoiceEditor, Editor
from workbench.gui.state.document import Document
from workbench.gui.widgets.builders import NoteLabel, button, label, styled
from workbench.gui.widgets.file_dialogs import choose_file, name_filter
from workbench.io.options import ReadOptions
from workbench.io.reader_registry import readable_endings
from workbench.io.reading import read_file
from workbench.recipes.recipe import lookups_of
from workbench.transform.joins.second_table import StoredTable

# A table, and the sheets of its file.
_Read = tuple[StoredTable, tuple[str, ...]]


class TableEditor(Editor):
    """It offers the project's other tables, or reads a file off the GUI thread."""

    # The user chose another table.
    loaded = Signal()

    def __init__(self, document: Document, lane: str) -> None:
        super().__init__()
        self._jobs, self._lane, self._project = document.jobs, lane, document.project
        self._stored: StoredTable | None = None
        self._path = Path()
        self.choose = button("Choose a file…", self._browse, icon_name="folder-open-outline")
        self.about, self.doubts = NoteLabel(), NoteLabel()
        self.sheet = ChoiceEditor({}, "Sheet")
        self.sheet.edited.connect(lambda: self._load(self._path, self.sheet.value()))
        self._hold(self.choose)
        self._lookups = lookups_of(entry.step for entry in document.snapshot.revision.entries)
        source = document.project.source
        sheets = [name for name in source.sheets if name not in (source.resolved.sheets or ())]
        known = {None: "One in this project…"} | {name: name for name in (*self._lookups, *sheets)}
        self.known = ChoiceEditor(known, "A table in this project")
        self.known.edited.connect(self._take_known)
        self._layout.insertWidget(0, self.known)
        self.known.setVisible(len(known) > 1)
        for part in (self.about, self.sheet, self.doubts):
            self._layout.addWidget(part)
            part.hide()

    def value(self) -> StoredTable | None:
        return self._stored

    def set_value(self, value: Any) -> None:
        self._stored = value
        self._say(f"{value.title}: {value.size}" if value else "", "strong")
        self.doubts.say(*value.doubts[:2] if value else ())
        self.edited.emit()

    def _browse(self) -> None:
        kinds = name_filter("Tables", readable_endings())
        choose_file(self, "Choose the second table", kinds, self._load)

    def _load(self, path: Path, sheet: str | None = None) -> None:
        self._path = path
        with QSignalBlocker(self.known):
            self.known.set_value(None)
        self._start(path.name, partial(_read, path, sheet))

    def _take_known(self) -> None:
        if name := self.known.value():
            self._start(name, lambda: (self._lookups.get(name) or self._project.sheet(name), ()))

    def _start(self, name: str, read: Callable[[], _Read]) -> None:
        def work() -> _Read:
            result = read()
            # Unpacked now, so that the window need not wait for it.
            _ = result[0].table
            return result

        self.set_value(None)
        self._say(f"Reading {name}…", "muted")
        refuse = partial(self._say, look="bad")
        self._jobs.run(self._lane, f"Reading {name}", work, self._show, refuse, partial(refuse, ""))

    def _show(self, result: _Read) -> None:
        stored, sheets = result
        self.sheet.set_choices({name: name for name in sheets})
        with QSignalBlocker(self.sheet):
            self.sheet.set_value(stored.sheet)
        self.sheet.setVisible(len(sheets) > 1)
        self.set_value(stored)
        self.loaded.emit()

    def _say(self, text: str, look: str) -> None:
        styled(self.about, look).say(text)


def _read(path: Path, sheet: str | None) -> _Read:
    source = read_file(path, ReadOptions.from_parameters({"sheets": [sheet]} if sheet else {}))
    return StoredTable.of(source), source.sheets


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
