"""Starting the window."""

import gc
import signal
import sys
from contextlib import ExitStack
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QEvent, QTimer, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from workbench.gui.shell.window import MainWindow, load_workspace
from workbench.gui.state.jobs import error_message
from workbench.io.databases.address import is_address

# How long a worker may hold the interpreter while the window waits to paint.
SWITCH_SECONDS = 0.0005
COLLECT_EVERY_MS = 1000


class Application(QApplication):
    """Gathers the files to open. macOS hands them over as events, one for each file."""

    files_requested = Signal(object)

    def __init__(self, arguments: list[str]) -> None:
        super().__init__(arguments)
        self._requested: dict[Path, Path] = {}

    def request(self, path: Path) -> None:
        if not self._requested:
            QTimer.singleShot(0, self._hand_over)
        # On macOS, an argument also comes as an event.
        self._requested.setdefault(path.absolute(), path)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():
            self.request(Path(event.file()))
            return True
        return super().event(event)

    def _hand_over(self) -> None:
        paths, self._requested = list(self._requested.values()), {}
        self.files_requested.emit(paths)


def run(arguments: list[str]) -> int:
    app = Application(sys.argv[:1])
    app.setApplicationName("Workbench")
    app.setDesktopFileName("workbench")
    window = start_window(app)
    app.files_requested.connect(window.open_files)
    if arguments and is_address(arguments[0]):
        window.open_database(arguments[0])
    else:
        for argument in arguments:
            app.request(Path(argument))
    # Every action is already on disk, so Ctrl+C may simply end the process.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return app.exec()


def start_window(app: QApplication) -> MainWindow:
    window = MainWindow()
    window_settings(window).pop_all()
    window.show()
    window.jobs.run("open", "Getting ready", _get_ready, lambda _: window.warn(), can_cancel=False)
    collect_garbage_for(window)
    return window


def window_settings(window: MainWindow) -> ExitStack:
    """Set the interpreter up for a running window. Closing the result sets it back."""

    def tell_user(_: type[BaseException], error: BaseException, __: TracebackType | None) -> None:
        window.messages.say(error_message(error))

    undo = ExitStack()
    undo.callback(sys.setswitchinterval, sys.getswitchinterval())
    sys.setswitchinterval(SWITCH_SECONDS)
    undo.callback(setattr, sys, "excepthook", sys.excepthook)
    sys.excepthook = tell_user
    # Left to itself, the collector would destroy Qt objects on whichever thread triggered it.
    if gc.isenabled():
        undo.callback(gc.enable)
        undo.callback(gc.collect)
    gc.disable()
    return undo


def _get_ready() -> None:
    load_workspace()
    # Modules are never freed, and scanning them would stall the window at each collection. No
    # project is frozen with them, since projects are opened later in this same lane.
    gc.freeze()


def collect_garbage_for(window: MainWindow) -> None:
    """Collect garbage on this thread for as long as the window lives."""

    def collect() -> None:
        counts, thresholds = gc.get_count(), gc.get_threshold()
        if counts[0] > thresholds[0] and not window.jobs.is_busy("open"):
            gc.collect(max(age for age in range(3) if age == 0 or counts[age] > thresholds[age]))

    timer = QTimer(window, interval=COLLECT_EVERY_MS)
    timer.timeout.connect(collect)
    timer.start()
