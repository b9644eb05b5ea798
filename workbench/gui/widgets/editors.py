"""One editor per type of declared parameter."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, cast

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QCompleter,
    QHeaderView,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QPlainTextEdit,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from workbench.gui.widgets.choosers import choose_file
from workbench.gui.widgets.overrides import guarded
from workbench.gui.widgets.plain import (
    OneLine,
    button,
    named,
    row,
    stack,
    styled,
    tick_box,
    tooltip,
)
from workbench.wording import listed

# Each column's name, and why it cannot be chosen, if it cannot.
ColumnChoices = Mapping[str, str | None]

SHOWN_COLUMNS = 7


def narrow_box(box: QComboBox) -> QComboBox:
    """A long entry must not widen the form."""
    box.setMaxVisibleItems(16)
    box.setMinimumContentsLength(6)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    return box


class Editor(QWidget):
    """`value` is None while the editor is blank. Pydantic turns text into numbers."""

    edited = Signal()

    def value(self) -> Any:
        raise NotImplementedError

    def set_value(self, value: Any) -> None:
        raise NotImplementedError

    def follow(self, parameters: Mapping[str, Any]) -> None:
        """Told what the whole form holds, whenever that changes. Emits nothing."""

    def _hold(self, control: QWidget, *changes: Any) -> None:
        self._layout = stack(control, spacing=4)
        self.setLayout(self._layout)
        self.setFocusProxy(control)
        for signal in changes:
            signal.connect(lambda *_: self.edited.emit())


class TextEditor(Editor):
    """Also for numbers: a spin box would round 0.001 to 0."""

    def __init__(self, placeholder: str = "") -> None:
        super().__init__()
        self.line = QLineEdit(placeholderText=placeholder)
        self._hold(self.line, self.line.textChanged)

    def value(self) -> str | None:
        return self.line.text() or None

    def set_value(self, value: Any) -> None:
        text = f"{value:.15g}" if isinstance(value, float) else str(value)
        self.line.setText("" if value is None else text)


class SuggestingEditor(Editor):
    """Any text, with the usual answers in a list."""

    def __init__(self, usual: Iterable[str], placeholder: str) -> None:
        super().__init__()
        self.box = narrow_box(QComboBox(editable=True))
        # Completing in place would turn a typed “rome” into “Rome”.
        if completer := self.box.completer():
            completer.setCaseSensitivity(Qt.CaseSensitivity.CaseSensitive)
            completer.setCompletionMode(QCompleter.CompletionMode.PopupCompletion)
        self.box.addItems(["", *usual])
        self.box.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        if line := self.box.lineEdit():
            line.setPlaceholderText(placeholder)
        self._hold(self.box, self.box.currentTextChanged)

    def value(self) -> str | None:
        return self.box.currentText() or None

    def set_value(self, value: Any) -> None:
        self.box.setCurrentText(value or "")


class NamedTextEditor(SuggestingEditor):
    """Any text, where the usual answers go by name: “A space”."""

    def __init__(self, labels: Mapping[str | None, str]) -> None:
        self._labels = {text: name for text, name in labels.items() if text is not None}
        super().__init__(self._labels.values(), labels.get(None, ""))

    def value(self) -> str | None:
        shown = super().value()
        return next((text for text, name in self._labels.items() if name == shown), shown)

    def set_value(self, value: Any) -> None:
        super().set_value(self._labels.get(value, value))


class FileEditor(TextEditor):
    def __init__(self) -> None:
        super().__init__()
        browse = button("Browse…", lambda: choose_file(self, "Choose a file", "", self.set_value))
        self._layout.setDirection(QBoxLayout.Direction.LeftToRight)
        self._layout.addWidget(browse)


class FlagEditor(Editor):
    def __init__(self, title: str) -> None:
        super().__init__()
        self.box = tick_box(title)
        self._hold(self.box, self.box.toggled)

    def value(self) -> bool:
        return self.box.isChecked()

    def set_value(self, value: Any) -> None:
        self.box.setChecked(bool(value))


class ChoiceEditor(Editor):
    def __init__(self, labels: Mapping[Any, str]) -> None:
        super().__init__()
        self.box = narrow_box(QComboBox())
        self._values: list[Any] = []
        self.set_choices(labels)
        self._hold(self.box, self.box.currentIndexChanged)

    def set_choices(self, labels: Mapping[Any, str]) -> None:
        """Keeps the chosen value if it is still among them, and emits nothing."""
        chosen = self.value()
        with QSignalBlocker(self.box):
            self._values = list(labels)
            self.box.clear()
            self.box.addItems(list(labels.values()))
            self.set_value(chosen)

    def value(self) -> Any:
        return self._values[self.box.currentIndex()] if self._values else None

    def set_value(self, value: Any) -> None:
        if value in self._values:
            self.box.setCurrentIndex(self._values.index(value))


class TicksEditor(Editor):
    """Several of a list, in the order they were ticked."""

    def __init__(self, choices: ColumnChoices, shown: int = SHOWN_COLUMNS) -> None:
        super().__init__()
        self._ticked: list[str] = []
        self.list = styled(QListWidget(), "field")
        self.list.setUniformItemSizes(True)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        # What cannot be chosen goes last, with the reason.
        for name, refusal in sorted(choices.items(), key=lambda choice: bool(choice[1])):
            item = QListWidgetItem(name, self.list)
            item.setCheckState(Qt.CheckState.Unchecked)
            item.setFlags(item.flags() & ~Qt.ItemFlag.ItemIsUserCheckable)
            if refusal:
                item.setFlags(Qt.ItemFlag.NoItemFlags)
                item.setToolTip(tooltip(f"Not for this column: {refusal}."))
        self.list.setFixedHeight(23 * min(len(choices), shown) + 8)
        self.list.itemPressed.connect(self._toggle)
        self.list.installEventFilter(self)
        self._hold(self.list)
        # Those ticked may be scrolled out of sight.
        self._summary = OneLine("", "muted")
        self._layout.addWidget(self._summary)
        self._summary.hide()
        self._scrolls = len(choices) > shown
        if self._scrolls:
            search = named(QLineEdit(placeholderText="Find", clearButtonEnabled=True), "Find")
            search.textChanged.connect(self._narrow)
            every = button("All", lambda: self.set_value(self._on_offer()), "link")
            none = button("None", lambda: self.set_value(()), "link")
            self._layout.insertLayout(0, row(search, every, none, spacing=2))

    def value(self) -> tuple[str, ...]:
        return tuple(self._ticked)

    def set_value(self, value: Any) -> None:
        usable = {item.text() for item in self._items() if item.flags()}
        self._ticked = [name for name in value or () if name in usable]
        ticked = set(self._ticked)
        self._summary.setText(f"{len(ticked):,} ticked: {listed(self._ticked, most=8)}")
        self._summary.setVisible(self._scrolls and len(ticked) > 1)
        for item in self._items():
            is_ticked = item.text() in ticked
            item.setCheckState(Qt.CheckState.Checked if is_ticked else Qt.CheckState.Unchecked)
        self.edited.emit()

    @guarded
    def showEvent(self, event: QShowEvent) -> None:
        if first := next((item for item in self._items() if item.text() in self._ticked), None):
            self.list.scrollToItem(first, QListWidget.ScrollHint.PositionAtCenter)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        is_key = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress
        if is_key and cast(QKeyEvent, event).key() == Qt.Key.Key_Space and self.list.currentItem():
            self._toggle(self.list.currentItem())
            return True
        return False

    def _items(self) -> list[QListWidgetItem]:
        return [self.list.item(number) for number in range(self.list.count())]

    def _on_offer(self) -> list[str]:
        return [item.text() for item in self._items() if not item.isHidden()]

    def _toggle(self, item: QListWidgetItem) -> None:
        others = [name for name in self._ticked if name != item.text()]
        self.set_value(others if item.text() in self._ticked else [*others, item.text()])

    def _narrow(self, text: str) -> None:
        for item in self._items():
            item.setHidden(text.casefold() not in item.text().casefold())


class LinesEditor(Editor):
    def __init__(self) -> None:
        super().__init__()
        self.text = QPlainTextEdit(placeholderText="One on each line", tabChangesFocus=True)
        self.text.setFixedHeight(84)
        self._hold(self.text, self.text.textChanged)

    def value(self) -> tuple[str, ...] | None:
        # `toPlainText` would turn a no-break space into a plain one.
        lines = self.text.document().toRawText().split("\u2029")
        return tuple(line for line in lines if line) or None

    def set_value(self, value: Any) -> None:
        self.text.setPlainText("\n".join(map(str, value or ())))


class PairsEditor(Editor):
    """A mapping, with a blank line at the end to add to it."""

    def __init__(self, headings: tuple[str, str]) -> None:
        super().__init__()
        self.table = styled(QTableWidget(1, 2), "field")
        self.table.setHorizontalHeaderLabels(headings)
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.verticalHeader().hide()
        self.table.setFixedHeight(160)
        self.table.cellChanged.connect(self._keep_a_blank_line)
        self._hold(self.table, self.table.cellChanged)

    def value(self) -> dict[str, str]:
        pairs = ((self._text(n, 0), self._text(n, 1)) for n in range(self.table.rowCount()))
        return {key: value for key, value in pairs if key or value}

    def set_value(self, value: Any) -> None:
        with QSignalBlocker(self.table):
            self.table.clearContents()
            self.table.setRowCount(len(value or {}) + 1)
            for number, pair in enumerate((value or {}).items()):
                for side, text in enumerate(pair):
                    self.table.setItem(number, side, QTableWidgetItem(str(text)))
        self.edited.emit()

    def _text(self, number: int, side: int) -> str:
        item = self.table.item(number, side)
        return item.text() if item else ""

    def _keep_a_blank_line(self, number: int) -> None:
        if number == self.table.rowCount() - 1:
            self.table.setRowCount(number + 2)
