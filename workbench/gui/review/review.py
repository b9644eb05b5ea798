"""Deciding the current problem, and going on to the next."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import Signal

from workbench.cleaning.missing.not_applicable import DeclareNotApplicable
from workbench.engine.rule import Rule
from workbench.engine.step import Step
from workbench.engine.verdicts import Verdict
from workbench.gui.review.cursor import ReviewCursor
from workbench.gui.state.decisions import (
    can_accept,
    edit_of,
    reason_for,
    steps_to_accept,
    whole_fix,
)
from workbench.gui.state.display import CellRef, Display
from workbench.gui.state.jobs import ACTIONS, PREVIEW, SHEET
from workbench.gui.state.problems import Hit
from workbench.history.spot_check import is_about_errors
from workbench.project.project import Project
from workbench.transform.edits import EditCell
from workbench.transform.rows import DeleteRows

Work = Callable[[Project], object]

SPOT_CHECK_HELP = "Read a few random rows, to estimate how many errors remain"
# A spot check is offered once no more sure and likely findings than this are left, gaps aside.
FEW_FINDINGS = 2


@dataclass(frozen=True)
class _Position:
    place: CellRef
    finding_key: Hashable


class Review(ReviewCursor):
    """Each decision is one action, recorded with the finding's reason and any pending note."""

    # The user should be asked to type the right value, or a note.
    value_requested = Signal()
    note_requested = Signal()
    # This carries a `Hit` to open in the dialog for duplicates or for spellings.
    comparison_requested = Signal(object)
    spot_check_requested = Signal()
    # The grid should have the keyboard.
    keyboard_requested = Signal()

    def __init__(self, display: Display) -> None:
        # The note is recorded with the next decision.
        self.note = ""
        self._was_low = self._had_focus = False
        super().__init__(display)
        self._typing: tuple[Hit, EditCell] | None = None
        self._previewed_from: _Position | None = None
        self._decided_at: dict[int, _Position] = {}
        self._revision = self.document.snapshot.revision
        self.document.changed.connect(self._follow_history)
        self.document.preview_changed.connect(self._return_from_preview)
        self.document.preview_applied.connect(self._go_on_from_preview)

    @classmethod
    def of(cls, display: Display) -> Review:
        review = display.findChild(cls)
        assert review is not None
        return review

    @property
    def discovered_rule(self) -> Rule | None:
        rule = self.hit.finding.rule if self.hit else None
        return None if rule in self.document.snapshot.revision.rules else rule

    @property
    def is_running_low(self) -> bool:
        findings = filter(is_about_errors, self.document.problems.findings)
        is_low = sum(finding.is_at_least("likely") for finding in findings) <= FEW_FINDINGS
        # Once the checks have caught up, the answer holds through the rescan after each decision.
        self._was_low = is_low and (self.document.is_checked or self._was_low)
        return self._was_low

    def start(self) -> None:
        """Go to the most valuable problem among the rows shown."""
        self.keyboard_requested.emit()
        if not self.document.problems.findings and self.document.jobs.is_busy("scan"):
            self.say("Still checking. Problems appear as they are found.")
            return
        if self.document.jobs.is_busy(SHEET):
            self._wait_for(SHEET)
        self.enqueue(self._move_on)

    def decide(self, decision: Callable[[Review, Hit], object]) -> None:
        """Queue one of the decisions below, for the problem that is current when its turn comes."""

        def run() -> None:
            if self.hit and not self.document.preview:
                decision(self, self.hit)

        self.enqueue(run)

    def accept(self, hit: Hit) -> None:
        if not can_accept(hit):
            self.say("Nothing is suggested here.")
        elif steps := steps_to_accept(hit, self.document.table):
            duplicates = [(hit.finding.key, row, hit.part.column) for row in hit.duplicates]
            cells = [(each.row, each.part.column) for each in hit.linked]
            self._change(hit, steps, [*duplicates, *cells])
        else:
            self.accept_finding(hit)

    def accept_finding(self, hit: Hit) -> None:
        if not hit.finding.fix:
            self.preview_finding(hit)
            return
        note = self._take_note()
        self._act_on_finding(hit, "Fixing", lambda p: p.commit(whole_fix(p, hit.finding, note)))

    def preview_finding(self, hit: Hit) -> None:
        finding, note = hit.finding, self.note
        if finding.fix:
            self._previewed_from = self._position()
            self.document.start_preview(lambda project: whole_fix(project, finding, note))
            self._wait_for(PREVIEW, SHEET)
        elif hit.duplicates:
            self.compare(hit)
        elif finding.offer:
            self._previewed_from = self._position()
            self.display.step_requested.emit(finding.offer)
        else:
            self.say("This finding has no fix.")

    def set_missing(self, hit: Hit) -> None:
        if hit.row is None or hit.part.column is None:
            self.say("This problem is not about one cell.")
        elif not self.text:
            self.mark_genuine(hit)
        else:
            edit = edit_of(self.document.table, hit.row, hit.part.column, "")
            self._change(hit, [edit], [(hit.row, hit.part.column)])

    def delete_row(self, hit: Hit) -> None:
        if hit.row is None:
            self.say("This problem is about the whole column.")
        else:
            duplicates = [(hit.finding.key, row, hit.part.column) for row in hit.duplicates]
            self._change(hit, [DeleteRows(rows=(hit.row,))], [hit.row, *duplicates])

    def mark_genuine(self, hit: Hit) -> None:
        key, note, linked = hit.finding.key, self._take_note(), hit.linked
        column = self.document.table.by_id.get(hit.part.column or "")
        name = column.name if column and len(linked) == 1 else None
        rows = None if hit.row is None else [hit.row]
        self._act("Marking as genuine", lambda p: p.judge(hit.finding, rows, name, note))
        self._being_judged.update(
            (key, row, each.part.column) for each in linked for row in each.group or [each.row]
        )
        self._move_on(hit)

    def mark_finding_genuine(self, hit: Hit) -> None:
        note = self._take_note()
        self._judge_finding(hit, lambda project: project.judge(hit.finding, note=note))

    def dismiss_finding(self, hit: Hit) -> None:
        note = self._take_note()
        self._judge_finding(hit, lambda project: project.dismiss([hit.finding], note))

    def mute(self, hit: Hit) -> None:
        column, note = self.document.table.by_id.get(hit.part.column or ""), self._take_note()
        name = column.name if column else None
        self._judge_finding(hit, lambda project: project.mute(hit.finding, name, note))

    def declare_not_applicable(self, hit: Hit) -> None:
        if hit.finding.kind == "gap" and (column := self.display.column):
            self._previewed_from = self._position()
            offer = hit.finding.offer
            if not offer or not offer.setting("applicability"):
                offer = DeclareNotApplicable(columns=(column.name,))
            self.display.step_requested.emit(offer)

    def compare(self, hit: Hit) -> None:
        if hit.duplicates or hit.finding.kind == "spelling":
            self.comparison_requested.emit(hit)

    def keep_rule(self, hit: Hit) -> None:
        if rule := self.discovered_rule:
            self.document.act("Adding the rule", lambda project: project.add_rule(rule))

    def ask_for_value(self) -> None:
        """The prompt opens at once, so that no letter meant for it is taken for a shortcut."""
        self.enqueue(self._begin_edit)
        self.value_requested.emit()

    def set_value(self, text: str) -> None:
        """Edit the cell that was current when the value was asked for."""

        def run() -> None:
            typing, self._typing = self._typing, None
            if typing and text != typing[1].before:
                hit, edit = typing
                self._change(hit, [edit.changed(after=text)], [(hit.row, hit.part.column)])

        self.enqueue(run)

    def set_note(self, note: str) -> None:
        def run() -> None:
            self.note = note.strip()
            self.changed.emit()

        self.enqueue(run)

    def _begin_edit(self) -> None:
        hit, column, self._typing = self.hit, self.display.cell.column, None
        if hit and hit.row is not None and column and not self.document.preview:
            self._typing = hit, edit_of(self.document.table, hit.row, column, "")

    def _position(self) -> _Position:
        return _Position(self.display.cell, self._finding_key)

    def _take_note(self) -> str:
        note, self.note = self.note, ""
        return note

    def _act(self, title: str, work: Work, done: Callable[[], object] | None = None) -> None:
        position, self._had_focus = self._position(), bool(self.display.findings_in_focus)

        def finish(_: object) -> None:
            self._decided_at[self.document.snapshot.revision.id] = position
            if done:
                done()

        self.document.act(title, work, finish)

    def _change(self, hit: Hit, steps: list[Step], marks: Iterable[Hashable]) -> None:
        reason = reason_for(hit, self._take_note())
        self._act(steps[0].title, lambda p: p.commit(p.preview(*steps, reason=reason)))
        self._being_changed.update(marks)
        self._move_on(hit)

    def _judge_finding(self, hit: Hit, work: Work) -> None:
        self._act("Recording the verdict", work)
        self._being_judged.add(hit.finding.key)
        self._move_on()

    def _act_on_finding(self, hit: Hit, title: str, work: Work) -> None:
        succeeded = list[bool]()

        def go_on() -> None:
            if succeeded:
                self._being_judged.add(hit.finding.key)
                self._go_on(self._had_focus)
            else:
                # The queued keys were meant for the problems after a fix that did not happen.
                self._keys.clear()
                self.say("")

        self._act(title, work, lambda: succeeded.append(True))
        self._keys.appendleft(go_on)
        self.notice = f"{title}…"
        self._wait_for(ACTIONS, SHEET)

    def _go_on(self, had_focus: bool) -> None:
        """A user who chose what to review is not led on to anything else."""
        if had_focus and not self.display.findings_in_focus:
            self._go_idle()
            if self.document.problems.count:
                self.say("That is done. N goes on to the next problem.")
        else:
            self._move_on()

    def _return_from_preview(self) -> None:
        if self._previewed_from and self.document.preview is None:
            self._keys.appendleft(self._return)
            self._wait_for(SHEET)

    def _return(self) -> None:
        if self.document.preview is None and (position := self._previewed_from):
            self._previewed_from = None
            self._show(position.place, position.finding_key)

    def _go_on_from_preview(self) -> None:
        if self._previewed_from:
            self._previewed_from, self.note = None, ""
            self._keys.appendleft(partial(self._go_on, bool(self.display.findings_in_focus)))
            self._wait_for(ACTIONS, SHEET)

    def _tell_of(self, aside: Verdict) -> None:
        if self.hit is None:
            self._go_on(self._had_focus)
        self.say(f"Set aside {aside.note}.")

    def _follow_history(self) -> None:
        """Undoing a decision goes back to its cell, and one that sets others aside says so."""
        was, self._revision = self._revision, self.document.snapshot.revision
        for verdict in self._revision.verdicts[len(was.verdicts) :]:
            if verdict.ruling == "set_aside" and self._revision.parent == was.id:
                self._keys.appendleft(partial(self._tell_of, verdict))
                self._wait_for(SHEET)
        if self._revision.id < was.id:
            self._being_judged.clear()
            if self._revision.id == was.parent and (position := self._decided_at.get(was.id)):
                self._keys.appendleft(partial(self._show, position.place, position.finding_key))
                self._wait_for(SHEET)
