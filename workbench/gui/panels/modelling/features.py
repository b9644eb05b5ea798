"""Which features are of use, and which say the same as another."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from workbench.analysis.modelling.features import describe_sample
from workbench.analysis.modelling.targets import chosen_target, has_classes
from workbench.gui.display import Display
from workbench.gui.panels.modelling.controls import WORKING, StepControls, Views
from workbench.gui.panels.modelling.step_view import StepView
from workbench.gui.panels.modelling.suspects import GiveawaysView, LabelsView
from workbench.gui.tools import panel
from workbench.gui.widgets.model_plots import Bar, BarsPlot, CurvePlot, HeatMap, Legend
from workbench.gui.widgets.plain import label
from workbench.history.editing import with_step
from workbench.history.history import Draft
from workbench.project.project import Project
from workbench.steps.selection import Likeness, RemoveRedundant, SelectFeatures
from workbench.steps.step import Learned
from workbench.table.parts import training
from workbench.table.table import Table
from workbench.wording import counted, listed

MOST_BARS = 30
_MEASURES = {
    "correlation": "Correlation with the target, 0 to 1",
    "variance": "Variance, in each column's own unit",
    "chi_squared": "Chi-squared against the target",
    "mutual_information": "Mutual information, in nats",
    "tree_importance": "Share of a forest's gain",
    "lasso": "Size of the Lasso weight",
}
_TARGET_ASIDE = ("target", "columns")


@panel("Features", "right", SelectFeatures.icon, 60, "Prepare")
def features_panel(display: Display) -> Views:
    return Views(
        display,
        {"Rank": RankView, "Pairs": PairsView, "Leaks": GiveawaysView, "Labels": LabelsView},
    )


@dataclass(frozen=True, eq=False)
class Ranked:
    table: Table
    step: SelectFeatures
    learned: Learned
    measure: str


def _ranked(table: Table, step: SelectFeatures, last: Ranked | None) -> Ranked:
    is_alike = last and last.table is table and last.step.changed(keep=step.keep) == step
    if last and is_alike and (recut := step.recut(last.learned)):
        return Ranked(table, step, recut, last.measure)
    train = training(table)
    learned = step.fit(train)
    if (measure := _MEASURES.get(step.method)) is None:
        skill = "Balanced accuracy" if has_classes(chosen_target(train)) else "R²"
        measure = f"{skill} by number of features"
    return Ranked(table, step, learned, measure)


class RankView(StepView[SelectFeatures, Ranked]):
    def __init__(self, display: Display) -> None:
        controls = StepControls(SelectFeatures, _TARGET_ASIDE)
        super().__init__(display, "the features", controls, SelectFeatures.icon)
        self.summary, self.measure = (
            label(look="strong", wrap=True),
            label(look="section", wrap=True),
        )
        self._last: Ranked | None = None
        self.curve, self.bars = CurvePlot("Score per round", 110), BarsPlot("Features")
        self.curve.clicked.connect(lambda at: self.controls.enter("keep", max(1, round(at[0]))))
        self.show_parts(self.summary, self.measure, self.curve, self.bars, above=self.target)

    def computation(self, table: Table) -> Callable[[], Ranked]:
        make, last = self.controls.maker(), self._last
        method = self.controls.form.editors["method"].value()
        if not (last and last.table is table and last.step.method == method):
            self.show_nothing("A wrapper takes longer than a filter.", WORKING)
        return lambda: _ranked(table, make(), last)

    def draw(self, ranked: Ranked) -> None:
        self._last = ranked
        learned = ranked.learned
        kept, total = len(learned["kept"]), len(learned["kept"]) + len(learned["removed"])
        self.summary.setText(f"Keeps {kept:,} of {counted(total, 'feature')}.")
        self.measure.setText(ranked.measure)
        self.curve.setVisible("rounds" in learned)
        if rounds := learned.get("rounds"):
            self.curve.show_curve(
                [r["features"] for r in rounds], [r["score"] for r in rounds], kept
            )
            bars = _round_bars(ranked)
        else:
            bars = [
                Bar(name, [(score, "accent" if n < kept else "faint", 0.85)], f"{score:.3g}")
                for n, (name, score) in enumerate(learned["scores"].items())
            ]
        self.bars.show_bars(bars[:MOST_BARS], 1 if rounds else None)
        self.preview.setEnabled(kept < total)
        self.remarks.say(
            f"The first {MOST_BARS} are shown." * (len(bars) > MOST_BARS),
            "Click the curve to keep that many." if rounds else "",
            describe_sample(learned["rows"], learned["of_rows"]),
        )

    def preview_step(self) -> None:
        """A search is not made twice."""
        make, last = self.controls.maker(), self._last

        def preview(project: Project) -> Draft:
            draft = project.history.draft()
            ranked = _ranked(draft.table, make(), last)
            return with_step(project.history, draft, ranked.step, learned=ranked.learned)

        self.document.start_preview(preview)


def _round_bars(ranked: Ranked) -> list[Bar]:
    """From the fewest features up, each with what it has more than the one before."""
    learned, bars, before = ranked.learned, [], 0
    order = learned["kept"] + learned["removed"]
    for each in sorted(learned["rounds"], key=lambda each: each["features"]):
        count, score = each["features"], each["score"]
        tone = "accent" if count <= len(learned["kept"]) else "faint"
        name = "+ " * bool(before) + listed(order[before:count], most=2)
        bars.append(Bar(name, [(score, tone, 0.85)], f"{score:.3f}"))
        before = count
    return bars


class PairsView(StepView[RemoveRedundant, Likeness]):
    def __init__(self, display: Display) -> None:
        controls = StepControls(RemoveRedundant, _TARGET_ASIDE)
        super().__init__(display, "correlations", controls, RemoveRedundant.icon)
        self.heat, self.legend = HeatMap("Correlations"), Legend()
        self.heat.clicked.connect(self._name_pair)
        self.pair, self.summary = label(look="hint", wrap=True), label(look="strong", wrap=True)
        self.bars = BarsPlot("Redundant features")
        self.show_parts(
            self.heat, self.legend, self.pair, self.summary, self.bars, above=self.target
        )

    def computation(self, table: Table) -> Callable[[], Likeness]:
        make = self.controls.maker()
        return lambda: make().likeness(training(table))

    def draw(self, likeness: Likeness) -> None:
        self.heat.show_matrix(likeness.correlations, likeness.names)
        self.legend.show_names(["Rise together", "One rises, one falls"], ["format", "type"])
        self.pair.setText("Click a square to name its pair.")
        found = sorted(likeness.redundant, key=lambda each: -abs(each.correlation))
        self.summary.setText(f"Removes {len(found):,} of {len(likeness.names):,} number features.")
        bars = [
            Bar(
                f"{r.name}, like {r.twin}",
                [(abs(r.correlation), "faint", 0.85)],
                f"{r.correlation:.2f}",
            )
            for r in found[:MOST_BARS]
        ]
        self.bars.show_bars(bars, 1)
        self.preview.setEnabled(bool(found))
        self.remarks.say(
            f"The first {MOST_BARS} are shown." * (len(found) > MOST_BARS),
            describe_sample(likeness.rows, likeness.of_rows),
        )

    def _name_pair(self, at: tuple[float, float]) -> None:
        if self.result and all(0 <= place < len(self.result.names) for place in at):
            (x, y), names = map(int, at), self.result.names
            self.pair.setText(f"{names[y]} and {names[x]}: {self.result.correlations[x, y]:.2f}")
