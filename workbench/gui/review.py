"""Going through problems one at a time, and deciding each."""

from __future__ import annotations

from PySide6.QtCore import QObject, Signal

from workbench.analysis.rules import Rule
from workbench.checks.finding import Finding
from workbench.gui.display import Display, Place
from workbench.gui.grid.sheet import Sheet
from workbench.gui.problems import Hit
from workbench.steps.edits import EditCell
from workbench.table.arrays import Ints


class Review(QObject):
    """The problems at the current cell. GUI thread only."""

    changed = Signal()

    def __init__(self, display: Display) -> None:
        super().__init__(display)
        self._display, self._document = display, display.document
        self.hits: list[Hit] = []
        self.hit: Hit | None = None
        # The current cell's exact text.
        self.text: str | None = None
        for signal in (display.place_changed, display.filters_changed, display.sheet_changed):
            signal.connect(self._look)
        self._document.problems_changed.connect(self._look)
        self._look()

    @property
    def discovered_rule(self) -> Rule | None:
        rule = self.hit.finding.rule if self.hit else None
        return None if rule in self._document.snapshot.revision.rules else rule

    def next_hit(self) -> None:
        if self.hit:
            self.hit = self.hits[(self.hits.index(self.hit) + 1) % len(self.hits)]
            self.changed.emit()

    def accept_cell(self) -> None:
        hit, place, column = self._decidable, self._display.place, self._display.column
        if hit and hit.suggestion is not None and column and place.row is not None:
            edit = EditCell(
                row=place.row, column=column.name, before=self.text, after=hit.suggestion
            )
            self._document.apply(edit, f"{hit.finding.title}. {hit.reason}")
            self.next()

    def fix_finding(self) -> None:
        if hit := self._decidable:
            if hit.finding.fix:
                self._document.preview_fix(hit.finding)
            elif hit.finding.offer:
                self._display.step_wanted.emit(hit.finding.offer)

    def mark_genuine(self) -> None:
        if hit := self._decidable:
            row, column = self._display.place.row, self._display.column
            rows, name = None if row is None else [row], column.name if column else None
            self._document.act("Marking as genuine", lambda p: p.judge(hit.finding, rows, name))
            self.next()

    def keep_rule(self) -> None:
        if rule := self.discovered_rule:
            self._document.act("Adding the rule", lambda project: project.add_rule(rule))

    def next(self) -> None:
        self._move(1)

    def previous(self) -> None:
        self._move(-1)

    @property
    def _decidable(self) -> Hit | None:
        return None if self._document.preview else self.hit

    def _look(self) -> None:
        place, column, table = self._display.place, self._display.column, self._document.table
        positions = table.rows.positions([] if place.row is None else [place.row])
        self.text = column.text_at(positions)[0].as_py() if column and len(positions) else None
        focus = set(self._display.findings_in_focus)
        hits = self._document.problems.at(place.row, place.column)
        self.hits = sorted(hits, key=lambda hit: hit.finding not in focus)
        self.hit = self.hits[0] if self.hits else None
        self.changed.emit()

    def _move(self, direction: int) -> None:
        display, sheet = self._display, self._display.sheet
        place = _neighbour(sheet, display.findings_in_focus, display.place, direction)
        if place:
            display.go_to(place)


def _neighbour(sheet: Sheet, focus: list[Finding], start: Place, direction: int) -> Place | None:
    """The next flagged cell in reading order, going round at the end."""
    width, cells = len(sheet.columns), len(sheet.columns) * len(sheet.rows)
    column = sheet.column_numbers.get(start.column or "", 0)
    here = max(0, int(sheet.rows.find([start.row or 0])[0])) * width + column
    findings = focus or [f for f in sheet.problems.findings if f.confidence != "possible"]
    nearest = cells
    for finding in findings or sheet.problems.findings:
        for part in finding.flagged:
            if part.rows is not None and len(rows := sheet.rows.positions(part.rows)):
                places: Ints = rows * width + sheet.column_numbers.get(part.column or "", 0)
                nearest = min(nearest, int((((places - here) * direction - 1) % cells).min()) + 1)
    if nearest == cells:
        return None
    row, column = divmod((here + nearest * direction) % cells, width)
    return Place(int(sheet.rows.ids[row]), sheet.columns[column].id)
