"""Where the panels go: on both sides of the grid, or in a small window all on one."""

from functools import partial
from typing import get_args

from PySide6.QtCore import QByteArray, QObject, Qt
from PySide6.QtWidgets import QDockWidget, QMainWindow, QStackedWidget, QTabBar, QTabWidget, QWidget

from workbench.engine.step import unless_quantity
from workbench.gui.state.display import Display
from workbench.gui.tools import Panel, Side, declared
from workbench.gui.widgets.builders import frame, hbox, icon_button, styled, vbox
from workbench.gui.workspace.panel_loader import PanelLoader
from workbench.prepare.suitable_columns import best_to_plot
from workbench.table.train_test import data_columns

LEFT_WIDTH, RIGHT_WIDTH = 270, 290

_LEFT, _RIGHT = Qt.DockWidgetArea.LeftDockWidgetArea, Qt.DockWidgetArea.RightDockWidgetArea
_ACROSS, _DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical


class Docks(QObject):
    def __init__(self, host: QMainWindow, display: Display) -> None:
        super().__init__(host)
        self._host, self._document = host, display.document
        self.panels = PanelLoader(display)
        self.tabs = {side: _tabs() for side in get_args(Side)}
        # The one panel that was opened from a menu and has a closable tab.
        self._closable: Panel | None = None
        for declaration in declared()[0]:
            if declaration.menu is None:
                self._add_tab(declaration)
        # A step's form takes the place of the plots while it is open.
        self._plots_or_form = QStackedWidget()
        self._plots_or_form.addWidget(self.tabs["right"])
        self.by_side = {
            "left": self._dock("Overview", self.tabs["left"], _LEFT),
            "below": self._dock("History", self.tabs["below"], _LEFT),
            "right": self._dock("Tools", self._plots_or_form, _RIGHT),
        }
        self._is_small = False
        self._roomy_layout = QByteArray()
        self._covered: list[QDockWidget] = []
        # Whether the plots are closed only because this table has nothing to plot.
        self._is_idle = False
        # Whether the tools were opened just for a form or a closable panel, and close with it.
        self._is_lent = False
        host.setTabPosition(_LEFT | _RIGHT, QTabWidget.TabPosition.South)

    @property
    def roomy_layout(self) -> QByteArray:
        """The saved state of the docks, as the user arranged them in a large window."""
        if self._is_small:
            return self._roomy_layout
        tools = self.by_side["right"]
        was_hidden = tools.isHidden()
        # The next table may well have something to plot.
        tools.setHidden(not self._is_idle and (was_hidden or self._is_lent))
        state = self._host.saveState()
        tools.setHidden(was_hidden)
        return state

    def arrange(self, roomy_layout: QByteArray, is_small: bool) -> None:
        """Place the docks. Call this once the host window has its size."""
        self._roomy_layout, self._is_small = roomy_layout, is_small
        host, (left, log, right) = self._host, self.by_side.values()
        if is_small or not host.restoreState(roomy_layout):
            for dock in (left, log, right):
                host.removeDockWidget(dock)
                dock.setFloating(False)
                host.addDockWidget(_RIGHT if dock is right and not is_small else _LEFT, dock)
                dock.show()
            if is_small:
                host.tabifyDockWidget(left, log)
                host.tabifyDockWidget(log, right)
                host.resizeDocks([left], [RIGHT_WIDTH], _ACROSS)
                (right if self._plots_or_form.count() > 1 else left).raise_()
            else:
                host.resizeDocks([left, right], [LEFT_WIDTH, RIGHT_WIDTH], _ACROSS)
                host.resizeDocks([left, log], [470, 200], _DOWN)
        numbers = [c for c in data_columns(self._document.table) if not unless_quantity(c)]
        self._is_idle = not (is_small or right.isHidden()) and best_to_plot(numbers) is None
        self._is_lent = self._is_idle or right.isHidden()
        right.show()
        self._return_room()

    def reveal(self, title: str) -> None:
        declaration = next(each for each in declared()[0] if each.title == title)
        if declaration.menu and declaration is not self._closable:
            # There is room for only one such tab.
            self._remove_closable()
            self._closable = declaration
            self._add_tab(declaration)
        self.tabs[declaration.side].setCurrentWidget(self.panels.pages[title])
        self.panels.pages[title].build()
        self._bring_forward(self.by_side[declaration.side])
        if declaration.side == "right" and not declaration.menu:
            self._is_idle = self._is_lent = False

    def show_form(self, form: QWidget) -> None:
        dock = self.by_side["right"]
        sharing = self._host.tabifiedDockWidgets(dock)
        self._covered = [other for other in sharing if not other.visibleRegion().isEmpty()]
        self._plots_or_form.setCurrentIndex(self._plots_or_form.addWidget(form))
        self._bring_forward(dock)

    def remove_form(self, form: QWidget) -> None:
        self._plots_or_form.removeWidget(form)
        for dock in self._covered:
            dock.raise_()
        self._return_room()

    def _return_room(self) -> None:
        if self._is_lent and self._plots_or_form.count() == 1 and self._closable is None:
            self._is_lent = False
            self.by_side["right"].hide()

    def _bring_forward(self, dock: QDockWidget) -> None:
        self._is_lent |= dock is self.by_side["right"] and dock.isHidden() and not self._is_small
        dock.show()
        dock.raise_()
        # Qt emits this only at its next layout, and a hidden widget cannot take the focus.
        dock.visibilityChanged.emit(True)

    def _add_tab(self, declaration: Panel) -> None:
        title, tabs = declaration.title, self.tabs[declaration.side]
        number = tabs.addTab(self.panels.page_for(declaration), title)
        if declaration.menu:
            close = styled(icon_button("close", f"Close {title}", self._close_panel), "tiny")
            tabs.tabBar().setTabButton(number, QTabBar.ButtonPosition.RightSide, close)

    def _close_panel(self) -> None:
        self._remove_closable()
        self._return_room()

    def _remove_closable(self) -> None:
        """The closed panel keeps its settings, and does no work while it is hidden."""
        if closable := self._closable:
            self._closable, tabs = None, self.tabs[closable.side]
            tabs.removeTab(tabs.indexOf(self.panels.pages[closable.title]))

    def _dock(self, title: str, content: QWidget, area: Qt.DockWidgetArea) -> QDockWidget:
        dock = QDockWidget(title, self._host)
        dock.setObjectName(title)
        dock.setWidget(holder := frame(vbox(content), "panel"))
        # What a panel asks for must not push the window off the screen.
        holder.setMinimumSize(280 if area == _RIGHT else 230, 110)
        dock.setTitleBarWidget(_grip())
        dock.visibilityChanged.connect(partial(self._follow_tabs, dock, content))
        self._host.addDockWidget(area, dock)
        return dock

    def _follow_tabs(self, dock: QDockWidget, content: QWidget, is_in_front: bool) -> None:
        """Qt counts a dock behind another's tab as visible, so hide its panels to stop them."""
        content.setVisible(is_in_front or not self._host.tabifiedDockWidgets(dock))


def _tabs() -> QTabWidget:
    tabs = QTabWidget(documentMode=True, usesScrollButtons=True)
    tabs.tabBar().setExpanding(False)
    return tabs


def _grip() -> QWidget:
    """The tabs say what a dock holds, so its title bar is only something to drag it by."""
    grip = frame(hbox(margins=(0, 3)), "panel")
    grip.setCursor(Qt.CursorShape.OpenHandCursor)
    return grip
