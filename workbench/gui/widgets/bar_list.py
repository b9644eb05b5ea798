"""Named bars, one on each line."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QRectF, Qt, Signal
from PySide6.QtGui import QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip, QWidget

from workbench.gui.theme import colour, faded
from workbench.gui.widgets.overrides import guarded
from workbench.gui.widgets.plain import tooltip

LINE_HEIGHT = 22

_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


@dataclass(frozen=True)
class Bar:
    key: Hashable
    name: str
    figure: str
    # From 0 to 1.
    length: float = 0
    tone: str = "accent"
    # The length that it had before, drawn thin beneath it.
    was: float | None = None
    # In place of a bar, a strip whose parts are shaded from 0 to 1.
    strip: Sequence[float] = ()


class BarList(QWidget):
    # A bar was clicked, or Enter or Space was pressed on it: its key.
    chosen = Signal(object)

    def __init__(self, name: str, can_choose: bool = True) -> None:
        super().__init__()
        self.bars: Sequence[Bar] = ()
        self._active: Hashable = None
        self._current = 0
        self.setAccessibleName(name)
        if can_choose:
            self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            self.setCursor(Qt.CursorShape.PointingHandCursor)

    def show_bars(self, bars: Sequence[Bar], active: Hashable = None) -> None:
        self.bars, self._active = bars, active
        self._current = min(self._current, max(0, len(bars) - 1))
        self.setFixedHeight(LINE_HEIGHT * len(bars))
        self.setAccessibleDescription("; ".join(f"{bar.name}: {bar.figure}" for bar in bars))
        self.update()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (bar := self._at(event.pos().y())):
            QToolTip.showText(event.globalPos(), tooltip(f"{bar.name}: {bar.figure}"), self)
            return True
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if bar := self._at(event.position().y()):
            self.chosen.emit(bar.key)

    @guarded
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.bars and event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self._current += 1 if event.key() == Qt.Key.Key_Down else -1
            self._current %= len(self.bars)
            self.update()
        elif self.bars and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self.chosen.emit(self.bars[self._current].key)
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        font = self.font()
        font.setPixelSize(12)
        with QPainter(self) as painter:
            painter.setFont(font)
            metrics, inner = painter.fontMetrics(), self.width() - 8
            figures = max((metrics.horizontalAdvance(bar.figure) for bar in self.bars), default=0)
            names = max((metrics.horizontalAdvance(bar.name) for bar in self.bars), default=0)
            room = 56 if any(bar.length or bar.strip for bar in self.bars) else 6
            names = min(names + 2, inner - figures - room)
            for place, bar in enumerate(self.bars):
                line = QRectF(4, place * LINE_HEIGHT, inner, LINE_HEIGHT)
                if not line.intersects(QRectF(event.rect())):
                    continue
                is_active = self._active is not None and bar.key == self._active
                has_focus = self.hasFocus() and place == self._current
                painter.setPen(colour("accent") if has_focus else Qt.PenStyle.NoPen)
                painter.setBrush(colour("accent_soft") if is_active else Qt.BrushStyle.NoBrush)
                painter.drawRoundedRect(line.adjusted(-4, 0, 3, -1), 4, 4)
                painter.setPen(colour("text"))
                name = bar.name.replace("\n", " ")
                name = metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, names)
                painter.drawText(line, _LEFT, name)
                painter.setPen(colour("muted"))
                painter.drawText(line, _RIGHT, bar.figure)
                _paint_bar(painter, line.adjusted(names + 6, 6, -figures - 8, -6), bar)

    def _at(self, y: float) -> Bar | None:
        place = int(y // LINE_HEIGHT)
        return self.bars[place] if 0 <= place < len(self.bars) else None


def _paint_bar(painter: QPainter, room: QRectF, bar: Bar) -> None:
    def fill(length: float, top: float, height: float, tone: str) -> None:
        width = max(room.width() * length, 1.5 * (length > 0))
        painter.fillRect(QRectF(room.left(), top, width, height), faded(tone, 0.8))

    if bar.strip:
        painter.fillRect(room, colour("hover"))
        width = room.width() / len(bar.strip)
        for place, shade in enumerate(bar.strip):
            if shade:
                part = QRectF(room.left() + place * width, room.top(), max(width, 1), room.height())
                # One gap among a million rows still shows.
                painter.fillRect(part, faded(bar.tone, 0.2 + 0.8 * shade**0.5))
    elif bar.was is None:
        fill(bar.length, room.top(), room.height(), bar.tone)
    else:
        fill(bar.was, room.top() - 1, 4, "faint")
        fill(bar.length, room.top() + 4, room.height() - 3, bar.tone)
