"""The main window: the welcome screen, or one open project."""

from __future__ import annotations

import importlib
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from PySide6.QtCore import QMimeData, QSize, Qt
from PySide6.QtGui import (
    QActionGroup,
    QCloseEvent,
    QDragEnterEvent,
    QDragLeaveEvent,
    QDropEvent,
    QKeySequence,
)
from PySide6.QtWidgets import QApplication, QMainWindow, QStackedWidget

from workbench.gui.shell.help_menu import HelpMenu
from workbench.gui.shell.locks import ProjectLock, RecoverableProject, recoverable_projects
from workbench.gui.shell.preferences import Preferences
from workbench.gui.shell.status import StatusBar
from workbench.gui.shell.welcome import Welcome
from workbench.gui.state.jobs import ACTIONS, JobRunner
from workbench.gui.theme import ThemeName, app_icon, apply_theme
from workbench.gui.widgets.builders import action, frame, vbox
from workbench.gui.widgets.file_dialogs import choose_files, choose_folder, name_filter
from workbench.gui.widgets.messages import Choices, MessageBar, Question
from workbench.project.unnamed import is_unnamed
from workbench.registry import load_failures, load_registries
from workbench.shipped import HOSPITAL, Sample

# The welcome screen shows before Arrow and the plots are loaded, so they are imported on opening.
if TYPE_CHECKING:
    from workbench.gui.shell.first_rows import FirstRowsPage
    from workbench.gui.shell.project_session import ProjectSession
    from workbench.gui.workspace.workspace import Workspace
    from workbench.history.history import Snapshot
    from workbench.project.project import Project
    from workbench.table.table import Table

USUAL_SIZE = QSize(1440, 860)
# Room for the title bar and the borders, whose size is not known before the window shows.
FRAME = QSize(16, 40)

_KEYS = QKeySequence.StandardKey


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.preferences = Preferences()
        self._apply_theme()
        QApplication.styleHints().colorSchemeChanged.connect(self._apply_theme)
        self.current: ProjectSession | None = None
        # A workspace that is built and is about to replace the current one, with its lock.
        self._unshown: tuple[Workspace, ProjectLock | None] | None = None
        self.first_rows: FirstRowsPage | None = None
        self._may_close = False
        self.jobs = JobRunner(self)
        self.messages = MessageBar()
        self.jobs.failed.connect(self.messages.say)
        self.status = StatusBar(self.jobs)
        self.setStatusBar(self.status)
        self.welcome = Welcome(self.browse, self.browse_folders, self.open_database, self.paste)
        self.welcome.file_chosen.connect(self.open_file)
        self.welcome.sample_chosen.connect(self.open_sample)
        self.welcome.forget_chosen.connect(self._forget)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.welcome)
        self.setCentralWidget(frame(vbox(self.messages, self._pages, spacing=0)))
        self._build_menus()
        self.setWindowIcon(app_icon())
        self.setAcceptDrops(True)
        if not self.restoreGeometry(self.preferences.layout("window")):
            self._fit_to_screen()
        self._show_welcome()

    def browse(self) -> None:
        from workbench.io.reader_registry import readable_endings

        kinds = name_filter("Tables and projects", [*readable_endings(), ".wbp"])
        choose_files(self, "Open a table, a project, or files to stack", kinds, self.open_files)

    def browse_folders(self) -> None:
        choose_folder(self, "Stack the tables of a folder", self.open_file)

    def open_file(self, path: Path) -> None:
        self._leave(partial(self._open_file, path))

    def open_files(self, paths: list[Path]) -> None:
        if len(paths) == 1:
            self.open_file(paths[0])
        else:
            self._leave(partial(self._open_origin, f"{len(paths):,} files", paths))

    def open_database(self, address: str = "") -> None:
        self._leave(partial(self._choose_from_database, address or self.preferences.database))

    def open_sample(self, sample: Sample) -> None:
        def read() -> Project:
            from workbench.project.project import Project

            # With no path, nothing is ever proposed for saving among the installed files.
            project = Project.of_bytes(sample.path.read_bytes(), sample.file)
            if sample.rules_path:
                project.load_rules(sample.rules_path)
            return project

        guide = self.show_guide if self.preferences.wants_guide else None
        self._leave(partial(self.open_with, sample.title, read, then=guide))

    def paste(self) -> None:
        text = QApplication.clipboard().text()

        def read() -> Project:
            from workbench.project.project import Project

            return Project.of_bytes(text.encode("utf-8-sig"), "Pasted table")

        if text.strip():
            self._leave(partial(self.open_with, "the pasted table", read))
        else:
            self.messages.say("The clipboard holds no text. Copy some cells first.")

    def open_with(
        self,
        name: str,
        read: Callable[[], Project],
        failed: Callable[[str], object] | None = None,
        then: Callable[[], object] | None = None,
        path: Path | None = None,
    ) -> None:
        """Read a project in the background. The current one stays open until that succeeds.

        If `path`, the file that is read, is large, its first rows are shown meanwhile.
        """

        def start(first: Table | None = None) -> None:
            if first is not None:
                self._show_first_rows(name, first)
            self.jobs.run("open", title, work, build, fail, self._drop_first_rows)

        def fail(why: str) -> None:
            self._drop_first_rows()
            (failed or self.messages.say)(why)

        def work() -> tuple[Project, Snapshot, ProjectLock | None]:
            project = read()
            load_workspace()
            snapshot = project.history.snapshot()
            path = project.path if project.history.journal else None
            return project, snapshot, ProjectLock(path).acquire() if path else None

        def build(opened: tuple[Project, Snapshot, ProjectLock | None]) -> None:
            from workbench.gui.state.document import Document
            from workbench.gui.workspace.workspace import Workspace

            project, snapshot, lock = opened
            workspace = Workspace(Document(project, snapshot, self.jobs, self), self._pages)
            self._unshown = workspace, lock
            # An empty job gives the event loop a turn between two long pieces of building.
            pause = partial(time.sleep, 0.002)
            self.jobs.run("open", title, pause, lambda _: show(workspace, lock), can_cancel=False)

        def show(workspace: Workspace, lock: ProjectLock | None) -> None:
            self._unshown = None
            self._show(workspace, lock)
            if then:
                then()

        self.messages.hide()
        self._drop_unshown()
        self._drop_first_rows()
        title = f"Opening {name}"
        if path:
            self.jobs.run("open", title, partial(_first_rows, path), start, lambda _: start())
        else:
            start()

    def show_guide(self) -> None:
        """Show the guide on the open table, or else open a sample and show it there."""
        if self.current:
            self.current.workspace.guide.show()
        else:
            self.preferences.wants_guide = True
            self.open_sample(HOSPITAL)

    def close_project(self) -> None:
        self._leave(self._show_welcome)

    def warn(self, notices: Iterable[str] = (), links: Choices | None = None) -> None:
        """Show these notices, and any about extensions that could not be loaded."""
        if lines := [*notices, *load_failures()]:
            self.messages.say("\n".join(lines), "warning", links)

    def set_theme(self, name: ThemeName) -> None:
        self.preferences.theme = name
        apply_theme(name)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _dropped_files(event.mimeData()):
            event.acceptProposedAction()
            self.welcome.show_drop_ready(True)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self.welcome.show_drop_ready(False)

    def dropEvent(self, event: QDropEvent) -> None:
        self.welcome.show_drop_ready(False)
        if paths := _dropped_files(event.mimeData()):
            self.open_files(paths)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.current and not self._may_close and self.current.has_unnamed_work:
            event.ignore()
            self.current.ask_to_leave(self.close_at_once)
            return
        self.preferences.remember_layout("window", self.saveGeometry())
        self._close_current()
        self.jobs.shut_down()

    def close_at_once(self) -> None:
        """Close without asking. Unsaved work is kept, and offered at the next start."""
        self._may_close = True
        self.close()

    def _apply_theme(self) -> None:
        apply_theme(self.preferences.theme)

    def _fit_to_screen(self) -> None:
        room = self.screen().availableSize() - FRAME
        self.resize(USUAL_SIZE.boundedTo(room))
        if self.size() != USUAL_SIZE:
            self.setWindowState(Qt.WindowState.WindowMaximized)

    def _open_file(self, path: Path) -> None:
        if self.current and self.current.document.project.path == path.resolve():
            return
        self._open_origin(path.name, path)

    def _open_origin(self, name: str, origin: Path | list[Path]) -> None:
        def failed(why: str) -> None:
            from workbench.io.databases.sqlite import is_sqlite

            if not self.current:
                self.setWindowTitle("Workbench")
            if isinstance(origin, Path) and (
                origin.suffix.lower() == ".wbp" or not origin.exists()
            ):
                self.messages.say(why)
            elif isinstance(origin, Path) and is_sqlite(origin):
                self._choose_from_database(origin)
            else:
                adjust = partial(self._adjust_reading, name, origin)
                self.messages.say(why, "bad", {"Choose how to read it…": adjust})

        if not self.current:
            self.setWindowTitle(f"{name} – Workbench")
        path = origin if isinstance(origin, Path) else None
        self.open_with(name, partial(_opened, origin), failed, path=path)

    def _choose_from_database(self, database: Path | str) -> None:
        from workbench.gui.dialogs.database import DatabaseDialog
        from workbench.io.databases.address import Address
        from workbench.io.options import ReadOptions

        def read(origin: Path | str, options: ReadOptions) -> None:
            if isinstance(origin, str):
                self.preferences.database = str(Address.parse(origin))
            name = options.table or "the query"
            self.open_with(name, partial(_opened, origin, **dict(options)))

        DatabaseDialog(self, self.jobs, database, read).open()

    def _adjust_reading(self, name: str, origin: Path | list[Path]) -> None:
        from workbench.gui.dialogs.reading import ReadingDialog
        from workbench.io.options import ReadOptions
        from workbench.io.reading import fetch

        def read(options: ReadOptions) -> None:
            self.open_with(name, partial(_opened, origin, **dict(options)))

        def load() -> bytes:
            return fetch(origin, ReadOptions()).data

        ReadingDialog(self, self.jobs, name, load, None, read).open()

    def _leave(self, then: Callable[[], object]) -> None:
        if self.current:
            self.current.ask_to_leave(then)
        else:
            then()

    def _show(self, workspace: Workspace, lock: ProjectLock | None) -> None:
        from workbench.gui.shell.project_session import ProjectSession

        project = workspace.document.project
        top_row = self.first_rows.grid.verticalScrollBar().value() if self.first_rows else 0
        self._close_current()
        self.current = current = ProjectSession(
            self, workspace, lock, self.messages, self.status, self.preferences, self._file_actions
        )
        workspace.document.successor_requested.connect(partial(self.open_with, project.source.name))
        self._pages.setCurrentIndex(self._pages.addWidget(workspace))
        for menu in current.commands.menus.values():
            self.menuBar().insertMenu(self._view_menu.menuAction(), menu)
        self._view_menu.addActions(current.commands.view_actions)
        for needs_project in self._project_actions:
            needs_project.setEnabled(True)
        self._file_menu.insertActions(self._project_actions[-1], current.commands.tools["File"])
        workspace.display.said.connect(self.messages.say)
        workspace.guide.finished.connect(self._stop_guiding)
        workspace.resize(self._pages.size())
        workspace.arrange(self.preferences.layout("panels"))
        workspace.grid.setFocus()
        if top_row:
            workspace.grid.updateGeometries()
            workspace.grid.verticalScrollBar().setValue(top_row)
        if (path := lock.path if lock else project.source.path) and not is_unnamed(path):
            self.preferences.remember_file(path)
        if project.refreshed and not lock:
            self.messages.say(project.refreshed.headline, "good")
        links = {"Change how it is read…": current.change_reading}
        self.warn(project.notices[:3], links if project.notices and not lock else None)

    def _show_first_rows(self, name: str, table: Table) -> None:
        from workbench.gui.shell.first_rows import FirstRowsPage

        self.first_rows = FirstRowsPage(name, table)
        self._pages.setCurrentIndex(self._pages.addWidget(self.first_rows))
        self.first_rows.setFocus()
        self._offer_current(False)
        # The rows are painted before reading begins.
        self.jobs.pause_background()

    def _drop_first_rows(self) -> None:
        if page := self.first_rows:
            self.first_rows = None
            self._pages.setCurrentWidget(self.current.workspace if self.current else self.welcome)
            self._pages.removeWidget(page)
            page.deleteLater()
            self._offer_current(True)

    def _offer_current(self, is_offered: bool) -> None:
        """No menu or key may act on a project that is out of sight."""
        if self.current:
            self.menuBar().setEnabled(is_offered)
            for line in (self.status.summary, self.status.kept):
                line.setVisible(is_offered)

    def _stop_guiding(self) -> None:
        self.preferences.wants_guide = False

    def _drop_unshown(self) -> None:
        if self._unshown:
            (workspace, lock), self._unshown = self._unshown, None
            self.jobs.abandon("open")
            workspace.deleteLater()
            if lock:
                lock.release()

    def _close_current(self) -> None:
        self._drop_unshown()
        self._drop_first_rows()
        if current := self.current:
            self.current = None
            self._pages.removeWidget(current.workspace)
            current.close()

    def _show_welcome(self) -> None:
        self._close_current()
        self.setWindowTitle("Workbench")
        for line in (self.status.summary, self.status.kept):
            line.setText("")
        for needs_project in self._project_actions:
            needs_project.setEnabled(False)
        self.welcome.show_recent(self.preferences.recent_files)
        self.welcome.setFocus()
        # It runs in the actions' lane, so that the previous project has closed by then.
        self.jobs.run(
            ACTIONS, "Looking for earlier work", recoverable_projects, self.welcome.show_left_work
        )

    def _forget(self, work: RecoverableProject) -> None:
        def forget() -> None:
            self.jobs.run(ACTIONS, "Discarding", work.forget, lambda _: self._show_welcome())

        if work.is_unnamed:
            text = "It is deleted for good. The file that you opened is not touched."
            Question(
                self,
                f"Discard your work on {work.name}?",
                text,
                {"Discard": forget, "Keep it": None},
            ).open()
        else:
            forget()

    def _build_menus(self) -> None:
        def on_project(method: str) -> Callable[[], object]:
            return lambda: self.current and getattr(self.current, method)()

        open_file = action(self, "Open…", self.browse, "folder-open-outline", _KEYS.Open)
        save = action(self, "Save", on_project("save"), "content-save-outline", _KEYS.Save)
        self._project_actions = [
            save,
            action(self, "Save as…", on_project("save_as"), "", "Ctrl+Shift+S"),
            action(self, "Export…", on_project("export"), "tray-arrow-up", "Ctrl+E"),
            action(self, "Close", self.close_project, "", "Ctrl+W", _KEYS.Close),
        ]
        open_file.setIconText("Open")
        self._file_actions = (open_file, save)
        self._file_menu = files = self.menuBar().addMenu("&File")
        files.addActions(
            [
                open_file,
                action(self, "Open a folder…", self.browse_folders, "folder-multiple-outline"),
                action(self, "Open from PostgreSQL…", self.open_database, "database-outline"),
                action(self, "Paste a table", self.paste, "content-paste", "Ctrl+Shift+V"),
            ]
        )
        files.addSeparator()
        files.addActions(self._project_actions)
        files.addSeparator()
        files.addAction(action(self, "Quit", self.close, "", "Ctrl+Q"))

        self._view_menu = self.menuBar().addMenu("&View")
        self.themes = QActionGroup(self)
        for name in get_args(ThemeName):
            title = "Theme of the system" if name == "system" else f"{name.capitalize()} theme"
            choice = self.themes.addAction(action(self, title, partial(self.set_theme, name)))
            choice.setCheckable(True)
            choice.setChecked(name == self.preferences.theme)
        self._view_menu.addActions(self.themes.actions())
        self._view_menu.addSeparator()
        self.menuBar().addMenu(HelpMenu(self, self.jobs, self.messages, self.show_guide))


def load_workspace() -> None:
    """Import every module that showing a project needs. Any thread may call this."""
    for module in ("gui.shell.project_session", "gui.shell.first_rows"):
        importlib.import_module(f"workbench.{module}")
    importlib.import_module("workbench.gui.tools").declared()
    load_registries()


def _opened(origin: Path | str | list[Path], **reading: Any) -> Project:
    from workbench.project.project import Project

    return Project.open(origin, **reading)


def _first_rows(path: Path) -> Table | None:
    from workbench.io.first_rows import first_rows

    load_workspace()
    return first_rows(path)


def _dropped_files(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]
