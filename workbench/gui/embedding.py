"""The window inside somebody else's Python: a script, IPython or a Jupyter kernel.

The user's code and the window take turns on the main thread, so they never change a project at the
same time. A script waits until the window closes. Under IPython the window runs between cells.
"""

import asyncio
import signal
import subprocess
import sys
import threading
from contextlib import ExitStack
from typing import Any

from PySide6.QtCore import QEvent, QEventLoop, QTimer
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QApplication

from workbench.errors import WorkbenchError
from workbench.gui.application import collect_garbage_for, window_settings
from workbench.gui.shell.locks import ProjectLock
from workbench.gui.shell.window import MainWindow
from workbench.gui.state.jobs import ACTIONS
from workbench.gui.workspace.workspace import Workspace
from workbench.project.project import Project
from workbench.project.unnamed import is_unnamed

_TRIAL = "from PySide6.QtGui import QGuiApplication; QGuiApplication([])"
_ANOTHER_PROJECT = (
    "Python still holds the project that was here before. To get this one, "
    "run project = workbench.show()."
)

# Between a kernel's cells, the window and the kernel run for so long in turn.
SLICE_MS, KERNEL_SECONDS = 15, 0.002


class EmbeddedWindow(MainWindow):
    """A window that hands its project back to Python, so closing it asks no question."""

    def __init__(self, project: Project) -> None:
        super().__init__()
        # The project that was shown last.
        self.project = project
        self.is_closed = False
        self._loop = QEventLoop(self)
        collect_garbage_for(self)

    def open_given(self) -> None:
        """Return once the project is on screen."""
        given, faults = self.project, list[str]()

        def failed(why: str) -> None:
            faults.append(why)
            self.close()

        self.show()
        self.open_with(given.source.name, lambda: given, failed, self._loop.quit)
        self.run()
        if faults:
            raise WorkbenchError(faults[0])

    def run(self) -> None:
        """Handle events until the window closes. An interrupt closes it, and keeps the work."""
        interrupts = []

        def interrupt(*_: object) -> None:
            interrupts.append(True)
            self.jobs.post(self.close)

        handler = signal.signal(signal.SIGINT, interrupt)
        try:
            with window_settings(self):
                self._loop.exec()
        finally:
            signal.signal(signal.SIGINT, handler)
        self.jobs.wait_for(ACTIONS)
        if interrupts:
            raise KeyboardInterrupt

    def closeEvent(self, event: QCloseEvent) -> None:
        self._may_close = self.is_closed = True
        super().closeEvent(event)
        if self in _turns.windows:
            _turns.windows.remove(self)
        self._loop.quit()
        self.deleteLater()

    def _show(self, workspace: Workspace, lock: ProjectLock | None) -> None:
        super()._show(workspace, lock)
        project = workspace.document.project
        if project is not self.project and self in _turns.windows:
            self.messages.say(_ANOTHER_PROJECT, "warning")
        if project is self.project and self.current:
            self.current.count_work_from_here()
        self.project = project

    def _close_current(self) -> None:
        current = self.current
        super()._close_current()
        if current:
            project = current.document.project
            self.jobs.run(ACTIONS, "Closing", lambda: _hand_back(project), can_cancel=False)


def show(project: Project | None, shell: Any = None) -> Project:
    """Show a project and wait, or else leave the window to run between an IPython shell's cells."""
    if not _is_main_thread():
        raise WorkbenchError("The window can only be opened from Python's main thread.")
    window = next((w for w in reversed(_turns.windows) if project in (None, w.project)), None)
    if window:
        window.raise_()
        window.activateWindow()
    elif project is None:
        raise WorkbenchError("No window is open. Give show a table or a project.")
    else:
        _start_qt()
        window = EmbeddedWindow(project)
        window.open_given()
    if not window.is_closed and not (shell and _turns.join(window, shell)):
        window.run()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    return window.project


def _start_qt() -> None:
    if QApplication.instance():
        return
    # Where Qt finds no screen it aborts the process, and a kernel would lose all its variables.
    if sys.platform == "linux":
        trial = subprocess.run([sys.executable, "-I", "-c", _TRIAL], capture_output=True)
        if trial.returncode < 0:
            raise WorkbenchError(
                "The window cannot open, because this Python has no screen that Qt can use, as on "
                "a remote server. Use workbench.open, which needs none. Qt said: "
                + trial.stderr.decode(errors="replace").partition("\n")[0]
            )
    QApplication(["Workbench"])


def _hand_back(project: Project) -> None:
    """The safe copy belongs to the welcome screen now, where it may be opened or discarded."""
    if project.path and is_unnamed(project.path):
        project.detach()


class _Turns:
    """The windows that run between the cells of an IPython shell."""

    def __init__(self) -> None:
        # The latest comes last.
        self.windows: list[EmbeddedWindow] = []
        # It holds the interpreter's settings while it is the windows' turn.
        self._settings: ExitStack | None = None
        self._is_pumping = False

    def join(self, window: EmbeddedWindow, shell: Any) -> bool:
        """Add a window, unless the shell has no way to run it."""
        if not hasattr(shell, "kernel"):
            if not shell.active_eventloop:
                shell.enable_gui("qt")
            if not str(shell.active_eventloop).startswith("qt"):
                return False
        elif not self._is_pumping:
            self._is_pumping = True
            asyncio.get_running_loop().call_soon(self._pump)
        if window not in self.windows:
            self.windows.append(window)
        shell.events.register("pre_run_cell", self._pause)
        shell.events.register("post_run_cell", self._resume)
        return True

    def _pump(self) -> None:
        """Give Qt a slice of a kernel's time. With `%gui qt`, ipykernel 7 can miss a request that
        comes just as it enters Qt's loop, and then leaves the cell waiting."""
        if self._settings:
            loop = QEventLoop()
            QTimer.singleShot(SLICE_MS, loop, loop.quit)
            loop.exec()
        self._is_pumping = bool(self.windows)
        if self.windows:
            asyncio.get_running_loop().call_later(KERNEL_SECONDS, self._pump)

    def _pause(self, _: object) -> None:
        """Let the windows' actions finish, and give the interpreter back as the user had it."""
        if self._settings and _is_main_thread():
            for window in self.windows:
                window.jobs.wait_for(ACTIONS)
            self._settings.close()
            self._settings = None

    def _resume(self, _: object) -> None:
        """Show what the cell did to the projects."""
        if self.windows and not self._settings and _is_main_thread():
            self._settings = window_settings(self.windows[-1])
            for window in self.windows:
                if window.current:
                    window.current.document.catch_up()


def _is_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


_turns = _Turns()
