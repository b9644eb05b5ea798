"""The inspector under the grid: why the current cell is flagged, and what can be done."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QSizePolicy

from workbench.gui.grid.headers import type_icon
from workbench.gui.review.evidence import EvidenceTable
from workbench.gui.review.key_bindings import (
    ACCEPT,
    ACCEPT_ALL,
    CELL_HISTORY,
    COMPARE,
    DECISIONS,
    DELETE,
    GENUINE,
    MISSING,
    NOT_APPLICABLE,
    PREVIEW,
    Decision,
)
from workbench.gui.review.review import SPOT_CHECK_HELP, Review
from workbench.gui.state.decisions import suggested_text
from workbench.gui.state.display import Display
from workbench.gui.state.problems import KIND_ICONS, Hit
from workbench.gui.state.sheet import CONTEXT, from_first_difference, show_invisibles
from workbench.gui.widgets.builders import (
    ElidedLabel,
    IconLabel,
    button,
    frame,
    hbox,
    icon_button,
    label,
    no_mnemonic,
    styled,
    tooltip,
    vbox,
)
from workbench.gui.widgets.keyboard import InlinePrompt, KeyButton, MenuEntry, pop_up
from workbench.table.row_ids import row_label
from workbench.wording import chance, quoted, shortened

# The heights for a cell with no problem, for a problem, and for one with its evidence.
LINE_HEIGHT, PROBLEM_HEIGHT, EVIDENCE_HEIGHT = 43, 118, 190

_CONFIDENCES = {
    "sure": "Certainly a problem.",
    "likely": "The evidence is strong, but have a look.",
    "possible": "Unusual, and may well be right.",
}
_REPLACES = "Its fix replaces a value or removes a record, so only you can accept it."


class Inspector(QFrame):
    def __init__(self, display: Display, review: Review, edit_cell: Callable[[], object]) -> None:
        super().__init__()
        self._display, self._review, self._edit_in_grid = display, review, edit_cell
        self._icon = IconLabel("table")
        self.title, self._badge = ElidedLabel(look="strong"), label(look="badge")
        self._badge.setFixedHeight(18)
        self.change, self.notice = ElidedLabel(), ElidedLabel(look="warning")
        self.odds = ElidedLabel(look="hint")
        self._others = button("", review.next_hit, "link")
        self._others.setToolTip(tooltip("Show the other problems at this cell (O)"))
        self._others.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.reason = label(wrap=True)
        self.reason.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.reason.setMinimumHeight(1)
        self.evidence = EvidenceTable(review)

        self._buttons: dict[Decision, KeyButton] = {}
        self.accept = styled(self._button("Accept", ACCEPT), "primary")
        self.accept_all, self.fix = self._button("", ACCEPT_ALL), self._button("", PREVIEW)
        self.compare = self._button("Compare…", COMPARE)
        self.not_applicable = self._button("Not applicable…", NOT_APPLICABLE)
        self.edit = KeyButton("Edit", "E", "Type the right value", review.ask_for_value)
        self.missing = self._button("Missing", MISSING)
        self.delete = self._button("Delete row", DELETE)
        self.genuine = self._button("", GENUINE)
        self.edit_plain = KeyButton("Edit", "E", "Edit the cell", review.ask_for_value)
        self.history = KeyButton("History", "H", "Show the cell's history", self._show_history)
        self.start = KeyButton("Next problem", "N", "Go to the next problem", review.start)
        self.spot_check = KeyButton(
            "Spot check", "S", SPOT_CHECK_HELP, review.spot_check_requested.emit
        )
        self.more = icon_button("dots-horizontal", "More decisions", self._show_more)
        self.previous = icon_button("chevron-up", "Previous problem (P)", partial(self._move, -1))
        self.next = icon_button("chevron-down", "Next problem (N)", partial(self._move, 1))
        self.prompt = InlinePrompt()

        what = (self._icon, self.title, self._badge, self.change)
        moves = hbox(self.more, self.previous, self.next, spacing=0)
        fixes = (self.accept, self.accept_all, self.fix, self.compare, self.not_applicable)
        by_hand = (self.edit, self.missing, self.delete, self.genuine)
        self._actions = frame(hbox(*fixes, *by_hand, self.odds, spacing=5, grow=self.odds))
        self.odds.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        plain = hbox(self.edit_plain, self.history, self.start, self.spot_check, spacing=5)
        heading = hbox(*what, self.notice, self._others, plain, moves, grow=self.change)
        # These labels are the first to shrink when their rows are short of room.
        for yielding in (self.change, self.odds):
            yielding.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        parts = (heading, self.reason, self.evidence, self._actions, self.prompt)
        styled(self, "footer").setLayout(vbox(*parts, spacing=4, margins=(12, 7), grow=self.reason))
        self._is_small = False
        self.setMinimumWidth(1)
        review.changed.connect(self._refresh)
        review.value_requested.connect(self._ask_for_value)
        review.note_requested.connect(self._ask_for_note)
        self.prompt.closed.connect(self._close_prompt)
        self._refresh()

    def set_small(self, is_small: bool) -> None:
        """In a small window the evidence gives its room to the grid."""
        self._is_small = is_small
        self._refresh()

    def _button(self, text: str, decision: Decision) -> KeyButton:
        decide = partial(self._review.decide, decision.make)
        made = self._buttons[decision] = KeyButton(text, decision.key, decision.title, decide)
        return made

    def _move(self, direction: int) -> None:
        self._review.keyboard_requested.emit()
        self._review.enqueue(partial(self._review.move, direction))

    def _refresh(self) -> None:
        review = self._review
        if (hit := review.hit) is None:
            self._show_plain_cell()
        else:
            self._show_problem(hit)
        self.notice.setText(review.notice or (review.note and f"Note: {review.note}"))
        self._others.setText(
            f"{review.hits.index(hit) + 1} of {len(review.hits)} here" if hit else ""
        )
        self._others.setVisible(len(review.hits) > 1)
        for widget in (self._badge, self.more, self.previous, self.next, self.reason):
            widget.setVisible(hit is not None)
        for decision, made in self._buttons.items():
            made.setVisible(hit is not None and decision.suits(hit) and _needs(decision, hit))
        self.edit.setVisible(hit is not None and hit.row is not None and not hit.duplicates)
        for made in (self.edit_plain, self.history):
            made.setVisible(hit is None and review.text is not None)
        self.start.setVisible(hit is None and bool(review.document.problems.findings))
        self.spot_check.setVisible(hit is None and review.is_running_low)
        self.evidence.refresh(None if self._is_small else hit)
        self._fit()

    def _fit(self) -> None:
        is_asking, hit = not self.prompt.isHidden(), self._review.hit
        self._actions.setVisible(hit is not None and not is_asking)
        if hit is not None:
            self.setFixedHeight(PROBLEM_HEIGHT if self.evidence.isHidden() else EVIDENCE_HEIGHT)
        elif is_asking:
            self.setFixedHeight(PROBLEM_HEIGHT)
        # Between two problems the grid must not jump.
        elif not self._review.is_waiting:
            self.setFixedHeight(LINE_HEIGHT)

    def _show_plain_cell(self) -> None:
        column, place, text = self._display.column, self._display.cell, self._review.text
        self._icon.set_icon(type_icon(column) if column else "table", "muted")
        if column is None or text is None or place.row is None:
            self.title.setText("No cell selected")
            styled(self.change, "muted").setText("Click a tinted cell to read what is wrong.")
        else:
            self.title.setText(f"Row {row_label(place.row)}, {shortened(column.name, 30)}")
            styled(self.change, "" if text else "muted")
            self.change.setText(show_invisibles(shortened(text, 800)) or "empty")

    def _show_problem(self, hit: Hit) -> None:
        finding, text = hit.finding, self._review.text or ""
        self._icon.set_icon(KIND_ICONS[finding.kind], finding.kind)
        self.title.setText(finding.title)
        badge, help = str(finding.confidence), _CONFIDENCES[finding.confidence]
        odds = chance(hit.probability) if hit.probability and finding.confidence != "sure" else ""
        wrong = "duplicates" if hit.duplicates else "errors"
        basis = ", by your decisions" * bool(finding.origins)
        self.odds.setText(odds and f"About {odds} like this are {wrong}{basis}")
        if finding.fix and not finding.restates:
            badge, help = f"{badge} · replaces", f"{help} {_REPLACES}"
        self._badge.setText(badge)
        self._badge.setToolTip(tooltip(help))
        new = suggested_text(hit, self._display.document.table)
        styled(self.change, "").setText("" if new is None else _change(text, new))
        self.reason.setText(hit.reason)
        self.reason.setToolTip(tooltip(hit.reason))
        self.accept.setText("Keep the fullest" if hit.duplicates else "Accept")
        self.accept_all.setText(f"All {finding.count:,}")
        offer = finding.offer.title if finding.offer else ""
        self.fix.setText("Preview" if finding.fix else no_mnemonic(f"{offer}…"))
        self.genuine.setText("Not duplicates" if hit.duplicates else "Genuine")

    def _show_history(self) -> None:
        self._display.panel_requested.emit(CELL_HISTORY)

    def _show_more(self) -> None:
        review = self._review
        entries: list[MenuEntry] = [
            (f"{each.title}\t{each.key}", partial(review.decide, each.make), each.icon_name)
            for each in DECISIONS
            if review.hit and each.suits(review.hit)
            if each not in self._buttons or self._buttons[each].isHidden()
        ]
        entries.append(("Add a note…\tT", self._ask_for_note, "note-text-outline"))
        entries.append(("Show the cell's history\tH", self._show_history, "history"))
        pop_up(self.more, entries)

    def _ask_for_value(self) -> None:
        review, hit, column = self._review, self._review.hit, self._display.column
        start = (hit and suggested_text(hit, review.document.table)) or review.text or ""
        if review.is_waiting:
            self._ask("The right value", "", review.set_value)
        elif hit and hit.row is not None and column and "\n" not in start:
            self._ask(f"The right {shortened(column.name, 24)}", start, review.set_value)
        else:
            self._edit_in_grid()

    def _ask_for_note(self) -> None:
        self._ask("Note for the next decision", self._review.note, self._review.set_note)

    def _ask(self, question: str, text: str, answered: Callable[[str], object]) -> None:
        self.prompt.ask(question, text, answered)
        self._fit()

    def _close_prompt(self, by_key: bool) -> None:
        self._fit()
        if by_key:
            self._review.keyboard_requested.emit()


def _change(old: str, new: str) -> str:
    old, new = map(show_invisibles, from_first_difference(old, new))
    return " → ".join(quoted(shortened(text, 3 * CONTEXT)) for text in (old, new))


def _needs(decision: Decision, hit: Hit) -> bool:
    """There is room only for the buttons that add something here. Every key still works."""
    finding = hit.finding
    if decision is ACCEPT_ALL:
        return bool(finding.fix) and finding.count > 1
    if decision is NOT_APPLICABLE:
        return not finding.fix
    if decision is PREVIEW:
        # Where there is a comparison, it shows as much as the preview.
        return not COMPARE.suits(hit) or bool(hit.duplicates and finding.fix)
    return decision is not MISSING or finding.kind != "gap"
