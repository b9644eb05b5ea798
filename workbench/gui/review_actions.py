"""The review's menu entries and keys."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction

from workbench.gui.grid.view import Grid
from workbench.gui.review import Review
from workbench.gui.widgets.plain import action


class ReviewActions(QObject):
    def __init__(self, review: Review, grid: Grid) -> None:
        super().__init__(grid)
        self._review, self._grid = review, grid
        self.cell_actions = [
            self._action("Edit the cell", grid.edit_current, "pencil-outline", "E"),
            self._action("Accept the suggestion", review.accept_cell, "check", "A"),
            self._action("Fix the whole finding…", review.fix_finding, "check-all", "Shift+A"),
            self._action("Mark as genuine", review.mark_genuine, "thumb-up-outline", "G"),
        ]
        self.moves = [
            self._action("Next problem", review.next, "chevron-down", "N"),
            self._action("Previous problem", review.previous, "chevron-up", "P"),
        ]

    def _action(self, text: str, run: Callable[[], object], sign: str, key: str) -> QAction:
        """Its key works only in the grid, so that it never takes a letter from a text field."""
        made = action(self, text, run, sign, key)
        made.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self._grid.addAction(made)
        return made
