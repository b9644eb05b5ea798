"""Under the grid: why the current cell is flagged, and what can be done about it."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QPushButton

from workbench.gui.display import Display
from workbench.gui.grid.headers import type_icon, type_label
from workbench.gui.grid.sheet import visible
from workbench.gui.problems import KIND_ICONS, Hit
from workbench.gui.review import Review
from workbench.gui.widgets.plain import (
    OneLine,
    Sign,
    button,
    icon_button,
    label,
    literal,
    row,
    stack,
    styled,
    tooltip,
)
from workbench.wording import quoted, shortened

HEIGHT = 118

_CONFIDENCES = {
    "sure": "Certainly a problem.",
    "likely": "The evidence is strong, but have a look.",
    "possible": "Unusual, and may well be right.",
}


class Inspector(QFrame):
    def __init__(self, display: Display, review: Review, edit_cell: Callable[[], object]) -> None:
        super().__init__()
        self._display, self._review = display, review
        self._sign = Sign("table")
        self.title, self._badge = OneLine(look="strong"), label(look="badge")
        self.change = OneLine(look="muted")
        self._more = button("", review.next_hit, "link")
        self.reason = label(wrap=True)
        self.reason.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.reason.setFixedHeight(36)
        self.accept = _keyed(
            button("Accept", review.accept_cell, "primary"),
            "A",
            "Give this cell its suggested value",
        )
        self.fix = _keyed(
            button("", review.fix_finding), "Shift+A", "Preview this for the whole finding"
        )
        self.edit = _keyed(button("Edit", edit_cell), "E", "Type the right value")
        self.genuine = _keyed(button("Genuine", review.mark_genuine), "G", "It is right as it is")
        self.keep_rule = button("Keep as a rule", review.keep_rule, "link")
        self.previous = icon_button("chevron-up", "Previous problem (P)", review.previous)
        self.next = icon_button("chevron-down", "Next problem (N)", review.next)

        heading = row(self._sign, self.title, self._badge, self.change, ..., self._more)
        buttons = (self.accept, self.fix, self.edit, self.genuine, self.keep_rule)
        actions = row(*buttons, ..., self.previous, self.next, spacing=6)
        styled(self, "footer").setLayout(
            stack(heading, self.reason, actions, spacing=4, margins=(12, 9))
        )
        self.setFixedHeight(HEIGHT)
        self.setMinimumWidth(1)
        review.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        review, hit = self._review, self._review.hit
        if hit is None:
            self._show_plain_cell()
        else:
            self._show_problem(hit)
        others = len(review.hits) - 1
        self._more.setText(f"{review.hits.index(hit) + 1} of {others + 1} here" if hit else "")
        self._more.setVisible(others > 0)
        self._badge.setVisible(hit is not None)
        self.accept.setVisible(hit is not None and hit.suggestion is not None)
        self.fix.setVisible(hit is not None and bool(hit.finding.fix or hit.finding.offer))
        self.genuine.setVisible(hit is not None)
        self.keep_rule.setVisible(review.discovered_rule is not None)
        self.edit.setVisible(review.text is not None)
        self.setEnabled(self._display.document.preview is None)

    def _show_plain_cell(self) -> None:
        column, place, text = self._display.column, self._display.place, self._review.text
        self.change.setText(type_label(column) if column else "")
        self._sign.show_sign(type_icon(column) if column else "table", "muted")
        if column is None or text is None:
            self.title.setText("No cell selected")
            self._say("Click a tinted cell to read what is wrong with it.")
        else:
            self.title.setText(f"Row {place.row:,}, {column.name}")
            self._say(visible(shortened(text, 400)))

    def _show_problem(self, hit: Hit) -> None:
        finding, text = hit.finding, self._review.text or ""
        self._sign.show_sign(KIND_ICONS[finding.kind], finding.kind)
        self.title.setText(finding.title)
        self._badge.setText(finding.confidence)
        self._badge.setToolTip(tooltip(_CONFIDENCES[finding.confidence]))
        change = (
            hit.suggestion is not None
            and f"{quoted(visible(text))} → {quoted(visible(hit.suggestion))}"
        )
        self.change.setText(change or "")
        self._say(hit.reason)
        if finding.fix:
            self.fix.setText(f"Fix all {finding.count:,}…" if finding.count > 1 else "Fix…")
        elif finding.offer:
            self.fix.setText(literal(f"{finding.offer.title}…"))
        styled(self.fix, "primary" if finding.fix and hit.suggestion is None else "")

    def _say(self, text: str) -> None:
        self.reason.setText(text)
        self.reason.setToolTip(tooltip(text))


def _keyed(made: QPushButton, key: str, help: str) -> QPushButton:
    made.setToolTip(tooltip(f"{help} ({key})"))
    return made
