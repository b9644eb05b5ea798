"""The labels around a panel's plots, and the overlay for results that are out of date."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QWidget

from workbench.gui.theme import colour, faded, icon_pixmap
from workbench.gui.widgets.builders import styled

WORKING = "Working it out…"


class NoteLabel(QLabel):
    """A label for some sentences, which hides itself when there are none."""

    def __init__(self, look: str = "hint") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        styled(self, look).setMinimumWidth(1)
        self.hide()

    def say(self, *sentences: str) -> None:
        self.setText(" ".join(filter(None, sentences)))
        self.setVisible(any(sentences))


class WarningLabel(NoteLabel):
    """A label for warnings, on a tinted background beside an icon."""

    def __init__(self) -> None:
        super().__init__("")
        self.setContentsMargins(28, 6, 8, 6)
        font = self.font()
        font.setPixelSize(12)
        self.setFont(font)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            _paint_ground(painter, QRectF(self.rect()), "warning_soft")
            painter.drawPixmap(8, 7, icon_pixmap("alert-outline", "warning", 14))
        super().paintEvent(event)


class BusyOverlay(QWidget):
    """It dims results that are out of date while the new ones are computed."""

    def cover(self, area: QWidget) -> None:
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setGeometry(area.rect())
        self.raise_()
        self.show()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), faded("surface", 0.65))
            badge = QRectF(0, 0, painter.fontMetrics().horizontalAdvance(WORKING) + 24, 28)
            seen = QRectF(self.visibleRegion().boundingRect())
            badge.moveCenter(seen.center())
            _paint_ground(painter, badge, "accent_soft")
            painter.setPen(colour("text"))
            painter.drawText(badge, Qt.AlignmentFlag.AlignCenter, WORKING)


def _paint_ground(painter: QPainter, area: QRectF, tone: str) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour(tone))
    painter.drawRoundedRect(area, 6, 6)
