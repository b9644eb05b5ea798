"""The base class of panels that compute something from the table and draw it."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import ClassVar, Generic, TypeVar

from PySide6.QtCore import QEvent, QRectF, Qt, QTimer
from PySide6.QtGui import QHideEvent, QPainter, QPaintEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QLayout, QPushButton, QWidget

from workbench.engine.step import Step
from workbench.errors import WorkbenchError
from workbench.gui.features.base.panel_form import CollapsibleColumns, PanelForm
from workbench.gui.state.display import CellRef, Display
from workbench.gui.state.filters import ChosenRows
from workbench.gui.theme import colour, faded, icon_pixmap
from workbench.gui.widgets.builders import (
    LayoutPart,
    NoteLabel,
    button,
    frame,
    scroll_area,
    styled,
    vbox,
)
from workbench.gui.widgets.collapsible import Collapsible
from workbench.gui.widgets.event_guard import guarded
from workbench.gui.widgets.messages import EmptyState
from workbench.gui.widgets.plots import Plot
from workbench.history.history import Snapshot
from workbench.table.arrays import Ints
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.table.train_test import data_columns, split_column

R = TypeVar("R")
T = TypeVar("T")

PREVIEW = "Preview in the table"
# Results that have been out of date for this long are dimmed, and cannot be acted on.
OUT_OF_DATE_MS = 300
# Qt takes a few turns to pass a new height up through the layouts.
LAYOUT_MS = 30
# In a panel this wide, the controls stand in a column beside the results.
WIDE, CONTROLS_WIDTH = 740, 270
WORKING = "Working it out…"


class EmptyStateError(WorkbenchError):
    """The table lacks what the panel is about."""

    def __init__(self, title: str, hint: str) -> None:
        super().__init__(hint)
        self.title = title


class Memo(Generic[R]):
    """The latest result of some work, for one lane of jobs."""

    def __init__(self) -> None:
        self._kept: tuple[object, R] | None = None

    def get(self, key: object, compute: Callable[[], R]) -> R:
        if self._kept is None or self._kept[0] != key:
            self._kept = key, compute()
        return self._kept[1]


class LivePanel(QFrame, Generic[R]):
    """Controls over results over a footer. It works off the GUI thread, and only while on screen.

    A subclass builds its widgets and calls `arrange` last. Its forms and checklists of columns
    refresh it by themselves; any other control calls `refresh`.
    """

    # What the status bar says while it works, which also names its lane of jobs.
    job_title: ClassVar[str]
    icon_name: ClassVar[str]
    # A sentence that says what the panel is for.
    about: ClassVar[str]

    def __init__(self, display: Display) -> None:
        super().__init__()
        self.display, self.document = display, display.document
        self.result: R | None = None
        # What `eligible_columns` gave for the present table.
        self.columns: Sequence[Column] = ()
        # A base class puts these above the controls that its subclass arranges.
        self.first_controls: Sequence[LayoutPart] = ()
        self.summary, self.warnings, self.remarks = NoteLabel("strong"), WarningLabel(), NoteLabel()
        self.empty = EmptyState(self.icon_name)
        self._is_stale = True
        self._drawn: R | None = None
        self._next_act: Callable[[R], object] | None = None
        self._followed: Snapshot | None = None
        self._waiting = QTimer(self, singleShot=True, interval=OUT_OF_DATE_MS)
        self._waiting.timeout.connect(self._show_working)
        self._expanded: Collapsible | None = None
        self._laying_out = QTimer(self, singleShot=True, interval=LAYOUT_MS)
        self._laying_out.timeout.connect(self._scroll_to_expanded)
        self.document.changed.connect(self.refresh)

    def arrange(
        self, controls: Sequence[LayoutPart], results: Sequence[LayoutPart], *footer: LayoutPart
    ) -> None:
        """The summary and the warnings go above the `results`."""
        # From the outside in, because Qt styles a widget afresh whenever it gets a new ancestor.
        self.controls = frame(top := vbox(margins=(12, 8)), "bar")
        self._results = frame(middle := vbox(margins=(12, 10)))
        self._footer = frame(bottom := vbox(margins=(12, 8)), "footer")
        self.scroller = scroll_area(page := vbox(self.controls, spacing=0))
        self._page = page
        page.addWidget(self._results, 1)
        page.addWidget(self.empty, 1)
        self.scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self.scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setLayout(vbox(self.scroller, self._footer, spacing=0))
        top.addLayout(vbox(*self.first_controls, *controls, spacing=6))
        top.addStretch()
        middle.addLayout(lines := vbox(self.summary, self.warnings, *results, ..., spacing=6))
        self.result_lines = lines
        bottom.addLayout(vbox(*footer, spacing=6))
        for plot in (part for part in results if isinstance(part, Plot)):
            lines.setStretchFactor(plot, 20)
        for form in self.controls.findChildren(PanelForm):
            form.edited.connect(self.refresh)
        for checklist in self.controls.findChildren(CollapsibleColumns):
            checklist.edited.connect(self.refresh)
        for section in self._results.findChildren(Collapsible):
            section.button.clicked.connect(partial(self._note_expanded, section))
        self._overlay, self._has_footer = BusyOverlay(self._results), bool(footer)
        for one, after in pairwise(_tab_stops(self.controls, self._results, self._footer)):
            QWidget.setTabOrder(one, after)
        self._reveal(False)

    def eligible_columns(self, table: Table) -> Sequence[Column]:
        """Return the columns that the panel can work on. This runs off the GUI thread."""
        return data_columns(table)

    def follow_table(self, table: Table) -> None:
        """Bring the controls in line with a new table, such as their lists of columns."""

    def computation(self, table: Table) -> Callable[[], R]:
        """Read the controls here; what is returned runs off the GUI thread. An `EmptyStateError`
        from here, or a `WorkbenchError` from there, becomes the empty state."""
        raise NotImplementedError

    def draw(self, result: R) -> None:
        """Draw the result. This is also called when the theme changes."""
        raise NotImplementedError

    @property
    def is_split(self) -> bool:
        return split_column(self.document.table) is not None

    @property
    def caption(self) -> str:
        """What a saved chart says under its title."""
        return self.summary.text()

    def refresh(self) -> None:
        self._is_stale, self._next_act = not self.isVisible(), None
        if self._is_stale:
            return
        if (snapshot := self.document.snapshot) is self._followed:
            self._compute()
        else:
            self._start(
                partial(self.eligible_columns, snapshot.table), partial(self._follow, snapshot)
            )

    def with_result(self, act: Callable[[R], object]) -> None:
        """Act on the result for the controls as they are now, waiting for it if need be."""
        if self.document.jobs.is_busy(self.job_title):
            self._next_act = act
        elif self.result is not None:
            act(self.result)

    def result_button(self, text: str, act: Callable[[R], object], look: str = "") -> QPushButton:
        return button(text, partial(self.with_result, act), look)

    def step_button(self, step: Callable[[R], Step | None], text: str = PREVIEW) -> QPushButton:
        """Make a button that previews a step in the table, where it can be applied."""

        def preview(result: R) -> None:
            if made := step(result):
                self.document.preview_step(made)

        return self.result_button(text, preview)

    def show_rows(self, title: str, ids: Ints, column: Column | None = None) -> None:
        cell = CellRef(None, column.id) if column else None
        self.display.set_filter(ChosenRows(title, ids), cell)

    def show_nothing(self, why: str, title: str = "Nothing to show yet") -> None:
        self.result = self._drawn = None
        self.empty.say(title, why)
        self._reveal(False)

    @guarded
    def showEvent(self, event: QShowEvent) -> None:
        if self._is_stale:
            self.refresh()
        else:
            self._draw_if_due()

    @guarded
    def resizeEvent(self, event: QResizeEvent) -> None:
        is_wide, ways = self.width() >= WIDE, QBoxLayout.Direction
        self._page.setDirection(ways.LeftToRight if is_wide else ways.TopToBottom)
        self.controls.setMinimumWidth(CONTROLS_WIDTH * is_wide)
        self.controls.setMaximumWidth(CONTROLS_WIDTH if is_wide else self.maximumWidth())
        styled(self.controls, "side" if is_wide else "bar")

    def hideEvent(self, event: QHideEvent) -> None:
        if self.document.jobs.is_busy(self.job_title):
            self.document.jobs.abandon(self.job_title)
            self._is_stale = True

    @guarded
    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._drawn = None
            self._draw_if_due()

    def _draw_if_due(self) -> None:
        """Draw a new result, unless it is out of date: its columns may be gone from the table."""
        is_due = self.isVisible() and not self.document.jobs.is_busy(self.job_title)
        if is_due and self.result is not None and self.result is not self._drawn:
            self._drawn = self.result
            self.draw(self.result)

    def _start(self, work: Callable[[], T], done: Callable[[T], object]) -> None:
        if not self._waiting.isActive():
            self._waiting.start()
        jobs = self.document.jobs
        jobs.run(self.job_title, self.job_title, work, done, self.show_nothing, self._show_stopped)

    def _follow(self, snapshot: Snapshot, columns: Sequence[Column]) -> None:
        self._followed, self.columns = snapshot, columns
        self.follow_table(snapshot.table)
        self._compute()

    def _compute(self) -> None:
        try:
            work = self.computation(self.document.table)
        except EmptyStateError as empty_state:
            self.document.jobs.abandon(self.job_title)
            self.show_nothing(str(empty_state), empty_state.title)
        else:
            self._start(work, self._show)

    def _show(self, result: R) -> None:
        self.result = result
        self._reveal(True)
        self._draw_if_due()
        if self._expanded:
            self._laying_out.start()
        act, self._next_act = self._next_act, None
        if act and self.result is not None:
            act(result)

    def _note_expanded(self, section: Collapsible, *_: object) -> None:
        self._expanded = section if section.is_open else None
        self._laying_out.start()

    def _scroll_to_expanded(self) -> None:
        """Scroll to show as much of the expanded section as leaves its link in sight."""
        if (section := self._expanded) and not self.document.jobs.is_busy(self.job_title):
            self._expanded = None
            for part, y in ((section, section.height()), (section.button, 0)):
                self.scroller.ensureVisible(0, self._results.y() + part.y() + y, 0, 8)

    def _show_stopped(self) -> None:
        self._is_stale = True
        self.show_nothing("Change a setting to start again.", "Cancelled")

    def _show_working(self) -> None:
        if self.result is None:
            self.empty.say(WORKING, self.about)
        else:
            self._overlay.cover(self._results)
            self._footer.setEnabled(False)

    def _reveal(self, has_result: bool) -> None:
        self._waiting.stop()
        self._overlay.hide()
        self._results.setVisible(has_result)
        self._footer.setVisible(has_result and self._has_footer)
        self._footer.setEnabled(True)
        self.empty.setVisible(not has_result)


def _tab_stops(*parts: QWidget | QLayout) -> Iterator[QWidget]:
    """Yield focusable widgets in layout order. Qt's own tab order is the order of creation."""
    for part in parts:
        if isinstance(part, QWidget) and part.focusPolicy() & Qt.FocusPolicy.TabFocus:
            yield part
        elif layout := part.layout():
            items = filter(None, map(layout.itemAt, range(layout.count())))
            yield from _tab_stops(*filter(None, (item.widget() or item.layout() for item in items)))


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
