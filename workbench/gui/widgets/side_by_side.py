"""Records in columns, with their values whole, beside any result, which never scrolls away."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QResizeEvent, QTextDocument
from PySide6.QtWidgets import QWidget

from workbench.gui.widgets.builders import hbox, styled
from workbench.gui.widgets.event_guard import guarded
from workbench.gui.widgets.records_table import (
    LINE_PADDING,
    PADDING,
    TICK_SIZE,
    WIDEST,
    RecordCell,
    RecordsTable,
)

ROW_HEIGHT = 26
NARROWEST = 170
# The frames and the scroll bar take this much of the width.
_EDGES = 36
_OFF, _ON = Qt.ScrollBarPolicy.ScrollBarAlwaysOff, Qt.ScrollBarPolicy.ScrollBarAlwaysOn
_AS_NEEDED = Qt.ScrollBarPolicy.ScrollBarAsNeeded


class SideBySide(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.records = RecordsTable("The records side by side", ROW_HEIGHT)
        self.result = RecordsTable("The result", ROW_HEIGHT)
        for view, other in ((self.records, self.result), (self.result, self.records)):
            styled(view, "field").setWordWrap(True)
            view.setVerticalScrollMode(view.ScrollMode.ScrollPerPixel)
            view.verticalScrollBar().valueChanged.connect(other.verticalScrollBar().setValue)
        self.result.verticalHeader().hide()
        self.result.horizontalHeader().setStretchLastSection(True)
        self.result.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setFocusProxy(self.records)
        self.setLayout(hbox(self.records, self.result, spacing=6))

    def show_records(
        self,
        titles: Sequence[str],
        fields: Sequence[str],
        lines: Sequence[Sequence[RecordCell]],
        result: Sequence[RecordCell] = (),
    ) -> None:
        """Each line has a field's value in every record. The current cell keeps its place."""
        current = self.records.currentIndex()
        row, column = min(current.row(), len(fields) - 1), min(current.column(), len(titles) - 1)
        self.records.show_values(titles, fields, lines)
        results = [[cell] for cell in result]
        self.result.show_values(["Result"] * bool(result), fields[: len(result)], results)
        self.result.setVisible(bool(result))
        self.records.setVerticalScrollBarPolicy(_OFF if result else _AS_NEEDED)
        self._fit()
        self.records.setCurrentIndex(self.records.model().index(max(0, row), max(0, column)))

    @guarded
    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        """Share the width evenly, and give each line the height that it needs."""
        records, count = self.records, len(self.records.across)
        names = min(records.verticalHeader().sizeHint().width(), WIDEST)
        width = max(
            NARROWEST, (self.width() - names - _EDGES) // max(1, count + bool(self.result.values))
        )
        for place in range(count):
            records.setColumnWidth(place, width)
        for view in (records, self.result):
            # Both have a scroll bar or neither, so that their lines stay level.
            view.setHorizontalScrollBarPolicy(_ON if width == NARROWEST else _OFF)
        self.result.setColumnWidth(0, 1)
        self.result.setFixedWidth(width + _EDGES // 2)
        text, font = QTextDocument(documentMargin=0), QFont(records.font())
        font.setWeight(QFont.Weight.DemiBold)
        text.setDefaultFont(font)
        text.setTextWidth(width - 2 * PADDING - TICK_SIZE - 1)

        def height_of(shown: str) -> int:
            text.setPlainText(shown)
            return round(text.size().height()) + 2 * LINE_PADDING

        for place, line in enumerate(records.values):
            height = max(map(height_of, {cell.shown for cell in line}))
            for view in (records, self.result):
                view.setRowHeight(place, height)
