"""The tabs under the grid: the cleaned table, summaries, lookups, and what a refresh left out."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QFrame, QStackedWidget, QTabBar, QWidget

from workbench.gui.dialogs.database import DatabaseDialog
from workbench.gui.grid.bars import BAR_HEIGHT
from workbench.gui.grid.view import SheetView
from workbench.gui.state.display import Display
from workbench.gui.state.problems import Problems
from workbench.gui.state.sheet import Sheet
from workbench.gui.theme import icon
from workbench.gui.widgets.builders import (
    ElidedLabel,
    button,
    clear_layout,
    frame,
    hbox,
    local_action,
    named,
    no_mnemonic,
    tooltip,
    vbox,
)
from workbench.gui.widgets.file_dialogs import choose_file, name_filter
from workbench.gui.widgets.messages import EmptyState
from workbench.gui.workspace.clipboard import copy_cells
from workbench.history.revision import Summary
from workbench.history.summaries import summarised
from workbench.io.options import ReadOptions
from workbench.io.reader_registry import readable_endings
from workbench.project.deliveries import Refreshed
from workbench.project.lookups import lookups_in
from workbench.project.project import Project
from workbench.table.table import Table
from workbench.transform.joins.second_table import StoredTable
from workbench.wording import shortened

_LANE = "other table"
_ICONS = {"Summary": "sigma", "Lookup table": "table-search", "Refresh": "history"}
# A table's kind and name.
Tab = tuple[str, str]
OtherTable = Summary | StoredTable | Refreshed


class TableTabs(QFrame):
    """The tabs show only once the project has another table. Those tables are for reading."""

    # This `Summary` should be opened in its form.
    edit_requested = Signal(object)

    def __init__(self, display: Display, cleaned: QWidget) -> None:
        super().__init__()
        self._display, self._document = display, display.document
        self._tables: dict[Tab, OtherTable] = {}
        self.view: SheetView | None = None
        self.bar = named(QTabBar(expanding=False, usesScrollButtons=True), "Tables")
        self.about = ElidedLabel(look="muted")
        self._links, self._holder = hbox(spacing=6), vbox()
        strip = frame(hbox(self.about, self._links, margins=(12, 0), grow=self.about), "bar")
        strip.setFixedHeight(BAR_HEIGHT)
        self._pages = QStackedWidget()
        self._pages.addWidget(cleaned)
        self._pages.addWidget(frame(vbox(strip, self._holder, spacing=0, grow=self._holder)))
        self._footer = frame(hbox(self.bar, ...), "footer")
        self.setLayout(vbox(self._pages, self._footer, spacing=0, grow=self._pages))
        self.bar.currentChanged.connect(self._show_current)
        self._document.changed.connect(self._list_tables)
        # Whatever points at cells is about the cleaned table.
        for signal in (display.cell_requested, display.filters_changed):
            signal.connect(self.show_cleaned)
        self._document.summary_kept.connect(self.show_summary)
        self._document.preview_changed.connect(self._follow_preview)
        self._list_tables()

    @property
    def current(self) -> Tab | None:
        return [None, *self._tables][max(0, self.bar.currentIndex())]

    def show_cleaned(self) -> None:
        self.bar.setCurrentIndex(0)

    def show_summary(self, name: str) -> None:
        if ("Summary", name) in self._tables:
            self.bar.setCurrentIndex(list(self._tables).index(("Summary", name)) + 1)

    def _follow_preview(self) -> None:
        if self._document.preview:
            self.show_cleaned()

    def _list_tables(self) -> None:
        revision, current, before = self._document.snapshot.revision, self.current, [*self._tables]
        self._tables = {("Summary", summary.name): summary for summary in revision.summaries}
        self._tables |= {("Lookup table", n): t for n, t in lookups_in(revision).items()}
        if (told := self._document.project.refreshed) and told.left_behind:
            self._tables["Refresh", "Not carried over"] = told
        tabs = list(self._tables)
        if tabs != before or not self.bar.count():
            with QSignalBlocker(self.bar):
                while self.bar.count():
                    self.bar.removeTab(0)
                self.bar.addTab(icon("table"), "Cleaned table")
                for kind, name in tabs:
                    place = self.bar.addTab(icon(_ICONS[kind]), no_mnemonic(shortened(name, 32)))
                    self.bar.setTabToolTip(place, tooltip(f"{kind}: {name}"))
                # A lookup table that is refreshed from another file takes that file's name.
                stays = current and (current in tabs or len(tabs) == len(before))
                among = tabs if current in tabs else before
                self.bar.setCurrentIndex(among.index(current) + 1 if current and stays else 0)
        self._footer.setVisible(bool(tabs))
        self._show_current()

    def _show_current(self) -> None:
        self._pages.setCurrentIndex(int(self.current is not None))
        self._document.jobs.abandon(_LANE)
        self._put(None)
        clear_layout(self._links)
        if self.current is None:
            return
        name, shown = self.current[1], self._tables[self.current]
        links: dict[str, Callable[[], object]]
        if isinstance(shown, Summary):
            self.about.setText(f"{shown.step.describe()}. It follows the cleaned table.")
            remove = partial(Project.remove_summary, name=name)
            links = {
                "Change…": partial(self.edit_requested.emit, shown),
                "Remove": partial(self._document.act, "Removing the summary", remove),
            }
        elif isinstance(shown, Refreshed):
            self.about.setText(f"These stay in the project of {shown.earlier.name}.")
            links = {}
        else:
            sheet = f"{shown.sheet} in " if shown.sheet else ""
            self.about.setText(f"{shown.size}, from {sheet}{shown.path or shown.name}")
            links = {"Read it again": partial(self._refresh, name, None)} if shown.path else {}
            if shown.is_from_server:
                links["Read it from PostgreSQL…"] = partial(self._connect, name, shown.reading)
            links["Use another file…"] = partial(self._browse, name)
        for text, follow in links.items():
            self._links.addWidget(button(text, follow, "link"))
        work = partial(_sheet_of, shown, self._document.table)
        self._document.jobs.run(_LANE, f"Showing {name}", work, self._show_sheet, self._refuse)

    def _show_sheet(self, sheet: Sheet) -> None:
        self._put(view := SheetView(sheet))
        self.view = view
        copy = partial(copy_cells, view, self._document)
        local_action(view, "Copy", copy, "content-copy", QKeySequence.StandardKey.Copy)
        view.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)

    def _refuse(self, why: str) -> None:
        self._put(EmptyState("alert-outline", "This cannot be shown", why))

    def _put(self, widget: QWidget | None) -> None:
        self.view = None
        clear_layout(self._holder)
        self._holder.addWidget(widget or QFrame())

    def _browse(self, name: str) -> None:
        kinds = name_filter("Tables", readable_endings())
        choose_file(self, f"Choose a file for {name}", kinds, partial(self._refresh, name))

    def _connect(self, name: str, reading: ReadOptions) -> None:
        server, read = self._document.project.source.server, partial(self._refresh, name)
        DatabaseDialog(self, self._document.jobs, server, read, reading).open()

    def _refresh(
        self, name: str, path: Path | str | None, reading: ReadOptions | None = None
    ) -> None:
        revision = self._document.snapshot.revision

        def tell(notes: list[str]) -> None:
            now = self._document.snapshot.revision
            news = f"{name} has not changed." if now is revision else f"{now.label}: {now.detail}."
            self._display.said.emit(" ".join([news, *notes[:3]]), "warning" if notes else "good")

        options = dict(reading or {})
        self._document.act(
            f"Reading {name}", lambda p: p.refresh_lookup(name, path, **options), tell
        )


def _sheet_of(shown: OtherTable, cleaned: Table) -> Sheet:
    if isinstance(shown, Summary):
        table = summarised(shown.step, cleaned)
    else:
        table = shown.table if isinstance(shown, StoredTable) else shown.left_behind_table()
    # The grid tells columns apart by id.
    table = table.with_columns(replace(c, id=str(n)) for n, c in enumerate(table.columns))
    return Sheet.of_table(Problems(table, [])).prepared()
