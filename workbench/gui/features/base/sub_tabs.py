"""Panels that share a tab of the window."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QTabWidget

from workbench.gui.features.base.live_panel import LivePanel
from workbench.gui.state.display import Display
from workbench.gui.widgets.builders import frame, styled, tooltip, vbox
from workbench.gui.widgets.event_guard import guarded


class SubTabs(QTabWidget):
    """Each panel is built when it is first wanted."""

    def __init__(self, display: Display, panels: Mapping[str, type[LivePanel[Any]]]) -> None:
        super().__init__(documentMode=True)
        self._display, self._kinds = display, panels
        self._holders = {title: vbox() for title in panels}
        self.panels: dict[str, LivePanel[Any]] = {}
        styled(self, "small")
        for title, holder in self._holders.items():
            number = self.addTab(frame(holder, "panel"), title)
            self.setTabToolTip(number, tooltip(panels[title].about))
        self.currentChanged.connect(self._build)

    @guarded
    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._build()

    def _build(self) -> None:
        if (title := list(self._kinds)[self.currentIndex()]) not in self.panels:
            self.panels[title] = self._kinds[title](self._display)
            self._holders[title].addWidget(self.panels[title])
