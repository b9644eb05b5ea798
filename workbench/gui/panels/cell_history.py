"""The current cell's source value, and each step that changed it."""

from functools import partial

from PySide6.QtWidgets import QWidget

from workbench.engine.verdicts import RULING_TITLES, Verdict
from workbench.gui.review.key_bindings import CELL_HISTORY
from workbench.gui.state.display import CellRef, Display
from workbench.gui.state.sheet import show_invisibles
from workbench.gui.tools import panel
from workbench.gui.widgets.builders import (
    ElidedLabel,
    IconLabel,
    clear_layout,
    frame,
    hbox,
    label,
    scroll_area,
    styled,
    vbox,
)
from workbench.gui.widgets.messages import EmptyState
from workbench.gui.widgets.visible_only import VisibleOnlyFrame
from workbench.history.cell_history import Change, cell_history
from workbench.table.row_ids import row_label
from workbench.wording import shortened

_LANE = "cell history"


@panel(CELL_HISTORY, "right", "history", 90, "View")
class CellHistoryPanel(VisibleOnlyFrame):
    def __init__(self, display: Display) -> None:
        super().__init__()
        self._display, self._document = display, display.document
        self.changes: list[Change] = []
        self.title = ElidedLabel(look="strong")
        self._cards = vbox(spacing=8)
        self._empty = EmptyState("history", "No cell selected", "Click a cell to see its past.")
        self._scroller = scroll_area(vbox(self.title, self._cards, ..., margins=(12, 10)))
        styled(self, "panel").setLayout(vbox(self._scroller, self._empty, spacing=0))
        display.cell_changed.connect(self.refresh)
        self._document.changed.connect(self.refresh)

    def update_contents(self) -> None:
        document, place, column = self._document, self._display.cell, self._display.column
        is_cell = place.row is not None and document.table.rows.find([place.row])[0] >= 0
        self._scroller.setVisible(bool(is_cell) and column is not None)
        self._empty.setVisible(self._scroller.isHidden())
        document.jobs.abandon(_LANE)
        if is_cell and column and place.row is not None:
            history, title = document.project.history, f"Row {row_label(place.row)}, {column.name}"
            trace = partial(cell_history, history, document.snapshot, place.row, column.id)
            document.jobs.run(_LANE, "Tracing the cell", trace, partial(self._show, title, place))

    def _show(self, title: str, place: CellRef, changes: list[Change]) -> None:
        self.changes = changes
        self.title.setText(title)
        clear_layout(self._cards)
        for change in changes:
            self._cards.addWidget(_change_card(change))
        if len(changes) == 1:
            self._cards.addWidget(label("No later step has changed it.", "hint"))
        for verdict in self._document.snapshot.revision.verdicts:
            if verdict.column in (None, place.column) and place.row in (verdict.rows or ()):
                self._cards.addWidget(_verdict_card(verdict))


def _change_card(change: Change) -> QWidget:
    text, entry = show_invisibles(shortened(change.text, 400)) or "(empty)", change.entry
    if entry is None:
        return _card("file-outline", "In the source", text)
    heading = f"Step {change.number} · {entry.time.astimezone():%d %b, %H:%M}"
    return _card(entry.step.icon, heading, text, entry.step.describe(), entry.reason, entry.note)


def _verdict_card(verdict: Verdict) -> QWidget:
    return _card("gavel", "Verdict", RULING_TITLES[verdict.ruling], verdict.title, verdict.note)


def _card(icon_name: str, heading: str, text: str, *details: str) -> QWidget:
    top = hbox(IconLabel(icon_name, size=15), label(heading, "section"), ..., spacing=6)
    small_print = (label(detail, "hint", wrap=True) for detail in details if detail)
    words = vbox(top, label(text, "strong", wrap=True), *small_print, spacing=3, margins=(10, 8))
    return frame(words, "card")
