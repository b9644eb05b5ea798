"""A column's values, range and problems, to filter by. Counts follow the other filters."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, cast

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QLineEdit

from workbench.cleaning.semantic.standardise import standardising
from workbench.compute.column_kinds import list_separator
from workbench.compute.distribution import Distribution
from workbench.compute.facets import ValueCounts, counts_among, on_axis, value_counts
from workbench.engine.finding import KIND_TITLES, Kind
from workbench.engine.step import Step
from workbench.gui.panels.columns.pages import ColumnPage
from workbench.gui.panels.columns.value_actions import ValueActions
from workbench.gui.state.display import Display
from workbench.gui.state.filters import ColumnProblemsFilter, RangeFilter, RowFilter, ValuesFilter
from workbench.gui.state.problems import KIND_ICONS, Problems
from workbench.gui.state.sheet import show_invisibles
from workbench.gui.theme import faded, icon
from workbench.gui.widgets.builders import (
    frame,
    hbox,
    icon_button,
    label,
    local_action,
    named,
    search_field,
    tooltip,
    vbox,
)
from workbench.gui.widgets.event_guard import guarded
from workbench.gui.widgets.item_list import Item, ItemList
from workbench.gui.widgets.plots import Plot, pen
from workbench.table.arrays import Floats, Ints, texts
from workbench.table.column import Column
from workbench.table.dates import parse_dates
from workbench.table.numbers import parse_numbers
from workbench.wording import counted, shortened

# Fewer different numbers than this are easier to tick than to drag over.
MIN_FOR_A_RANGE = 13
VALUES_AT_A_TIME = 300


@dataclass(frozen=True)
class Facet:
    column: Column
    separator: str | None
    values: ValueCounts
    kinds: dict[Kind, int]
    # The histogram's bin edges and counts, for a column that is filtered by range.
    histogram: tuple[Floats, Floats] | None
    standardising: Step | None


def _facet(
    problems: Problems,
    column: Column,
    others: list[RowFilter],
    listing: Callable[[Column, Ints, str | None], ValueCounts],
) -> Facet:
    rows = np.logical_and.reduce([other.rows(problems) for other in others]) if others else None
    counts, separator, histogram = counts_among(column, rows), list_separator(column), None
    if column.meaning.type != "text" and len(counts) >= MIN_FOR_A_RANGE:
        numbers = Distribution.of_counts(on_axis(column), counts)
        histogram = numbers.histogram(30) if numbers.size else None
    kinds = {}
    for kind in dict.fromkeys(f.kind for f in problems.findings if column.id in f.column_ids):
        flagged = ColumnProblemsFilter(column.id, column.name, frozenset([kind])).rows(problems)
        kinds[kind] = int(np.count_nonzero(flagged if rows is None else flagged & rows))
    values = listing(column, counts, separator)
    return Facet(column, separator, values, kinds, histogram, standardising(problems.table, column))


class FacetPage(ColumnPage):
    def __init__(self, display: Display) -> None:
        super().__init__(display)
        self.facet: Facet | None = None
        self.plot = Plot("Histogram", 54, axes=("bottom",))
        self.plot.set_height(48, is_fixed=True)
        self.region: pg.LinearRegionItem | None = None
        self.low, self.high = (named(QLineEdit(placeholderText=end), end) for end in ("From", "To"))
        for end in (self.low, self.high):
            end.editingFinished.connect(self._take_typed_range)
        self._range = frame(
            vbox(self.plot, hbox(self.low, label("to", "muted"), self.high), spacing=2)
        )
        self.search = search_field("Find a value")
        self.search.textChanged.connect(self._count)
        self.search.returnPressed.connect(self._take_found)
        self._by_name, self._most, self._ticks_found = False, VALUES_AT_A_TIME, False
        self.sort = icon_button("sort-alphabetical-variant", "Sort by name", self._switch_order)
        self.list = ItemList("Values")
        self.list.chosen.connect(self._toggle)
        local_action(self.list, "Rename", self._rename, "", "F2")
        local_action(self.list, "Tick all", self._tick_all, "", "Ctrl+A")
        self.controls = ValueActions(display, self._rename, self._tick_all)
        self.controls.prompt.closed.connect(lambda by_key: by_key and self.list.setFocus())
        self.controls.renamed.connect(self._start_afresh)
        top = vbox(self._range, hbox(self.search, self.sort, spacing=2), spacing=6, margins=(10, 6))
        self.setLayout(vbox(top, self.list, self.controls, spacing=0))
        display.sheet_changed.connect(self._count)

    def show_column(self, column: Column) -> None:
        if not self.facet or self.facet.column.id != column.id:
            self._most = VALUES_AT_A_TIME
            self.search.clear()
        self._count()

    @guarded
    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.facet:
            self._show(self.facet)

    def _count(self) -> None:
        document, column = self.display.document, self.display.column
        if not self.isVisible():
            # Count afresh when it is shown again.
            self.column = None
        elif column:
            others = [f for f in self.display.filters.values() if f.column_id != column.id]
            listing = partial(
                value_counts,
                containing=self.search.text(),
                most=self._most,
                by_name=self._by_name,
                ticked=self._ticked(column),
            )
            work = partial(_facet, document.problems, column, others, listing)
            document.jobs.run("facet", "Counting", work, self._show)

    def _show(self, facet: Facet) -> None:
        self.facet = facet
        if self._ticks_found:
            self._ticks_found = False
            self._tick_all(may_untick=False)
        kinds, values = self._kinds_filter(facet).kinds, self._ticked(facet.column)
        items = []
        for kind, count in facet.kinds.items() if not self.search.text() else ():
            tick = _tick(kind in kinds, KIND_ICONS[kind], kind)
            items.append(Item(("kind", kind), KIND_TITLES[kind], "", *tick, f"{count:,}"))
        counts = dict(facet.values.top)
        for value, count in (counts | dict.fromkeys(sorted(values - counts.keys()), 0)).items():
            title = show_invisibles(shortened(value, 120)) or "(empty)"
            items.append(Item(("value", value), title, "", *_tick(value in values), f"{count:,}"))
        if (left_out := facet.values.distinct - len(facet.values.top)) > 0:
            more = f"and {counted(left_out, 'more value')}"
            items.append(Item(("more", ""), more, icon_name="chevron-down", is_dimmed=True))
        self.list.show_items(items)
        all_ticked = bool(values) and values >= counts.keys()
        self.controls.offer(len(values), all_ticked, bool(facet.separator), facet.standardising)
        self._range.setVisible(facet.histogram is not None)
        if facet.histogram:
            self._draw_range(facet.column, *facet.histogram)

    def _draw_range(self, column: Column, edges: Floats, counts: Floats) -> None:
        chosen = self.display.filters.get(("range", column.id))
        ends = (chosen.low, chosen.high) if isinstance(chosen, RangeFilter) else (-np.inf, np.inf)
        self.plot.show_histogram(edges, counts, "accent")
        self.plot.setAccessibleName(f"Histogram of {column.name}")
        if column.meaning.type == "date":
            self.plot.name_days()
        lines = {
            "pen": pen("accent", 2),
            "hoverPen": pen("text", 3),
            "brush": faded("accent", 0.08),
        }
        bounds = (edges[0], edges[-1])
        self.region = self.plot.add(
            pg.LinearRegionItem(np.clip(ends, *bounds), bounds=bounds, **lines)
        )
        self.region.sigRegionChangeFinished.connect(self._take_dragged_range)
        for field, end, bound in zip((self.low, self.high), ends, bounds, strict=True):
            field.setText(_exact_text(column, end) if np.isfinite(end) else "")
            field.setPlaceholderText(_exact_text(column, _tidy(bound, edges)))

    def _take_dragged_range(self) -> None:
        if self.facet and self.facet.histogram and self.region:
            edges, (low, high) = self.facet.histogram[0], self.region.getRegion()
            low = -np.inf if low <= edges[0] else _tidy(low, edges)
            self._set_range(
                self.facet.column, low, np.inf if high >= edges[-1] else _tidy(high, edges)
            )

    def _take_typed_range(self) -> None:
        if self.facet and (self.low.isModified() or self.high.isModified()):
            column = self.facet.column
            low = _read(column, self.low.text(), -np.inf)
            high = _read(column, self.high.text(), np.inf)
            if np.isnan([low, high]).any():
                example = (
                    "dates as 2031-07-04" if column.meaning.type == "date" else "numbers as 1250.5"
                )
                self.display.said.emit(f"In a range, write {example}.", "warning")
            else:
                self._set_range(column, low, high)

    def _set_range(self, column: Column, low: float, high: float) -> None:
        is_date = column.meaning.type == "date"
        chosen = RangeFilter(column.id, column.name, low, high, is_date)
        self._set(chosen, bool(np.isfinite([low, high]).any()))

    def _toggle(self, key: tuple[str, Any]) -> None:
        if self.facet is None:
            return
        if key[0] == "more":
            self._most += VALUES_AT_A_TIME
            self._count()
        elif key[0] == "kind":
            kinds = self._kinds_filter(self.facet)
            kinds = replace(kinds, kinds=kinds.kinds ^ {key[1]})
            self._set(kinds, bool(kinds.kinds))
        else:
            self._set_ticked(self.facet, self._ticked(self.facet.column) ^ {key[1]})

    def _tick_all(self, may_untick: bool = True) -> None:
        if facet := self.facet:
            ticked, shown = self._ticked(facet.column), dict(facet.values.top).keys()
            is_full = may_untick and ticked >= shown
            self._set_ticked(facet, frozenset() if is_full else ticked.union(shown))

    def _take_found(self) -> None:
        """Tick what the search finds. Enter may come before the list has caught up with it."""
        if self.search.text():
            self._ticks_found = True
            self._count()
        self.list.setFocus()

    def _switch_order(self) -> None:
        self._by_name = not self._by_name
        other = "Sort by count" if self._by_name else "Sort by name"
        self.sort.setIcon(icon("sort-variant" if self._by_name else "sort-alphabetical-variant"))
        named(self.sort, other).setToolTip(tooltip(other))
        self.list.scrollToTop()
        self._count()

    def _rename(self) -> None:
        """Rename the ticked values, or else the one that the keyboard is on."""
        if not (facet := self.facet):
            return
        counts, place = dict(facet.values.top), self.list.currentIndex().row()
        keys = [cast(tuple[str, str], item.key) for item in self.list.items[place : place + 1]]
        if values := self._ticked(facet.column) or {v for kind, v in keys if kind == "value"}:
            self.controls.ask_name(
                facet.column, sorted(values, key=lambda v: (not v, -counts.get(v, 0), v))
            )
        else:
            self.display.said.emit("Tick the values to rename or merge first.", "warning")

    def _start_afresh(self) -> None:
        """Lift the ticks, whose values are gone, and be ready for the next search."""
        if self.facet:
            self._set_ticked(self.facet, frozenset())
        if self.search.text():
            self.search.setFocus()
            self.search.clear()

    def _set(self, row_filter: RowFilter, narrows: bool) -> None:
        if narrows:
            self.display.set_filter(row_filter)
        else:
            self.display.clear_filters(row_filter.slot)

    def _kinds_filter(self, facet: Facet) -> ColumnProblemsFilter:
        blank = ColumnProblemsFilter(facet.column.id, facet.column.name, frozenset())
        return cast(ColumnProblemsFilter, self.display.filters.get(blank.slot, blank))

    def _ticked(self, column: Column) -> frozenset[str]:
        chosen = self.display.filters.get(("values", column.id))
        return chosen.values if isinstance(chosen, ValuesFilter) else frozenset()

    def _set_ticked(self, facet: Facet, values: frozenset[str]) -> None:
        column = facet.column
        self._set(ValuesFilter(column.id, column.name, values, facet.separator), bool(values))


def _tick(
    is_on: bool, icon_name: str = "checkbox-blank-outline", tone: str = "faint"
) -> tuple[str, str]:
    return ("checkbox-marked", "accent") if is_on else (icon_name, tone)


def _tidy(value: float, edges: Floats) -> float:
    """Round a dragged value to about a thousandth of the histogram's range."""
    return round(float(value), 2 - int(np.floor(np.log10(edges[-1] - edges[0]))))


def _exact_text(column: Column, value: float) -> str:
    return str(np.datetime64(int(value), "D")) if column.meaning.type == "date" else f"{value:.15g}"


def _read(column: Column, text: str, if_blank: float) -> float:
    if not text.strip():
        return if_blank
    if column.meaning.type == "date":
        day = parse_dates(texts([text]), column.meaning.date_order).days[0]
        return np.nan if np.isnat(day) else float(day.astype(int))
    has_comma = "." not in text and column.meaning.decimal == ","
    return float(parse_numbers(texts([text]), "," if has_comma else ".").values[0])
