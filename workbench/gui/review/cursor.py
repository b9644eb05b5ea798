"""The review's position, and moving it through the queue of problems."""

from collections import deque
from collections.abc import Callable, Hashable
from functools import partial

from PySide6.QtCore import QObject, Signal

from workbench.engine.finding import Finding
from workbench.gui.review.queue import ReviewQueue
from workbench.gui.state.display import CellRef, Display
from workbench.gui.state.jobs import ACTIONS
from workbench.gui.state.problems import Hit
from workbench.prepare.suitable_columns import naming_column


class ReviewCursor(QObject):
    """The problems at the current cell. GUI thread only.

    A decision about one cell moves on at once, and is skipped until the findings show it. One
    that may change any row makes later keys wait their turn, so each meets the cell that it
    would have met had it been pressed slowly.
    """

    changed = Signal()

    def __init__(self, display: Display) -> None:
        super().__init__(display)
        self.display, self.document = display, display.document
        self.hits: list[Hit] = []
        self.hit: Hit | None = None
        # The current cell's exact text.
        self.text: str | None = None
        # A message on why the last key did nothing, or that there is nothing left.
        self.notice = ""
        self._place, self._is_idle, self._is_moving_grid = display.cell, False, False
        self._finding_key: Hashable = None
        self._passed: set[Hashable] = set()
        # Decisions that the findings do not show yet. Changes count until their action ends, and
        # verdicts until the next scan does.
        self._being_changed: set[Hashable] = set()
        self._being_judged: set[Hashable] = set()
        self._keys: deque[Callable[[], object]] = deque()
        self._awaited: set[str] = set()
        self._is_running = False

        display.cell_changed.connect(self._follow_grid)
        display.cell_requested.connect(self._wake)
        display.sheet_changed.connect(self._refresh)
        self.document.problems_changed.connect(self._refresh)
        self.document.jobs.changed.connect(self._catch_up)
        self._refresh()

    @property
    def is_waiting(self) -> bool:
        return bool(self._awaited)

    def enqueue(self, key: Callable[[], object]) -> None:
        """Run a key's action now, or queue it behind the keys that are still waiting."""
        self._keys.append(key)
        self._run_keys()

    def move(self, direction: int, whole_finding: bool = False) -> None:
        queue, hit = self._queue(), self.hit
        if self.document.preview:
            return
        if hit is None or hit.finding not in queue.findings or self._is_incidental(hit):
            self._go(self._most_valuable(queue))
            return
        if direction > 0:
            self._passed.add(hit.finding.key)
        following = None if whole_finding else queue.rest_of_finding(hit, direction)
        others = queue.beyond(hit.finding, direction)
        self._go(following or queue.first_of(others, 1 if whole_finding else direction))

    def next_hit(self) -> None:
        """Show the next of the findings at this cell."""
        if self.hit:
            following = self.hits[(self.hits.index(self.hit) + 1) % len(self.hits)]
            self._finding_key = following.finding.key
            self._refresh()

    def say(self, notice: str) -> None:
        self.notice = notice
        self.changed.emit()

    def _move_on(self, decided: Hit | None = None) -> None:
        queue = self._queue()
        following = queue.rest_of_finding(decided) if decided else None
        self._go(following or self._most_valuable(queue))

    def _most_valuable(self, queue: ReviewQueue) -> Hit | None:
        """Findings that the user has stepped past come round again only after the others."""
        if hit := queue.first_of([f for f in queue.findings if f.key not in self._passed]):
            return hit
        self._passed.clear()
        return queue.first_of(queue.findings)

    def _queue(self) -> ReviewQueue:
        focus = set(self.display.findings_in_focus)
        findings = [f for f in self.document.problems.by_priority if not focus or f in focus]
        return ReviewQueue(findings, self.display.sheet, self._is_decided)

    def _is_incidental(self, hit: Hit) -> bool:
        """Whether the hit is about a whole column, and shows only because its cell is current."""
        return hit.row is None and self._finding_key is None

    def _is_noise(self, hit: Hit, focus: set[Finding]) -> bool:
        """Whether nobody sought it, it has no mark, and it is merely possible or about no cell."""
        is_sought = hit.finding in focus or hit.finding.key == self._finding_key
        is_vague = hit.finding.confidence == "possible" or bool(hit.finding.absent_column)
        return is_vague and not is_sought and not self.document.problems.is_marked(hit)

    def _is_decided(self, hit: Hit) -> bool:
        if not self._being_changed and not self._being_judged:
            return False
        key, cell = hit.finding.key, (hit.row, hit.part.column)
        marks = (key, (key, *cell), cell, hit.row)
        return not (self._being_changed.isdisjoint(marks) and self._being_judged.isdisjoint(marks))

    def _go(self, hit: Hit | None) -> None:
        if hit is None:
            self._go_idle()
            return
        here = self.display.cell
        column = hit.part.column or here.column
        if hit.part.column is None and hit.finding.key != self._finding_key:
            column = naming_column(self.display.sheet.columns).id
        self._show(CellRef(hit.row or here.row, column), hit.finding.key)

    def _show(self, place: CellRef, finding_key: Hashable) -> None:
        self._is_moving_grid = True
        if place.row is None or self.display.sheet.rows.find([place.row])[0] >= 0:
            # `go_to` would wait for any sheet that is being built, and the next key must not wait.
            self.display.cell_requested.emit(place)
        else:
            self.display.go_to(place)
        self._is_moving_grid, self._is_idle = False, False
        self._finding_key, self.notice = finding_key, ""
        self._refresh()

    def _go_idle(self) -> None:
        """Leave no problem current, so that one key too many decides nothing."""
        self._is_idle = True
        if self.display.filters:
            self.notice = "Nothing is left among the rows shown."
        else:
            self.notice = "Nothing is left so far." if self.document.problems.count else ""
        self._refresh()

    def _wake(self) -> None:
        if self._is_idle and not self._is_moving_grid:
            self._is_idle, self.notice = False, ""
            self._refresh()

    def _follow_grid(self) -> None:
        was, self._place = self._place, self.display.cell
        if self._is_moving_grid:
            return
        # When the current row is removed, the grid moves to a neighbour that nobody chose.
        slid = was.row is not None and self.display.sheet.rows.find([was.row])[0] < 0
        self._is_idle, self._finding_key = slid, None
        if not slid:
            self.notice = ""
            if ACTIONS in self._awaited and self.display.sheet.before is None:
                self._keys.append(partial(self._show, self._place, None))
        self._refresh()

    def _refresh(self) -> None:
        place, self.text = self.display.cell, self.display.cell_text
        focus = set(self.display.findings_in_focus)
        hits = [] if self._is_idle else self.document.problems.at(place.row, place.column)
        hits = [h for h in hits if not self._is_decided(h) and not self._is_noise(h, focus)]
        self.hits = sorted(hits, key=lambda hit: hit.finding not in focus)
        aimed = (hit for hit in self.hits if hit.finding.key == self._finding_key)
        self.hit = next(aimed, self.hits[0] if self.hits else None)
        if self._finding_key is None and self.hit and self.hit.row is not None:
            # What the user is reading stays in front when a scan finds more at this cell.
            self._finding_key = self.hit.finding.key
        self.changed.emit()

    def _wait_for(self, *lanes: str) -> None:
        self._awaited.update(lanes)
        self.changed.emit()

    def _catch_up(self) -> None:
        jobs, document = self.document.jobs, self.document
        if self._is_running:
            return
        shown = self._being_changed or (document.is_checked and self._being_judged)
        if shown and not jobs.is_busy(ACTIONS):
            self._being_changed.clear()
            if document.is_checked:
                self._being_judged.clear()
            self._refresh()
        # An action is over a moment before the job for its sheet has begun.
        if self._awaited and self.display.is_current and not any(map(jobs.is_busy, self._awaited)):
            self._awaited.clear()
            self._run_keys()
            self.changed.emit()

    def _run_keys(self) -> None:
        if self._is_running:
            return
        self._is_running = True
        try:
            while self._keys and not self._awaited:
                self._keys.popleft()()
        finally:
            self._is_running = False
