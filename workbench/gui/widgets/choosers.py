"""The system's file dialogs, opened without blocking."""

from collections.abc import Callable, Iterable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QWidget

Chosen = Callable[[Path], object]


def name_filter(title: str, suffixes: Iterable[str]) -> str:
    return f"{title} ({' '.join('*' + suffix for suffix in suffixes)})"


def choose_file(parent: QWidget, title: str, kinds: str, chosen: Chosen) -> None:
    dialog = _dialog(parent, title, ";;".join(filter(None, (kinds, "All files (*)"))), chosen)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.open()


def choose_destination(
    parent: QWidget, title: str, kinds: str, proposed: Path, chosen: Chosen, confirm: bool = True
) -> None:
    """Without `confirm`, the caller asks before it replaces a file."""
    dialog = _dialog(parent, title, kinds, chosen)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setOption(QFileDialog.Option.DontConfirmOverwrite, not confirm)
    dialog.setDefaultSuffix(proposed.suffix)
    dialog.setDirectory(str(proposed.parent))
    dialog.selectFile(proposed.name)
    dialog.open()


def _dialog(parent: QWidget, title: str, kinds: str, chosen: Chosen) -> QFileDialog:
    dialog = QFileDialog(parent, title, filter=kinds)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.fileSelected.connect(lambda name: chosen(Path(name)))
    return dialog
