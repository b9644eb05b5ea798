"""Controls for working by keyboard: a button that shows its key, a prompt, a pop-up menu."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QPoint, QSize, Qt, Signal
from PySide6.QtGui import QFont, QFontMetrics, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QFrame,
    QLineEdit,
    QMenu,
    QPushButton,
    QSizePolicy,
    QStyle,
    QStyleOptionButton,
    QWidget,
)

from workbench.gui.theme import colour, faded
from workbench.gui.widgets.builders import action, button, hbox, label, tooltip, vbox
from workbench.gui.widgets.constants import LEFT

MARGIN = 9
GAP = 6


# A menu entry is its text, its callback and its icon's name.
MenuEntry = tuple[str, Callable[[], object], str]


def pop_up(over: QWidget, entries: list[MenuEntry], at: QPoint | None = None) -> None:
    """Show a menu at a point of a widget, or else under the widget."""
    menu = QMenu(over.window())
    menu.addActions([action(menu, *entry) for entry in entries])
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    menu.popup(over.mapToGlobal(over.rect().bottomLeft() if at is None else at))


class KeyButton(QPushButton):
    """A button that shows its shortcut if there is room. Clicking it does not move the focus."""

    def __init__(self, text: str, key: str, help: str, clicked: Callable[[], object]) -> None:
        super().__init__(text, autoDefault=False)
        self._key = key.replace("Shift+", "⇧")
        self.setToolTip(tooltip(f"{help} ({key})"))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        self.clicked.connect(lambda: clicked())

    def sizeHint(self) -> QSize:
        return self.minimumSizeHint() + QSize(self._key_width() + GAP, 0)

    def minimumSizeHint(self) -> QSize:
        return QSize(self.fontMetrics().horizontalAdvance(self.text()) + 2 * MARGIN, 28)

    def paintEvent(self, event: QPaintEvent) -> None:
        option = QStyleOptionButton()
        self.initStyleOption(option)
        tone = "on_accent" if self.property("look") == "primary" else "text"
        tone = tone if self.isEnabled() else "faint"
        box = self.rect().adjusted(MARGIN, 0, 2 - MARGIN, 0)
        with QPainter(self) as painter:
            self.style().drawControl(
                QStyle.ControlElement.CE_PushButtonBevel, option, painter, self
            )
            painter.setPen(colour(tone))
            painter.drawText(box, LEFT | Qt.TextFlag.TextHideMnemonic, self.text())
            if self.width() >= self.sizeHint().width() - GAP:
                cap = box.adjusted(box.width() - self._key_width(), 6, 0, -6)
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(faded(tone, 0.12))
                painter.drawRoundedRect(cap, 4, 4)
                painter.setPen(faded(tone, 0.8))
                painter.setFont(self._key_font())
                painter.drawText(cap, Qt.AlignmentFlag.AlignCenter, self._key)

    def _key_font(self) -> QFont:
        font = QFont(self.font())
        font.setPixelSize(10)
        return font

    def _key_width(self) -> int:
        return QFontMetrics(self._key_font()).horizontalAdvance(self._key) + 8


class InlinePrompt(QFrame):
    """A one-line prompt, hidden until `ask`. Enter answers; Escape or a click elsewhere cancels."""

    # This carries True if the prompt still had the focus, which must then be put elsewhere.
    closed = Signal(bool)

    def __init__(self, is_stacked: bool = False) -> None:
        """In a narrow place, `is_stacked` gives the answer a line of its own."""
        super().__init__()
        self._question, self.line = label(look="strong"), QLineEdit(maxLength=2**31 - 1)
        self._answered: Callable[[str], object] | None = None
        buttons = (button("OK", self._answer, "primary"), button("Cancel", self._close))
        for made in buttons:
            made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        row = hbox(self._question, ... if is_stacked else self.line, *buttons, spacing=6)
        self.setLayout(vbox(row, self.line, spacing=4) if is_stacked else row)
        self.line.returnPressed.connect(self._answer)
        self.line.installEventFilter(self)
        self.hide()

    def ask(self, question: str, text: str, answered: Callable[[str], object]) -> None:
        self._answered = answered
        self._question.setText(question)
        self.line.setAccessibleName(question)
        self.line.setText(text)
        self.line.selectAll()
        self.show()
        self.line.setFocus()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape:
            # Accepting the ShortcutOverride event keeps Escape from the window's shortcut.
            event.accept()
            if event.type() == QEvent.Type.KeyPress:
                self._close()
            return True
        if event.type() == QEvent.Type.FocusOut and self.window().focusWidget() is not self.line:
            self._close(by_key=False)
        return False

    def _answer(self) -> None:
        if answered := self._answered:
            self._close()
            answered(self.line.text())

    def _close(self, by_key: bool = True) -> None:
        if self._answered:
            self._answered = None
            self.hide()
            self.closed.emit(by_key)
