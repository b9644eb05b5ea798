"""Painting cells."""

from PySide6.QtCore import QItemSelectionRange, QRect, Qt
from PySide6.QtGui import QFont, QPainter, QPaintEvent, QPen, QRegion
from PySide6.QtWidgets import QTableView

from workbench.gui.grid.model import SheetModel
from workbench.gui.state.problems import KIND_ICONS, POSSIBLE, mark_kind
from workbench.gui.state.sheet import CellLook
from workbench.gui.theme import colour, faded, icon_pixmap
from workbench.gui.widgets.constants import LEFT, RIGHT
from workbench.gui.widgets.event_guard import guarded

PADDING = 8
MARK_SIZE = 13

_ELIDE = Qt.TextElideMode.ElideRight


class PaintedCells(QTableView):
    """It paints all cells in one call. With a delegate, Qt enters Python four times per cell."""

    sheet_model: SheetModel

    def selected_blocks(self) -> list[QItemSelectionRange]:
        selection = self.selectionModel().selection()
        return [selection.at(number) for number in range(selection.count())]

    @guarded
    def paintEvent(self, event: QPaintEvent) -> None:
        area, model = event.rect(), self.sheet_model
        rows = _span(self.rowAt(area.top()), self.rowAt(area.bottom()), model.rowCount())
        columns = _span(
            self.columnAt(area.left()), self.columnAt(area.right()), model.columnCount()
        )
        if not rows or not columns:
            return
        with QPainter(self.viewport()) as painter:
            for column in columns:
                self._paint_column(painter, column, rows)
            whole = self._box(rows[0], columns[0], rows[-1], columns[-1])
            for row in rows:
                bottom = self.rowViewportPosition(row) + self.rowHeight(row) - 1
                painter.fillRect(whole.left(), bottom, whole.width() + 1, 1, colour("gridline"))
            self._paint_selection(painter, rows, columns)

    def _paint_column(self, painter: QPainter, column: int, rows: range) -> None:
        model, cell = self.sheet_model, self._box(rows[0], column, rows[0], column)
        is_number = model.sheet.columns[column].meaning.type == "number"
        step = cell.height() + 1
        painter.fillRect(cell.right() + 1, cell.top(), 1, step * len(rows), colour("gridline"))
        for row in rows:
            _paint_cell(painter, cell, model.look(row, column), is_number)
            cell.translate(0, step)

    def _paint_selection(self, painter: QPainter, rows: range, columns: range) -> None:
        current = self.visualRect(self.currentIndex())
        painter.setClipRegion(QRegion(self.viewport().rect()).subtracted(current))
        for block in self.selected_blocks():
            top, bottom = max(block.top(), rows[0]), min(block.bottom(), rows[-1])
            left, right = max(block.left(), columns[0]), min(block.right(), columns[-1])
            if top <= bottom and left <= right:
                painter.fillRect(self._box(top, left, bottom, right), faded("accent", 0.14))
        painter.setClipping(False)
        if current.isValid():
            painter.setPen(QPen(colour("accent"), 2, j=Qt.PenJoinStyle.MiterJoin))
            painter.drawRect(current.adjusted(1, 1, -1, -1))

    def _box(self, top: int, left: int, bottom: int, right: int) -> QRect:
        """Return the rectangle around these cells, without the grid line that follows them."""
        x, y = self.columnViewportPosition(left), self.rowViewportPosition(top)
        width = self.columnViewportPosition(right) + self.columnWidth(right) - x
        height = self.rowViewportPosition(bottom) + self.rowHeight(bottom) - y
        return QRect(x, y, width - 1, height - 1)


def _span(first: int, last: int, count: int) -> range:
    """Qt gives -1 for a place beyond the last section."""
    return range(0) if first < 0 else range(first, count if last < 0 else last + 1)


def _paint_cell(painter: QPainter, cell: QRect, look: CellLook, is_number: bool) -> None:
    box = cell.adjusted(PADDING, 0, -PADDING, 0)
    if look.is_removed or look.was is not None:
        _paint_change(painter, cell, box, look, is_number)
        return
    if look.mark:
        _paint_mark(painter, cell, box, look.mark, is_number)
    elif look.row_mark:
        strength = 0.04 if look.row_mark > POSSIBLE else 0.09
        painter.fillRect(cell, faded(mark_kind(look.row_mark), strength))
    _draw_text(painter, box, look.text, "text", is_number)


def _paint_mark(painter: QPainter, cell: QRect, box: QRect, mark: int, is_number: bool) -> None:
    """Tint the cell, draw its kind's icon, and shrink `box` to leave room for that."""
    kind, faint = mark_kind(mark), mark > POSSIBLE
    painter.fillRect(cell, faded(kind, 0.07 if faint else 0.19))
    left = cell.left() + 5 if is_number else cell.right() - MARK_SIZE - 4
    painter.setOpacity(0.55 if faint else 1)
    top = cell.top() + (cell.height() - MARK_SIZE) // 2
    painter.drawPixmap(left, top, icon_pixmap(KIND_ICONS[kind], kind, MARK_SIZE))
    painter.setOpacity(1)
    box.adjust(MARK_SIZE if is_number else 0, 0, 0 if is_number else -MARK_SIZE, 0)


def _paint_change(
    painter: QPainter, cell: QRect, box: QRect, look: CellLook, is_number: bool
) -> None:
    painter.fillRect(cell, colour("bad_soft" if look.is_removed else "good_soft"))
    old, new = (look.text, "") if look.is_removed else (look.was or "", look.text)
    if old:
        room = box.width() if not new else box.width() // 2 - 4
        width = min(painter.fontMetrics().horizontalAdvance(old) + 2, room)
        plain = painter.font()
        struck = QFont(plain)
        struck.setStrikeOut(True)
        painter.setFont(struck)
        old_box = QRect(box.left(), box.top(), width, box.height()) if new else box
        tone = "bad" if look.is_removed else "muted"
        _draw_text(painter, old_box, old, tone, is_number and not new)
        painter.setFont(plain)
        box.setLeft(box.left() + width + 8)
    _draw_text(painter, box, new, "good", is_number)


def _draw_text(painter: QPainter, box: QRect, text: str, tone: str, on_right: bool) -> None:
    if text:
        painter.setPen(colour(tone))
        fitted = painter.fontMetrics().elidedText(text, _ELIDE, box.width())
        painter.drawText(box, RIGHT if on_right else LEFT, fitted)
