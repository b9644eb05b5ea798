"""Panels are built when they are first seen, so that opening a file does not wait for them."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QWidget

from workbench.gui.display import Display
from workbench.gui.tools import Panel
from workbench.gui.widgets.overrides import guarded
from workbench.gui.widgets.plain import stack, styled


class Page(QFrame):
    def __init__(self, declaration: Panel, display: Display) -> None:
        super().__init__()
        self._declaration, self._display = declaration, display
        self._panel: QWidget | None = None
        self._holder = stack()
        styled(self, "panel").setLayout(self._holder)

    def build(self) -> QWidget:
        if self._panel is None:
            self._panel = self._declaration.make(self._display)
            self._holder.addWidget(self._panel)
            self._panel.show()
        return self._panel

    @guarded
    def showEvent(self, event: QShowEvent) -> None:
        if self._panel is None:
            # In a turn of its own, so that the grid can be painted first.
            QTimer.singleShot(0, self, self.build)


class Panels:
    def __init__(self, display: Display) -> None:
        self._display = display
        self.pages: dict[str, Page] = {}

    def __getitem__(self, title: str) -> QWidget:
        return self.pages[title].build()

    def page_for(self, declaration: Panel) -> Page:
        if declaration.title not in self.pages:
            self.pages[declaration.title] = Page(declaration, self._display)
        return self.pages[declaration.title]
