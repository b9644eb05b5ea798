"""A heat map of correlations, with each feature's name and each pair's value."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Signal
from PySide6.QtGui import QColor, QFontMetrics, QImage, QMouseEvent, QPainter
from PySide6.QtWidgets import QSizePolicy

from workbench.gui.theme import colour
from workbench.gui.widgets.charts import FALLS, RISES
from workbench.gui.widgets.drawing import Drawing, Label, fitted, widest
from workbench.gui.widgets.event_guard import guarded
from workbench.table.arrays import Floats, Ints

# The sides of squares, in pixels: the least that holds a value, and the usual ones in a file.
VALUE_SIDE, SAVED_SIDE, LARGEST_SIDE = 25, 40, 72
SAVED_MAP_SIDE = 2000
MAX_SQUARES = 400
NAMES_SHARE, GAP, NOTE_HEIGHT = 0.34, 5, 18
# The window's bars and the panel's own lines take about this much of its height.
AROUND = 270
# Short of the full colour, so that text can be read on it in both themes.
DEEPEST = 0.6


@dataclass(frozen=True)
class _Grid:
    """Where the squares lie, and which features they stand for."""

    features: Ints
    corner: QPointF
    side: float

    @property
    def area(self) -> QRectF:
        return QRectF(self.corner, self.corner + QPointF(1, 1) * self.side * len(self.features))

    def square(self, row: int, column: int) -> QRectF:
        return QRectF(0, 0, self.side, self.side).translated(
            self.corner + QPointF(column, row) * self.side
        )


class HeatMap(Drawing):
    """Unless it is to show all, it shows as many of the most correlated features as have room."""

    # This carries the names and the correlation of the square that was clicked, as text.
    pair_chosen = Signal(object)

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._matrix: Floats = np.ones((1, 1))
        self._names: Sequence[str] = [""]
        self._strongest_first: Ints = np.zeros(1, int)
        self._shows_all, self._name_width = False, 0
        policy = QSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def show_matrix(self, matrix: Floats, names: Sequence[str], shows_all: bool) -> None:
        self._matrix, self._names, self._shows_all = np.nan_to_num(matrix), names, shows_all
        strength = np.abs(self._matrix)
        np.fill_diagonal(strength, 0)
        self._strongest_first = np.argsort(-strength.max(axis=0), kind="stable")
        self._name_width = widest(QFontMetrics(self.font_of(11)), names) + GAP
        self.updateGeometry()
        self.update()

    def heightForWidth(self, width: int) -> int:
        return round(self._grid_within(width).area.bottom()) + NOTE_HEIGHT

    @property
    def grid(self) -> _Grid:
        return self._grid_within(self.width())

    def saved_size(self) -> QSize:
        area = self._saved_grid().area
        return QSize(max(round(area.right()), 260), round(area.bottom()) + NOTE_HEIGHT)

    def draw(self, painter: QPainter, size: QSize) -> None:
        grid = self.grid if painter.device() is self else self._saved_grid()
        self._paint_squares(painter, grid)
        painter.setFont(self.font_of(11))
        for label in self.labels(grid):
            label.paint(painter)

    def labels(self, grid: _Grid) -> Iterator[Label]:
        metrics, count = QFontMetrics(self.font_of(11)), len(grid.features)
        height, edge = metrics.height(), grid.corner.x() - GAP
        every = int(np.ceil((height - 2) / grid.side))
        for place in range(every // 2, count - every // 2, every):
            name = fitted(metrics, self._names[grid.features[place]], edge)
            width = metrics.horizontalAdvance(name)
            start = grid.square(place, place).center().y() - height / 2
            yield Label(name, QRectF(edge - width, start, width, height))
            yield Label(name, QRectF(start, edge - width, height, width), is_upright=True)
        for row, column in np.ndindex((count, count) if grid.side >= VALUE_SIDE else (0, 0)):
            text = self._value(*grid.features[[row, column]])
            if grid.side < SAVED_SIDE:
                text = text.replace("0.", ".").replace("1.00", "1")
            area = QRectF(0, 0, metrics.horizontalAdvance(text), height)
            area.moveCenter(grid.square(row, column).center())
            yield Label(text, area, "text")
        note = f"The {count} most correlated of {len(self._names):,} features"
        if count < len(self._names) or every > 1:
            note = f"One feature in {every} is named" if every > 1 else note
            top = grid.area.bottom() + NOTE_HEIGHT - height
            yield Label(note, QRectF(0, top, metrics.horizontalAdvance(note), height))

    def tip_at(self, point: QPointF) -> str:
        """Name the pair at a square, or the feature at a name."""
        grid = self.grid
        column, row = (int(far // grid.side) for far in (point - grid.corner).toTuple())
        if max(row, column) >= len(grid.features):
            return ""
        pair = [grid.features[place] for place in (row, column) if place >= 0]
        names = " and ".join(self._names[feature] for feature in pair)
        return f"{names}: {self._value(*pair)}" if len(pair) == 2 else names

    @guarded
    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.grid.area.contains(event.position()):
            self.pair_chosen.emit(self.tip_at(event.position()))

    def _value(self, one: int, other: int) -> str:
        """A feature that never varies has no correlation, even with itself."""
        is_defined = self._matrix[one, one] and self._matrix[other, other]
        return f"{self._matrix[one, other]:z.2f}" if is_defined else "n/a"

    def _grid_within(self, width: int) -> _Grid:
        room = max(min(width, self.window().height() - AROUND), 150)
        names = min(self._name_width, int(room * NAMES_SHARE))
        most = None if self._shows_all else (room - names) // VALUE_SIDE
        features = np.sort(self._strongest_first[:most])
        side = min((room - names) / len(features), LARGEST_SIDE)
        return _Grid(features, QPointF(names, names), side)

    def _saved_grid(self) -> _Grid:
        """A file has the features that are on the screen, with room for their whole names."""
        features, names = self.grid.features, self._name_width
        side = min(max(self.grid.side, SAVED_SIDE), SAVED_MAP_SIDE / len(features))
        return _Grid(features, QPointF(names, names), side)

    def _paint_squares(self, painter: QPainter, grid: _Grid) -> None:
        drawn = grid.features[:: -(-len(grid.features) // MAX_SQUARES)]
        values = self._matrix[np.ix_(drawn, drawn)][..., None]
        none, rises, falls = (np.array(colour(t).getRgb()) for t in ("hover", RISES, FALLS))
        shades = none + (np.where(values > 0, rises, falls) - none) * np.abs(values) * DEEPEST
        pixels = shades.astype(np.uint8)
        if grid.side < VALUE_SIDE:
            image = QImage(pixels.data, len(drawn), len(drawn), QImage.Format.Format_RGBA8888)
            # Scaled beforehand, or a reader of SVG would blur the squares.
            painter.drawImage(grid.area, image.scaled(grid.area.size().toSize()))
            return
        for row, column in np.ndindex(len(drawn), len(drawn)):
            square = grid.square(row, column).adjusted(0, 0, -1, -1)
            painter.fillRect(square, QColor(*pixels[row, column].tolist()))
