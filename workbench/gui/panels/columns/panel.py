"""The list of columns, which opens into one column's values, statistics and meaning."""

from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QStackedWidget, QTabWidget

from workbench.gui.grid.headers import type_icon, type_label
from workbench.gui.panels.columns.facet import FacetPage
from workbench.gui.panels.columns.pages import MeaningPage, StatisticsPage
from workbench.gui.state.display import CellRef, Display
from workbench.gui.state.problems import POSSIBLE
from workbench.gui.tools import panel
from workbench.gui.widgets.builders import (
    ElidedLabel,
    frame,
    hbox,
    icon_button,
    search_field,
    styled,
    vbox,
)
from workbench.gui.widgets.item_list import Item, ItemList
from workbench.gui.widgets.keyboard import pop_up
from workbench.gui.widgets.visible_only import VisibleOnlyFrame
from workbench.table.column import Column


@panel("Columns", "left", "table-column", 10)
class ColumnsPanel(VisibleOnlyFrame):
    def __init__(self, display: Display) -> None:
        super().__init__()
        self._display = display
        self.search = search_field("Find a column")
        self.search.textChanged.connect(self.refresh)
        self.list = ItemList("Columns")
        self.list.chosen.connect(self._open)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.list.customContextMenuRequested.connect(self._show_menu)

        self.back = icon_button("arrow-left", "All columns", lambda: self._pages.setCurrentIndex(0))
        self.name = ElidedLabel(look="strong")
        self.facet, self.statistics = FacetPage(display), StatisticsPage(display)
        self.meaning = MeaningPage(display)
        self.tabs = styled(QTabWidget(documentMode=True), "small")
        self.tabs.addTab(self.facet, "Values")
        self.tabs.addTab(self.statistics, "Statistics")
        self.tabs.addTab(self.meaning, "Meaning")

        self._pages = QStackedWidget()
        self._pages.addWidget(frame(vbox(hbox(self.search, margins=(10, 6)), self.list, spacing=0)))
        heading = hbox(self.back, self.name, ..., spacing=2, margins=(4, 2))
        self._pages.addWidget(frame(vbox(heading, self.tabs, spacing=0)))
        styled(self, "panel").setLayout(vbox(self._pages))
        for signal in (display.sheet_changed, display.cell_changed):
            signal.connect(self.refresh)
        display.column_requested.connect(self._open)

    def update_contents(self) -> None:
        display, wanted = self._display, self.search.text().casefold()
        columns = [c for c in display.document.table.columns if wanted in c.name.casefold()]
        self.list.show_items([self._item(column) for column in columns], display.cell.column)
        self.name.setText(display.column.name if display.column else "")

    def _item(self, column: Column) -> Item:
        problems = self._display.document.problems
        layer, is_hidden = problems.layers.get(column.id), column.id in self._display.hidden
        flagged = sum(count for mark, count in layer.counts if mark < POSSIBLE) if layer else 0
        # Rounded down, so that 100% means that nothing is flagged.
        sound = 100 * (len(column) - flagged) // len(column) if len(column) else 100
        facts = [type_label(column), column.meaning.attribute.replace("_", " ")]
        return Item(
            column.id,
            column.name,
            " · ".join(facts + ["hidden"] * is_hidden),
            "eye-off-outline" if is_hidden else type_icon(column),
            figure=f"{sound}%",
            help=f"{sound}% is free of problems.\n{column.meaning.description}".strip(),
            is_dimmed=is_hidden,
        )

    def _open(self, column: str) -> None:
        self._display.go_to(CellRef(self._display.cell.row, column))
        self._pages.setCurrentIndex(1)

    def _show_menu(self, point: QPoint) -> None:
        if (index := self.list.indexAt(point)).isValid():
            column, display = str(self.list.items[index.row()].key), self._display
            toggle = partial(display.set_hidden, display.hidden ^ {column})
            title = "Show" if column in display.hidden else "Hide"
            pop_up(self.list.viewport(), [(title, toggle, "eye-outline")], point)
