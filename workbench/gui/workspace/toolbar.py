"""The toolbar of an open project, with its search field."""

from collections.abc import Callable, Iterable, Mapping

from PySide6.QtCore import QSignalBlocker, QSize, Qt, QTimer
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QLineEdit, QMenu, QSizePolicy, QToolBar, QToolButton, QWidget

from workbench.gui.state.display import Display
from workbench.gui.state.filters import SearchFilter
from workbench.gui.theme import icon
from workbench.gui.widgets.builders import button, frame, hbox
from workbench.gui.widgets.event_guard import guarded

TYPING_PAUSE_MS = 200
ROOM_FOR_WORDS = 1060
_MENU_ICONS = {"Clean": "broom", "Prepare": "chart-bell-curve"}


class SearchField(QLineEdit):
    """Typing here filters the rows to those that hold the text in any column."""

    def __init__(self, display: Display) -> None:
        super().__init__(placeholderText="Search the table", clearButtonEnabled=True)
        self._display = display
        self.setAccessibleName("Search the table")
        self.addAction(icon("magnify"), QLineEdit.ActionPosition.LeadingPosition)
        self._pause = QTimer(self, singleShot=True, interval=TYPING_PAUSE_MS)
        self._pause.timeout.connect(self._search)
        self.textChanged.connect(lambda: self._pause.start())
        self.returnPressed.connect(self._search)
        display.filters_changed.connect(self._follow_filters)

    def _search(self) -> None:
        self._pause.stop()
        search = SearchFilter(self.text())
        if search.text:
            self._display.set_filter(search)
        else:
            self._display.clear_filters(search.slot)

    def _follow_filters(self) -> None:
        if SearchFilter.slot not in self._display.filters and not self._pause.isActive():
            with QSignalBlocker(self):
                self.clear()


class Toolbar(QToolBar):
    def __init__(
        self,
        display: Display,
        groups: Iterable[Iterable[QAction]],
        menus: Mapping[str, QMenu],
        palette: QAction,
        export: Callable[[], object],
    ) -> None:
        super().__init__("Toolbar", movable=False)
        self.setObjectName("Toolbar")
        self.setIconSize(QSize(18, 18))
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        # Their icons are known well enough to stand alone where there is little room.
        self._familiar: list[QAction] = []
        for group in map(list, groups):
            self._familiar += group
            self.addActions(group)
            self.addSeparator()
        for name, icon_name in _MENU_ICONS.items():
            opener = QToolButton(toolButtonStyle=self.toolButtonStyle())
            opener.setText(name)
            opener.setIcon(icon(icon_name))
            opener.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
            opener.setMenu(menus[name])
            self.addWidget(opener)
        self.addAction(palette)
        space = QWidget()
        space.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(space)
        self.search = SearchField(display)
        self.export = button("Export…", export, "primary", "tray-arrow-up")
        ending = frame(hbox(self.search, self.export, spacing=10))
        ending.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Preferred)
        self.addWidget(ending)

    @guarded
    def resizeEvent(self, event: QResizeEvent) -> None:
        is_narrow = self.width() < ROOM_FOR_WORDS
        for each in self._familiar:
            each.setPriority(
                QAction.Priority.LowPriority if is_narrow else QAction.Priority.NormalPriority
            )
        self.search.setFixedWidth(170 if is_narrow else 220)
        super().resizeEvent(event)
