"""Everything that the window shows of one open project."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, get_args

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtWidgets import QDockWidget, QMainWindow, QStackedWidget, QTabBar, QTabWidget, QWidget

from workbench.gui.display import Display
from workbench.gui.document import Document
from workbench.gui.grid.bars import PreviewBar, RowsBar
from workbench.gui.grid.grid import Grid
from workbench.gui.grid.inspector import Inspector
from workbench.gui.pages import Panels
from workbench.gui.panels.step import StepPanel
from workbench.gui.review import Review
from workbench.gui.tools import Panel, Side, declared
from workbench.gui.widgets.plain import frame, icon_button, row, stack, styled
from workbench.history.revision import Entry
from workbench.steps.step import ColumnsStep, Step

LEFT_WIDTH, RIGHT_WIDTH = 270, 290

_LEFT, _RIGHT = Qt.DockWidgetArea.LeftDockWidgetArea, Qt.DockWidgetArea.RightDockWidgetArea


class Workspace(QMainWindow):
    def __init__(self, document: Document, change_reading: Callable[[], object]) -> None:
        super().__init__(flags=Qt.WindowType.Widget)
        self.document = document
        document.setParent(self)
        self.display = display = Display(document)
        self.review = Review(display)
        self.grid = Grid(display)
        self.rows_bar = RowsBar(display, change_reading)
        self.preview_bar = PreviewBar(display, self.cancel_step, self.apply_step)
        self.inspector = Inspector(display, self.review, self.grid.edit_current)
        centre = stack(self.rows_bar, self.preview_bar, self.grid, self.inspector, spacing=0)
        self.setCentralWidget(frame(centre))

        self.step: StepPanel | None = None
        self.panels = Panels(display)
        self.tabs = {side: _tabs() for side in get_args(Side)}
        for declaration in declared()[0]:
            if declaration.menu is None:
                self._add_panel(declaration)
        # A step's form takes the place of the plots while it is open.
        self._side = QStackedWidget()
        self._side.addWidget(self.tabs["right"])
        self.docks = {
            "left": self._dock("Problems and columns", self.tabs["left"], _LEFT),
            "below": self._dock("Action log", self.tabs["below"], _LEFT),
            "right": self._dock("Plots", self._side, _RIGHT),
        }
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)

        document.preview_changed.connect(self._follow_preview)
        document.preview_applied.connect(self._close_step)
        document.changed.connect(self._close_step)
        display.step_wanted.connect(lambda step: self.start_step(type(step), dict(step)))
        display.edit_wanted.connect(self.edit_step)
        display.panel_wanted.connect(self.reveal)

    def start_step(self, step: type[Step], values: Mapping[str, Any] | None = None) -> None:
        """Open a step's form, on the selected columns unless `values` are given."""
        self.cancel_step()
        if values is None:
            names = [name for name in self.grid.selected_columns() if name in self.document.table]
            values = {"columns": tuple(names)} if issubclass(step, ColumnsStep) else {}
            if names:
                values = {**values, "column": names[0]}
        self._open_form(StepPanel(self.document, step, values, shown_rows=self.display.shown_rows))

    def edit_step(self, entry: Entry) -> None:
        self.cancel_step()
        self._open_form(StepPanel(self.document, type(entry.step), dict(entry.step), editing=entry))

    def apply_step(self) -> None:
        if self.step:
            self.step.apply_step()
        else:
            self.document.apply_preview()

    def cancel_step(self) -> None:
        self._close_step()
        self.document.end_preview()

    def reveal(self, title: str) -> None:
        self.cancel_step()
        declaration = next(each for each in declared()[0] if each.title == title)
        self._add_panel(declaration)
        self.tabs[declaration.side].setCurrentWidget(self.panels.pages[title])
        self.panels.pages[title].build()
        self.docks[declaration.side].show()

    def arrange(self, saved: QByteArray) -> None:
        """Call once the workspace has its size."""
        if not self.restoreState(saved):
            left, log, right = self.docks.values()
            self.resizeDocks([left, right], [LEFT_WIDTH, RIGHT_WIDTH], Qt.Orientation.Horizontal)
            self.resizeDocks([left, log], [470, 200], Qt.Orientation.Vertical)

    def _open_form(self, form: StepPanel) -> None:
        self.step = form
        form.finished.connect(self.cancel_step)
        self._side.setCurrentIndex(self._side.addWidget(form))
        self.docks["right"].show()
        form.setFocus()

    def _remove_panel(self, declaration: Panel) -> None:
        """It keeps its settings, and does no work while out of sight."""
        tabs = self.tabs[declaration.side]
        tabs.removeTab(tabs.indexOf(self.panels.pages[declaration.title]))

    def _add_panel(self, declaration: Panel) -> None:
        title, tabs = declaration.title, self.tabs[declaration.side]
        page = self.panels.page_for(declaration)
        if tabs.indexOf(page) >= 0:
            return
        number = tabs.addTab(page, title)
        if declaration.menu:
            close = icon_button("close", f"Close {title}", partial(self._remove_panel, declaration))
            tabs.tabBar().setTabButton(
                number, QTabBar.ButtonPosition.RightSide, styled(close, "tiny")
            )

    def _close_step(self) -> None:
        if step := self.step:
            self.step = None
            self._side.removeWidget(step)
            step.retire()
            self.grid.setFocus()

    def _follow_preview(self) -> None:
        preview = self.document.preview
        self.rows_bar.setVisible(preview is None)
        self.preview_bar.setVisible(preview is not None)
        # An open form has buttons of its own.
        self.preview_bar.show_buttons(preview is None or preview.owner is None)
        if preview and preview.owner is not self.step:
            self._close_step()
        if preview and not self.step:
            self.grid.setFocus()

    def _dock(self, title: str, content: QWidget, area: Qt.DockWidgetArea) -> QDockWidget:
        dock = QDockWidget(title, self)
        dock.setObjectName(title)
        dock.setWidget(content)
        dock.setTitleBarWidget(_grip())
        dock.setMinimumWidth(230)
        self.addDockWidget(area, dock)
        return dock


def _tabs() -> QTabWidget:
    tabs = QTabWidget(documentMode=True, usesScrollButtons=True)
    tabs.tabBar().setExpanding(False)
    return tabs


def _grip() -> QWidget:
    """The tabs say what a dock holds, so its title bar is only something to drag it by."""
    grip = frame(row(margins=(0, 3)), "panel")
    grip.setCursor(Qt.CursorShape.OpenHandCursor)
    return grip
