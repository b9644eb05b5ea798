"""Messages that do not interrupt the user, and the base classes of dialogs."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Literal

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtWidgets import (
    QDialog,
    QFrame,
    QLayout,
    QPlainTextEdit,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QWidget,
)

from workbench.gui.widgets.builders import (
    IconLabel,
    LayoutPart,
    button,
    clear_layout,
    frame,
    hbox,
    icon_button,
    label,
    named,
    styled,
    vbox,
)

Tone = Literal["good", "warning", "bad"]
Choices = Mapping[str, Callable[[], object] | None]

_GAP = 18
_ICONS = {"good": "check-circle-outline", "warning": "alert-outline", "bad": "alert-circle-outline"}


class MessageBar(QFrame):
    """A message stays in the bar until it is closed or another takes its place."""

    def __init__(self) -> None:
        super().__init__()
        self._icon = IconLabel(_ICONS["good"])
        self._text = label(wrap=True)
        self._text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._links = hbox()
        close = icon_button("close", "Close this message", self.hide)
        parts = self._icon, self._text, self._links, close
        self.setLayout(hbox(*parts, margins=(12, 5), grow=self._text))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.hide()

    @property
    def text(self) -> str:
        return "" if self.isHidden() else self._text.text()

    def say(self, text: str, tone: Tone = "bad", links: Choices | None = None) -> None:
        styled(self, tone)
        self._icon.set_icon(_ICONS[tone], tone)
        self._text.setText(text)
        clear_layout(self._links)
        for name, follow in (links or {}).items():
            self._links.addWidget(button(name, follow, "link"))
        self.show()


class EmptyState(QFrame):
    """A panel shows this when it has nothing else to show."""

    def __init__(self, icon_name: str, title: str = "", hint: str = "") -> None:
        super().__init__()
        self._icon = IconLabel(icon_name, "faint", 34)
        self._title, self._hint = label(title, "strong", wrap=True), label(hint, "muted", wrap=True)
        for text in (self._title, self._hint):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        parts = (..., hbox(..., self._icon, ...), self._title, self._hint, ...)
        self.setLayout(vbox(*parts, margins=(22, 12), spacing=6))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Expanding)
        self._icon.setVisible(bool(icon_name))

    def say(self, title: str, hint: str) -> None:
        self._title.setText(title)
        self._hint.setText(hint)


class Dialog(QDialog):
    """A dialog that deletes itself when it closes."""

    def __init__(self, parent: QWidget, title: str, width: int = 460) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(min(width, self.room.width()))

    @property
    def room(self) -> QSize:
        """The largest size for the dialog: a little less than its window, which fits the screen."""
        under = self.parentWidget()
        return (under.window() if under else self).size() - QSize(24, 24)

    def prefer_size(self, width: int, height: int) -> None:
        self.resize(QSize(width, height).boundedTo(self.room))

    def main_button(self, text: str, clicked: Callable[[], object]) -> QPushButton:
        made = button(text, clicked, "primary")
        made.setDefault(True)
        return made


class FormDialog(Dialog):
    """A dialog as tall as its contents. In a lower window, all but its buttons scroll."""

    def arrange(self, parts: Iterable[LayoutPart], footer: QLayout) -> None:
        self._content = frame(vbox(*parts, ..., spacing=14, margins=(22, 0)))
        self._content.installEventFilter(self)
        self._footer = frame(vbox(footer, margins=(22, 0)))
        self._footer.installEventFilter(self)
        scroller = QScrollArea(widgetResizable=True)
        scroller.setFrameShape(QFrame.Shape.NoFrame)
        scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroller.setWidget(self._content)
        self.setLayout(vbox(scroller, self._footer, spacing=_GAP, margins=(0, _GAP)))

    def open(self) -> None:
        self.ensurePolished()
        self.resize(self.minimumWidth(), 0)
        self._fit()
        super().open()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest and self.isVisible():
            self._fit()
            overhang = self.frameGeometry().bottom() - self.screen().availableGeometry().bottom()
            if overhang > 0:
                self.move(self.x(), self.y() - overhang)
        return False

    def _fit(self) -> None:
        heights = (
            part.heightForWidth(self.width())
            if part.hasHeightForWidth()
            else part.sizeHint().height()
            for part in (self._content, self._footer)
        )
        self.prefer_size(self.width(), sum(heights) + 3 * _GAP)


class Question(FormDialog):
    """The last choice is the default one. Escape chooses nothing."""

    def __init__(self, parent: QWidget, title: str, text: str, choices: Choices) -> None:
        super().__init__(parent, title)
        self.buttons: dict[str, QPushButton] = {}
        for name, then in choices.items():
            make = self.main_button if name == list(choices)[-1] else button
            self.buttons[name] = make(name, partial(self._choose, then))
        words = (label(title, "heading", wrap=True), label(text, "muted", wrap=True))
        self.arrange([vbox(*words, spacing=6)], hbox(..., *self.buttons.values()))
        self.buttons[list(choices)[-1]].setFocus()

    def _choose(self, then: Callable[[], object] | None) -> None:
        self.accept()
        if then:
            then()


class TextPrompt(Dialog):
    """A dialog for editing long text. `keep` is called only if the text was changed."""

    def __init__(
        self, parent: QWidget, title: str, hint: str, text: str, keep: Callable[[str], object]
    ) -> None:
        super().__init__(parent, title)
        self._keep = keep
        self.text = named(QPlainTextEdit(text, tabChangesFocus=True), title)
        self.save = self.main_button("Save", self._save)
        self.save.setShortcut("Ctrl+Return")
        self.save.setEnabled(False)
        self.text.modificationChanged.connect(self.save.setEnabled)
        words = vbox(label(title, "heading", wrap=True), label(hint, "muted", wrap=True), spacing=4)
        buttons = hbox(..., button("Close", self.reject), self.save)
        self.setLayout(vbox(words, self.text, buttons, spacing=14, margins=(22, 20)))

    def _save(self) -> None:
        self.accept()
        # `toPlainText` would turn a no-break space into a plain one.
        self._keep(self.text.document().toRawText().replace("\u2029", "\n"))
