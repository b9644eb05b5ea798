"""Which features are of use, and which say the same as another."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from workbench.compute.training_rows import training_rows
from workbench.gui.features.base.labels import NoteLabel
from workbench.gui.features.base.live_panel import PREVIEW
from workbench.gui.features.base.panel_form import PanelForm
from workbench.gui.features.base.sub_tabs import SubTabs
from workbench.gui.features.base.target_panel import TargetPanel
from workbench.gui.features.leaks_and_labels import LabelsPanel, LeaksPanel
from workbench.gui.state.display import Display
from workbench.gui.tools import panel
from workbench.gui.widgets.bar_list import Bar, BarList
from workbench.gui.widgets.builders import label
from workbench.gui.widgets.charts import FALLS, RISES, show_correlations, show_curve
from workbench.gui.widgets.figure_table import FigureTable, swatches, tidy_figure
from workbench.gui.widgets.plots import Plot
from workbench.history.editing import with_step
from workbench.history.history import Draft
from workbench.prepare.features import describe_sample
from workbench.prepare.selection.preview import RankingPreview, ranked
from workbench.prepare.selection.select import Correlations, RemoveRedundant, SelectFeatures
from workbench.project.project import Project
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
_LEFT_OUT = ("target", "columns")


@panel("Features", "right", SelectFeatures.icon, 60, "Prepare")
def features_panel(display: Display) -> SubTabs:
    return SubTabs(
        display,
        {"Rank": RankPanel, "Pairs": PairsPanel, "Leaks": LeaksPanel, "Labels": LabelsPanel},
    )


class RankPanel(TargetPanel[RankingPreview]):
    job_title, icon_name = "Ranking the features", SelectFeatures.icon
    about = "Keep the features that tell most about the target."

    def __init__(self, display: Display) -> None:
        super().__init__(display)
        self.form = PanelForm(SelectFeatures, "method", "model keep", leave_out=_LEFT_OUT)
        self.form.edited.connect(self.refresh)
        self._last: RankingPreview | None = None
        self.measure = label(look="section", wrap=True)
        self.curve, self.scores = Plot("Score per round", 100), BarList("Features")
        self.curve.clicked.connect(
            lambda at: self.form.editors["keep"].set_value(max(1, round(at[0])))
        )
        self.preview = self.result_button(PREVIEW, self._preview)
        results = self.measure, self.curve, self.scores, self.remarks
        self.arrange([self.form], results, self.preview)

    def computation(self, table: Table) -> Callable[[], RankingPreview]:
        if self.form.editors["method"].value() != "variance":
            self.needed_target(table)
        make, last = self.form.maker(), self._last
        return lambda: ranked(table, make(), last)

    def draw(self, found: RankingPreview) -> None:
        self._last, kept, total, rounds = found, found.kept, len(found.names), found.rounds
        self.summary.say(f"Keeps {kept:,} of {counted(total, 'feature')}")
        skill = f"{'Balanced accuracy' if found.has_classes else 'R²'} by number of features"
        self.measure.setText(_MEASURES.get(found.step.method, skill))
        self.curve.setVisible(bool(rounds))
        if rounds:
            counts, scores = zip(*rounds, strict=True)
            show_curve(self.curve, counts, scores, kept)
            bars = _round_bars(found)
        else:
            bars = [
                Bar(name, tidy_figure(score, 3), [(score, "accent" if n < kept else "faint")])
                for n, (name, score) in enumerate(found.scores.items())
            ]
        self.scores.show_bars(bars[:MOST_BARS], 1 if rounds else 0)
        self.preview.setEnabled(kept < total)
        self.remarks.say(
            f"The first {MOST_BARS} are shown." * (len(bars) > MOST_BARS),
            "Click the curve to keep that many." if rounds else "",
            found.sample,
        )

    def _preview(self, shown: RankingPreview) -> None:
        """The preview reuses the ranking that is shown, so that the search does not run twice."""

        def preview(project: Project) -> Draft:
            draft = project.history.draft()
            found = ranked(draft.table, shown.step, shown)
            return with_step(project.history, draft, found.step, learned=dict(found.learned))

        self.document.start_preview(preview)


def _round_bars(found: RankingPreview) -> list[Bar]:
    """Make a bar per round, from the fewest features up, named by the features that it adds."""
    order, bars, before = found.names, [], 0
    for count, score in sorted(found.rounds):
        tone = "accent" if count <= found.kept else "faint"
        name = "+ " * bool(before) + listed(order[before:count], most=2)
        bars.append(Bar(name, f"{score:.3f}", [(score, tone)]))
        before = count
    return bars


class PairsPanel(TargetPanel[tuple[RemoveRedundant, Correlations]]):
    job_title, icon_name = "Correlating the features", RemoveRedundant.icon
    about = "Find features that say much the same, and keep one of each pair."

    def __init__(self, display: Display) -> None:
        super().__init__(display)
        self.form = PanelForm(RemoveRedundant, "threshold", leave_out=_LEFT_OUT)
        self.form.edited.connect(self.refresh)
        self.heat = Plot("Correlations", 200, axes=())
        self.heat.set_height(200, 300)
        self.heat.clicked.connect(self._name_pair)
        self.pair, self._legend = NoteLabel(), FigureTable()
        self.redundant = BarList("Redundant features")
        self.preview = self.step_button(lambda found: found[0])
        results = self.heat, self.pair, self._legend, self.redundant, self.remarks
        self.arrange([self.form], results, self.preview)

    def computation(self, table: Table) -> Callable[[], tuple[RemoveRedundant, Correlations]]:
        make = self.form.maker()
        return lambda: (step := make(), step.likeness(training_rows(table)))

    def draw(self, result: tuple[RemoveRedundant, Correlations]) -> None:
        likeness = result[1]
        found = sorted(likeness.redundant.items(), key=lambda each: -abs(each[1]["correlation"]))
        self.summary.say(
            f"Removes {len(found):,} of {counted(len(likeness.names), 'number feature')}"
        )
        show_correlations(self.heat, likeness.correlations, likeness.names)
        legend = [("Rise together",), ("One rises, one falls",)]
        self._legend.show_lines(legend, swatches(RISES, FALLS))
        self.pair.say("Click a square to name its pair.")
        shown = found[:MOST_BARS]
        bars = [Bar.of_sign(f"{name}, like {t['like']}", t["correlation"]) for name, t in shown]
        self.redundant.show_bars(bars, 1)
        self.preview.setEnabled(bool(found))
        self.remarks.say(
            f"The first {MOST_BARS} are shown." * (len(found) > MOST_BARS),
            describe_sample(likeness.rows, likeness.of_rows),
        )

    def _name_pair(self, at: tuple[float, float]) -> None:
        if self.result:
            likeness, x, y = self.result[1], int(np.floor(at[0])), int(np.floor(-at[1]))
            if min(x, y) >= 0 and max(x, y) < len(names := likeness.names):
                self.pair.say(f"{names[y]} and {names[x]}: {likeness.correlations[x, y]:.2f}")
