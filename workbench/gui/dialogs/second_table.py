"""The editor that chooses a second table, through the dialogs for files and databases."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, Signal

from workbench.gui.dialogs.database import DatabaseDialog
from workbench.gui.forms.editors import ChoiceEditor, Editor
from workbench.gui.state.document import Document
from workbench.gui.widgets.builders import NoteLabel, button, hbox, styled
from workbench.gui.widgets.file_dialogs import choose_file, name_filter
from workbench.io.databases.sqlite import is_sqlite
from workbench.io.options import ReadOptions
from workbench.io.reader_registry import readable_endings
from workbench.io.reading import fetch
from workbench.recipes.recipe import lookups_of
from workbench.transform.joins.second_table import StoredTable

# A table, and the sheets of its file.
_Read = tuple[StoredTable, tuple[str, ...]]


class TableEditor(Editor):
    """It offers the project's other tables, or reads a file or a database off the GUI thread."""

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
        self.sheet.edited.connect(self._take_sheet)
        self.server = button(
            "From PostgreSQL…", lambda: self._ask(self._project.source.server), "link"
        )
        self._hold(self.choose)
        self._layout.addLayout(hbox(self.server, ...))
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
        choose_file(self, "Choose the second table", kinds, self._take_file)

    def _take_file(self, path: Path) -> None:
        (self._ask if is_sqlite(path) else self._load)(path)

    def _ask(self, database: Path | str) -> None:
        DatabaseDialog(self, self._jobs, database, self._load).open()

    def _take_sheet(self) -> None:
        self._load(self._path, ReadOptions(sheets=(self.sheet.value(),)))

    def _load(self, origin: Path | str, options: ReadOptions = ReadOptions()) -> None:
        """An address may have a password, so it is neither kept nor shown."""
        self._path = origin if isinstance(origin, Path) else Path()
        with QSignalBlocker(self.known):
            self.known.set_value(None)
        self._start(self._path.name or "the database", partial(_read, origin, options))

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


def _read(origin: Path | str, options: ReadOptions) -> _Read:
    source = fetch(origin, options).read(options)
    return StoredTable.of(source), source.sheets
