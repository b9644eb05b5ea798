"""The Qt model over a sheet."""

from html import escape

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, Qt, Signal

from workbench.gui.state.problems import Hit
from workbench.gui.state.sheet import CellLook, Sheet, show_invisibles
from workbench.gui.widgets.builders import rich_tooltip
from workbench.gui.widgets.constants import Index
from workbench.transform.edits import EditCell
from workbench.wording import quoted, shortened

BLOCK_ROWS = 32
MAX_BLOCKS = 600
MAX_REASONS = 4

# Looking these up on `Qt` at each call costs microseconds.
_NO_PARENT = QModelIndex()
_DISPLAY = Qt.ItemDataRole.DisplayRole
_EDIT = Qt.ItemDataRole.EditRole
_TOOLTIP = Qt.ItemDataRole.ToolTipRole
_SPOKEN = Qt.ItemDataRole.AccessibleDescriptionRole
_HORIZONTAL = Qt.Orientation.Horizontal
_READ_ONLY = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_EDITABLE = _READ_ONLY | Qt.ItemFlag.ItemIsEditable


class SheetModel(QAbstractTableModel):
    # This carries an `EditCell` with the value that the user typed.
    edited = Signal(object)

    def __init__(self, sheet: Sheet, parent: QObject, editable: bool = True) -> None:
        super().__init__(parent)
        self.sheet = sheet
        self._editable = editable
        self._row_count = len(sheet.rows)
        self._blocks: dict[tuple[int, int], list[CellLook]] = {}

    def has_layout_of(self, sheet: Sheet) -> bool:
        old = self.sheet
        same_rows = old.rows is sheet.rows or np.array_equal(old.rows.ids, sheet.rows.ids)
        return same_rows and old.column_numbers == sheet.column_numbers

    def show(self, sheet: Sheet, reset: bool) -> None:
        """Without `reset`, the view must repaint itself; a signal would make it visit every row."""
        if reset:
            self.beginResetModel()
        old, self.sheet, self._row_count = self.sheet, sheet, len(sheet.rows)
        blocks = {} if reset else self._blocks
        self._blocks = {
            key: looks for key, looks in blocks.items() if sheet.looks_like(old, key[1])
        }
        if reset:
            self.endResetModel()

    def look(self, row: int, column: int) -> CellLook:
        block, offset = divmod(row, BLOCK_ROWS)
        if (looks := self._blocks.get((block, column))) is None:
            if len(self._blocks) > MAX_BLOCKS:
                self._blocks.clear()
            start = block * BLOCK_ROWS
            looks = self._blocks[block, column] = self.sheet.looks(
                start, start + BLOCK_ROWS, column
            )
        return looks[offset]

    def rowCount(self, parent: Index = _NO_PARENT) -> int:
        return 0 if parent.isValid() else self._row_count

    def columnCount(self, parent: Index = _NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self.sheet.columns)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _EDITABLE if self._editable and self.sheet.before is None else _READ_ONLY

    def data(self, index: Index, role: int = _DISPLAY) -> str | None:
        if role == _DISPLAY:
            return self.look(index.row(), index.column()).text
        if role == _EDIT:
            return self.sheet.text(index.row(), index.column())
        if role == _TOOLTIP:
            return self._tooltip(index)
        if role == _SPOKEN:
            return " ".join(hit.reason for hit in self._hits(index))
        return None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY
    ) -> str | None:
        if role != _DISPLAY:
            return None
        if orientation == _HORIZONTAL:
            return self.sheet.columns[section].name if section < len(self.sheet.columns) else None
        return str(self.sheet.rows.ids[section]) if section < self._row_count else None

    def edit_of(self, index: Index) -> EditCell:
        """Return an edit that leaves this cell as it is, for the editor to fill in."""
        text = self.sheet.text(index.row(), index.column())
        row, column = int(self.sheet.rows.ids[index.row()]), self.sheet.columns[index.column()]
        return EditCell(row=row, column=column.name, before=text, after=text)

    def _hits(self, index: Index) -> list[Hit]:
        row, column = self.sheet.rows.ids[index.row()], self.sheet.columns[index.column()]
        return [h for h in self.sheet.problems.at(int(row), column.id) if h.part.rows is not None]

    def _tooltip(self, index: Index) -> str | None:
        look = self.look(index.row(), index.column())
        if look.was is not None:
            return rich_tooltip([escape(f"{quoted(look.was)} becomes {quoted(look.text)}")])
        paragraphs = []
        for hit in self._hits(index)[:MAX_REASONS]:
            lines = [f"<b>{escape(hit.finding.title)}</b> ({hit.finding.confidence})"]
            lines.append(escape(hit.reason))
            if hit.suggestion is not None:
                lines.append(f"Suggested: {escape(quoted(show_invisibles(hit.suggestion)))}")
            paragraphs.append("<br>".join(lines))
        if len(look.text) > 30:
            paragraphs.append(escape(shortened(self.sheet.text(index.row(), index.column()), 600)))
        return rich_tooltip(paragraphs) if paragraphs else None
