"""Where the panels go: on both sides of the grid, or in a small window all on one."""

from functools import partial
from typing import get_args

from PySide6.QtCore import QByteArray, QObject, QPoint, Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QDockWidget,
    QMainWindow,
    QStackedWidget,
    QTabBar,
    QTabWidget,
    QWidget,
)

from workbench.engine.step import unless_quantity
from workbench.gui.state.display import Display
from workbench.gui.theme import icon
from workbench.gui.tools import Panel, Side, declared
from workbench.gui.widgets.builders import (
    action,
    button,
    frame,
    hbox,
    icon_button,
    styled,
    tooltip,
    vbox,
)
from workbench.gui.widgets.drawing import charts_in
from workbench.gui.workspace.chart_saving import offer_charts
from workbench.gui.workspace.panel_loader import PanelLoader
from workbench.prepare.suitable_columns import best_to_plot
from workbench.table.train_test import data_columns

LEFT_WIDTH, RIGHT_WIDTH = 270, 290
# An enlarged panel leaves the grid room for the inspector's buttons, up to a share of the window.
GRID_WIDTH, GRID_SHARE = 500, 0.4
ENLARGE_KEY = "F4"

_LEFT, _RIGHT = Qt.DockWidgetArea.LeftDockWidgetArea, Qt.DockWidgetArea.RightDockWidgetArea
_ACROSS, _DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical


class Docks(QObject):
    def __init__(self, host: QMainWindow, display: Display) -> None:
        super().__init__(host)
        self._host, self._display, self._document = host, display, display.document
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
        self.by_side: dict[Side, QDockWidget] = {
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
        self.enlarged: Side | None = None
        self._before_enlarging = QByteArray()
        self._last_used: Side = "right"
        self._corners = {side: self._corner(side) for side in self.tabs}
        self.enlarge_action = action(
            self, "Enlarge or shrink the panel", self._switch_size, "arrow-expand", ENLARGE_KEY
        )
        self.save_action = action(self, "Save a chart…", self._offer_charts, "image-outline")
        host.setTabPosition(_LEFT | _RIGHT, QTabWidget.TabPosition.South)

    @property
    def roomy_layout(self) -> QByteArray:
        """The saved state of the docks, as the user arranged them in a large window."""
        if self._is_small or self.enlarged:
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
        self.enlarge(None)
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

    def enlarge(self, side: Side | None) -> None:
        """Give one side's panels most of the window, or with None put everything back."""
        if side == self.enlarged:
            return
        host, focus = self._host, QApplication.focusWidget()
        if self.enlarged:
            self.enlarged = None
            host.restoreState(self._before_enlarging)
        if side:
            self._roomy_layout, self._before_enlarging = self.roomy_layout, host.saveState()
            self.enlarged = self._last_used = side
            for other, dock in self.by_side.items():
                dock.setVisible(other == side)
            (dock := self.by_side[side]).setFloating(False)
            dock.visibilityChanged.emit(True)
            left = min(GRID_WIDTH, int(host.width() * GRID_SHARE))
            host.resizeDocks([dock], [host.width() - left], _ACROSS)
        for each, (save, switch) in self._corners.items():
            save.setVisible(each == side == "right")
            switch.setIcon(icon("arrow-collapse" if each == side else "arrow-expand"))
        if focus and focus.isVisible():
            focus.setFocus()

    def reveal(self, title: str) -> None:
        declaration = next(each for each in declared()[0] if each.title == title)
        if declaration.menu and declaration is not self._closable:
            # There is room for only one such tab.
            self._remove_closable()
            self._closable = declaration
            self._add_tab(declaration)
        self.tabs[declaration.side].setCurrentWidget(self.panels.pages[title])
        self.panels.pages[title].build()
        self._bring_forward(declaration.side)
        self._widen_for_tabs(declaration.side)
        if declaration.side == "right" and not declaration.menu:
            self._is_idle = self._is_lent = False

    def show_form(self, form: QWidget) -> None:
        self.enlarge(None)
        dock = self.by_side["right"]
        sharing = self._host.tabifiedDockWidgets(dock)
        self._covered = [other for other in sharing if not other.visibleRegion().isEmpty()]
        self._plots_or_form.setCurrentIndex(self._plots_or_form.addWidget(form))
        self._bring_forward("right")

    def remove_form(self, form: QWidget) -> None:
        self._plots_or_form.removeWidget(form)
        for dock in self._covered:
            dock.raise_()
        self._return_room()

    def _return_room(self) -> None:
        if self._is_lent and self._plots_or_form.count() == 1 and self._closable is None:
            self.enlarge(None)
            self._is_lent = False
            self.by_side["right"].hide()

    @property
    def _side_in_use(self) -> Side:
        """The side that is enlarged, or has the keyboard, or else was last used."""
        shown = [s for s, dock in self.by_side.items() if not dock.visibleRegion().isEmpty()]
        focus = QApplication.focusWidget()
        focused = [side for side in shown if focus and self.by_side[side].isAncestorOf(focus)]
        last = [side for side in shown if side == self._last_used]
        return self.enlarged or [*focused, *last, *shown, self._last_used][0]

    def _switch_size(self, side: Side | None = None) -> None:
        side = side or self._side_in_use
        self.enlarge(None if side == self.enlarged else side)

    def _offer_charts(self) -> None:
        dock = self.by_side[self._side_in_use]
        within = dock if charts_in(dock) else self._host
        offer_charts(self._display, within, dock.mapToGlobal(QPoint(dock.width() // 2, 40)))

    def _show_chart_menu(self, side: Side, point: QPoint) -> None:
        tabs, self._last_used = self.tabs[side], side
        for chart in charts_in(tabs):
            if chart.visibleRegion().contains(chart.mapFrom(tabs, point)):
                offer_charts(self._display, chart, tabs.mapToGlobal(point), self.enlarge_action)

    def _corner(self, side: Side) -> tuple[QWidget, QAbstractButton]:
        """Add the buttons that save a chart and enlarge the panel, beside a side's tabs."""
        tabs, switch_size = self.tabs[side], partial(self._switch_size, side)
        save = button("Save a chart…", self._offer_charts, "link", "image-outline")
        switch = icon_button("arrow-expand", "Enlarge or shrink the panel", switch_size)
        switch.setToolTip(tooltip(f"{switch.accessibleName()} ({ENLARGE_KEY})"))
        tabs.setCornerWidget(frame(hbox(save, styled(switch, "corner"), spacing=2), "panel"))
        save.hide()
        tabs.tabBarClicked.connect(lambda: setattr(self, "_last_used", side))
        tabs.tabBarDoubleClicked.connect(lambda: switch_size())
        tabs.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        tabs.customContextMenuRequested.connect(partial(self._show_chart_menu, side))
        return save, switch

    def _bring_forward(self, side: Side) -> None:
        if side != self.enlarged:
            self.enlarge(None)
        dock, self._last_used = self.by_side[side], side
        self._is_lent |= side == "right" and dock.isHidden() and not self._is_small
        dock.show()
        dock.raise_()
        # Qt emits this only at its next layout, and a hidden widget cannot take the focus.
        dock.visibilityChanged.emit(True)

    def _widen_for_tabs(self, side: Side) -> None:
        tabs, dock = self.tabs[side], self.by_side[side]
        needed = tabs.tabBar().sizeHint().width() + tabs.cornerWidget().sizeHint().width()
        if dock.width() < needed:
            self._host.resizeDocks([dock], [needed], _ACROSS)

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
