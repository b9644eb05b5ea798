"""What balancing or sampling would do to the training rows."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from workbench.analysis.modelling.targets import chosen_target, target_classes
from workbench.errors import WorkbenchError
from workbench.gui.display import Display
from workbench.gui.panels.modelling.controls import StepControls, Views
from workbench.gui.panels.modelling.shares import Kinds, share_bar, share_lines
from workbench.gui.panels.modelling.step_view import StepView
from workbench.gui.tools import panel
from workbench.gui.widgets.figures import Figures
from workbench.gui.widgets.model_plots import Bar, BarsPlot, Legend
from workbench.gui.widgets.plain import label
from workbench.steps.resampling import Balance, SampleRows
from workbench.table.arrays import Ints
from workbench.table.parts import is_test, split_column, target_column, training
from workbench.table.table import Table
from workbench.wording import counted

MOST_CLASS_BARS = 12


@panel("Balance", "right", "scale-balance", 55, "Prepare")
def sampling_panel(display: Display) -> Views:
    return Views(display, {"Balance": BalanceView, "Sample": SampleView})


def _about_test_rows(table: Table) -> str:
    if split_column(table) is None:
        return "There is no split yet. When you add one, it goes in before this step."
    return (
        f"Training rows only: the test part keeps its {counted(int(is_test(table).sum()), 'row')}."
    )


@dataclass(frozen=True)
class Balanced:
    summary: str
    bars: list[Bar]
    legend: dict[str, str]
    remarks: list[str]


def _balanced(table: Table, step: Balance) -> Balanced:
    train = training(table)
    learned, counts = step.fit(train), target_classes(chosen_target(train)).counts().tolist()
    if "weights" in learned:
        each = zip(learned["weights"].items(), counts, strict=True)
        bars = [Bar(name, [(n, "accent", 0.85)], f"{n:,} rows × {w:.3g}") for (name, w), n in each]
        summary, legend = "Every class will weigh the same. No row changes.", {}
    else:
        tone = "faint" if step.method == "undersample" else "type"
        each = zip(learned["rows"].items(), counts, strict=True)
        bars = [
            Bar(name, [(min(n, m), "accent", 0.85), (abs(m - n), tone, 0.7)], f"{n:,} → {m:,}")
            for (name, m), n in each
        ]
        fate = {"undersample": "dropped", "oversample": "copied", "smote": "made up"}[step.method]
        summary = (
            f"{counted(abs(sum(learned['rows'].values()) - sum(counts)), 'row')} will be {fate}."
        )
        legend = {"Real": "accent", fate.capitalize(): tone}
    order = np.argsort(counts, kind="stable")[::-1].tolist()
    half, cut = MOST_CLASS_BARS // 2, len(order) > MOST_CLASS_BARS
    remarks = [
        f"The {half} largest and smallest of {len(order)} classes are shown." * cut,
        "New rows get a 1 in the column synthetic." * (step.method in ("oversample", "smote")),
        _about_test_rows(table),
    ]
    shown = order[:half] + order[-half:] if cut else order
    return Balanced(summary, [bars[number] for number in shown], legend, remarks)


class BalanceView(StepView[Balance, Balanced]):
    def __init__(self, display: Display) -> None:
        super().__init__(display, "the balance", StepControls(Balance, ["target"]), Balance.icon)
        self.summary = label(look="strong", wrap=True)
        self.bars, self.legend = BarsPlot("Training rows per class"), Legend()
        self.show_parts(self.summary, self.bars, self.legend, above=self.target)

    def computation(self, table: Table) -> Callable[[], Balanced]:
        make = self.controls.maker()
        return lambda: _balanced(table, make())

    def draw(self, balanced: Balanced) -> None:
        self.summary.setText(balanced.summary)
        self.bars.show_bars(balanced.bars)
        self.legend.show_names(list(balanced.legend), list(balanced.legend.values()))
        self.remarks.say(*balanced.remarks)


@dataclass(frozen=True, eq=False)
class Sampled:
    kinds: list[str]
    parts: dict[str, Ints]
    remarks: list[str]


def _sampled(table: Table, step: SampleRows) -> Sampled:
    train = training(table)
    if not len(train):
        raise WorkbenchError("There are no training rows to sample.")
    draws = step.draws(train)
    by = train[str(step.column)] if step.method == "stratified" else target_column(train)
    kinds = Kinds.of(by, len(train))
    remarks = [f"Colours are {by.name}." if by else ""]
    if again := len(draws) - np.count_nonzero(np.bincount(draws)):
        remarks.append(f"{again:,} of the draws repeat a row, and are marked as synthetic.")
    if step.method == "cluster":
        clusters = train[str(step.column)]
        drawn = len(np.unique(clusters.codes[draws]))
        remarks.append(f"{drawn:,} of {len(clusters.counts):,} clusters are drawn.")
    parts = {"Now": kinds.counts(slice(None)), "Sample": kinds.counts(draws)}
    return Sampled(kinds.names, parts, [*remarks, _about_test_rows(table)])


class SampleView(StepView[SampleRows, Sampled]):
    def __init__(self, display: Display) -> None:
        super().__init__(display, "the sample", StepControls(SampleRows), SampleRows.icon)
        self.bars, self.legend, self.figures = BarsPlot("Shares"), Legend(), Figures()
        self.show_parts(self.bars, self.legend, self.figures, above=self.target)

    def computation(self, table: Table) -> Callable[[], Sampled]:
        make = self.controls.maker()
        return lambda: _sampled(table, make())

    def draw(self, sampled: Sampled) -> None:
        self.bars.show_bars([share_bar(*part) for part in sampled.parts.items()], 1)
        self.legend.show_names(sampled.kinds)
        self.figures.show_lines(share_lines(sampled.kinds, sampled.parts))
        self.remarks.say(*sampled.remarks)
