"""Horizontal bar charts with a label and a figure for each bar."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QPoint, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QScrollArea, QWidget

from workbench.gui.theme import colour, faded
from workbench.gui.widgets.builders import vbox
from workbench.gui.widgets.charts import CLASS_TONES, FALLS, RISES
from workbench.gui.widgets.constants import CHOOSE_KEYS, LEFT, RIGHT
from workbench.gui.widgets.drawing import SAVED_WIDTH, fitted, widest
from workbench.gui.widgets.event_guard import guarded
from workbench.gui.widgets.figure_table import (
    FigureTable,
    PaintedLines,
    rough_percent,
    swatches,
)
from workbench.table.arrays import Ints
from workbench.wording import counted

TEXT_HEIGHT, BAR_HEIGHT, SPACING = 18, 7, 5
# Even one row in a million stays visible.
THINNEST = 2

_MOVES = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1, Qt.Key.Key_PageUp: -10, Qt.Key.Key_PageDown: 10}


@dataclass(frozen=True)
class Bar:
    name: str
    figure: str
    # The bar's stacked segments, each a length and a theme colour.
    pieces: Sequence[tuple[float, str]] = ()
    key: Hashable = None
    # The length that it had before, drawn above it.
    was: float | None = None
    # A heat strip to draw in place of segments: the share of gaps in each stretch of rows.
    strip: Sequence[float] = ()

    @classmethod
    def of_change(cls, name: str, was: float, now: float) -> Bar:
        """Make a bar for a share, before and after a change."""
        return cls(name, f"{rough_percent(was)} → {rough_percent(now)}", [(now, "accent")], was=was)

    @classmethod
    def of_sign(cls, name: str, value: float) -> Bar:
        """Make a bar that is coloured by its sign, for a correlation or a loading."""
        return cls(name, f"{value:+.2f}", [(abs(value), RISES if value > 0 else FALLS)])


class BarList(PaintedLines):
    # This carries the key of a bar that was clicked, or chosen with Enter or Space.
    chosen = Signal(object)

    def __init__(self, name: str, can_choose: bool = False) -> None:
        super().__init__(name)
        self.bars: Sequence[Bar] = ()
        self._can_choose, self._longest = can_choose, 1.0
        self._active: Hashable = None
        self._current = 0
        self._pointed_at: int | None = None
        if can_choose:
            self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            self.setCursor(Qt.CursorShape.PointingHandCursor)
            self.setMouseTracking(True)

    def show_bars(self, bars: Sequence[Bar], longest: float = 0, active: Hashable = None) -> None:
        """`longest` is the length that fills the width. By default it is the longest bar's."""
        self.bars, self._active = bars, active
        lengths = (max(sum(length for length, _ in bar.pieces), bar.was or 0) for bar in bars)
        self._longest = longest or max(lengths, default=0) or 1
        self._current = min(self._current, max(0, len(bars) - 1))
        has_bars = any(bar.pieces or bar.strip for bar in bars)
        self.line_height = TEXT_HEIGHT + BAR_HEIGHT * has_bars + SPACING
        self.show_texts([f"{bar.name}: {bar.figure}" for bar in bars])

    def saved_size(self) -> QSize:
        return QSize(max(SAVED_WIDTH, widest(self.fontMetrics(), self._texts) + 20), self.height())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        can_choose = self._can_choose and event.button() == Qt.MouseButton.LeftButton
        if can_choose and (place := self.line_at(event.position().y())) is not None:
            self._current = place
            self.chosen.emit(self.bars[place].key)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointed_at = self.line_at(event.position().y()) if self._can_choose else None
        self.update()

    def leaveEvent(self, event: QEvent) -> None:
        self._pointed_at = None
        self.update()

    @guarded
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.bars and event.key() in _MOVES:
            place = self._current + _MOVES[Qt.Key(event.key())]
            self._current = min(max(place, 0), len(self.bars) - 1)
            self._scroll_to_current()
            self.update()
        elif self.bars and event.key() in CHOOSE_KEYS:
            self.chosen.emit(self.bars[self._current].key)
        else:
            super().keyPressEvent(event)

    def paint_line(self, painter: QPainter, place: int, line: QRectF) -> None:
        bar, font = self.bars[place], self.font()
        words = QRectF(0, line.top(), line.width(), TEXT_HEIGHT)
        is_active = self._active is not None and bar.key == self._active
        has_focus = self.hasFocus() and place == self._current
        font.setPixelSize(12)
        font.setBold(is_active)
        painter.setFont(font)
        painter.setPen(colour("muted"))
        painter.drawText(words, RIGHT, bar.figure)
        room = line.width() - painter.fontMetrics().horizontalAdvance(bar.figure) - 10
        font.setUnderline(has_focus)
        painter.setFont(font)
        stands_out = is_active or has_focus or place == self._pointed_at
        painter.setPen(colour("accent" if stands_out else "text"))
        painter.drawText(words, LEFT, fitted(painter.fontMetrics(), bar.name, room))
        if bar.pieces or bar.strip:
            self._paint_bar(painter, QRectF(0, words.bottom(), line.width(), BAR_HEIGHT), bar)

    def _paint_bar(self, painter: QPainter, track: QRectF, bar: Bar) -> None:
        def fill(start: float, share: float, tone: str, opacity: float = 0.9) -> None:
            if share > 0:
                width = max(track.width() * share, THINNEST)
                left = min(track.width() * start, max(track.width() - width, 0))
                painter.fillRect(
                    QRectF(left, track.top(), width, track.height()), faded(tone, opacity)
                )

        fill(0, 1, "hover", 1)
        for place, shade in enumerate(bar.strip):
            part = 1 / len(bar.strip)
            fill(place * part, part * (shade > 0), "gap", 0.25 + 0.75 * shade**0.5)
        if bar.was is not None:
            track.setHeight(3)
            fill(0, bar.was / self._longest, "faint")
            track = QRectF(0, track.bottom(), track.width(), BAR_HEIGHT - 3)
        start = 0.0
        for length, tone in bar.pieces:
            fill(start, length / self._longest, tone)
            start += length / self._longest

    def _scroll_to_current(self) -> None:
        around = self.parentWidget()
        while around and not isinstance(around, QScrollArea):
            around = around.parentWidget()
        if isinstance(around, QScrollArea) and (page := around.widget()):
            middle = self.mapTo(page, QPoint(0, int((self._current + 0.5) * self.line_height)))
            around.ensureVisible(0, middle.y(), 0, self.line_height)


class ShareBars(QWidget):
    """It shows a stacked bar per part, above a table of the classes' shares."""

    def __init__(self) -> None:
        super().__init__()
        self.parts, self.figures = BarList("The rows in each part"), FigureTable()
        self.parts.legend = self.figures
        self.setLayout(vbox(self.parts, self.figures, spacing=2))

    def show_parts(self, kinds: list[str], parts: Mapping[str, Ints]) -> None:
        """`parts` gives each part's number of rows of each kind."""
        self.parts.show_bars([share_bar(name, counts, kinds) for name, counts in parts.items()])
        lines = [
            (kind, *(f"{counts[n] / max(1, counts.sum()):.1%}" for counts in parts.values()))
            for n, kind in enumerate(kinds)
        ]
        self.figures.show_lines([("", *parts), *lines] if lines else [], swatches(*CLASS_TONES))


def share_bar(name: str, counts: Ints, kinds: list[str]) -> Bar:
    pieces = zip(counts.tolist(), CLASS_TONES if kinds else ["accent"], strict=False)
    return Bar(name, counted(int(counts.sum()), "row"), list(pieces))
