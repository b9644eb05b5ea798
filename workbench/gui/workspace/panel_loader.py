"""Panels are built when they are first seen, so that opening a file does not wait for them."""

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QWidget

from workbench.gui.state.display import Display
from workbench.gui.state.jobs import PRIORITY_SECONDS
from workbench.gui.tools import Panel
from workbench.gui.widgets.builders import styled, vbox
from workbench.gui.widgets.event_guard import guarded

# Long enough for the event loop to paint and to take input.
BETWEEN_BUILDS_MS = 5


class LazyPage(QFrame):
    # The page has come into view, and its panel is not built yet.
    wanted = Signal()

    def __init__(self, declaration: Panel, display: Display) -> None:
        super().__init__()
        self._declaration, self._display = declaration, display
        self._panel: QWidget | None = None
        self._holder = vbox()
        styled(self, "panel").setLayout(self._holder)

    @property
    def is_wanted(self) -> bool:
        return self._panel is None and self.isVisible()

    def build(self) -> QWidget:
        if self._panel is None:
            self._display.document.jobs.pause_background(PRIORITY_SECONDS)
            self._panel = self._declaration.make(self._display)
            self._holder.addWidget(self._panel)
            self._panel.show()
            self._display.document.jobs.pause_background()
        return self._panel

    @guarded
    def showEvent(self, event: QShowEvent) -> None:
        if self._panel is None:
            self.wanted.emit()


class PanelLoader(QObject):
    """It builds one panel per turn of the event loop, so that the window stays responsive."""

    def __init__(self, display: Display) -> None:
        super().__init__(display)
        self._display = display
        self.pages: dict[str, LazyPage] = {}
        self._timer = QTimer(self, singleShot=True, interval=BETWEEN_BUILDS_MS)
        self._timer.timeout.connect(self._build_next)

    def __getitem__(self, title: str) -> QWidget:
        return self.pages[title].build()

    @property
    def is_building(self) -> bool:
        return self._timer.isActive()

    def page_for(self, declaration: Panel) -> LazyPage:
        if declaration.title not in self.pages:
            page = self.pages[declaration.title] = LazyPage(declaration, self._display)
            page.wanted.connect(self._timer.start)
        return self.pages[declaration.title]

    def _build_next(self) -> None:
        if page := next((page for page in self.pages.values() if page.is_wanted), None):
            page.build()
            self._timer.start()
