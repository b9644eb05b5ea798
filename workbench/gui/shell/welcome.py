"""The first screen: open a file, go back to earlier work, or try a sample."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLabel, QPushButton, QScrollArea, QWidget

from workbench.gui.shell.locks import RecoverableProject
from workbench.gui.theme import app_icon
from workbench.gui.widgets.builders import (
    ElidedLabel,
    IconLabel,
    button,
    clear_layout,
    frame,
    hbox,
    label,
    styled,
    vbox,
)
from workbench.shipped import SAMPLES
from workbench.wording import counted

WIDTH = 700
_ICONS = {".wbp": "briefcase-outline", "": "folder-multiple-outline"}


class Welcome(QScrollArea):
    # These carry a `Path`, a `Sample` and a `RecoverableProject`.
    file_chosen = Signal(object)
    sample_chosen = Signal(object)
    forget_chosen = Signal(object)

    def __init__(
        self,
        browse: Callable[[], object],
        browse_folders: Callable[[], object],
        connect: Callable[[], object],
        paste: Callable[[], object],
    ) -> None:
        super().__init__(widgetResizable=True)
        logo = QLabel()
        logo.setPixmap(app_icon().pixmap(56, 56))
        tagline = label(
            "Find what is wrong with a table, fix it, and account for every change.", "muted"
        )
        heading = hbox(logo, vbox(label("Workbench", "title"), tagline, spacing=0), ..., spacing=16)

        self.open = button("Open a file…", browse, "primary", "folder-open-outline")
        self.paste = button("Paste a table", paste, icon_name="content-paste")
        invitation = (
            IconLabel("tray-arrow-down", "accent", 30),
            label("Drop a file here, or several to stack them", "heading"),
            label(
                "CSV, Excel, OpenDocument, Parquet, JSON, SQLite, SPSS, Stata, SAS or a project",
                "muted",
            ),
        )
        centred = (hbox(..., part, ...) for part in invitation)
        folder = button("Open a folder…", browse_folders, icon_name="folder-multiple-outline")
        server = button("PostgreSQL…", connect, icon_name="database-outline")
        buttons = hbox(..., self.open, folder, server, self.paste, ..., margins=(0, 6))
        self._drop_zone = frame(vbox(*centred, buttons, spacing=6, margins=(20, 22)), "drop")

        self.left_work, self.recent = vbox(spacing=6), vbox(spacing=6)
        self.samples = [
            _tile("flask-outline", s.title, s.summary, partial(self.sample_chosen.emit, s))
            for s in SAMPLES
        ]
        lists = hbox(
            vbox(label("Recent", "section"), self.recent, ..., spacing=6),
            vbox(label("Samples", "section"), *self.samples, ..., spacing=6),
            spacing=18,
        )
        lists.setStretch(0, 1)
        lists.setStretch(1, 1)
        column = frame(vbox(heading, self.left_work, self._drop_zone, lists, spacing=20))
        column.setFixedWidth(WIDTH)
        self.setWidget(frame(vbox(..., hbox(..., column, ...), ..., margins=(16, 16))))
        self.setFrameShape(QScrollArea.Shape.NoFrame)
        self.setFocusProxy(self.open)

    def show_drop_ready(self, is_ready: bool) -> None:
        styled(self._drop_zone, "drop-ready" if is_ready else "drop")

    def show_recent(self, paths: list[Path]) -> None:
        clear_layout(self.recent)
        for path in paths:
            icon_name = _ICONS.get(path.suffix, "file-table-outline")
            self.recent.addWidget(
                _tile(icon_name, path.name, str(path.parent), partial(self.file_chosen.emit, path))
            )
        if not paths:
            self.recent.addWidget(label("The files that you open will be listed here.", "hint"))

    def show_left_work(self, found: list[RecoverableProject]) -> None:
        clear_layout(self.left_work)
        for work in found:
            detail = f"{counted(work.actions, 'action')} kept from {work.time:%d %b, %H:%M}"
            words = vbox(
                ElidedLabel(f"Go on with {work.name}?", "strong"),
                ElidedLabel(detail, "hint"),
                spacing=0,
            )
            resume = button("Go on", partial(self.file_chosen.emit, work.path), "primary")
            forget = button(
                "Discard" if work.is_unnamed else "Dismiss", partial(self.forget_chosen.emit, work)
            )
            clock = IconLabel("history", "accent", 22)
            line = hbox(clock, words, ..., forget, resume, spacing=10, margins=(14, 9))
            self.left_work.addWidget(frame(line, "card"))


def _tile(icon_name: str, title: str, detail: str, clicked: Callable[[], object]) -> QPushButton:
    tile = button("", clicked, "tile")
    tile.setAccessibleName(title)
    words: list[QWidget] = [ElidedLabel(title, "strong"), ElidedLabel(detail, "hint")]
    layout = hbox(
        IconLabel(icon_name, "accent", 20),
        vbox(..., *words, ..., spacing=0),
        spacing=10,
        margins=(12, 0),
    )
    layout.setStretch(1, 1)
    tile.setLayout(layout)
    tile.setFixedHeight(48)
    tile.setCursor(Qt.CursorShape.PointingHandCursor)
    for part in tile.findChildren(QWidget):
        part.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
    return tile
