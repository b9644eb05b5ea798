"""Collapsible sections, which a link expands."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLayout, QWidget

from workbench.gui.theme import icon
from workbench.gui.widgets.builders import LayoutPart, button, hbox, vbox


class Collapsible(QWidget):
    """A section that its link shows and hides. Lay it out with `with_links`."""

    toggled = Signal()

    def __init__(self, title: str, *parts: LayoutPart) -> None:
        super().__init__()
        self._title = title
        self.button = button(title, lambda: self.set_open(not self.is_open), "link")
        self.button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        # Its arrow lines up with the text above it.
        self.button.setStyleSheet("padding-left: 0")
        self.setLayout(vbox(*parts, spacing=6))
        self.set_open(False)

    def show_count(self, count: int) -> None:
        """Show in the link how many settings inside are set, so that none is in force unseen."""
        self.button.setText(f"{self._title} ({count:,})" if count else self._title)

    def set_open(self, is_open: bool) -> None:
        self.is_open = is_open
        self.setVisible(is_open)
        self.button.setIcon(icon("chevron-down" if is_open else "chevron-right", "accent"))
        self.button.setAccessibleDescription("Unfolded" if is_open else "Folded")
        self.toggled.emit()

    def set_offered(self, is_offered: bool) -> None:
        self.button.setVisible(is_offered)
        self.setVisible(is_offered and self.is_open)


def with_links(*parts: QWidget) -> QLayout:
    """Lay out the sections' links and any other widgets in one row, above the sections."""
    line, sections = hbox(spacing=2), [part for part in parts if isinstance(part, Collapsible)]
    for part in parts:
        line.addWidget(*((part.button, 0) if isinstance(part, Collapsible) else (part, 1)))
    if len(sections) == len(parts):
        line.addStretch()
    return vbox(line, *sections, spacing=4)
