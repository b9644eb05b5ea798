"""A project while it is open in the window: autosaving, saving, exporting and closing it."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, QUrl
from PySide6.QtGui import QAction, QDesktopServices
from PySide6.QtWidgets import QDialog, QMainWindow

from workbench.engine.problem_counts import only_possible
from workbench.gui.dialogs.database import DatabaseDialog
from workbench.gui.dialogs.export import ExportDialog
from workbench.gui.dialogs.reading import ReadingDialog
from workbench.gui.shell.locks import ProjectLock
from workbench.gui.shell.preferences import Preferences
from workbench.gui.shell.status import StatusBar
from workbench.gui.state.jobs import ACTIONS, PRIORITY_SECONDS
from workbench.gui.widgets.file_dialogs import choose_destination, name_filter
from workbench.gui.widgets.messages import Choices, MessageBar, Question
from workbench.gui.workspace.commands import Commands
from workbench.gui.workspace.workspace import Workspace
from workbench.io.options import ReadOptions
from workbench.project.exporter import Exported
from workbench.project.project import Project
from workbench.project.project_file import PROJECT_SUFFIX
from workbench.project.unnamed import discard, is_unnamed, new_unnamed_path
from workbench.wording import counted, listed


class ProjectSession(QObject):
    def __init__(
        self,
        window: QMainWindow,
        workspace: Workspace,
        lock: ProjectLock | None,
        messages: MessageBar,
        status: StatusBar,
        preferences: Preferences,
        file_actions: Iterable[QAction],
    ) -> None:
        super().__init__(window)
        self.workspace, self.document = workspace, (document := workspace.document)
        document.jobs.pause_background(PRIORITY_SECONDS)
        self._messages, self._status, self._preferences = messages, status, preferences
        self._window, self._project, self._lock = window, document.project, lock
        self._is_unwanted = False
        # The actions that the project opened with, such as a sample's rules, are not the user's.
        self._actions_given = 1 if lock or self._project.steps else len(document.snapshot.line)
        self.commands = Commands(self.workspace, file_actions, self.export)
        # Building all this and painting it would make one long stall, so painting waits a turn.
        self.workspace.setUpdatesEnabled(False)
        QTimer.singleShot(1, self.workspace, partial(self.workspace.setUpdatesEnabled, True))
        document.problems_changed.connect(self._show_status)
        document.exported.connect(self._announce_export)
        self.workspace.reading_requested.connect(self.change_reading)
        self.workspace.guide.export_requested.connect(self.export)
        document.scan()
        if lock is None:
            document.act("Keeping a safe copy", self._keep_unnamed, lambda _: self._show_status())
        self._show_status()

    @property
    def name(self) -> str:
        path = self._named_path
        return path.name if path else self._project.source.name

    @property
    def has_unnamed_work(self) -> bool:
        return self._has_work and not self._named_path

    def count_work_from_here(self) -> None:
        """What was done so far is safe elsewhere, so it is not worth keeping for later."""
        self._actions_given = len(self._project.history.revisions)

    def save(self, then: Callable[[], object] | None = None) -> None:
        if self._named_path:
            self._messages.say(f"{self.name} is saved after every action.", "good")
        else:
            self.save_as(then)

    def save_as(self, then: Callable[[], object] | None = None) -> None:
        def save(path: Path) -> None:
            self.document.act("Saving", partial(self._save_to, path), lambda _: saved(path))

        def saved(path: Path) -> None:
            self._preferences.remember_file(path.resolve())
            self._show_status()
            if then:
                then()

        kinds = name_filter("Projects", [PROJECT_SUFFIX])
        proposed = self.document.beside(PROJECT_SUFFIX)
        choose_destination(self._window, "Save the project", kinds, proposed, save)

    def export(self) -> None:
        shown = self.workspace.display.shown_rows
        ExportDialog(self.document, self._window, self.document.exported.emit, shown).open()

    def change_reading(self) -> None:
        project, source, jobs = self._project, self._project.source, self.document.jobs

        def read_again(options: ReadOptions) -> None:
            self.document.successor_requested.emit(partial(project.read_again, options))

        def fetch_again(database: Path | str, options: ReadOptions) -> None:
            self.document.successor_requested.emit(partial(project.read_again, options, database))

        warning = (
            "Your steps are replayed. Your work as it is now is kept as well." * self._has_work
        )
        if source.is_extract:
            database = source.path or source.origin[0]
            DatabaseDialog(
                self._window, jobs, database, fetch_again, source.resolved, warning
            ).open()
            return
        ReadingDialog(
            self._window, jobs, source.name, project.source_bytes, source, read_again, warning
        ).open()

    def ask_to_leave(self, then: Callable[[], object]) -> None:
        """Ask whether unsaved work is to be saved, kept for later or discarded, then go on."""
        # An earlier answer is void, since what it made way for did not open.
        self._is_unwanted = False
        if not self.has_unnamed_work:
            then()
            return

        def discard_it() -> None:
            self._is_unwanted = True
            then()

        choices: Choices = {"Discard": discard_it, "Cancel": None}
        if self._project.path:
            choices = {**choices, "Keep for later": then}
        choices = {**choices, "Save…": partial(self.save_as, then)}
        text = (
            "Work that you keep for later is offered on the welcome screen. Discarding deletes it."
        )
        Question(self._window, f"Save your work on {self.name}?", text, choices).open()

    def close(self) -> None:
        """Actions that were asked for still finish; all other work stops."""
        jobs = self.document.jobs
        self._preferences.remember_layout("panels", self.workspace.docks.roomy_layout)
        self.workspace.cancel_step()
        for dialog in self.workspace.findChildren(QDialog):
            dialog.reject()
        jobs.detach()
        jobs.run(ACTIONS, "Closing", self._release, can_cancel=False)
        for menu in self.commands.menus.values():
            self._window.menuBar().removeAction(menu.menuAction())
        self.workspace.hide()
        self.workspace.deleteLater()
        self.deleteLater()

    @property
    def _named_path(self) -> Path | None:
        path = self._project.path
        return None if path is None or is_unnamed(path) else path

    @property
    def _has_work(self) -> bool:
        return len(self._project.history.revisions) > self._actions_given

    def _keep_unnamed(self, project: Project) -> None:
        self._save_to(new_unnamed_path(), project)

    def _save_to(self, path: Path, project: Project) -> None:
        """This runs on the actions' thread, as does every use of the lock."""
        old = self._lock
        new = old if old and old.path == path.resolve() else ProjectLock(path).acquire()
        try:
            project.save(path)
            self._lock = new
        finally:
            for lock in {old, new} - {self._lock}:
                if lock:
                    lock.release()

    def _release(self) -> None:
        path = self._project.path
        if path and is_unnamed(path) and (self._is_unwanted or not self._has_work):
            discard(path)
        if self._lock:
            self._lock.release()

    def _show_status(self) -> None:
        document, status = self.document, self._status
        possible = only_possible(decisions := document.problems.decisions)
        problems = counted(decisions.total() - possible, "finding")
        if possible:
            problems += f" and {possible:,} possible"
        if not document.is_checked:
            problems += " so far"
        status.summary.setText(f"{document.table.describe_size()}  ·  {problems}")
        kept = "Every action is kept" if self._project.path else "Not kept on disk yet"
        status.kept.setText(f"Saved in {self.name}" if self._named_path else kept)
        self._window.setWindowTitle(f"{self.name} – Workbench")

    def _announce_export(self, export: Exported) -> None:
        places = {
            "Open the report": export.companions.get("report") or export.companions.get("pdf"),
            "Show the folder": export.table.path.parent,
        }
        links = {
            name: partial(QDesktopServices.openUrl, QUrl.fromLocalFile(path.resolve()))
            for name, path in places.items()
            if path
        }
        text = " ".join(
            [f"Exported {listed((p.name for p in export.paths), 5)}.", *export.notes[:4]]
        )
        self._messages.say(text, "warning" if export.notes else "good", links)
