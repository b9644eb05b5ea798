"""How the user is looking at a document: filters, sort order and the current cell."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal

from workbench.compute.cache import cached_per_column
from workbench.compute.sorting import sort_order
from workbench.engine.finding import Finding
from workbench.gui.state.change_views import ChangeView
from workbench.gui.state.document import Document
from workbench.gui.state.filters import ProblemFilter, RowFilter
from workbench.gui.state.jobs import SHEET
from workbench.gui.state.problems import Problems
from workbench.gui.state.sheet import Sheet
from workbench.table.arrays import Ints
from workbench.table.column import Column
from workbench.table.table import Rows


@dataclass(frozen=True)
class Sort:
    column: str  # id
    descending: bool = False


@dataclass(frozen=True)
class CellRef:
    """A cell is addressed by the ids of its row and its column."""

    row: int | None = None
    column: str | None = None


# This stands for a place that only the next sheet can tell.
_FIRST_CHANGE = CellRef()


class Display(QObject):
    """The view state that all widgets share. It is for the GUI thread, and changes no project."""

    sheet_changed = Signal()
    filters_changed = Signal()
    cell_changed = Signal()
    # The grid should bring this `CellRef` into view and make it current.
    cell_requested = Signal(object)
    # This `Step` should be opened in its form, to adjust and preview.
    step_requested = Signal(object)
    # This earlier `Entry` should be opened in its form, to be changed.
    edit_requested = Signal(object)
    # The Columns panel should open the column with this id.
    column_requested = Signal(object)
    # The user selected other cells; `selected_rows` has their row ids.
    selection_changed = Signal()
    # The panel with this title should be shown.
    panel_requested = Signal(object)
    # Something to tell the user: the text and its tone, "good" or "warning".
    said = Signal(object, object)

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.document = document
        self.sheet = Sheet.of_table(document.problems)
        self.filters: dict[Hashable, RowFilter] = {}
        self.sort: Sort | None = None
        self.comparison: ChangeView | None = None
        # Column ids.
        self.hidden: set[str] = set()
        self.frozen: list[str] = []
        self.cell = CellRef()
        self.selected_rows: Ints = np.empty(0, np.int64)
        self.only_affected = True
        self._wanted: CellRef | None = None
        self._is_announcing = False
        document.changed.connect(self._end_passing_comparison)
        document.problems_changed.connect(self._rebuild)
        document.preview_changed.connect(self._show_preview)

    @property
    def column(self) -> Column | None:
        return self.document.table.by_id.get(self.cell.column or "")

    @property
    def cell_text(self) -> str | None:
        """The current cell's exact text, if the table still has that cell."""
        row, column = self.cell.row, self.column
        positions = self.document.table.rows.positions([] if row is None else [row])
        return column.text_at(positions)[0].as_py() if column and len(positions) else None

    @property
    def is_current(self) -> bool:
        """Whether the sheet has the latest problems, and every view has been told of it."""
        return self.sheet.problems is self.document.problems and not self._is_announcing

    @property
    def findings_in_focus(self) -> list[Finding]:
        """The findings that the rows are filtered by, if any."""
        chosen = self.filters.get("problems")
        return chosen.findings(self.document.problems) if isinstance(chosen, ProblemFilter) else []

    @property
    def shown_rows(self) -> Ints | None:
        """The ids of the rows that the filters leave; None if nothing is filtered."""
        return self.sheet.rows.ids if self.filters and self.sheet.before is None else None

    def set_filter(self, row_filter: RowFilter, then: CellRef | None = None) -> None:
        self.document.end_preview()
        self._end_passing_comparison()
        self.filters[row_filter.slot] = row_filter
        self.filters_changed.emit()
        self._rebuild(then)

    def clear_filters(self, slot: Hashable | None = None) -> None:
        self.filters = {key: kept for key, kept in self.filters.items() if slot not in (None, key)}
        self.filters_changed.emit()
        self._rebuild()

    def set_sort(self, sort: Sort | None) -> None:
        self.sort = sort
        self._rebuild(CellRef(None, sort.column if sort else self.cell.column))

    def compare(self, comparison: ChangeView | None) -> None:
        self.document.end_preview()
        self.comparison = comparison
        self.filters_changed.emit()
        self._rebuild(_FIRST_CHANGE if comparison else None)

    def set_hidden(self, columns: set[str]) -> None:
        if set(self.document.table.by_id) <= columns:
            self.said.emit("At least one column must stay in view.", "warning")
            return
        self.hidden = set(columns)
        self.filters_changed.emit()
        self._rebuild()

    def toggle_frozen(self, column: str) -> None:
        others = [other for other in self.frozen if other != column]
        self.frozen = others if column in self.frozen else [*others, column]
        self._rebuild(self.cell)

    def set_only_affected(self, only_affected: bool) -> None:
        self.only_affected = only_affected
        self._show_preview()

    def set_cell(self, place: CellRef) -> None:
        """The grid calls this when its current cell changes."""
        if place != self.cell:
            self.cell = place
            self.cell_changed.emit()

    def go_to(self, place: CellRef) -> None:
        """Select a cell, clearing any filters that hide it. With no row, select the first shown."""
        if place.column in self.hidden:
            self.set_hidden(self.hidden - {place.column})
        if place.row is not None and self.sheet.rows.find([place.row])[0] < 0:
            self._wanted, self.comparison = place, None
            self.document.end_preview()
            self.clear_filters()
        elif self.document.jobs.is_busy(SHEET):
            self._wanted = place
        else:
            self.cell_requested.emit(place)

    def _end_passing_comparison(self) -> None:
        if self.comparison and not self.comparison.outlasts_actions:
            self.comparison = None
            self.filters_changed.emit()

    def _show_preview(self) -> None:
        self._rebuild(_FIRST_CHANGE if self.document.preview else None)

    def _rebuild(self, then: CellRef | None = None) -> None:
        document, problems = self.document, self.document.problems
        self._wanted = then or self._wanted
        standing = {slot: f for slot, f in self.filters.items() if f.applies(problems)}
        if len(standing) < len(self.filters):
            self.filters = standing
            self.filters_changed.emit()
        if self.sort and self.sort.column not in problems.table.by_id:
            self.sort = None
        hidden, frozen = self.hidden, list(self.frozen)
        if document.preview:
            difference = document.preview.draft.difference
            build = partial(Sheet.of_change, difference, problems, self.only_affected)
            # A preview hides nothing that the step would change.
            hidden = set()
        elif self.comparison:
            build = partial(self.comparison.sheet, document.project.history, problems)
        else:
            build = partial(_arranged, problems, list(standing.values()), self.sort)

        def work() -> Sheet:
            return _with_columns_placed(build(), hidden, frozen).prepared()

        is_plain = not (document.preview or self.comparison or standing or self.sort)
        title, stopped = "Arranging rows", self._show_all_rows
        document.jobs.run(SHEET, title, work, self._show, stopped=stopped, is_trivial=is_plain)

    def _show_all_rows(self) -> None:
        """The user stopped a slow sort or filter, and the grid must not be left behind."""
        self.sort = self.comparison = None
        self.document.end_preview()
        self.clear_filters()

    def _show(self, sheet: Sheet) -> None:
        self.sheet, self._is_announcing = sheet, True
        self.sheet_changed.emit()
        self._is_announcing = False
        if wanted := self._wanted:
            self._wanted = None
            if wanted is not _FIRST_CHANGE:
                self.cell_requested.emit(wanted)
            elif sheet.before is not None:
                self.cell_requested.emit(CellRef(*sheet.first_change))


def _arranged(problems: Problems, filters: list[RowFilter], sort: Sort | None) -> Sheet:
    table = problems.table
    if not filters and not sort:
        return Sheet.of_table(problems)
    if sort:
        order = cached_per_column(sort_order)(table.by_id[sort.column], sort.descending)
    else:
        orders = (row_filter.order(problems) for row_filter in filters)
        order = next((own for own in orders if own is not None), np.arange(len(table)))
    for row_filter in filters:
        order = order[row_filter.rows(problems)[order]]
    return Sheet(table, Rows(table.rows.ids[order]), problems, table.columns)


def _with_columns_placed(sheet: Sheet, hidden: set[str], frozen: list[str]) -> Sheet:
    shown = {column.id: column for column in sheet.columns if column.id not in hidden}
    first = [shown.pop(id) for id in frozen if id in shown]
    return replace(sheet, columns=(*first, *shown.values()) or sheet.columns, frozen=len(first))
