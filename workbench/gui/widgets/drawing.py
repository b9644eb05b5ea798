"""Widgets that draw themselves at any size, on the screen or into a PNG or SVG file."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from PySide6.QtCore import QBuffer, QEvent, QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QFont, QFontMetrics, QHelpEvent, QImage, QPainter, QPaintEvent
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QToolTip, QWidget

from workbench.gui.theme import colour
from workbench.gui.widgets.builders import tooltip
from workbench.gui.widgets.event_guard import guarded

# A saved chart has this width, or as much more as its names need.
SAVED_WIDTH, WIDEST_NAME = 760, 1200
PICTURE_MARGIN, HEADING_HEIGHT = 20, 24
PNG_SCALE = 2
# XML cannot hold most of these, and the rest would break a line.
_CONTROLS = re.compile("[\x00-\x1f\u2028\u2029\ufffe\uffff]")


def one_line(text: str) -> str:
    return _CONTROLS.sub(" ", text[:300])


def fitted(metrics: QFontMetrics, name: str, room: float) -> str:
    """Shorten a name in its middle, because similar names tend to differ at either end."""
    return metrics.elidedText(one_line(name), Qt.TextElideMode.ElideMiddle, int(room))


def widest(metrics: QFontMetrics, texts: Iterable[str]) -> int:
    widths = (metrics.horizontalAdvance(one_line(text)) + 1 for text in texts)
    return min(max(widths, default=0), WIDEST_NAME)


@dataclass(frozen=True)
class Label:
    """Text, and the area that it fills."""

    text: str
    area: QRectF
    tone: str = "muted"
    # Whether it is turned to read upwards.
    is_upright: bool = False

    def paint(self, painter: QPainter) -> None:
        ascent = painter.fontMetrics().ascent()
        painter.save()
        painter.setPen(colour(self.tone))
        painter.translate(self.area.bottomLeft() if self.is_upright else self.area.topLeft())
        painter.rotate(-90 * self.is_upright)
        painter.drawText(QPointF(0, ascent), self.text)
        painter.restore()


class Drawing(QWidget):
    """One that has an accessible name is a chart, which the user can save under that title."""

    def __init__(self, name: str = "") -> None:
        super().__init__()
        self.setAccessibleName(name)
        # What explains its colours or its scale. In a file, it goes under the chart.
        self.legend: Drawing | None = None

    def draw(self, painter: QPainter, size: QSize) -> None:
        raise NotImplementedError

    def saved_size(self) -> QSize:
        """Return a size at which no label is shortened."""
        raise NotImplementedError

    def tip_at(self, point: QPointF) -> str:
        """Return the whole of the text at a point, for a tooltip."""
        return ""

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            QToolTip.showText(event.globalPos(), tooltip(self.tip_at(QPointF(event.pos()))), self)
            return True
        return super().event(event)

    def font_of(self, pixels: int) -> QFont:
        font = QFont(self.font())
        font.setPixelSize(pixels)
        return font

    @guarded
    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self.draw(painter, self.size())


def charts_in(widget: QWidget) -> list[Drawing]:
    """Find the charts that are shown, from the top down."""
    shown = [d for d in widget.findChildren(Drawing) if d.isVisible() and d.accessibleName()]
    return sorted(shown, key=lambda chart: chart.mapTo(widget, QPointF()).y())


def png_of(image: QImage) -> bytes:
    """Compress an image. This is slow, and any thread may call it."""
    image.save(file := QBuffer(), "PNG")  # type: ignore[call-overload]
    return bytes(file.data().data())


class Picture:
    """A chart between its headings and its legend. Use it on the GUI thread only."""

    def __init__(self, chart: Drawing, caption: str) -> None:
        self._chart, title = chart, chart.font_of(15)
        title.setWeight(QFont.Weight.DemiBold)
        headings = (chart.accessibleName(), title, "text"), (caption, chart.font_of(12), "muted")
        self._headings = [heading for heading in headings if heading[0]]
        self._parts: dict[Drawing, QSize] = {}
        part: Drawing | None = chart
        while part and (part is chart or part.isVisible()):
            self._parts[part], part = part.saved_size(), part.legend
        widths = [widest(QFontMetrics(font), [text]) for text, font, _ in self._headings]
        self._width = max(*widths, *(size.width() for size in self._parts.values()))
        height = HEADING_HEIGHT * len(widths) + sum(s.height() + 8 for s in self._parts.values())
        self._size = QSize(self._width + 2 * PICTURE_MARGIN, height + 2 * PICTURE_MARGIN)

    def image(self) -> QImage:
        image = QImage(self._size * PNG_SCALE, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(PNG_SCALE)
        with QPainter(image) as painter:
            self._paint(painter)
        return image

    def svg(self) -> bytes:
        svg, file = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11), QBuffer()
        svg.setOutputDevice(file)
        svg.setResolution(96)
        svg.setSize(self._size)
        svg.setViewBox(QRect(0, 0, *self._size.toTuple()))
        svg.setTitle(one_line(self._chart.accessibleName()))
        svg.setDescription(one_line(self._headings[-1][0]))
        with QPainter(svg) as painter:
            self._paint(painter)
        # Qt names one font, which the reader may not have.
        return re.sub(rb'( font-family="[^"]+)', rb"\1, sans-serif", file.data().data())

    def _paint(self, painter: QPainter) -> None:
        painter.fillRect(QRect(0, 0, *self._size.toTuple()), colour("surface"))
        painter.translate(PICTURE_MARGIN, PICTURE_MARGIN)
        for text, font, tone in self._headings:
            painter.setFont(font)
            Label(fitted(painter.fontMetrics(), text, self._width), QRectF(), tone).paint(painter)
            painter.translate(0, HEADING_HEIGHT)
        for part, size in self._parts.items():
            painter.translate(0, 8)
            painter.save()
            part.draw(painter, QSize(self._width, size.height()))
            painter.restore()
            painter.translate(0, size.height())
