"""The Help menu: the guide, the desktop's menu of applications, and the version."""

import sys
from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from workbench.gui.shell import desktop_entry
from workbench.gui.state.jobs import JobRunner
from workbench.gui.widgets.builders import action
from workbench.gui.widgets.messages import MessageBar, Question
from workbench.version import VERSION

_ABOUT = (
    "Find what is wrong with a table, fix it, and account for every change. "
    "Your data stays on this computer."
)


class HelpMenu(QMenu):
    def __init__(
        self, window: QWidget, jobs: JobRunner, messages: MessageBar, guide: Callable[[], object]
    ) -> None:
        super().__init__("&Help", window)
        self._window, self._jobs, self._messages = window, jobs, messages
        key = QKeySequence.StandardKey.HelpContents
        self.addAction(action(self, "Guide", guide, "compass-outline", key))
        if sys.platform == "linux":
            self._entry = action(self, "Show in the applications menu", self._toggle_entry)
            self._entry.setCheckable(True)
            self.addAction(self._entry)
            self.aboutToShow.connect(lambda: self._entry.setChecked(desktop_entry.is_installed()))
        self.addSeparator()
        about = action(self, "About Workbench", self._show_about, "information-outline")
        about.setMenuRole(QAction.MenuRole.AboutRole)
        self.addAction(about)

    def _toggle_entry(self) -> None:
        is_wanted = not desktop_entry.is_installed()
        said = f"Workbench is {'now' if is_wanted else 'no longer'} in your applications menu."
        change = partial(desktop_entry.set_installed, is_wanted)
        self._jobs.run(
            "desktop", "Changing the menu", change, lambda _: self._messages.say(said, "good")
        )

    def _show_about(self) -> None:
        choices = {"About Qt": QApplication.aboutQt, "Close": None}
        Question(self._window, f"Workbench {VERSION}", _ABOUT, choices).open()
