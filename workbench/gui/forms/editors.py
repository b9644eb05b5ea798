"""One editor per type of declared parameter."""

from collections.abc import Iterable, Mapping
from typing import Any, cast

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QCompleter,
    QLineEdit,
    QListView,
    QPlainTextEdit,
    QStyle,
    QStyleOptionComboBox,
    QStylePainter,
    QWidget,
)

from workbench.gui.widgets.builders import button, check_box, named, vbox
from workbench.gui.widgets.drawing import fitted
from workbench.gui.widgets.file_dialogs import choose_file

# Each column's name, and why it cannot be chosen, if it cannot.
ColumnChoices = Mapping[str, str | None]


class DropDown(QComboBox):
    def __init__(self, placeholder: str = "") -> None:
        super().__init__(placeholderText=placeholder, maxVisibleItems=16, minimumContentsLength=6)
        # A long entry must not widen the form.
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        # Otherwise every entry is measured again whenever the box gets another parent.
        cast(QListView, self.view()).setUniformItemSizes(True)

    def paintEvent(self, event: QPaintEvent) -> None:
        """Qt would cut a long choice off in the middle of a letter."""
        if self.isEditable() or self.currentIndex() < 0:
            super().paintEvent(event)
            return
        self.initStyleOption(option := QStyleOptionComboBox())
        box, field = QStyle.ComplexControl.CC_ComboBox, QStyle.SubControl.SC_ComboBoxEditField
        room = self.style().subControlRect(box, option, field, self).width()
        option.currentText = fitted(self.fontMetrics(), self.currentText(), room)
        with (painter := QStylePainter(self)):
            painter.drawComplexControl(box, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)

    def wheelEvent(self, event: QWheelEvent) -> None:
        """The wheel scrolls the form, and changes no choice that passes under the mouse."""
        event.ignore()


class Editor(QWidget):
    """`value` is None while the editor is blank. Pydantic turns text into numbers."""

    edited = Signal()
    # Whether it takes the height that its form has left over.
    fills_height = False

    def value(self) -> Any:
        raise NotImplementedError

    def set_value(self, value: Any) -> None:
        raise NotImplementedError

    def follow(self, parameters: Mapping[str, Any]) -> None:
        """The form calls this with all its values whenever one changes. It must emit nothing."""

    def _hold(self, control: QWidget, *changes: Any) -> None:
        self._layout = vbox(control, spacing=4)
        self.setLayout(self._layout)
        self.setFocusProxy(control)
        for signal in changes:
            signal.connect(lambda *_: self.edited.emit())


class TextEditor(Editor):
    """It edits numbers too, because a spin box would round 0.001 to 0."""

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
    """It takes any text, and lists the usual answers."""

    def __init__(self, usual: Iterable[str], placeholder: str) -> None:
        super().__init__()
        self.box = DropDown()
        self.box.setEditable(True)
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
    """It takes any text, and lists the usual answers by name, such as “A space”."""

    def __init__(self, labels: Mapping[str | None, str]) -> None:
        self._labels = {text: name for text, name in labels.items() if text is not None}
        super().__init__(self._labels.values(), labels.get(None, ""))

    def value(self) -> str | None:
        shown = super().value()
        return next((text for text, name in self._labels.items() if name == shown), shown)

    def set_value(self, value: Any) -> None:
        super().set_value(self._labels.get(value, value))


class NumbersEditor(TextEditor):
    """It takes a few numbers on one line, which the step tells apart."""

    def set_value(self, value: Any) -> None:
        super().set_value(", ".join(map(str, value or ())))


class FileEditor(TextEditor):
    def __init__(self) -> None:
        super().__init__()
        browse = button("Browse…", lambda: choose_file(self, "Choose a file", "", self.set_value))
        self._layout.setDirection(QBoxLayout.Direction.LeftToRight)
        self._layout.addWidget(browse)


class FlagEditor(Editor):
    def __init__(self, title: str) -> None:
        super().__init__()
        self.box = check_box(title)
        self._hold(self.box, self.box.toggled)

    def value(self) -> bool:
        return self.box.isChecked()

    def set_value(self, value: Any) -> None:
        self.box.setChecked(bool(value))


class ChoiceEditor(Editor):
    def __init__(self, labels: Mapping[Any, str], name: str = "") -> None:
        super().__init__()
        self.box = named(DropDown(), name)
        self._values: list[Any] = []
        self.set_choices(labels)
        self._hold(self.box, self.box.currentIndexChanged)

    def set_choices(self, labels: Mapping[Any, str]) -> None:
        """Replace the choices without emitting, and keep the chosen value if it is among them."""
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
