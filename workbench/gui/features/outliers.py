"""Values far from the rest: by which rule, where they lie, and what to do about them."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QObject, QSignalBlocker, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QLayout, QMenu, QSlider

from workbench.cleaning.outliers.preview import (
    OutlierPreview,
    SelectionMarks,
)
from workbench.cleaning.outliers.treatment import COMBINED, TreatOutliers
from workbench.compute.plot_summaries import MAX_DOTS, Range
from workbench.compute.training_rows import inputs, training_rows
from workbench.engine.verdicts import Judged
from workbench.gui.features.base.column_panel import ColumnPanel
from workbench.gui.features.base.live_panel import EmptyStateError, Memo
from workbench.gui.features.base.panel_form import CollapsibleColumns, PanelForm, chooser, titled
from workbench.gui.forms.editors import ChoiceEditor, TextEditor
from workbench.gui.state.display import CellRef, Display
from workbench.gui.state.filters import ChosenRows
from workbench.gui.theme import faded
from workbench.gui.tools import panel
from workbench.gui.widgets.builders import (
    NoteLabel,
    action,
    button,
    hbox,
    icon_button,
    named,
    tooltip,
)
from workbench.gui.widgets.charts import CLOUD_KEYS, show_boxes, show_cloud
from workbench.gui.widgets.collapsible import Collapsible, with_links
from workbench.gui.widgets.figure_table import FigureTable, swatches
from workbench.gui.widgets.plots import Plot, pen
from workbench.prepare.scaling.scale import Scale
from workbench.prepare.suitable_columns import varied_first
from workbench.table.arrays import Floats, Ints, Mask
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.transform.edits import EditCell
from workbench.wording import counted, figure, listed

SLIDER_STEPS = 50
# The slider's first threshold and its step, by rule.
_SLIDER = {"iqr": (0.5, 0.1), "isolation_forest": (0.4, 0.01), "mahalanobis": (1.0, 0.2)}
_USUAL_SLIDER = (1.0, 0.1)
_NO_ROWS: Ints = np.empty(0, np.int64)
_TREATMENTS = {
    "cap": ("Cap", "Move each outlier in to the nearest fence."),
    "set_missing": ("Empty", "Make each outlier a gap, to be filled later."),
    "remove": ("Drop rows", "Remove the rows that hold an outlier."),
}


class _Slider(QSlider):
    def wheelEvent(self, event: QWheelEvent) -> None:
        """The wheel scrolls the panel, and moves no threshold that passes under the mouse."""
        event.ignore()


@panel("Outliers", "right", "chart-scatter-plot", 3)
class OutliersPanel(ColumnPanel[OutlierPreview]):
    job_title, icon_name = "Plotting outliers", "chart-scatter-plot"
    about = "See which values lie far from the rest, and decide what to do about them."

    def __init__(self, display: Display) -> None:
        super().__init__(display)
        self._scores: Memo[Floats] = Memo()
        self._spread: Memo[OutlierPreview] = Memo()
        self._marks: SelectionMarks | None = None
        self.threshold = TextEditor()
        self.slider = named(_Slider(Qt.Orientation.Horizontal), "Threshold")
        self.slider.setMaximum(SLIDER_STEPS)
        self.slider.valueChanged.connect(self._slide)
        self.form = PanelForm(
            TreatOutliers,
            "rule threshold",
            beside=[self.slider],
            leave_out=("columns", "action"),
            editors={"threshold": self.threshold},
        )
        self.form.editors["rule"].edited.connect(self._follow_rule)
        self.partners = CollapsibleColumns("Together with")

        self.plots = OutlierPlots(display, self)
        self.box, self.histogram = self.plots.box, self.plots.histogram
        self.against = chooser("Against", self.refresh, "The column to plot upwards.")
        self._cloud_hint, self.figures = NoteLabel(), FigureTable()
        self.plots.scatter.legend = self._legend = FigureTable()
        self._legend.show_lines([("Outliers",), ("Other rows",)], CLOUD_KEYS)
        cloud = self.plots.scatter, self._legend, self._cloud_hint
        self.pairs = Collapsible("Scatter plot", titled(self.against), *cloud)
        self.pairs.toggled.connect(self.refresh)
        self.scope = ChoiceEditor({}, "Which outliers")
        self.box.legend = self.histogram
        self.histogram.legend = self._bar_legend = FigureTable()
        self._pairs_section = with_links(self.pairs)
        spread = self.box, self.histogram, self._bar_legend, self.remarks, self.figures
        results = *spread, self._pairs_section
        self.arrange([self.form, with_links(self.partners)], results, self.scope, self._buttons())
        self.partners.set_offered(False)
        display.selection_changed.connect(self._find_marks)
        display.filters_changed.connect(self._find_marks)

    def _buttons(self) -> QLayout:
        self.treatments = {}
        for how, (name, help) in _TREATMENTS.items():
            self.treatments[how] = button(name, partial(self._treat, how))
            self.treatments[how].setToolTip(tooltip(f"{help} You see a preview first."))
        self.more = icon_button("dots-horizontal", "Other treatments", self._open_menu)
        self.menu = QMenu(self)
        self.keep = action(self, "Keep as genuine", self._keep, "check")
        self.correct = action(self, "Correct this value…", self._correct, "pencil-outline")
        self.log = action(self, "Take the column's logarithm", self._take_log, "math-log")
        self.rows = action(self, "Show the rows", self.plots.pick_outliers, "filter-outline")
        self.menu.addActions([self.rows, self.keep, self.correct, self.log])
        return hbox(*self.treatments.values(), self.more, spacing=4)

    def follow_table(self, table: Table) -> None:
        super().follow_table(table)
        self.form.offer_columns(table)

    def column_computation(self, table: Table, column: Column) -> Callable[[], OutlierPreview]:
        is_combined = self._rule in COMBINED
        partners: tuple[str, ...] = ()
        others = varied_first([other for other in self.columns if other is not column])
        self.pairs.set_offered(bool(others))
        self.treatments["cap"].setVisible(not is_combined)
        self.partners.set_offered(is_combined and bool(others))
        if is_combined:
            if not others:
                raise EmptyStateError(
                    "No second column", "This rule judges several columns together."
                )
            self.partners.offer(others)
            self.partners.tick(partners := self.partners.ticks.value() or (others[0].name,))
        if self.pairs.is_open:
            self.against.set_choices({name: name for name in partners or (c.name for c in others)})
        make = self.form.maker(columns=(column.name, *partners), action="remove")
        against = self.against.value() if self.pairs.is_open else None
        verdicts = self.document.snapshot.revision.verdicts

        def study(step: TreatOutliers, key: object) -> OutlierPreview:
            rows, scores = training_rows(table), None
            if is_combined:
                key = key, step.changed(threshold=None)
                scores = self._scores.get(key, lambda: step.scores(rows, step.fit(rows)))
            return OutlierPreview(rows, step, scores, Judged(verdicts, table), against)

        def work() -> OutlierPreview:
            key = inputs(table, *(step := make()).columns, step.by)
            whole = key, step, inputs(table, against), verdicts
            return self._spread.get(whole, partial(study, step, key))

        return work

    def draw(self, spread: OutlierPreview) -> None:
        step, count = spread.step, int(np.count_nonzero(spread.is_outlier))
        noun = "training " * self.is_split + ("row" if step.is_combined else "value")
        kept = f"; {spread.genuine:,} more kept as genuine" if spread.genuine else ""
        among = counted(spread.numbers.size, noun)
        self.summary.say(f"{counted(count, 'outlier')} in {among}{kept}")
        self.warnings.say(spread.warning)
        self.remarks.say("Click or drag to see the rows. Selected ones are marked.")
        self.plots.draw(spread)
        limit = "their group's fences" if step.by else "the dashed fences"
        limit = "the dashed threshold" if step.is_combined else limit
        self._bar_legend.show_lines([(f"Outliers, past {limit}",)], swatches("outlier"))
        # Only the scatter plot shows why a row is odd in several columns together, so it leads.
        lines = self.result_lines
        lines.removeItem(self._pairs_section)
        place = lines.indexOf(self.warnings if step.is_combined else self.figures)
        lines.insertLayout(place + 1, self._pairs_section)
        if spread.cloud:
            shaded = f"Past {MAX_DOTS:,} rows, all but the outliers are drawn as shading."
            self.plots.scatter.name_axes(step.columns[0], self.against.value())
            self._cloud_hint.say(shaded * (spread.cloud.shading is not None))
        self.figures.show_lines(_figures(spread))
        for treatment in self.treatments.values():
            treatment.setEnabled(count > 0)
        for entry in (self.keep, self.rows):
            entry.setEnabled(count > 0)
        self.threshold.line.setPlaceholderText(f"{step.changed(threshold=None).limit:.3g}")
        first, stride = _SLIDER.get(step.rule, _USUAL_SLIDER)
        if not self.slider.isSliderDown():
            with QSignalBlocker(self.slider):
                self.slider.setValue(round(min((step.limit - first) / stride, SLIDER_STEPS)))
        if not (self._marks and self._marks.spread.step.columns == step.columns):
            self._show_scopes(None)
        self._find_marks()

    @property
    def _rule(self) -> str:
        return str(self.form.editors["rule"].value())

    def _follow_rule(self) -> None:
        """One rule's threshold means nothing to another."""
        self.form.set_values(threshold=None)
        if self._rule in COMBINED:
            self.pairs.set_open(True)
        self.refresh()

    def _slide(self, place: int) -> None:
        first, stride = _SLIDER.get(self._rule, _USUAL_SLIDER)
        self.threshold.set_value(round(first + place * stride, 2))

    def _find_marks(self) -> None:
        if self.result and self.isVisible():
            chosen = self.display.filters.get("chosen")
            picked = chosen.ids if isinstance(chosen, ChosenRows) else _NO_ROWS
            work = partial(SelectionMarks, self.result, self.display.selected_rows, picked)
            self.document.jobs.run("marks", "Plotting the selection", work, self._show_marks)

    def _show_marks(self, marks: SelectionMarks) -> None:
        if self.result and marks.spread is self.result:
            self.plots.mark(marks)
            self._show_scopes(marks)

    def _show_scopes(self, marks: SelectionMarks | None) -> None:
        self._marks, scopes = marks, {"all": "All outliers"}
        if marks and len(marks.selected):
            scopes["selected"] = f"Only the {len(marks.selected):,} selected in the table"
        if marks and len(marks.picked):
            scopes["picked"] = f"Only the {len(marks.picked):,} picked in the plot"
        self.scope.set_choices(scopes)
        self.scope.setVisible(len(scopes) > 1)

    def _rows_in_scope(self) -> Ints | None:
        if self._marks is None or self.scope.value() == "all":
            return None
        return self._marks.selected if self.scope.value() == "selected" else self._marks.picked

    def _treat(self, how: str) -> None:
        """The scope is read at the click: a result that is still to come would widen it."""
        rows = self._rows_in_scope()
        self.with_result(lambda spread: self.document.preview_step(spread.treatment(how, rows)))

    def _open_menu(self) -> None:
        self.correct.setEnabled(self._edit() is not None)
        self.menu.popup(self.more.mapToGlobal(self.more.rect().bottomLeft()))

    def _keep(self) -> None:
        if spread := self.result:
            rows = self._rows_in_scope()
            rows = spread.table.rows.ids[spread.is_outlier] if rows is None else rows
            self.document.act("Marking as genuine", lambda p: p.judge(spread.finding(rows)))

    def _edit(self) -> EditCell | None:
        """Return an edit of the current row's value that changes nothing yet."""
        table, row_id = self.document.table, self.display.cell.row
        column = self.column
        if column is None or row_id is None or not len(at := table.rows.positions([row_id])):
            return None
        text = column.text_at(at)[0].as_py()
        return EditCell(row=row_id, column=column.name, before=text, after=text)

    def _correct(self) -> None:
        if edit := self._edit():
            self.display.step_requested.emit(edit)

    def _take_log(self) -> None:
        if self.result:
            self.document.preview_step(Scale(columns=self.result.step.columns, method="log"))


def _figures(spread: OutlierPreview) -> list[tuple[str, str]]:
    numbers, step = spread.numbers, spread.step
    if step.is_combined:
        scores = {
            "Threshold": step.limit,
            "Median score": numbers.median,
            "Highest": numbers.maximum,
        }
        return [(name, f"{score:.3g}") for name, score in scores.items()]
    fences = " and ".join(map(figure, (spread.fences.low, spread.fences.high)))
    lines = [("Fences", "each group's own" if step.by else fences)]
    if step.rule == "z_score":
        lines += [("Mean", figure(numbers.mean)), ("Deviation", figure(numbers.deviation))]
    elif step.rule == "robust_z":
        deviation = figure(numbers.robust_deviation)
        lines += [("Median", figure(numbers.median)), ("Robust deviation", deviation)]
    else:
        quartiles = " and ".join(map(figure, numbers.quartiles(step.quartiles)))
        lines += [("Quartiles", quartiles), ("Median", figure(numbers.median))]
    return [*lines, ("Range", f"{figure(numbers.minimum)} to {figure(numbers.maximum)}")]


class OutlierPlots(QObject):
    """Clicking and dragging in these plots picks rows in the table."""

    def __init__(self, display: Display, parent: QObject) -> None:
        super().__init__(parent)
        self._display = display
        # `draw` sets this. Until then there is nothing to click.
        self._spread: OutlierPreview
        self.box = Plot("Box plot", 48, axes=(), can_brush=True)
        self.histogram = Plot("Histogram", 76, can_brush=True)
        self.scatter = Plot("Scatter plot", 170, can_brush=True)
        self.histogram.align_with(self.box)
        for plot, clicked, brushed in (
            (self.box, self._click_box, self._brush_boxes),
            (self.histogram, self._click_bar, self._brush_bars),
            (self.scatter, self._click_cloud, self._brush_cloud),
        ):
            plot.clicked.connect(clicked)
            plot.brushed.connect(brushed)

    def draw(self, spread: OutlierPreview) -> None:
        self._spread = spread
        edges, counts = spread.edges, spread.counts
        self.box.set_height(max(40, 22 * len(spread.boxes)), is_fixed=True)
        show_boxes(self.box, spread.boxes, "accent", (edges[0], edges[-1]))
        self.box.add_dots(*spread.in_boxes(spread.dots), "outlier")
        self.histogram.show_histogram(edges, counts, "accent")
        self.histogram.add_bars(edges, spread.outlier_counts, faded("outlier", 1), counts.max())
        step = spread.step
        across = "How unusual the row is" if step.is_combined else step.columns[0]
        self.histogram.name_axes(across, "Rows")
        for plot in (self.box, self.histogram) if not step.by or step.is_combined else ():
            for fence in (spread.fences.low, spread.fences.high):
                if edges[0] <= fence <= edges[-1]:
                    plot.add(pg.InfiniteLine(fence, pen=pen("muted", dashed=True)))
        if spread.cloud:
            show_cloud(self.scatter, spread.cloud)

    def mark(self, marks: SelectionMarks) -> None:
        spread, shade = marks.spread, faded("text", 0.55)
        _ring(self.box, *spread.in_boxes(marks.in_boxes))
        bars = self.histogram.add_bars(spread.edges, marks.counts, shade, spread.counts.max())
        self.histogram.mark_selection(bars)
        if cloud := spread.cloud:
            _ring(self.scatter, cloud.x[marks.in_cloud], cloud.y[marks.in_cloud])

    def pick_outliers(self) -> None:
        self._pick(self._spread.is_outlier, f"Outliers in {listed(self._spread.step.columns)}")

    def _click_box(self, point: tuple[float, float]) -> None:
        dots = self._spread.dots
        self._go_to(dots, self.box.nearest(point, *self._spread.in_boxes(dots)))

    def _click_cloud(self, point: tuple[float, float]) -> None:
        if cloud := self._spread.cloud:
            rows = np.concatenate([cloud.marked, cloud.ordinary])
            self._go_to(rows, self.scatter.nearest(point, cloud.x[rows], cloud.y[rows]))

    def _click_bar(self, point: tuple[float, float]) -> None:
        self._brush_bars(((point[0], point[0]), (0, 0)))

    def _brush_bars(self, area: tuple[Range, Range]) -> None:
        """Pick the rows of every bar that the area touches."""
        edges, values = self._spread.edges, self._spread.values
        first, last = np.searchsorted(edges, area[0], side="right")
        low, high = edges[max(first - 1, 0)], edges[min(last, len(edges) - 1)]
        below = values <= high if high == edges[-1] else values < high
        self._pick((values >= low) & below)

    def _brush_boxes(self, area: tuple[Range, Range]) -> None:
        spread, (bottom, top) = self._spread, area[1]
        boxes = np.rint([-top, -bottom]).clip(0, len(spread.boxes) - 1)
        self._pick(_within(spread.values, area[0]) & _within(spread.box_of_row, boxes))

    def _brush_cloud(self, area: tuple[Range, Range]) -> None:
        if cloud := self._spread.cloud:
            rows = _within(cloud.x, area[0]) & _within(cloud.y, area[1])
            self._pick(rows, "Picked in the scatter plot")

    def _go_to(self, rows: Ints, place: int | None) -> None:
        if place is not None:
            table, name = self._spread.table, self._spread.step.columns[0]
            self._display.go_to(CellRef(int(table.rows.ids[rows[place]]), table[name].id))

    def _pick(self, rows: Mask, title: str = "") -> None:
        if rows.any():
            spread = self._spread
            column, values = spread.table[spread.step.columns[0]], spread.values[rows]
            name = "Score" if spread.step.is_combined else column.name
            title = title or f"{name}: {figure(values.min())} to {figure(values.max())}"
            chosen = ChosenRows(title, spread.table.rows.ids[rows])
            self._display.set_filter(chosen, CellRef(None, column.id))


def _ring(plot: Plot, x: Floats, y: Floats) -> None:
    """Many rows get a dot each, which is too small to hide an outlier's colour."""
    if len(x) > 20:
        plot.mark_selection(plot.add_dots(x, y, "text", 3, 0.7))
    else:
        rings = pg.ScatterPlotItem(x, y, size=13, brush=None, pen=pen("text", 1.5))
        plot.mark_selection(plot.add(rings))


def _within(numbers: Floats | Ints, limits: Range | Floats) -> Mask:
    return (numbers >= limits[0]) & (numbers <= limits[1])
