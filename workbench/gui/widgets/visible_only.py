"""A base class for views that do no work while they are hidden."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame

from workbench.gui.widgets.event_guard import guarded


class VisibleOnlyFrame(QFrame):
    """Connect signals to `refresh`. A hidden frame skips them, and catches up when it is shown."""

    def update_contents(self) -> None:
        raise NotImplementedError

    def refresh(self) -> None:
        if self.isVisible():
            self.update_contents()

    @guarded
    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()
