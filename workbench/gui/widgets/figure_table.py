"""Small tables of statistics. They are painted, since a QLabel per cell is far slower to make."""

from collections.abc import Sequence
from itertools import zip_longest

from PySide6.QtCore import QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QFont, QPainter, QPaintEvent, QResizeEvent

from workbench.gui.theme import colour, icon_pixmap
from workbench.gui.widgets.constants import LEFT, RIGHT
from workbench.gui.widgets.drawing import Drawing, fitted, one_line, widest
from workbench.gui.widgets.event_guard import guarded
from workbench.wording import figure

COLUMN_GAP = 12
KEY_WIDTH, LINE_HEIGHT, STACKED_HEIGHT = 18, 20, 37
# In a wide panel, the figures stay this near to the names.
USUAL_WIDTH = 360
# Names are shortened to this width before they take a line of their own.
NAMES_KEEP = 110

# A legend key is the icon and the theme colour that a series has in a plot.
LegendKey = tuple[str, str]


def rough_percent(share: float) -> str:
    """Round to a whole percent, but never show 0% for some or 100% for nearly all."""
    if 0 < share < 0.005 or 0.995 <= share < 1 - 1e-12:
        return "<1%" if share < 0.5 else ">99%"
    return f"{share:.0%}"


def tidy_figure(number: float, digits: int = 6) -> str:
    """Format a number without floating-point noise, so that a mean of 1e-17 shows as 0."""
    return figure(number if abs(number) >= 1000 else float(f"{round(number, 12):.{digits}g}"))


def swatches(*tones: str) -> list[LegendKey]:
    return [("square-rounded", tone) for tone in tones]


def elided(painter: QPainter, text: str, room: float) -> str:
    return painter.fontMetrics().elidedText(one_line(text), Qt.TextElideMode.ElideRight, int(room))


class PaintedLines(Drawing):
    """It paints lines of equal height, each with a tooltip, and hides itself when it has none."""

    def __init__(self, name: str = "") -> None:
        super().__init__(name)
        self.line_height = LINE_HEIGHT
        self._texts: Sequence[str] = ()

    def paint_line(self, painter: QPainter, place: int, line: QRectF) -> None:
        raise NotImplementedError

    def show_texts(self, texts: Sequence[str]) -> None:
        self._texts = texts
        self.setFixedHeight(self.line_height * len(texts))
        self.setAccessibleDescription("; ".join(texts))
        self.setVisible(bool(texts))
        self.update()

    def line_at(self, y: float) -> int | None:
        place = int(y // self.line_height)
        return place if 0 <= place < len(self._texts) else None

    def tip_at(self, point: QPointF) -> str:
        return "" if (place := self.line_at(point.y())) is None else self._texts[place]

    def draw(self, painter: QPainter, size: QSize) -> None:
        height = size.height() // max(1, len(self._texts))
        for place in range(len(self._texts)):
            self.paint_line(painter, place, QRectF(0, place * height, size.width(), height))

    @guarded
    def paintEvent(self, event: QPaintEvent) -> None:
        height, area = self.line_height, event.rect()
        first, last = area.top() // height, area.bottom() // height
        with QPainter(self) as painter:
            for place in range(len(self._texts))[first : last + 1]:
                self.paint_line(painter, place, QRectF(0, place * height, self.width(), height))


class FigureTable(PaintedLines):
    """Where names and figures cannot share a line, each name goes above its figures."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: Sequence[Sequence[str]] = ()
        self._keys: dict[int, LegendKey] = {}
        self._widths: list[int] = []
        self._needed_width = 0

    def show_lines(self, lines: Sequence[Sequence[str]], keys: Sequence[LegendKey] = ()) -> None:
        """Each line is a name and its figures. A line with no name is a heading. The named lines
        take the `keys` in turn, which makes a legend of them."""
        self.lines, metrics = lines, self.fontMetrics()
        named = (place for place, line in enumerate(lines) if line[0])
        self._keys = dict(zip(named, keys, strict=False))
        columns = list(zip_longest(*lines, fillvalue=""))[1:]
        self._widths = [widest(metrics, texts) + COLUMN_GAP for texts in columns]
        names = widest(metrics, (line[0] for line in lines)) + KEY_WIDTH * bool(keys)
        self._needed_width = names + sum(self._widths)
        self._fit()

    def saved_size(self) -> QSize:
        return QSize(self._needed_width, LINE_HEIGHT * len(self.lines))

    @guarded
    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.lines and event.size().width() != event.oldSize().width():
            self._fit()

    def paint_line(self, painter: QPainter, place: int, line: QRectF) -> None:
        (name, *figures), font = self.lines[place], self.font()
        line.setWidth(min(line.width(), max(USUAL_WIDTH, self._needed_width)))
        words = QRectF(0, line.top(), line.width(), LINE_HEIGHT)
        if line.height() == LINE_HEIGHT:
            words.setWidth(line.width() - sum(self._widths[-len(figures) :]) * bool(figures))
        line.setTop(line.bottom() - LINE_HEIGHT)
        if key := self._keys.get(place):
            # Twice the size, so that it is sharp in a saved picture too.
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawPixmap(QRect(0, int(words.top()) + 4, 12, 12), icon_pixmap(*key, 24))
            words.setLeft(KEY_WIDTH)
        painter.setFont(font)
        painter.setPen(colour("muted"))
        painter.drawText(words, LEFT, fitted(painter.fontMetrics(), name, words.width()))
        # A number that is cut short misleads, so figures shrink to fit.
        scale = min(1, line.width() / (sum(self._widths) or 1))
        font.setPixelSize(max(1, int((font.pixelSize() if name else 12) * scale)))
        font.setWeight(QFont.Weight.Normal if name else QFont.Weight.DemiBold)
        painter.setFont(font)
        painter.setPen(colour("text" if name else "muted"))
        for text, width in reversed(list(zip(figures, self._widths, strict=False))):
            painter.drawText(line, RIGHT, one_line(text))
            line.setRight(line.right() - width * scale)

    def _fit(self) -> None:
        least = min(self._needed_width, NAMES_KEEP + sum(self._widths))
        is_stacked = bool(self._widths) and least > self.width()
        self.line_height = STACKED_HEIGHT if is_stacked else LINE_HEIGHT
        self.show_texts(["  ".join(filter(None, line)) for line in self.lines])
