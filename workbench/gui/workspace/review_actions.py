"""The review's menu entries and keys."""

from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from workbench.gui.features.duplicates import DuplicatesDialog
from workbench.gui.features.spelling import SpellingDialog
from workbench.gui.features.spot_check import SpotCheckDialog
from workbench.gui.review.key_bindings import ACCEPT, CELL_HISTORY, DECISIONS, GENUINE
from workbench.gui.review.review import Review
from workbench.gui.state.problems import Hit
from workbench.gui.widgets.builders import local_action


class ReviewActions(QObject):
    def __init__(self, review: Review, grid: QWidget) -> None:
        super().__init__(grid)
        self._review, self._grid = review, grid
        add = partial(local_action, grid)
        self._decisions = {
            each: add(each.title, partial(review.decide, each.make), each.icon_name, each.key)
            for each in DECISIONS
        }
        for each, made in self._decisions.items():
            made.setAutoRepeat(each is ACCEPT or each is GENUINE)
        self._edit = add("Edit the cell", review.ask_for_value, "pencil-outline", "E")
        history = partial(review.display.panel_requested.emit, CELL_HISTORY)
        self.cell_actions = [
            self._edit,
            *self._decisions.values(),
            add("Add a note…", review.note_requested.emit, "note-text-outline", "T"),
            add("Show the cell's history", history, "history", "H"),
        ]
        self.moves = [
            add(title, partial(review.enqueue, partial(review.move, *way)), icon_name, key)
            for title, way, icon_name, key in (
                ("Next problem", (1, False), "chevron-down", "N"),
                ("Previous problem", (-1, False), "chevron-up", "P"),
                ("Next finding", (1, True), "chevron-double-down", "Shift+N"),
                ("Previous finding", (-1, True), "chevron-double-up", "Shift+P"),
            )
        ]
        other = partial(review.enqueue, review.next_hit)
        self.moves.append(add("Other problem at this cell", other, "layers-outline", "O"))
        self.moves.append(add("Spot check…", self._spot_check, "dice-multiple-outline", "S"))
        # The grid handles Enter only once a preview is ready. This queues an earlier Enter.
        confirm = partial(review.enqueue, review.document.apply_preview)
        self._confirm = add("Apply the preview", confirm, "", "Return")
        review.changed.connect(self._refresh)
        review.keyboard_requested.connect(grid.setFocus)
        review.comparison_requested.connect(self._compare)
        review.spot_check_requested.connect(self._spot_check)
        self._refresh()

    def _refresh(self) -> None:
        review = self._review
        is_open = review.document.preview is None
        hit = review.hit if is_open else None
        # A queued key is for a problem that is not known yet, so every action stays enabled.
        for decision, made in self._decisions.items():
            made.setEnabled(review.is_waiting or (hit is not None and decision.suits(hit)))
        self._confirm.setEnabled(review.is_waiting)
        self._edit.setEnabled(review.is_waiting or (is_open and review.text is not None))

    def _compare(self, hit: Hit) -> None:
        dialog = DuplicatesDialog if hit.duplicates else SpellingDialog
        made = dialog(self._review.display, self._grid.window(), hit)
        made.finished.connect(self._resume)
        made.open()

    def _spot_check(self) -> None:
        SpotCheckDialog(self._review.display, self._grid.window()).open()

    def _resume(self) -> None:
        if self._review.hit is None:
            self._review.start()
