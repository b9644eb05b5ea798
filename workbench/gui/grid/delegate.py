"""Editing cells in place."""

from PySide6.QtCore import QAbstractItemModel, QObject
from PySide6.QtWidgets import (
    QLineEdit,
    QPlainTextEdit,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from workbench.gui.grid.model import SheetModel
from workbench.gui.widgets.constants import Index
from workbench.transform.edits import EditCell


class CellDelegate(QStyledItemDelegate):
    def __init__(self, model: SheetModel, parent: QObject) -> None:
        super().__init__(parent)
        self._model = model
        self._edit: EditCell | None = None
        self._opened_with = ""

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        self._edit = self._model.edit_of(index)
        if "\n" in self._edit.after:
            editor = QPlainTextEdit(self._edit.after, parent, tabChangesFocus=True)
            editor.setMinimumSize(260, 96)
            self._opened_with = editor.toPlainText()
            return editor
        line = QLineEdit(parent, maxLength=2**31 - 1)
        line.setText(self._edit.after)
        self._opened_with = line.text()
        return line

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        """The editor was filled when it was made, and a rescan must not undo the typing."""

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        assert isinstance(editor, QLineEdit | QPlainTextEdit)
        text = editor.text() if isinstance(editor, QLineEdit) else editor.toPlainText()
        # Editors normalise odd spaces and line ends, so only typing counts as a change.
        if self._edit and text != self._opened_with:
            self._model.edited.emit(self._edit.changed(after=text))
            self._opened_with = text
