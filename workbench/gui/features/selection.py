"""Which features are of use, which repeat another or give the target away, and which labels
are probably wrong."""

from collections.abc import Callable
from functools import partial

from workbench.compute.training_rows import training_rows
from workbench.gui.features.base.live_panel import PREVIEW
from workbench.gui.features.base.panel_form import PanelForm
from workbench.gui.features.base.sub_tabs import SubTabs
from workbench.gui.features.base.target_panel import TargetPanel
from workbench.gui.state.display import CellRef, Display
from workbench.gui.tools import panel
from workbench.gui.widgets.bar_list import Bar, BarList
from workbench.gui.widgets.builders import NoteLabel, check_box, hbox, label
from workbench.gui.widgets.charts import FALLS, RISES, show_curve
from workbench.gui.widgets.figure_table import FigureTable, swatches, tidy_figure
from workbench.gui.widgets.heat_map import HeatMap
from workbench.gui.widgets.plots import Plot
from workbench.history.editing import with_step
from workbench.history.history import Draft
from workbench.prepare.features import describe_sample
from workbench.prepare.selection.leaks_and_labels import DoubtfulLabels, doubtful_labels
from workbench.prepare.selection.preview import Leaks, RankingPreview, ranked
from workbench.prepare.selection.select import Correlations, RemoveRedundant, SelectFeatures
from workbench.project.project import Project
from workbench.table.row_ids import row_label
from workbench.table.table import Table
from workbench.transform.columns import DeleteColumns, SetMeaning
from workbench.transform.rows import DeleteRows
from workbench.wording import counted, listed, quoted

MAX_BARS = 30
_MEASURES = {
    "correlation": "Correlation with the target",
    "variance": "Variance, in each column's own unit",
    "chi_squared": "Chi-squared against the target",
    "mutual_information": "Mutual information, in nats",
    "tree_importance": "Share of a forest's gain",
    "lasso": "Size of the Lasso weight",
}
_LEFT_OUT = ("target", "columns")
MAX_LISTED = 200
# The heat map has room for this many features in the narrowest panel.
ALWAYS_ROOM_FOR = 6


@panel("Features", "right", SelectFeatures.icon, 40, "Prepare")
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
        self._last: RankingPreview | None = None
        self.measure = label(look="section", wrap=True)
        self.curve, self.scores = Plot("Score per round", 80), BarList("Features")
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
        self.scores.setAccessibleName(self.measure.text())
        self.curve.setVisible(bool(rounds))
        if rounds:
            counts, scores = zip(*rounds, strict=True)
            show_curve(self.curve, counts, scores, kept)
            self.curve.name_axes("Features")
            bars = _round_bars(found)
        else:
            bars = [_score_bar(found, name, n < kept) for n, name in enumerate(found.scores)]
        self.scores.show_bars(bars[:MAX_BARS], 1 if rounds else 0)
        self.preview.setEnabled(kept < total)
        is_blind = found.step.method != "variance" and not (rounds or any(found.scores.values()))
        hint = "No feature tells anything alone. Backward elimination tries them together."
        self.warnings.say(hint * is_blind)
        self.remarks.say(
            f"The first {MAX_BARS} are shown." * (len(bars) > MAX_BARS),
            "Click the curve to keep that many." if rounds else "",
            _about_signs(found),
            found.sample,
        )

    def _preview(self, shown: RankingPreview) -> None:
        """The preview reuses the ranking that is shown, so that the search does not run twice."""

        def preview(project: Project) -> Draft:
            draft = project.history.draft()
            found = ranked(draft.table, shown.step, shown)
            return with_step(project.history, draft, found.step, learned=dict(found.learned))

        self.document.start_preview(preview)


def _score_bar(found: RankingPreview, name: str, is_kept: bool) -> Bar:
    score, signed = found.scores[name], found.signed.get(name)
    text = f"{signed:+.3f}" if signed else tidy_figure(score, 3)
    tone = FALLS if signed and signed < 0 else "accent"
    return Bar(name, text, [(score, tone if is_kept else "faint")])


def _about_signs(found: RankingPreview) -> str:
    if found.step.method != "correlation":
        return ""
    positive = found.learned.get("positive")
    higher = "a higher target" if positive is None else f"the class {quoted(positive)}"
    plus = f"A plus means that higher values go with {higher}. " * bool(found.signed)
    return plus + "Categories have no sign." * (len(found.signed) < len(found.scores))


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
        self.heat, self.pair = HeatMap("Correlations"), NoteLabel()
        self.heat.pair_chosen.connect(self.pair.say)
        self.heat.legend = self._legend = FigureTable()
        self.every = check_box("Show every feature")
        self.every.toggled.connect(lambda: self.draw(self.result) if self.result else None)
        self.redundant = BarList("Redundant features")
        self.preview = self.step_button(lambda found: found[0])
        results = self.heat, self.pair, self._legend, self.redundant, self.remarks
        self.arrange([self.form, self.every], results, self.preview)

    def computation(self, table: Table) -> Callable[[], tuple[RemoveRedundant, Correlations]]:
        make = self.form.maker()
        return lambda: (step := make(), step.likeness(training_rows(table)))

    def draw(self, result: tuple[RemoveRedundant, Correlations]) -> None:
        likeness = result[1]
        found = sorted(likeness.redundant.items(), key=lambda each: -abs(each[1]["correlation"]))
        self.summary.say(
            f"Removes {len(found):,} of {counted(len(likeness.names), 'number feature')}"
        )
        self.heat.show_matrix(likeness.correlations, likeness.names, self.every.isChecked())
        self.every.setVisible(len(likeness.names) > ALWAYS_ROOM_FOR)
        legend = [("Rise together",), ("One rises, one falls",)]
        self._legend.show_lines(legend, swatches(RISES, FALLS))
        self.pair.say("Click a square to name its pair.")
        shown = found[:MAX_BARS]
        bars = [Bar.of_sign(f"{name}, like {t['like']}", t["correlation"]) for name, t in shown]
        self.redundant.show_bars(bars, 1)
        self.preview.setEnabled(bool(found))
        self.remarks.say(
            f"The first {MAX_BARS} are shown." * (len(found) > MAX_BARS),
            describe_sample(likeness.rows, likeness.of_rows),
        )


class LeaksPanel(TargetPanel[Leaks]):
    job_title, icon_name = "Looking for leaks", "eye-outline"
    about = "Find columns that give the target away."

    def __init__(self, display: Display) -> None:
        super().__init__(display)
        self.scores = BarList("Columns that give the target away")
        self.ignore = self.step_button(
            lambda found: SetMeaning(columns=found.culprits, role="ignored"), "Ignore them"
        )
        self.delete = self.step_button(
            lambda found: DeleteColumns(columns=found.culprits), "Delete them"
        )
        self.arrange([], [self.scores, self.remarks], hbox(self.ignore, self.delete, spacing=6))

    def computation(self, table: Table) -> Callable[[], Leaks]:
        self.needed_target(table)
        return partial(Leaks, table)

    def draw(self, found: Leaks) -> None:
        count = len(found.culprits)
        some = f"{counted(count, 'column')} may give" if count else "No column gives"
        self.summary.say(f"{some} the target away")
        bars = [Bar(name, f"{s:.3f}", [(s, "warning")]) for name, s in found.scores.items()]
        self.scores.show_bars(bars[:MAX_LISTED], 1)
        joint = (f"{leak.evidence}. Do without {leak.names[0]}." for leak in found.joint)
        self.warnings.say("\n".join(joint))
        self.remarks.say(
            "A column from which the target can be worked out, alone or with others, is often "
            "filled in only once the outcome is known, and is not there when a model needs it.",
            found.sample,
        )
        for each in (self.ignore, self.delete):
            each.setEnabled(count > 0)


class LabelsPanel(TargetPanel[DoubtfulLabels]):
    job_title, icon_name = "Checking the labels", "tag-search-outline"
    about = "Find rows whose class differs from that of nearly all similar rows."

    def __init__(self, display: Display) -> None:
        super().__init__(display)
        self.doubts = BarList("Doubtful labels", can_choose=True)
        self.doubts.chosen.connect(lambda id: self.display.go_to(CellRef(id, self.target.value())))
        self.rows = self.result_button(
            "Show the rows", lambda found: self.show_rows("Doubtful labels", found.ids)
        )
        self.delete = self.step_button(
            lambda found: DeleteRows(rows=found.ids.tolist()), "Delete them"
        )
        self.arrange([], [self.remarks, self.doubts], hbox(self.rows, self.delete, spacing=6))

    def computation(self, table: Table) -> Callable[[], DoubtfulLabels]:
        name = self.needed_target(table).name
        return lambda: doubtful_labels(rows := training_rows(table), rows[name])

    def draw(self, found: DoubtfulLabels) -> None:
        count, unjudged = len(found.ids), listed(map(quoted, found.unjudged), joiner="or")
        labels = counted(found.rows_checked, "training label" if self.is_split else "label")
        self.summary.say(f"{count:,} of {labels} look{'s' * (count == 1)} wrong")
        self.warnings.say(f"The features say too little to judge {unjudged}." * bool(unjudged))
        self.remarks.say(
            "Rows like these nearly all have another label. Check them before you change any: a "
            "rare case is no error."
            if count
            else "Each was judged by a random forest that did not learn from it.",
            f"The surest {MAX_LISTED} are listed." * (count > MAX_LISTED),
            f"The judge learned from a sample of {found.rows_learned_from:,} rows."
            * (found.rows_learned_from < found.rows_checked),
        )
        ids = found.ids[:MAX_LISTED].tolist()
        lines = zip(ids, found.given, found.suggested, found.confidence, strict=False)
        bars = [
            Bar(f"Row {row_label(id)}: {given}, looks like {other}", f"{sure:.0%}", key=id)
            for id, given, other, sure in lines
        ]
        self.doubts.show_bars(bars)
        for each in (self.rows, self.delete):
            each.setEnabled(count > 0)
