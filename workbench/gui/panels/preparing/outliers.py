"""Values far from the rest: by which rule, where they lie, and what to do about them."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QMenu, QSlider

from workbench.checks.verdicts import Judged
from workbench.errors import WorkbenchError
from workbench.gui.display import Display
from workbench.gui.filters import ChosenRows
from workbench.gui.panels.column_panel import ColumnPanel
from workbench.gui.panels.live_panel import Memo
from workbench.gui.panels.preparing.outlier_plots import OutlierPlots
from workbench.gui.panels.preparing.outlier_study import Marks, Spread, marks_of, study
from workbench.gui.tools import panel
from workbench.gui.widgets.box_plots import MOST_DOTS
from workbench.gui.widgets.editors import ChoiceEditor
from workbench.gui.widgets.figures import Figures
from workbench.gui.widgets.folds import ColumnTicks, Fold, PanelForm
from workbench.gui.widgets.plain import action, button, frame, label, named, row, stack
from workbench.steps.edits import EditCell
from workbench.steps.outliers import COMBINED, TreatOutliers
from workbench.steps.scaling import Scale
from workbench.table.arrays import Floats, Ints
from workbench.table.column import Column
from workbench.table.parts import SPLIT_ID
from workbench.table.table import Table
from workbench.wording import counted, figure

SLIDER_STEPS = 50
# The slider's first threshold and its step, by rule.
_SLIDER = {"iqr": (0.5, 0.1), "isolation_forest": (0.4, 0.01), "mahalanobis": (1.0, 0.2)}
_USUAL_SLIDER = (1.0, 0.1)
_NO_ROWS: Ints = np.empty(0, np.int64)


@panel("Outliers", "right", "chart-scatter-plot", 0)
class OutliersPanel(ColumnPanel[tuple[Spread, Ints]]):
    def __init__(self, display: Display) -> None:
        super().__init__(display, "outliers", "chart-scatter-plot")
        self._scores: Memo[Floats] = Memo()
        self._marks: Marks | None = None
        self.form = PanelForm(
            TreatOutliers,
            first=("rule", "threshold"),
            folded=("by", "quartiles", "clusters", "seed"),
            leave_out=("columns", "action"),
        )
        self.form.editors["rule"].edited.connect(self._follow_rule)
        self.form.edited.connect(self.refresh)
        self.slider = named(QSlider(Qt.Orientation.Horizontal), "Threshold")
        self.slider.setMaximum(SLIDER_STEPS)
        self.slider.valueChanged.connect(self._slide)
        self.form.beside_more(self.slider)
        self.partners = ColumnTicks("Together with")
        self.partners.edited.connect(self.refresh)
        self._together = frame(stack(label("Together with", "section"), self.partners, spacing=4))
        self._together.hide()

        self.summary = label(look="strong", wrap=True)
        self.warning = label(look="warning", wrap=True)
        self.hint = label(look="hint", wrap=True)
        self.plots = OutlierPlots(display, self)
        self.box, self.histogram = self.plots.box, self.plots.histogram
        self.against = ChoiceEditor({})
        self.against.box.setAccessibleName("The column to plot upwards")
        self.against.edited.connect(self.refresh)
        self._cloud_hint = label(look="hint", wrap=True)
        self.pairs = Fold("Scatter plot", self.against, self.plots.scatter, self._cloud_hint)
        self.pairs.toggled.connect(self.refresh)
        self.figures = Figures()
        plots = stack(self.box, self.histogram, spacing=0)
        results = stack(self.summary, self.warning, plots, self.hint, self.pairs, self.figures, ...)
        results.setStretch(2, 20)

        self.scope = ChoiceEditor({})
        self.scope.box.setAccessibleName("Which outliers")
        names = {"cap": "Cap", "set_missing": "Empty", "remove": "Drop rows"}
        self.treatments = {a: button(name, partial(self._treat, a)) for a, name in names.items()}
        self.more = named(button("", self._open_menu, sign="dots-horizontal"), "Other treatments")
        self.menu = QMenu(self)
        self.keep = action(self, "Keep as genuine", self._keep, "check")
        self.correct = action(self, "Correct this value…", self._correct, "pencil-outline")
        self.log = action(self, "Take the column's logarithm", self._take_log, "math-log")
        self.show_rows = action(self, "Show their rows", self.plots.pick_outliers, "filter-outline")
        self.menu.addActions([self.show_rows, self.keep, self.correct, self.log])
        buttons = row(*self.treatments.values(), self.more, spacing=6)
        footer = stack(self.scope, buttons, spacing=6, margins=(12, 8))
        self.arrange(frame(stack(self.form, self._together)), results, footer)
        display.selection_changed.connect(self._find_marks)
        display.filters_changed.connect(self._find_marks)

    def follow_table(self, table: Table) -> None:
        super().follow_table(table)
        self.form.offer_columns(table)

    def column_computation(self, table: Table, column: Column) -> Callable[[], tuple[Spread, Ints]]:
        is_combined, names = self._rule in COMBINED, [column.name]
        self._together.setVisible(is_combined)
        if is_combined:
            self.treatments["cap"].setEnabled(False)
        if is_combined or self.pairs.is_open:
            others = [other.name for other in self.on_offer(table) if other is not column]
            self.partners.set_choices(dict.fromkeys(others))
            if is_combined and not self.partners.value():
                with QSignalBlocker(self.partners):
                    self.partners.set_value(others[:1])
            names += self.partners.value() if is_combined else ()
            self.against.set_choices({name: name for name in names[1:] or others})
        make = self.form.maker(columns=tuple(names), action="remove")
        against = self.against.value() if self.pairs.is_open else None
        verdicts = self.document.snapshot.revision.verdicts

        def work() -> tuple[Spread, Ints]:
            if is_combined and len(names) < 2:
                raise WorkbenchError("This rule needs a second column of numbers.")
            step, rows, scores = make(), self.training_rows(table), None
            if is_combined:
                key = rows, step.changed(threshold=None)
                scores = self._scores.get(key, lambda: step.scores(rows, step.fit(rows)))
            spread = study(rows, step, scores, Judged(verdicts, table), against)
            return spread, spread.dots(spread.is_outlier)

        return work

    def draw(self, result: tuple[Spread, Ints]) -> None:
        spread, step = result[0], result[0].step
        count = int(np.count_nonzero(spread.is_outlier))
        noun = "training " * (SPLIT_ID in spread.table.by_id) + ("value", "row")[step.is_combined]
        kept = f"; {spread.genuine:,} more kept as genuine" if spread.genuine else ""
        among = counted(spread.numbers.size, noun)
        self.summary.setText(f"{counted(count, 'outlier')} in {among}{kept}")
        self.warning.setText(spread.warning)
        self.warning.setVisible(bool(spread.warning))
        what = "These show how unusual each row is. " if step.is_combined else ""
        self.hint.setText(f"{what}Click or drag to see the rows.")
        self.plots.draw(*result)
        self.pairs.setVisible(self.chooser.box.count() > 1)
        if spread.cloud:
            shaded = f" Past {MOST_DOTS:,} rows, all but the outliers are drawn as shading."
            axes = f"{step.columns[0]} across, {self.against.value()} upwards."
            self._cloud_hint.setText(axes + shaded * (spread.cloud.shading is not None))
        self.figures.show_lines(_figures(spread))
        for name, treatment in self.treatments.items():
            treatment.setEnabled(count > 0 and not (name == "cap" and step.is_combined))
        self.keep.setEnabled(count > 0)
        self.show_rows.setEnabled(count > 0)
        first, stride = _SLIDER.get(step.rule, _USUAL_SLIDER)
        if not self.slider.isSliderDown():
            with QSignalBlocker(self.slider):
                self.slider.setValue(round(min((step.limit - first) / stride, SLIDER_STEPS)))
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
        self.form.editors["threshold"].set_value(round(first + place * stride, 2))

    def _find_marks(self) -> None:
        if self.result and self.isVisible():
            chosen = self.display.filters.get("chosen")
            picked = chosen.ids if isinstance(chosen, ChosenRows) else _NO_ROWS
            work = partial(marks_of, self.result[0], self.display.selected_rows, picked)
            self.document.jobs.run("marks", "Plotting the selection", work, self._show_marks)

    def _show_marks(self, marks: Marks) -> None:
        if self.result and marks.spread is self.result[0]:
            self.plots.mark(marks)
            self._show_scopes(marks)

    def _show_scopes(self, marks: Marks | None) -> None:
        self._marks, scopes = marks, {"all": "All outliers"}
        if marks and len(marks.selected):
            scopes["selected"] = f"Only the {len(marks.selected):,} selected in the table"
        if marks and len(marks.picked):
            scopes["picked"] = f"Only the {len(marks.picked):,} picked in the plot"
        self.scope.set_choices(scopes)
        self.scope.setEnabled(len(scopes) > 1)

    def _rows_in_scope(self) -> Ints | None:
        if self._marks is None or self.scope.value() == "all":
            return None
        return self._marks.selected if self.scope.value() == "selected" else self._marks.picked

    def _treat(self, how: str) -> None:
        rows = self._rows_in_scope()
        self.with_result(lambda result: self.document.preview_step(result[0].treatment(how, rows)))

    def _open_menu(self) -> None:
        self.correct.setEnabled(self._edit() is not None)
        self.menu.popup(self.more.mapToGlobal(self.more.rect().bottomLeft()))

    def _keep(self) -> None:
        if self.result:
            spread, rows = self.result[0], self._rows_in_scope()
            rows = spread.table.rows.ids[spread.is_outlier] if rows is None else rows
            self.document.act("Marking as genuine", lambda p: p.judge(spread.finding(rows)))

    def _edit(self) -> EditCell | None:
        """An edit of the current row's value that changes nothing yet."""
        table, row_id = self.document.table, self.display.place.row
        column = table.by_id.get(self.chooser.value())
        if column is None or row_id is None or not len(at := table.rows.positions([row_id])):
            return None
        text = column.text_at(at)[0].as_py()
        return EditCell(row=row_id, column=column.name, before=text, after=text)

    def _correct(self) -> None:
        if edit := self._edit():
            self.display.step_wanted.emit(edit)

    def _take_log(self) -> None:
        if self.result:
            self.document.preview_step(Scale(columns=self.result[0].step.columns, method="log"))


def _figures(spread: Spread) -> list[tuple[str, str]]:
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
        quartiles = " and ".join(map(figure, numbers.quartiles_by(step.quartiles)))
        lines += [("Quartiles", quartiles), ("Median", figure(numbers.median))]
    return [*lines, ("Range", f"{figure(numbers.minimum)} to {figure(numbers.maximum)}")]
