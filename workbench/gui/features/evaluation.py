"""Did it help? Quick models at two points of the log."""

from collections.abc import Callable
from functools import partial

from workbench.evaluation.comparison import Comparison, compare
from workbench.evaluation.scoring import BASELINE, ERRORS, MEASURES
from workbench.gui.features.base.panel_form import chooser, titled
from workbench.gui.features.base.target_panel import TargetPanel
from workbench.gui.state.display import Display
from workbench.gui.tools import panel
from workbench.gui.widgets.bar_list import Bar, BarList
from workbench.gui.widgets.collapsible import Collapsible, with_links
from workbench.gui.widgets.figure_table import FigureTable
from workbench.gui.widgets.ticks import short_number
from workbench.prepare.baseline_models import MODEL_TITLES
from workbench.table.table import Table
from workbench.wording import quoted

_HEADINGS = {"accuracy": "Acc.", "precision": "Prec.", "rmse": "RMSE", "mae": "MAE"}


@panel("Did it help?", "right", "chart-timeline-variant-shimmer", 70, "Prepare")
class EvaluationPanel(TargetPanel[Comparison]):
    job_title, icon_name = "Cross-validating", "chart-timeline-variant-shimmer"
    about = "Three quick models are tried before and after your steps."

    def __init__(self, display: Display) -> None:
        super().__init__(display)
        self.before, self.after = chooser("Before", self.refresh), chooser("After", self.refresh)
        self.measure = chooser("Measure", lambda: self.draw(self.result) if self.result else None)
        self.scores, self.figures = BarList("Scores, before and after"), FigureTable()
        self.details = Collapsible("Every measure", self.figures)
        results = titled(self.measure), self.scores, self.remarks, with_links(self.details)
        self.arrange([titled(self.before), titled(self.after)], results)

    def follow_table(self, table: Table) -> None:
        super().follow_table(table)
        entries = enumerate(self.document.snapshot.revision.entries, start=1)
        in_force = [(count, entry) for count, entry in entries if entry.is_on]
        points: dict[int | None, str] = {0: "The table as opened"}
        for number, (count, entry) in enumerate(in_force, start=1):
            points[count] = f"{number}. {entry.step.describe()}"
        self.before.set_choices(points)
        self.after.set_choices({None: "The table now"} | points)

    def computation(self, table: Table) -> Callable[[], Comparison]:
        history, revision = self.document.project.history, self.document.snapshot.revision
        self.needed_target(table)
        return partial(compare, history, revision, self.before.value(), self.after.value())

    def draw(self, result: Comparison) -> None:
        before, after = result.before.scores, result.after.scores
        measures = list(after[BASELINE])
        self.measure.set_choices({key: name for key, name in MEASURES.items() if key in measures})
        measure = self.measure.value()
        self.scores.setAccessibleName(f"{MEASURES[measure]}, before and after")
        self.summary.say(result.verdict(measure))
        self.warnings.say(*result.notes)
        baseline = "commonest" if "f1" in measures else "mean"
        bars, lines = [], [("", *(_HEADINGS.get(key, MEASURES[key]) for key in measures))]
        for model, title in MODEL_TITLES.items():
            was, now = before[model][measure], after[model][measure]
            change = f"{_figure(was, measure)} → {_figure(now, measure)}"
            bars.append(Bar(title, change, [(now, "accent")], was=was))
            for when, scores in (("before", before[model]), ("after", after[model])):
                lines.append((f"{title} {when}", *(_figure(scores[key], key) for key in measures)))
        guess = after[BASELINE][measure]
        bars.append(
            Bar(f"Always guessing the {baseline}", _figure(guess, measure), [(guess, "faint")])
        )
        lines.append(("Guessing", *(_figure(after[BASELINE][key], key) for key in measures)))
        self.scores.show_bars(bars, 0 if measure in ERRORS else 1)
        self.figures.show_lines(lines)
        positive = result.after.positive
        subject = f"of {quoted(positive)}" if positive else "means over the classes"
        self.remarks.say(
            f"{'Lower' if measure in ERRORS else 'Higher'} is better.",
            f"Means over {len(result.after.folds[BASELINE][measure])} folds of the training rows, "
            "with the steps fitted afresh in each.",
            f"Precision, recall and F1 are {subject}." * ("f1" in measures),
            f"Features: {result.before.features:,} before, {result.after.features:,} after.",
        )


def _figure(score: float, measure: str) -> str:
    is_share = measure not in ERRORS and abs(score) < 10
    return f"{score:z.2f}" if is_share else short_number(float(f"{score:.3g}"))
