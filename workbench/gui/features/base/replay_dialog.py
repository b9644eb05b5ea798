"""A dialog that shows what replaying steps would give, and asks about columns that are missing."""

from collections.abc import Mapping, Sequence

from PySide6.QtWidgets import QGridLayout, QWidget

from workbench.gui.forms.editors import ChoiceEditor
from workbench.gui.grid.view import SheetView
from workbench.gui.state.display import Display
from workbench.gui.state.sheet import Sheet
from workbench.gui.widgets.builders import (
    ElidedLabel,
    NoteLabel,
    button,
    check_box,
    clear_layout,
    frame,
    hbox,
    label,
    scroll_area,
    tooltip,
    vbox,
)
from workbench.gui.widgets.messages import Dialog, EmptyState

LANE = "recipe"
MAX_LISTED = 60


class ReplayingDialog(Dialog):
    """Nothing changes until it is accepted."""

    icon_name = "playlist-play"

    def __init__(self, display: Display, parent: QWidget, title: str, about: str, verb: str):
        super().__init__(parent, title, 860)
        self._display, self._document = display, display.document
        self.choices: dict[str, ChoiceEditor] = {}
        self.refit = check_box("Learn afresh from this table")
        self.refit.setToolTip(tooltip("Otherwise means, ranges and categories stay as they were."))
        self.refit.toggled.connect(self._preview)
        self._pairs = QGridLayout()
        self._pairs.setColumnStretch(0, 1)
        ask = label("Which column here stands for each of these?", "muted", wrap=True)
        self._mapping = frame(vbox(label("Missing columns", "section"), ask, self._pairs))
        self._mapping.hide()
        self._lines, self._holder, self._links = vbox(spacing=10), vbox(margins=(1, 1)), hbox()
        side = scroll_area(vbox(self._mapping, self._lines, ..., spacing=16, margins=(12, 10)))
        side.setFixedWidth(360)
        self.outcome = NoteLabel("strong")
        self.run = self.main_button(verb, self._accept)

        result = frame(self._holder, "field")
        body = hbox(frame(vbox(side, margins=(1, 1)), "field"), result, spacing=14, grow=result)
        heading = vbox(ElidedLabel(title, "heading"), ElidedLabel(about, "muted"), spacing=4)
        buttons = hbox(self.refit, self._links, ..., button("Cancel", self.reject), self.run)
        parts = heading, body, self.outcome, buttons
        self.setLayout(vbox(*parts, spacing=14, margins=(22, 20), grow=body))
        self.prefer_size(1040, 600)
        self.finished.connect(lambda: self._document.jobs.abandon(LANE))

    def _preview(self) -> None:
        raise NotImplementedError

    def _accept(self) -> None:
        raise NotImplementedError

    def _wait(self, title: str, hint: str = "") -> None:
        self.run.setEnabled(False)
        self.outcome.hide()
        clear_layout(self._lines)
        clear_layout(self._holder)
        self.state = EmptyState(self.icon_name, title, hint)
        self._holder.addWidget(self.state)

    def _show_result(self, sheet: Sheet, outcome: str) -> None:
        clear_layout(self._holder)
        self._holder.addWidget(SheetView(sheet))
        self.outcome.say(outcome)
        self.run.setEnabled(True)

    def _list(self, title: str, sentences: Sequence[str], look: str) -> None:
        if sentences:
            self._lines.addWidget(label(title, "section"))
        for sentence in sentences[:MAX_LISTED]:
            self._lines.addWidget(label(sentence, look, wrap=True))
        if more := len(sentences[MAX_LISTED:]):
            self._lines.addWidget(label(f"And {more:,} more.", "muted"))

    def _ask(self, name: str, choices: Mapping[str | None, str], guess: str | None) -> None:
        editor = ChoiceEditor(choices, f"The column that stands for {name}")
        editor.setFixedWidth(170)
        editor.set_value(guess)
        editor.edited.connect(self._preview)
        self._pairs.addWidget(ElidedLabel(name), len(self.choices), 0)
        self._pairs.addWidget(editor, len(self.choices), 1)
        self.choices[name] = editor
        self._mapping.show()
