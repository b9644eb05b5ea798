"""Choosing a table or a query of a database, with a preview."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QLineEdit, QListWidget, QPlainTextEdit, QWidget

from workbench.errors import WorkbenchError
from workbench.gui.dialogs.reading import PREVIEW_ROWS
from workbench.gui.grid.view import SheetView
from workbench.gui.state.jobs import JobRunner
from workbench.gui.state.problems import Problems
from workbench.gui.state.sheet import Sheet
from workbench.gui.widgets.builders import (
    button,
    clear_layout,
    frame,
    hbox,
    label,
    named,
    search_field,
    vbox,
)
from workbench.gui.widgets.messages import Dialog, EmptyState
from workbench.io.databases.address import FORM, Address
from workbench.io.options import ReadOptions
from workbench.io.reading import fetch, tables_of
from workbench.io.source import Source
from workbench.wording import counted

_LANE = "database"


class DatabaseDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        jobs: JobRunner,
        database: Path | str,
        chosen: Callable[[Path | str, ReadOptions], object],
        earlier: ReadOptions = ReadOptions(),
        warning: str = "",
    ) -> None:
        """`database` is an SQLite file, or a server's address. As that and the `earlier` query may
        come from somebody else's project, neither is used until the user says so."""
        is_file = isinstance(database, Path)
        title = f"Open {database.name}" if isinstance(database, Path) else "Open from PostgreSQL"
        super().__init__(parent, title, 940)
        self._jobs, self._database, self._chosen = jobs, database, chosen
        self._options = earlier
        self.address = named(QLineEdit(placeholderText=FORM), "Address")
        self.password = named(QLineEdit(placeholderText="Never saved"), "Password")
        self.password.setEchoMode(QLineEdit.EchoMode.Password)
        self.password.setFixedWidth(170)
        self.connect_button = button("Connect", self._connect)
        self.search, self.tables = search_field("Find a table"), named(QListWidget(), "Tables")
        self.query = named(QPlainTextEdit(earlier.query or "", tabChangesFocus=True), "Query")
        self.query.setPlaceholderText(
            "Or write a query, such as SELECT * FROM orders WHERE total > 0"
        )
        self.query.setFixedHeight(72)
        self.run = button("Run", self._run, icon_name="play-outline")
        self.run.setShortcut("Ctrl+Return")
        self.run.setToolTip("Preview the query (Ctrl+Enter)")
        self.grid: SheetView | None = None
        self.account = label(look="muted", wrap=True)
        self.read = self.main_button("Open", self._accept)
        self._lay_out(is_file, warning or "Workbench only reads. The database stays as it is.")

        self.search.textChanged.connect(self._filter)
        self.tables.currentTextChanged.connect(self._choose_table)
        self.tables.itemDoubleClicked.connect(lambda _: self.read.click())
        self.query.textChanged.connect(self._edit_query)
        for field in (self.address, self.password):
            field.textEdited.connect(lambda _: self._disconnect())
        self.finished.connect(lambda: jobs.abandon(_LANE))
        self._disconnect()
        if is_file:
            self._list_tables()
        elif database:
            self.address.setText(str(database))
            self._take_address()
            self.password.setFocus()

    def _lay_out(self, is_file: bool, hint: str) -> None:
        fields = (label("Address"), self.address, label("Password"), self.password)
        login = frame(hbox(*fields, self.connect_button, grow=self.address))
        self._holder = vbox(margins=(1, 1))
        card = frame(self._holder, "field")
        names = frame(vbox(self.tables, margins=(1, 1)), "field")
        self._choices = frame(vbox(self.search, names, grow=names))
        self._choices.setFixedWidth(230)
        query = hbox(self.query, vbox(self.run, ...), grow=self.query)
        preview = vbox(query, card, self.account, grow=card)
        body = hbox(self._choices, preview, spacing=14, grow=preview)
        buttons = hbox(label(hint, "hint"), ..., button("Cancel", self.reject), self.read)
        heading = label(self.windowTitle(), "heading", wrap=True)
        self.setLayout(vbox(heading, login, body, buttons, spacing=14, margins=(22, 20), grow=body))
        login.setHidden(is_file)
        self.prefer_size(940, 600)

    def _disconnect(self) -> None:
        """Forget what an earlier address gave."""
        self._say("database-outline", "Not connected", "Give the address, and choose Connect.")
        with QSignalBlocker(self.tables):
            self.tables.clear()
        for part in (self._choices, self.run):
            part.setEnabled(False)
        self.connect_button.setDefault(True)

    def _take_address(self) -> bool:
        """Move a password that was pasted with the address to where it does not show."""
        try:
            address = Address.parse(self.address.text())
        except WorkbenchError as error:
            self._refuse(str(error))
            return False
        secrets = {"password": self.password.text()} | address.secrets
        self.address.setText(str(address))
        self.password.setText(secrets["password"])
        self._database = replace(address, secrets=secrets).with_secrets()
        return True

    def _connect(self) -> None:
        self._disconnect()
        if self._take_address():
            self._list_tables()

    def _list_tables(self) -> None:
        self._say("database-outline", "Looking for tables…")
        work = partial(tables_of, self._database)
        self._jobs.run(_LANE, "Looking for tables", work, self._show_tables, self._refuse)

    def _show_tables(self, names: list[str]) -> None:
        for part in (self._choices, self.run):
            part.setEnabled(True)
        self.read.setDefault(True)
        self.tables.addItems(names)
        self._filter()
        if self.query.toPlainText().strip() or not names:
            self._edit_query()
            self.query.setFocus()
            return
        earlier = self._options.table
        self.tables.setCurrentRow(names.index(earlier) if earlier in names else 0)
        self.tables.setFocus()

    def _filter(self) -> None:
        wanted = self.search.text().casefold()
        for item in self.tables.findItems("", Qt.MatchFlag.MatchContains):
            item.setHidden(wanted not in item.text().casefold())

    def _choose_table(self, name: str) -> None:
        if name:
            self._preview(self._options.changed(table=name, query=None))

    def _edit_query(self) -> None:
        if self.run.isEnabled():
            self.tables.setCurrentRow(-1)
            self.tables.clearSelection()
            self._say("play-outline", "Run a query to see its rows", "Or choose a table.")

    def _run(self) -> None:
        self._edit_query()
        if query := self.query.toPlainText().strip():
            self._preview(self._options.changed(table=None, query=query))

    def _preview(self, options: ReadOptions) -> None:
        database = self._database

        def read() -> Source:
            return fetch(database, options, PREVIEW_ROWS).read(options, PREVIEW_ROWS)

        self._say("database-outline", "Reading…")
        self._jobs.run(_LANE, "Reading", read, self._show, self._refuse)

    def _show(self, source: Source) -> None:
        self._options, table = source.asked, source.table
        clear_layout(self._holder)
        self.grid = SheetView(Sheet.of_table(Problems(table, [])))
        self._holder.addWidget(self.grid)
        rows = "The first " * (len(table) == PREVIEW_ROWS) + counted(len(table), "row")
        self.account.setText(f"{rows}, read as {', '.join(source.account)}")
        self.read.setEnabled(True)

    def _refuse(self, why: str) -> None:
        self._say("alert-circle-outline", "That did not work", why)

    def _say(self, icon_name: str, title: str, hint: str = "") -> None:
        """Show this in place of the preview. Only what has been previewed can be opened."""
        self._jobs.abandon(_LANE)
        clear_layout(self._holder)
        self.grid = None
        self._holder.addWidget(EmptyState(icon_name, title, hint))
        self.account.clear()
        self.read.setEnabled(False)

    def _accept(self) -> None:
        self.accept()
        self._chosen(self._database, self._options)
