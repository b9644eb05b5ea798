"""Painting pyqtgraph's items into a file, as shapes that are measured in pixels.

Their own painting is in the data's units. Qt's SVG would round those to six digits, and many
readers of SVG would scale each line's width by them.
"""

from typing import Any

import pyqtgraph as pg
from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QGuiApplication, QPainter, QPen, QTransform


def paint_item(painter: QPainter, item: Any, to_pixels: QTransform, area: QRectF) -> None:
    """Handles that are there to be dragged, such as a range's ends, are left out."""
    if isinstance(item, pg.ScatterPlotItem):
        _take_style(painter, item.opts["pen"], item.opts["brush"])
        size = item.opts["size"]
        symbol = QTransform.fromScale(size, size).map(Symbols[item.opts["symbol"]])
        for x, y in zip(*item.getData(), strict=True):
            if area.contains(centre := to_pixels.map(QPointF(x, y))):
                painter.drawPath(symbol.translated(centre))
    elif isinstance(item, pg.BarGraphItem):
        _take_style(painter, item.opts["pen"], item.opts["brush"])
        painter.drawPath(to_pixels.map(item.shape()))
    elif isinstance(item, pg.PlotCurveItem):
        _take_style(painter, item.opts["pen"])
        painter.drawPath(to_pixels.map(item.getPath()))
    elif isinstance(item, pg.InfiniteLine):
        _take_style(painter, item.pen)
        x = to_pixels.map(QPointF(item.value(), 0)).x()
        painter.drawLine(QLineF(x, area.top(), x, area.bottom()))
    elif isinstance(item, pg.ImageItem):
        item.render()
        covered = to_pixels.mapRect(item.mapRectToParent(item.boundingRect()))
        painter.drawImage(covered, item.qimage.flipped(Qt.Orientation.Vertical))


def _take_style(painter: QPainter, pen: QPen, brush: Any = None) -> None:
    line = QPen(pen)
    line.setCosmetic(False)
    line.setWidthF(pen.widthF() / screen_ratio())
    painter.setPen(line)
    painter.setBrush(pg.mkBrush(brush))


def screen_ratio() -> float:
    """A plot's pens are cosmetic, and Qt measures those in the screen's own pixels."""
    return max(screen.devicePixelRatio() for screen in QGuiApplication.screens())
