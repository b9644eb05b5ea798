"""Filtering by a column's values, range or problems. Counts follow the other filters."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, cast

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QLineEdit

from workbench.compute.column_kinds import list_separator
from workbench.compute.distribution import Distribution
from workbench.compute.facets import ValueCounts, counts_among, on_axis, value_counts
from workbench.engine.finding import KIND_TITLES, Kind
from workbench.gui.panels.columns.pages import ColumnPage
from workbench.gui.state.display import Display
from workbench.gui.state.filters import ColumnProblemsFilter, RangeFilter, RowFilter, ValuesFilter
from workbench.gui.state.problems import KIND_ICONS, Problems
from workbench.gui.state.sheet import show_invisibles
from workbench.gui.theme import faded
from workbench.gui.widgets.builders import frame, hbox, label, named, search_field, vbox
from workbench.gui.widgets.event_guard import guarded
from workbench.gui.widgets.item_list import Item, ItemList
from workbench.gui.widgets.plots import Plot, pen
from workbench.table.arrays import Floats, texts
from workbench.table.column import Column
from workbench.table.dates import parse_dates
from workbench.table.numbers import parse_numbers
from workbench.wording import counted, shortened

# Fewer different numbers than this are easier to tick than to drag over.
MIN_FOR_A_RANGE = 13


@dataclass(frozen=True)
class Facet:
    column: Column
    separator: str | None
    values: ValueCounts
    kinds: dict[Kind, int]
    # The histogram's bin edges and counts, for a column that is filtered by range.
    histogram: tuple[Floats, Floats] | None


def _facet(problems: Problems, column: Column, others: list[RowFilter], containing: str) -> Facet:
    rows = np.logical_and.reduce([other.rows(problems) for other in others]) if others else None
    counts, separator, histogram = counts_among(column, rows), list_separator(column), None
    if column.meaning.type != "text" and len(counts) >= MIN_FOR_A_RANGE:
        numbers = Distribution.of_counts(on_axis(column), counts)
        histogram = numbers.histogram(30) if numbers.size else None
    kinds = {}
    for kind in dict.fromkeys(f.kind for f in problems.findings if column.id in f.column_ids):
        flagged = ColumnProblemsFilter(column.id, column.name, frozenset([kind])).rows(problems)
        kinds[kind] = int(np.count_nonzero(flagged if rows is None else flagged & rows))
    return Facet(
        column, separator, value_counts(column, counts, separator, containing), kinds, histogram
    )


class FacetPage(ColumnPage):
    def __init__(self, display: Display) -> None:
        super().__init__(display)
        self.facet: Facet | None = None
        self.plot = Plot("Range", 54, axes=())
        self.plot.setFixedHeight(54)
        self.plot.item.left.hide()
        self.region: pg.LinearRegionItem | None = None
        self.low, self.high = (named(QLineEdit(placeholderText=end), end) for end in ("From", "To"))
        for end in (self.low, self.high):
            end.editingFinished.connect(self._take_typed_range)
        self._range = frame(
            vbox(self.plot, hbox(self.low, label("to", "muted"), self.high), spacing=2)
        )
        self.search = search_field("Find a value")
        self.search.textChanged.connect(self._count)
        self.list = ItemList("Values")
        self.list.chosen.connect(self._toggle)
        self.setLayout(
            vbox(vbox(self._range, self.search, spacing=6, margins=(10, 6)), self.list, spacing=0)
        )
        display.sheet_changed.connect(self._count)

    def show_column(self, column: Column) -> None:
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
            work = partial(_facet, document.problems, column, others, self.search.text())
            document.jobs.run("facet", "Counting", work, self._show)

    def _show(self, facet: Facet) -> None:
        self.facet = facet
        kinds, values = self._kinds_filter(facet).kinds, self._values_filter(facet).values
        items = []
        for kind, count in facet.kinds.items():
            tick = _tick(kind in kinds, KIND_ICONS[kind], kind)
            items.append(Item(("kind", kind), KIND_TITLES[kind], "", *tick, f"{count:,}"))
        counts = dict.fromkeys(sorted(values), 0) | dict(facet.values.top)
        for value, count in sorted(counts.items(), key=lambda pair: -pair[1]):
            title = show_invisibles(shortened(value, 120)) or "(empty)"
            items.append(Item(("value", value), title, "", *_tick(value in values), f"{count:,}"))
        if (left_out := facet.values.distinct - len(facet.values.top)) > 0:
            items.append(
                Item(("more", ""), f"and {counted(left_out, 'rarer value')}", is_dimmed=True)
            )
        self.list.show_items(items)
        self._range.setVisible(facet.histogram is not None)
        if facet.histogram:
            self._draw_range(facet.column, *facet.histogram)

    def _draw_range(self, column: Column, edges: Floats, counts: Floats) -> None:
        chosen = self.display.filters.get(("range", column.id))
        ends = (chosen.low, chosen.high) if isinstance(chosen, RangeFilter) else (-np.inf, np.inf)
        self.plot.show_histogram(edges, counts, "accent")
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
        if self.facet is None or key[0] == "more":
            return
        if key[0] == "kind":
            kinds = self._kinds_filter(self.facet)
            kinds = replace(kinds, kinds=kinds.kinds ^ {key[1]})
            self._set(kinds, bool(kinds.kinds))
        else:
            values = self._values_filter(self.facet)
            values = replace(values, values=values.values ^ {key[1]})
            self._set(values, bool(values.values))

    def _set(self, row_filter: RowFilter, narrows: bool) -> None:
        if narrows:
            self.display.set_filter(row_filter)
        else:
            self.display.clear_filters(row_filter.slot)

    def _kinds_filter(self, facet: Facet) -> ColumnProblemsFilter:
        blank = ColumnProblemsFilter(facet.column.id, facet.column.name, frozenset())
        return cast(ColumnProblemsFilter, self.display.filters.get(blank.slot, blank))

    def _values_filter(self, facet: Facet) -> ValuesFilter:
        blank = ValuesFilter(facet.column.id, facet.column.name, frozenset(), facet.separator)
        return cast(ValuesFilter, self.display.filters.get(blank.slot, blank))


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
