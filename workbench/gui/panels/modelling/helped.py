"""Did it help? Quick models at two points of the log."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QGridLayout

from workbench.analysis.modelling.models import MODEL_TITLES
from workbench.evaluation.comparison import Comparison, compare
from workbench.evaluation.scoring import BASELINE
from workbench.gui.display import Display
from workbench.gui.panels.live_panel import LivePanel
from workbench.gui.panels.modelling.controls import WORKING, Remarks, TargetChooser
from workbench.gui.tools import panel
from workbench.gui.widgets.editors import ChoiceEditor
from workbench.gui.widgets.figures import Figures
from workbench.gui.widgets.model_plots import Bar, BarsPlot
from workbench.gui.widgets.plain import frame, label, row, stack
from workbench.gui.widgets.plots import short_number
from workbench.table.table import Table
from workbench.wording import listed, quoted

# The first that applies is shown at first.
_MEASURES = {
    "f1": "F1",
    "accuracy": "Accuracy",
    "precision": "Precision",
    "recall": "Recall",
    "rmse": "Root mean squared error",
    "mae": "Mean absolute error",
    "r2": "R²",
}
_HEADINGS = {"accuracy": "Acc.", "precision": "Prec.", "rmse": "RMSE", "mae": "MAE"}
_ERRORS = ("mae", "rmse")


@panel("Did it help?", "right", "chart-timeline-variant-shimmer", 70, "Prepare")
class HelpedPanel(LivePanel[Comparison]):
    def __init__(self, display: Display) -> None:
        super().__init__(display, "cross-validation", "chart-timeline-variant-shimmer")
        self.target = TargetChooser(self.document)
        self.before, self.after, self.measure = (ChoiceEditor({}) for _ in range(3))
        points = QGridLayout()
        for line, (name, editor) in enumerate((("Before", self.before), ("After", self.after))):
            editor.box.setAccessibleName(name)
            editor.edited.connect(self.refresh)
            points.addWidget(label(name, "section"), line, 0)
            points.addWidget(editor, line, 1)
        points.setColumnStretch(1, 1)
        self.measure.box.setAccessibleName("Measure")
        self.measure.edited.connect(lambda: self.draw(self.result) if self.result else None)
        self.verdict, self.warnings = label(look="strong", wrap=True), Remarks("warning")
        self.bars, self.figures, self.remarks = BarsPlot("Scores"), Figures(), Remarks()
        results = stack(
            *(self.verdict, self.warnings, row(self.measure), self.bars),
            *(self.figures, self.remarks, ...),
        )
        self.arrange(frame(stack(self.target, points)), results)

    def follow_table(self, table: Table) -> None:
        self.target.follow(table)
        entries = enumerate(self.document.snapshot.revision.entries, start=1)
        in_force = [(count, entry) for count, entry in entries if entry.is_on]
        points: dict[int | None, str] = {0: "The table as opened"}
        for number, (count, entry) in enumerate(in_force, start=1):
            points[count] = f"{number}. {entry.step.describe()}"
        self.before.set_choices(points)
        with QSignalBlocker(self.after):
            self.after.set_choices({None: "The table now"} | points)

    def computation(self, table: Table) -> Callable[[], Comparison]:
        history, revision = self.document.project.history, self.document.snapshot.revision
        self.show_nothing("The steps and the models are fitted afresh for each fold.", WORKING)
        return partial(compare, history, revision, self.before.value(), self.after.value())

    def draw(self, result: Comparison) -> None:
        before, after = result.before.scores, result.after.scores
        measures = list(after[BASELINE])
        self.measure.set_choices({key: name for key, name in _MEASURES.items() if key in measures})
        measure = self.measure.value()
        self.verdict.setText(_verdict(result, measure))
        self.warnings.say(*result.notes)
        baseline = "Majority" if "f1" in measures else "Mean"
        bars, lines = [], [("", *(_HEADINGS.get(key, _MEASURES[key]) for key in measures))]
        for model, title in MODEL_TITLES.items():
            for when, scores, tone in (("before", before, "faint"), ("after", after, "accent")):
                bars.append(_bar(f"{title} {when}", scores[model][measure], measure, tone))
                lines.append(
                    (bars[-1].name, *(_figure(scores[model][key], key) for key in measures))
                )
        bars.append(_bar(f"{baseline} baseline", after[BASELINE][measure], measure, "type"))
        lines.append((baseline, *(_figure(after[BASELINE][key], key) for key in measures)))
        self.bars.show_bars(bars, None if measure in _ERRORS else 1)
        self.figures.show_lines(lines)
        positive = result.after.positive
        subject = f"of {quoted(positive)}" if positive else "means over the classes"
        self.remarks.say(
            f"Means over {len(result.after.folds[BASELINE][measure])} folds of the training rows, "
            "with the steps fitted afresh in each.",
            f"Precision, recall and F1 are {subject}." * ("f1" in measures),
            f"Features: {result.before.features:,} before, {result.after.features:,} after.",
        )


def _verdict(result: Comparison, measure: str) -> str:
    outcomes: dict[str, list[str]] = {"Better for": [], "Worse for": [], "No clear change for": []}
    for model, title in MODEL_TITLES.items():
        moved, is_clear = result.change(model, measure)
        is_better = (moved < 0) == (measure in _ERRORS)
        outcome = "Better for" if is_better else "Worse for"
        outcomes[outcome if is_clear else "No clear change for"].append(
            title if model == "k_nn" else title.lower()
        )
    return " ".join(
        f"{outcome} {listed(models)}." for outcome, models in outcomes.items() if models
    )


def _bar(name: str, score: float, measure: str, tone: str) -> Bar:
    return Bar(name, [(score, tone, 0.85)], _figure(score, measure))


def _figure(score: float, measure: str) -> str:
    is_share = measure not in _ERRORS and abs(score) < 10
    return f"{score:z.2f}" if is_share else short_number(float(f"{score:.3g}"))
