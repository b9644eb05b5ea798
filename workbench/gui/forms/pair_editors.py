"""Editors of mappings, as tables of two columns."""

from collections.abc import Iterable, Sequence
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QCompleter,
    QHeaderView,
    QLineEdit,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from workbench.gui.forms.checklist import LINE_HEIGHT
from workbench.gui.forms.editors import Editor
from workbench.gui.widgets.builders import local_action, styled
from workbench.gui.widgets.constants import LEFT, Index

MIN_LINES = 7
_TICKED, _UNTICKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked


class TypingDelegate(QStyledItemDelegate):
    """It commits each keystroke, so that the form is up to date before the cell is left."""

    completions: Sequence[str] = ()

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        line = QLineEdit(parent)
        completer = QCompleter(self.completions, line)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        line.setCompleter(completer)
        line.textEdited.connect(lambda: self.commitData.emit(line))
        return line

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        """Qt calls this after each commit too, which would move the cursor to the end."""
        if isinstance(editor, QLineEdit) and not editor.isModified():
            super().setEditorData(editor, index)


class _TwoColumnEditor(Editor):
    fills_height = True

    def __init__(self, headings: tuple[str, str], lines: int) -> None:
        super().__init__()
        self.table = styled(QTableWidget(lines, 2), "field")
        self.delegate = TypingDelegate(self)
        self.table.setItemDelegate(self.delegate)
        self.table.setHorizontalHeaderLabels(headings)
        self.table.horizontalHeader().setDefaultAlignment(LEFT)
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.verticalHeader().setDefaultSectionSize(LINE_HEIGHT)
        self.table.verticalHeader().hide()
        self.table.setWordWrap(False)
        self.table.setMinimumHeight((MIN_LINES + 1) * LINE_HEIGHT)
        self._hold(self.table, self.table.cellChanged)

    def _text(self, number: int, side: int) -> str:
        item = self.table.item(number, side)
        return item.text() if item else ""


class PairsEditor(_TwoColumnEditor):
    """It edits a mapping, and keeps a blank line at the end for adding to it."""

    def __init__(self, headings: tuple[str, str]) -> None:
        super().__init__(headings, 1)
        self.table.cellChanged.connect(self._keep_a_blank_line)

    def value(self) -> dict[str, str]:
        pairs = ((self._text(n, 0), self._text(n, 1)) for n in range(self.table.rowCount()))
        return {key: value for key, value in pairs if key or value}

    def set_value(self, value: Any) -> None:
        with QSignalBlocker(self.table):
            self.table.clearContents()
            self.table.setRowCount(len(value or {}) + 1)
            for number, pair in enumerate((value or {}).items()):
                for side, text in enumerate(pair):
                    self.table.setItem(number, side, QTableWidgetItem(str(text)))
        self.edited.emit()

    def _keep_a_blank_line(self, number: int) -> None:
        if number == self.table.rowCount() - 1:
            self.table.setRowCount(number + 2)


class WeightsEditor(_TwoColumnEditor):
    """It lists the table's columns. A click on a name gives it a weight, or takes that away."""

    def __init__(self, columns: Iterable[str]) -> None:
        self._names = [QTableWidgetItem(name) for name in columns]
        super().__init__(("Column", "Weight"), len(self._names))
        self.table.horizontalHeader().setSectionResizeMode(1, QHeaderView.ResizeMode.Fixed)
        self.table.setColumnWidth(1, 80)
        self.table.setTabKeyNavigation(False)
        for number, name in enumerate(self._names):
            name.setFlags(Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable)
            name.setCheckState(_UNTICKED)
            self.table.setItem(number, 0, name)
        self.table.cellChanged.connect(self._show_tick)
        self.table.cellPressed.connect(self._toggle)
        local_action(self.table, "Tick", lambda: self._toggle(self.table.currentRow()), "", "Space")

    def value(self) -> dict[str, str]:
        weights = ((name.text(), self._text(n, 1)) for n, name in enumerate(self._names))
        return {name: weight for name, weight in weights if weight}

    def set_value(self, value: Any) -> None:
        for number, name in enumerate(self._names):
            weight = (value or {}).get(name.text())
            if weight or self._text(number, 1):
                self.table.setItem(number, 1, QTableWidgetItem(f"{weight:g}" if weight else ""))

    def _toggle(self, number: int, side: int = 0) -> None:
        if side == 0 and number >= 0:
            self.table.setItem(number, 1, QTableWidgetItem("" if self._text(number, 1) else "1"))

    def _show_tick(self, number: int) -> None:
        self._names[number].setCheckState(_TICKED if self._text(number, 1) else _UNTICKED)
