"""An open project as the window sees it: its latest state, its findings, and a preview."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

import platformdirs
from PySide6.QtCore import QObject, Signal

from workbench import progress
from workbench.engine.check import PACES, Check, Pace
from workbench.engine.finding import Finding
from workbench.engine.step import Step
from workbench.engine.verdicts import Judged
from workbench.gui.state.jobs import ACTIONS, PREVIEW, JobRunner
from workbench.gui.state.problems import Problems
from workbench.history.history import Draft, Snapshot
from workbench.project.project import Project
from workbench.project.unnamed import is_unnamed
from workbench.shipped import INVOICES
from workbench.table.memory import releasing_memory
from workbench.table.table import Table

T = TypeVar("T")


@dataclass(frozen=True)
class Preview:
    draft: Draft
    label: str
    # The effect in words, such as "40 cells changed".
    outcome: str
    changes_something: bool
    # The widget that asked for the preview, if it needs to recognise it later.
    owner: object


class Document(QObject):
    """Views read its immutable snapshot, and never the live project. It is for the GUI thread."""

    changed = Signal()
    problems_changed = Signal()
    preview_changed = Signal()
    # The previewed steps are now part of the history.
    preview_applied = Signal()
    # This carries the `Exported` after files were written.
    exported = Signal(object)
    # This carries the name of a summary that was added or changed.
    summary_kept = Signal(object)
    # This carries a function that returns a project to open in this one's place.
    successor_requested = Signal(object)

    def __init__(self, project: Project, snapshot: Snapshot, jobs: JobRunner, parent: QObject):
        super().__init__(parent)
        self.project, self.jobs = project, jobs
        self.snapshot = snapshot
        self.problems = Problems(snapshot.table, [])
        # The paces of the checks that have yet to finish on the present snapshot.
        self.pending: frozenset[Pace] = frozenset(PACES)
        self.preview: Preview | None = None
        self._apply_when_ready = False
        self._told = len(project.notices)

    @property
    def table(self) -> Table:
        return self.snapshot.table

    @property
    def is_checked(self) -> bool:
        return not self.pending

    @property
    def where_kept(self) -> str:
        """Say where the work can be found once it is closed."""
        path = self.project.path
        return f"in {path.name}" if path and not is_unnamed(path) else "on the welcome screen"

    def beside(self, ending: str) -> Path:
        """Propose a path for a new file: the source's name with another ending."""
        source, kept = self.project.source, self.project.path
        home = kept if kept and not is_unnamed(kept) else source.path
        # What is saved among a stack's files would be stacked with them next time.
        home = home or next((file.parent for file in source.files), None)
        folder = home.parent if home else platformdirs.user_documents_path()
        # Nothing is proposed for saving among the installed samples.
        folder = platformdirs.user_documents_path() if folder == INVOICES.path.parent else folder
        return (folder if folder.is_dir() else Path.home()) / (Path(source.name).stem + ending)

    def act(
        self, title: str, work: Callable[[Project], T], done: Callable[[T], object] | None = None
    ) -> None:
        """Run `work` on the project in the background, after the actions already queued."""

        def run() -> tuple[T, Snapshot, Problems]:
            with releasing_memory():
                result = work(self.project)
            # The action is on record by now, so a late cancel must not hide it from the window.
            with progress.watched_by(None):
                snapshot = self.project.history.snapshot()
                return result, snapshot, self._carried_to(snapshot)

        def finish(outcome: tuple[T, Snapshot, Problems]) -> None:
            result, snapshot, problems = outcome
            if (
                snapshot.line != self.snapshot.line
                or snapshot.revision is not self.snapshot.revision
            ):
                self._show(snapshot, problems)
            # Stored steps that were undone first run on redo, which may add notices about them.
            news, self._told = self.project.notices[self._told :], len(self.project.notices)
            if news:
                self.jobs.failed.emit("\n".join(news[:3]))
            if done:
                done(result)

        def catch_up(message: str = "") -> None:
            # Work that was cancelled or failed may already have changed the history.
            self.catch_up(title)
            if message:
                self.jobs.failed.emit(message)

        self.jobs.run(ACTIONS, title, run, finish, catch_up, catch_up)

    def catch_up(self, title: str = "Catching up") -> None:
        """Show any change that the project has had without this document's knowledge."""
        if self.project.history.current is not self.snapshot.revision:
            self.act(title, lambda _: None)

    def apply(self, step: Step, reason: str = "") -> None:
        self.act(step.title, lambda project: project.apply(step, reason))

    def undo(self) -> None:
        self.act("Undoing", Project.undo)

    def redo(self) -> None:
        self.act("Redoing", Project.redo)

    def jump(self, revision: int) -> None:
        self.act("Going back", lambda project: project.history.jump(revision))

    def start_preview(
        self,
        make: Callable[[Project], Draft],
        label: str = "",
        failed: Callable[[str], object] | None = None,
        owner: object = None,
    ) -> None:
        def run() -> Preview:
            draft = make(self.project)
            steps = "; ".join(entry.step.describe() for entry in draft.added)
            effect = draft.difference.effect
            return Preview(
                draft,
                label or steps,
                effect.describe(),
                draft.is_edit or not effect.is_nothing,
                owner,
            )

        def fail(message: str) -> None:
            self.end_preview()
            (failed or self.jobs.failed.emit)(message)

        self._apply_when_ready = False
        self.jobs.run(PREVIEW, "Previewing", run, self._show_preview, fail, self.end_preview)

    def preview_step(self, step: Step) -> None:
        self.start_preview(lambda project: project.preview(step))

    def preview_fix(self, finding: Finding) -> None:
        self.start_preview(lambda project: project.checker.preview_fix(finding))

    def apply_preview(self) -> None:
        """Keep the preview. If a newer one is being worked out, that is the one to keep."""
        if self.jobs.is_busy(PREVIEW):
            self._apply_when_ready = True
        elif (preview := self.preview) and preview.changes_something:
            self.end_preview()
            self.preview_applied.emit()
            self.act("Applying", lambda project: project.commit(preview.draft, preview.label))

    def end_preview(self) -> None:
        self.jobs.abandon(PREVIEW)
        self._apply_when_ready = False
        if self.preview:
            self.preview = None
            self.preview_changed.emit()

    def scan(self) -> None:
        snapshot, carried = self.snapshot, self.problems

        def so_far(findings: list[Finding], pending: set[Check]) -> None:
            # A check's earlier findings stay on screen until it has run again.
            waiting, said = {check.id for check in pending}, {f.key for f in findings}
            old = [f for f in carried.findings if f.check in waiting and f.key not in said]
            problems = Problems(snapshot.table, findings + old, self.problems)
            self.jobs.post(partial(show_partial, problems, frozenset(c.pace for c in pending)))

        def show_partial(problems: Problems, pending: frozenset[Pace]) -> None:
            if not job.stale:
                self._show_problems(problems, pending)

        def run() -> Problems:
            findings = self.project.checker.scan(snapshot, so_far=so_far)
            return Problems(snapshot.table, findings, self.problems)

        job = self.jobs.run("scan", "Checking", run, self._show_problems)

    def _carried_to(self, snapshot: Snapshot) -> Problems:
        """Return the problems to show until the checks catch up. This runs off the GUI thread."""
        problems, verdicts = self.problems, snapshot.revision.verdicts
        difference = self.project.history.difference(problems.table, snapshot.table)
        problems = problems.carried_over(difference)
        if verdicts is self.snapshot.revision.verdicts:
            return problems
        still_open = map(Judged(verdicts, snapshot.table).still_open, problems.findings)
        return Problems(snapshot.table, [finding for finding in still_open if finding], problems)

    def _show(self, snapshot: Snapshot, problems: Problems) -> None:
        self.jobs.abandon(PREVIEW)
        had_preview, self.preview = self.preview, None
        self.snapshot, self.problems, self.pending = snapshot, problems, frozenset(PACES)
        self.scan()
        self.changed.emit()
        self.problems_changed.emit()
        if had_preview:
            self.preview_changed.emit()

    def _show_problems(self, problems: Problems, pending: frozenset[Pace] = frozenset()) -> None:
        self.problems, self.pending = problems, pending
        self.problems_changed.emit()

    def _show_preview(self, preview: Preview) -> None:
        if preview.draft.base is self.snapshot.revision:
            self.preview = preview
            self.preview_changed.emit()
            if self._apply_when_ready:
                self.apply_preview()
