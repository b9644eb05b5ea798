"""The grid's edges: column headers with quality bars, row ids, and a scroll bar with problems."""

from html import escape

import numpy as np
from PySide6.QtCore import QEvent, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QFont, QHelpEvent, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QHeaderView, QScrollBar, QToolTip, QWidget

from workbench.cleaning.semantic.semantic_types import recognised_so_far
from workbench.engine.finding import KIND_TITLES
from workbench.gui.grid.model import SheetModel
from workbench.gui.grid.painting import MARK_SIZE, PADDING
from workbench.gui.state.problems import KIND_ICONS, POSSIBLE, mark_kind
from workbench.gui.state.sheet import show_invisibles
from workbench.gui.theme import colour, faded, icon_pixmap
from workbench.gui.widgets.builders import rich_tooltip
from workbench.gui.widgets.constants import LEFT, RIGHT
from workbench.gui.widgets.event_guard import guarded
from workbench.gui.widgets.figure_table import elided
from workbench.table.column import Column
from workbench.table.row_ids import row_label

HEADER_HEIGHT = 54
ROW_HEIGHT = 26

_TYPE_ICONS = {"text": "format-letter-case", "number": "pound", "date": "calendar-outline"}


def type_label(column: Column) -> str:
    meaning = column.meaning
    if meaning.role != "feature":
        return meaning.role
    if kind := recognised_so_far(column):
        return kind.title
    return f"{meaning.type}, {meaning.unit}" if meaning.unit else meaning.type


def type_icon(column: Column) -> str:
    if column.meaning.role == "identifier":
        return "key-outline"
    return _TYPE_ICONS.get(column.meaning.type, "shape-outline")


class ColumnHeader(QHeaderView):
    def __init__(self, model: SheetModel, parent: QWidget) -> None:
        super().__init__(Qt.Orientation.Horizontal, parent)
        self._model = model
        # The sorted column's id, and whether it descends.
        self.sorted_by: tuple[str, bool] | None = None
        self.current = -1
        self.setSectionsClickable(True)
        self.setMinimumSectionSize(48)

    def sizeHint(self) -> QSize:
        return QSize(0, HEADER_HEIGHT)

    def name_font(self) -> QFont:
        font = QFont(self.font())
        font.setWeight(QFont.Weight.DemiBold)
        return font

    @guarded
    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        sheet = self._model.sheet
        column = sheet.columns[section]
        is_removed = column.id not in sheet.table.by_id
        was = sheet.before and sheet.before.by_id.get(column.id)
        is_new = sheet.before is not None and (not was or was.name != column.name)
        fill = "accent_soft" if section == self.current else "surface"
        painter.fillRect(
            rect, colour("bad_soft" if is_removed else "good_soft" if is_new else fill)
        )
        painter.fillRect(rect.left(), rect.bottom(), rect.width(), 1, colour("border"))
        painter.fillRect(rect.right(), rect.top(), 1, rect.height(), colour("gridline"))

        box = QRect(rect.left() + PADDING, rect.top() + 6, rect.width() - 2 * PADDING, 18)
        if self.sorted_by and self.sorted_by[0] == column.id and sheet.before is None:
            arrow = icon_pixmap("arrow-down" if self.sorted_by[1] else "arrow-up", "accent", 14)
            painter.drawPixmap(box.right() - 12, box.top() + 20, arrow)
        font = self.name_font()
        font.setStrikeOut(is_removed)
        self._draw(painter, box, show_invisibles(column.name), font, "text")

        box.translate(0, 18)
        painter.drawPixmap(box.left(), box.top() + 3, icon_pixmap(type_icon(column), "muted", 12))
        small = QFont(self.font())
        small.setPixelSize(11)
        self._draw(painter, box.adjusted(16, 0, 0, 0), type_label(column), small, "muted")
        self._paint_quality(painter, QRectF(box.left(), rect.bottom() - 8, box.width(), 4), column)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (section := self.logicalIndexAt(event.pos())) >= 0:
            QToolTip.showText(event.globalPos(), self.describe(section), self)
            return True
        return super().viewportEvent(event)

    def describe(self, section: int) -> str:
        column, problems = self._model.sheet.columns[section], self._model.sheet.problems
        attribute = column.meaning.attribute.replace("_", " ")
        lines = [f"<b>{escape(column.name)}</b>", escape(f"{type_label(column)}, {attribute}")]
        for mark, count in self._counts(column):
            doubt = " (possible)" if mark > POSSIBLE else ""
            lines.append(f"{KIND_TITLES[mark_kind(mark)]}{doubt}: {count:,}")
        reasons = [escape(hit.reason) for hit in problems.at(None, column.id) if hit.part.column]
        return rich_tooltip(["<br>".join(lines), *reasons])

    def _counts(self, column: Column) -> list[tuple[int, int]]:
        layer = self._model.sheet.problems.layers.get(column.id)
        return layer.counts if layer else []

    def _draw(self, painter: QPainter, box: QRect, text: str, font: QFont, tone: str) -> None:
        painter.setFont(font)
        painter.setPen(colour(tone))
        painter.drawText(box, LEFT, elided(painter, text, box.width()))

    def _paint_quality(self, painter: QPainter, bar: QRectF, column: Column) -> None:
        total = max(1, len(self._model.sheet.problems.table))
        right = bar.right()
        for mark, count in self._counts(column):
            # Even one bad cell in a million stays visible.
            width = min(max(3.0, bar.width() * count / total), right - bar.left())
            shade = faded(mark_kind(mark), 0.4 if mark > POSSIBLE else 1)
            painter.fillRect(QRectF(right - width, bar.top(), width, bar.height()), shade)
            right = max(bar.left(), right - width - 1)
        bar.setRight(right)
        painter.fillRect(bar, faded("good", 0.32))


class RowHeader(QHeaderView):
    """It shows each row's permanent id, and an icon for any problem with the whole row."""

    def __init__(self, model: SheetModel, parent: QWidget) -> None:
        super().__init__(Qt.Orientation.Vertical, parent)
        self._model = model
        self.current = -1
        self.setSectionsClickable(True)
        self.setDefaultSectionSize(ROW_HEIGHT)
        self.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)

    def sizeHint(self) -> QSize:
        digits = "0" * len(str(max(100, len(self._model.sheet.table))))
        return QSize(self.fontMetrics().horizontalAdvance(digits) + MARK_SIZE + 16, 0)

    @guarded
    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        sheet = self._model.sheet
        painter.fillRect(rect, colour("accent_soft" if section == self.current else "surface"))
        painter.fillRect(rect.right(), rect.top(), 1, rect.height(), colour("border"))
        if mark := self._model.look(section, 0).row_mark:
            kind = mark_kind(mark)
            top = rect.top() + (rect.height() - MARK_SIZE) // 2
            painter.drawPixmap(rect.left() + 5, top, icon_pixmap(KIND_ICONS[kind], kind, MARK_SIZE))
        painter.setPen(colour("muted"))
        painter.drawText(
            rect.adjusted(0, 0, -PADDING, 0), RIGHT, row_label(int(sheet.rows.ids[section]))
        )


class ProblemScrollBar(QScrollBar):
    def __init__(self, model: SheetModel, parent: QWidget) -> None:
        super().__init__(Qt.Orientation.Vertical, parent)
        self._model = model

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        density = self._model.sheet.density
        # If every row has a problem, there is no place to point at.
        if not density.any() or density.min() == 1:
            return
        pixels = np.empty((len(density), 4), np.uint8)
        pixels[:, :3] = colour("gap").red(), colour("gap").green(), colour("gap").blue()
        pixels[:, 3] = (density > 0) * (40 + 165 * density / density.max())
        strip = QImage(pixels.data, 1, len(density), 4, QImage.Format.Format_RGBA8888)
        with QPainter(self) as painter:
            painter.drawImage(QRect(self.width() - 3, 0, 3, self.height()), strip)
