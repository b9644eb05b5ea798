"""The strips above the grid: how the file was read and which rows are shown, or the preview."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from workbench.gui.state.display import Display
from workbench.gui.widgets.builders import (
    ElidedLabel,
    IconLabel,
    button,
    check_box,
    clear_layout,
    hbox,
    label,
    styled,
    tooltip,
    vbox,
)
from workbench.io.reader_registry import applicable_options
from workbench.wording import counted, shortened

BAR_HEIGHT = 40
MAX_CHIPS = 3


class RowsBar(QFrame):
    def __init__(self, display: Display, change_reading: Callable[[], object]) -> None:
        super().__init__()
        self._display = display
        source = display.document.project.source
        account = ", ".join(source.account)
        self.account = ElidedLabel(f"Read as {account}" if account else source.name, "muted")
        self.change = button("Change…", change_reading, "link")
        self.change.setAccessibleName("Change how the file is read")
        self.change.setVisible(bool(applicable_options(source)))
        self.chips = hbox(spacing=6)
        self.count = label(look="muted")
        parts = (self.account, self.change, ..., self.chips, self.count)
        styled(self, "bar").setLayout(hbox(*parts, margins=(12, 0), spacing=6))
        self.setFixedHeight(BAR_HEIGHT)
        display.filters_changed.connect(self._show_filters)
        display.sheet_changed.connect(self._show_count)
        self._show_count()

    def _show_filters(self) -> None:
        display = self._display
        chips: list[tuple[str, Callable[[], object]]] = [
            (row_filter.label, partial(display.clear_filters, slot))
            for slot, row_filter in display.filters.items()
        ]
        if len(chips) > MAX_CHIPS:
            rest = ", ".join(text for text, _ in chips[MAX_CHIPS - 1 :])
            chips[MAX_CHIPS - 1 :] = [(f"+{len(chips) - MAX_CHIPS + 1}: {rest}", chips[-1][1])]
        if display.comparison:
            chips = [(display.comparison.label, partial(display.compare, None))]
        if display.hidden:
            chips.append((f"{len(display.hidden):,} hidden", partial(display.set_hidden, set())))
        clear_layout(self.chips)
        for text, lift in chips:
            chip = button(shortened(text, max(16, 60 // max(2, len(chips)))), lift, "chip", "close")
            chip.setLayoutDirection(Qt.LayoutDirection.RightToLeft)
            chip.setToolTip(tooltip(f"{text}\nClick to lift this."))
            self.chips.addWidget(chip)

    def _show_count(self) -> None:
        display, sheet = self._display, self._display.sheet
        if display.comparison:
            self.count.setText(counted(len(sheet.rows), "row"))
        else:
            shown = f"{len(sheet.rows):,} of " if display.filters else ""
            self.count.setText(shown + counted(len(sheet.table), "row"))


class PreviewBar(QFrame):
    def __init__(self, display: Display, cancel: Callable[[], object], apply: Callable[[], object]):
        super().__init__()
        self._document = display.document
        self.outcome, self.notes = ElidedLabel(look="strong"), ElidedLabel(look="muted")
        self.only_affected = check_box("Only affected rows", display.only_affected)
        self.only_affected.toggled.connect(display.set_only_affected)
        self.apply = button("Apply", apply, "primary")
        self.cancel = button("Cancel", cancel)
        eye = IconLabel("eye-outline", "accent")
        words = vbox(..., self.outcome, self.notes, ..., spacing=0)
        parts = eye, words, self.only_affected, self.cancel, self.apply
        styled(self, "info").setLayout(hbox(*parts, margins=(12, 0), grow=words))
        self.setFixedHeight(BAR_HEIGHT)
        self._document.preview_changed.connect(self._refresh)
        self.hide()

    def show_buttons(self, shown: bool) -> None:
        self.apply.setVisible(shown)
        self.cancel.setVisible(shown)

    def _refresh(self) -> None:
        if preview := self._document.preview:
            self.outcome.setText(f"Preview: {preview.outcome}")
            self.outcome.setToolTip(tooltip(f"{preview.label}: {preview.outcome}"))
            self.notes.setText(" ".join(preview.draft.notes))
            self.notes.setVisible(bool(preview.draft.notes))
            self.apply.setEnabled(preview.changes_something)
