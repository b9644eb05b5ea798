"""Every kind of problem that the table has, with its number of findings, in two columns."""

from collections import Counter
from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QFont, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QGridLayout, QSizePolicy, QWidget

from workbench.engine.finding import KIND_TITLES, KINDS, Kind
from workbench.engine.problem_counts import Tally
from workbench.gui.state.problems import KIND_ICONS
from workbench.gui.theme import colour, icon_pixmap
from workbench.gui.widgets.builders import no_mnemonic, tooltip
from workbench.gui.widgets.constants import LEFT, RIGHT
from workbench.gui.widgets.figure_table import elided
from workbench.wording import counted

# These would not fit beside a count.
_SHORT_TITLES: dict[Kind, str] = {
    "type": "Types",
    "range": "Range",
    "consistency": "Conflicts",
    "near_duplicate": "Near twins",
    "irrelevant": "Irrelevant",
}


class KindTiles(QWidget):
    chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.tiles = {kind: _Tile(kind, self) for kind in KINDS}
        self._present: list[Kind] = []
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(5, 0, 5, 0)
        self._grid.setSpacing(0)
        for kind, tile in self.tiles.items():
            tile.hide()
            tile.clicked.connect(partial(self._choose, kind))
        for column in (0, 1):
            self._grid.setColumnStretch(column, 1)

    def show_tally(self, tally: Tally, active: Kind | None) -> None:
        counts: Counter[tuple[Kind, bool]] = Counter()
        for (kind, confidence), count in tally.items():
            counts[kind, confidence == "possible"] += count
        present = [kind for kind in KINDS if counts[kind, False] or counts[kind, True]]
        if present != self._present:
            self._present = present
            for kind, tile in self.tiles.items():
                self._grid.removeWidget(tile)
                if kind in present:
                    self._grid.addWidget(tile, *divmod(present.index(kind), 2))
                tile.setVisible(kind in present)
        for kind in present:
            self.tiles[kind].show_counts(counts[kind, False], counts[kind, True], kind == active)

    def _choose(self, kind: Kind, *_: object) -> None:
        self.chosen.emit(kind)


class _Tile(QAbstractButton):
    """A kind with only possible problems is faint, as its cells are."""

    def __init__(self, kind: Kind, parent: QWidget) -> None:
        super().__init__(parent)
        self._kind = kind
        self._state = (0, 0, False)
        self.setText(no_mnemonic(KIND_TITLES[kind]))
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def show_counts(self, definite: int, possible: int, is_active: bool) -> None:
        if (definite, possible, is_active) != self._state:
            self._state = definite, possible, is_active
            counts = f"{counted(definite, 'finding')} sure or likely, {possible:,} possible"
            self.setAccessibleDescription(counts)
            self.setToolTip(tooltip(f"{self.text()}: {counts}"))
            self.update()

    def sizeHint(self) -> QSize:
        return QSize(110, 24)

    def paintEvent(self, event: QPaintEvent) -> None:
        definite, possible, is_active = self._state
        box = self.rect().adjusted(27, 0, -6, 0)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if is_active or self.underMouse():
                painter.setBrush(colour("accent_soft" if is_active else "hover"))
            painter.setPen(colour("accent") if self.hasFocus() else Qt.PenStyle.NoPen)
            painter.drawRoundedRect(self.rect().toRectF().adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)
            painter.setOpacity(1 if definite else 0.6)
            painter.drawPixmap(8, 5, icon_pixmap(KIND_ICONS[self._kind], self._kind, 14))
            font = QFont(self.font())
            font.setPixelSize(12)
            font.setWeight(QFont.Weight.DemiBold if definite else QFont.Weight.Normal)
            painter.setFont(font)
            painter.setPen(colour("text"))
            figure = f"{definite or possible:,}"
            painter.drawText(box, RIGHT, figure)
            room = box.width() - painter.fontMetrics().horizontalAdvance(figure) - 3
            font.setWeight(QFont.Weight.Normal)
            painter.setFont(font)
            title = _SHORT_TITLES.get(self._kind, KIND_TITLES[self._kind])
            painter.drawText(box, LEFT, elided(painter, title, room))
