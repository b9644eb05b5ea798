"""Small tables of statistics. They are painted, since a QLabel per cell is far slower to make."""

from collections.abc import Sequence
from itertools import zip_longest

from PySide6.QtCore import QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QFont, QPainter, QPaintEvent

from workbench.gui.theme import colour, icon_pixmap
from workbench.gui.widgets.constants import LEFT, RIGHT
from workbench.gui.widgets.drawing import Drawing, one_line, widest
from workbench.gui.widgets.event_guard import guarded
from workbench.wording import figure

COLUMN_GAP = 14
# However long the figures are, the names keep this share of the width.
NAMES_KEEP = 0.28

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
        self.line_height = 20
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
        self._paint_lines(painter, size.width(), 0, size.height())

    @guarded
    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._paint_lines(painter, self.width(), event.rect().top(), event.rect().bottom())

    def _paint_lines(self, painter: QPainter, width: int, top: int, bottom: int) -> None:
        height = self.line_height
        for place in range(len(self._texts))[top // height : bottom // height + 1]:
            self.paint_line(painter, place, QRectF(0, place * height, width, height))


class FigureTable(PaintedLines):
    def __init__(self) -> None:
        super().__init__()
        self.lines: Sequence[Sequence[str]] = ()
        self._keys: dict[int, LegendKey] = {}
        self._widths: list[int] = []
        self._roomy_width = 0

    def show_lines(self, lines: Sequence[Sequence[str]], keys: Sequence[LegendKey] = ()) -> None:
        """Each line is a name and its figures. A line with no name is a heading. The named lines
        take the `keys` in turn, which makes a legend of them."""
        self.lines, metrics = lines, self.fontMetrics()
        named = (place for place, line in enumerate(lines) if line[0])
        self._keys = dict(zip(named, keys, strict=False))
        columns = list(zip_longest(*lines, fillvalue=""))[1:]
        self._widths = [max(map(metrics.horizontalAdvance, texts)) + 2 for texts in columns]
        # In a wide panel the figures stay near their names.
        names = widest(metrics, (line[0] for line in lines))
        self._roomy_width = max(
            360, names + sum(self._widths) + 3 * COLUMN_GAP * (len(columns) + 1)
        )
        self.show_texts(["  ".join(filter(None, line)) for line in lines])

    def saved_size(self) -> QSize:
        return QSize(self._roomy_width, self.height())

    def paint_line(self, painter: QPainter, place: int, line: QRectF) -> None:
        (name, *figures), font = self.lines[place], self.font()
        line.setWidth(min(line.width(), self._roomy_width))
        if not name:
            font.setPixelSize(12)
            font.setWeight(QFont.Weight.DemiBold)
        painter.setFont(font)
        if key := self._keys.get(place):
            # Twice the size, so that it is sharp in a saved picture too.
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawPixmap(QRect(0, int(line.center().y()) - 6, 12, 12), icon_pixmap(*key, 24))
            line.setLeft(18)
        # Short of room, the gaps narrow first, then the figures.
        room, wanted = line.right() * (1 - NAMES_KEEP), sum(self._widths) or 1
        gap = min(max((room - wanted) / max(len(self._widths), 1), 4), COLUMN_GAP)
        squeeze, name_end = min(1, room / wanted), line.right()
        painter.setPen(colour("text" if name else "muted"))
        for text, width in reversed(list(zip(figures, self._widths, strict=False))):
            shown = elided(painter, text, width * squeeze + gap - 2)
            painter.drawText(line, RIGHT, shown)
            name_end = line.right() - painter.fontMetrics().horizontalAdvance(shown) - 6
            line.setRight(line.right() - width * squeeze - gap)
        painter.setPen(colour("muted"))
        line.setRight(name_end)
        painter.drawText(line, LEFT, elided(painter, name, line.width()))
