"""What balancing or sampling would do to the training rows."""

from collections.abc import Callable

from workbench.gui.features.base.panel_form import PanelForm
from workbench.gui.features.base.sub_tabs import SubTabs
from workbench.gui.features.base.target_panel import TargetPanel
from workbench.gui.state.display import Display
from workbench.gui.tools import panel
from workbench.gui.widgets.bar_list import Bar, BarList, ShareBars
from workbench.gui.widgets.figure_table import FigureTable, swatches
from workbench.prepare.resampling.preview import BalancePreview, SamplePreview
from workbench.prepare.resampling.resample import Balance, SampleRows
from workbench.table.table import Table
from workbench.wording import counted

MAX_CLASS_BARS = 12
_FATES = {"undersample": "dropped", "oversample": "copied", "smote": "made up"}


@panel("Balance", "right", Balance.icon, 60, "Prepare")
def sampling_panel(display: Display) -> SubTabs:
    return SubTabs(display, {"Classes": BalancePanel, "Sample": SamplePanel})


class BalancePanel(TargetPanel[BalancePreview]):
    job_title, icon_name = "Trying the balance", Balance.icon
    about = "Even out the target's classes, so that a model does not overlook the rare ones."

    def __init__(self, display: Display) -> None:
        super().__init__(display)
        self.form = PanelForm(Balance, "method", "ratio neighbours", leave_out=["target"])
        self.classes, self.legend = BarList("Training rows per class"), FigureTable()
        self.classes.legend = self.legend
        self.preview = self.step_button(lambda found: found.step)
        self.arrange([self.form], [self.classes, self.legend, self.remarks], self.preview)

    def computation(self, table: Table) -> Callable[[], BalancePreview]:
        self.needed_target(table)
        make = self.form.maker()
        return lambda: BalancePreview(table, make())

    def draw(self, found: BalancePreview) -> None:
        method, classes, half = found.step.method, found.classes, MAX_CLASS_BARS // 2
        is_cut = len(classes) > MAX_CLASS_BARS
        shown = classes[:half] + classes[-half:] if is_cut else classes
        if method == "weights":
            self.summary.say("Every class will weigh the same")
            bars = [
                Bar(name, f"{counted(n, 'row')} × {w:.3g}", [(n, "accent")]) for name, n, w in shown
            ]
            self.legend.show_lines([])
        else:
            moved = int(sum(abs(after - before) for _, before, after in classes))
            fate, tone = _FATES[method], "faint" if method == "undersample" else "type"
            self.summary.say(f"{counted(moved, 'row')} will be {fate}")
            bars = [
                Bar(name, f"{n:,} → {m:,}", [(min(n, m), "accent"), (abs(m - n), tone)])
                for name, n, m in shown
            ]
            self.legend.show_lines([("Kept",), (fate.capitalize(),)], swatches("accent", tone))
        self.classes.show_bars(bars)
        self.remarks.say(
            f"The {half} largest and smallest of {len(classes):,} classes are shown." * is_cut,
            "No row changes: each gets its weight in a new column." * (method == "weights"),
            "New rows get a 1 in the column synthetic." * (method in ("oversample", "smote")),
            _about_test_rows(self.is_split, found.test_rows),
        )


class SamplePanel(TargetPanel[SamplePreview]):
    job_title, icon_name = "Drawing a sample", SampleRows.icon
    about = "Keep a sample of the training rows, and see how like the whole it is."

    def __init__(self, display: Display) -> None:
        super().__init__(display)
        self.form = PanelForm(SampleRows, "method", "column", "share size")
        self.shares = ShareBars()
        self.preview = self.step_button(lambda found: found.step)
        self.arrange([self.form], [self.shares, self.remarks], self.preview)

    def follow_table(self, table: Table) -> None:
        super().follow_table(table)
        self.form.offer_columns(table)

    def computation(self, table: Table) -> Callable[[], SamplePreview]:
        make = self.form.maker()
        return lambda: SamplePreview(table, make())

    def draw(self, found: SamplePreview) -> None:
        rows = counted(int(found.before.sum()), "training row" if self.is_split else "row")
        self.summary.say(f"Draws {found.after.sum():,} of {rows}")
        self.shares.show_parts(found.kinds, {"Now": found.before, "Sample": found.after})
        repeats = f"{found.repeats:,} of the draws repeat a row, and are marked as synthetic."
        self.remarks.say(
            f"The colours stand for {found.by}." * bool(found.by),
            repeats * bool(found.repeats),
            "{:,} of {:,} clusters are drawn.".format(*found.clusters) if found.clusters else "",
            _about_test_rows(self.is_split, found.test_rows),
        )


def _about_test_rows(is_split: bool, count: int) -> str:
    if is_split:
        return f"Training rows only: the test part keeps its {counted(count, 'row')}."
    return "There is no split yet. When you add one, it goes in before this step."
