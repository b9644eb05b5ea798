"""Builders of widgets and layouts. They keep Qt from reading text as HTML or as a mnemonic."""

from collections.abc import Callable, Iterable
from functools import partial
from html import escape
from types import EllipsisType
from typing import TypeVar

from PySide6.QtCore import QObject, QSize, Qt
from PySide6.QtGui import QAction, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QFrame,
    QLabel,
    QLayout,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QToolButton,
    QWidget,
)

from workbench.gui.theme import icon, icon_pixmap

W = TypeVar("W", bound=QWidget)
Shortcut = str | QKeySequence.StandardKey
# A widget, a nested layout, or `...` for the space that is left over.
LayoutPart = QWidget | QLayout | EllipsisType


def no_mnemonic(text: str) -> str:
    """Escape text for buttons, menus and tabs, where & would underline the next letter."""
    return text.replace("&", "&&")


def rich_tooltip(paragraphs: Iterable[str]) -> str:
    """Join paragraphs that are already escaped."""
    return "".join(f'<p style="white-space:pre-wrap; margin:2px 0">{p}</p>' for p in paragraphs)


def tooltip(text: str) -> str:
    return rich_tooltip([escape(text)]) if text else ""


def styled(widget: W, look: str) -> W:
    """Give a widget one of the looks in the style sheet."""
    if widget.property("look") != look:
        widget.setProperty("look", look)
        if widget.testAttribute(Qt.WidgetAttribute.WA_WState_Polished):
            widget.style().unpolish(widget)
            widget.style().polish(widget)
    return widget


def named(widget: W, name: str) -> W:
    """Name a control that has no text of its own, for screen readers."""
    widget.setAccessibleName(name)
    return widget


def check_box(text: str, ticked: bool = False) -> QCheckBox:
    widget = QCheckBox(no_mnemonic(text))
    widget.setChecked(ticked)
    return widget


def search_field(placeholder: str, name: str = "") -> QLineEdit:
    field = QLineEdit(placeholderText=placeholder, clearButtonEnabled=True)
    return named(field, name or placeholder)


def label(text: str = "", look: str = "", wrap: bool = False) -> QLabel:
    widget = QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setText(text)
    if wrap:
        # One long word must not widen the window.
        widget.setMinimumWidth(1)
    return styled(widget, look)


def button(
    text: str, clicked: Callable[[], object] | None = None, look: str = "", icon_name: str = ""
) -> QPushButton:
    widget = styled(QPushButton(no_mnemonic(text), autoDefault=False), look)
    if icon_name:
        widget.setIcon(
            icon(icon_name, {"primary": "on_accent", "link": "accent"}.get(look, "muted"))
        )
    if clicked:
        widget.clicked.connect(lambda: clicked())
    return widget


def icon_button(icon_name: str, name: str, clicked: Callable[[], object]) -> QToolButton:
    widget = named(QToolButton(), name)
    widget.setIcon(icon(icon_name))
    widget.setToolTip(tooltip(name))
    widget.clicked.connect(lambda: clicked())
    return widget


def action(
    parent: QObject, text: str, run: Callable[[], object], icon_name: str = "", *shortcuts: Shortcut
) -> QAction:
    made = QAction(no_mnemonic(text), parent)
    if icon_name:
        made.setIcon(icon(icon_name))
        made.setProperty("icon_name", icon_name)
    keys: list[QKeySequence] = []
    for each in shortcuts:
        keys += [QKeySequence(each)] if isinstance(each, str) else QKeySequence.keyBindings(each)
    made.setShortcuts(list({key.toString(): key for key in keys}.values()))
    hint = f" ({keys[0].toString(QKeySequence.SequenceFormat.NativeText)})" if keys else ""
    made.setToolTip(tooltip(text.rstrip("…") + hint))
    made.triggered.connect(lambda: run())
    return made


def local_action(
    widget: QWidget, text: str, run: Callable[[], object], icon_name: str, key: Shortcut
) -> QAction:
    """Add an action whose key works only in this widget, so that text fields keep their keys."""
    made = action(widget, text, run, icon_name, key)
    made.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
    widget.addAction(made)
    return made


def _box(
    direction: QBoxLayout.Direction,
    *parts: LayoutPart,
    spacing: int = 8,
    margins: tuple[int, int] = (0, 0),
    grow: QWidget | QLayout | None = None,
) -> QBoxLayout:
    """Lay out the parts in a row or a column. The one to `grow` takes the space left over."""
    layout = QBoxLayout(direction)
    layout.setSpacing(spacing)
    layout.setContentsMargins(*margins, *margins)
    for part in parts:
        if isinstance(part, QWidget):
            layout.addWidget(part, int(part is grow))
        elif isinstance(part, QLayout):
            layout.addLayout(part, int(part is grow))
        else:
            layout.addStretch(1)
    return layout


hbox = partial(_box, QBoxLayout.Direction.LeftToRight)
vbox = partial(_box, QBoxLayout.Direction.TopToBottom)


def frame(layout: QLayout, look: str = "") -> QFrame:
    widget = styled(QFrame(), look)
    widget.setLayout(layout)
    return widget


def scroll_area(layout: QLayout) -> QScrollArea:
    """Wrap a panel's body so that it scrolls vertically when it must."""
    scroller = styled(QScrollArea(widgetResizable=True), "panel")
    scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    scroller.setWidget(frame(layout, "panel"))
    return scroller


def clear_layout(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()


class IconLabel(QWidget):
    """A widget that shows only an icon, and follows the theme."""

    def __init__(self, name: str, tone: str = "muted", size: int = 18) -> None:
        super().__init__()
        self._name, self._tone = name, tone
        self.setFixedSize(size, size)

    def set_icon(self, name: str, tone: str) -> None:
        self._name, self._tone = name, tone
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, icon_pixmap(self._name, self._tone, self.width()))


class NoteLabel(QLabel):
    """A label for some sentences, which hides itself when there are none."""

    def __init__(self, look: str = "hint") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        styled(self, look).setMinimumWidth(1)
        self.hide()

    def say(self, *sentences: str) -> None:
        self.setText(" ".join(filter(None, sentences)))
        self.setVisible(any(sentences))


class ElidedLabel(QLabel):
    """A one-line label that elides its text, and shows all of it as a tooltip."""

    def __init__(self, text: str = "", look: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.setText(text)
        styled(self, look)

    def setText(self, text: str) -> None:
        super().setText(text.replace("\n", " "))
        self.setToolTip(tooltip(text))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        box = self.contentsRect()
        text = self.fontMetrics().elidedText(
            self.text(), Qt.TextElideMode.ElideRight, box.width() + 1
        )
        with QPainter(self) as painter:
            painter.drawText(box, self.alignment(), text)
