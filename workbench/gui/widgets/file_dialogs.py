"""The system's file dialogs, opened without blocking."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QToolButton, QWidget

from workbench.gui.theme import icon
from workbench.gui.widgets.messages import Question

Chosen = Callable[[Path], object]

_ICONS = {
    "backButton": "arrow-left",
    "forwardButton": "arrow-right",
    "toParentButton": "arrow-up",
    "newFolderButton": "folder-plus-outline",
    "listModeButton": "view-grid-outline",
    "detailModeButton": "view-list-outline",
}


def name_filter(title: str, suffixes: Iterable[str]) -> str:
    return f"{title} ({' '.join('*' + suffix for suffix in suffixes)})"


def choose_file(
    parent: QWidget, title: str, kinds: str, chosen: Chosen, near: Path | None = None
) -> None:
    dialog = _dialog(parent, title, _or_any(kinds), chosen)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    if near:
        dialog.setDirectory(str(near.parent))
    _open(dialog)


def choose_files(
    parent: QWidget, title: str, kinds: str, chosen: Callable[[list[Path]], object]
) -> None:
    dialog = _dialog(parent, title, _or_any(kinds), lambda _: None)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
    dialog.filesSelected.connect(lambda names: chosen(list(map(Path, names))))
    _open(dialog)


def choose_folder(parent: QWidget, title: str, chosen: Chosen) -> None:
    dialog = _dialog(parent, title, "", chosen)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    _open(dialog)


def choose_destination(
    parent: QWidget, title: str, kinds: str, proposed: Path, chosen: Chosen, confirm: bool = True
) -> None:
    """Without `confirm`, the caller asks before it replaces a file."""

    def complete(typed: Path) -> None:
        # Qt's default suffix may be added after a system's dialog has asked about replacing.
        path = typed if typed.suffix else typed.with_suffix(proposed.suffix)
        if confirm and path != typed and path.exists():
            confirm_replacing(parent, path.name, partial(chosen, path), "Cancel")
        else:
            chosen(path)

    dialog = _dialog(parent, title, kinds, complete)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setOption(QFileDialog.Option.DontConfirmOverwrite, not confirm)
    dialog.setDirectory(str(proposed.parent))
    dialog.selectFile(proposed.name)
    _open(dialog)


def confirm_replacing(parent: QWidget, names: str, replace: Callable[[], object], no: str) -> None:
    choices = {"Replace": replace, no: None}
    Question(parent, "Replace what is there?", f"This replaces {names}.", choices).open()


def _or_any(kinds: str) -> str:
    return ";;".join(filter(None, (kinds, "All files (*)")))


def _dialog(parent: QWidget, title: str, kinds: str, chosen: Chosen) -> QFileDialog:
    dialog = QFileDialog(parent, title, filter=kinds)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.fileSelected.connect(lambda name: chosen(Path(name)))
    return dialog


def _open(dialog: QFileDialog) -> None:
    dialog.open()
    # Where the system has no dialog Qt draws its own, whose black arrows a dark theme would hide.
    for tool in dialog.findChildren(QToolButton):
        if icon_name := _ICONS.get(tool.objectName()):
            tool.setIcon(icon(icon_name))
