"""What still stands between the table and a model, and clearing it all at once."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise

from PySide6.QtWidgets import QCheckBox, QLayout, QWidget

from workbench.evaluation.readiness import MADE_READY, Readiness, unreadiness
from workbench.gui.features.base.target_panel import TargetPanel
from workbench.gui.state.display import Display
from workbench.gui.tools import panel
from workbench.gui.widgets.builders import (
    button,
    check_box,
    clear_layout,
    frame,
    hbox,
    label,
    vbox,
)
from workbench.prepare.features import feature_columns
from workbench.prepare.readiness.obstacles import Obstacle
from workbench.table.table import Table
from workbench.table.train_test import target_column
from workbench.wording import counted

_ICON = "clipboard-check-outline"


@panel("Ready for a model", "right", _ICON, 1, "Prepare")
class ReadinessPanel(TargetPanel[Readiness]):
    job_title, icon_name = "Looking for obstacles", _ICON
    about = "A model needs numbers, no gaps, and test rows that it has never seen."

    def __init__(self, display: Display) -> None:
        super().__init__(display)
        self._skipped: set[str] = set()
        self._listed: list[Obstacle] = []
        # By kind of obstacle.
        self.ticks: dict[str, QCheckBox] = {}
        self._list = vbox(spacing=10)
        self.preview = self.result_button("Preview the ticked steps", self._preview, "primary")
        self.arrange([], [self.remarks, self._list], self.preview)

    def computation(self, table: Table) -> Callable[[], Readiness]:
        return partial(self.document.project.readiness, skip=frozenset(self._skipped))

    def draw(self, result: Readiness) -> None:
        found, table = result.obstacles, self.document.table
        if unreadiness(found):
            count = sum(not each.is_optional for each in found)
            self.summary.say(f"Not ready: {counted(count, 'thing')} in the way")
        else:
            features = counted(len(feature_columns(table)), "feature")
            self.summary.say(f"Ready: {features}, all numbers, with no gaps")
        self.remarks.say(
            "" if target_column(table) else "Choose a target to split and to look for leaks.",
            "Export writes the train and test files." * (self.is_split and not unreadiness(found)),
        )
        self.preview.setVisible(any(each.steps for each in found))
        self.preview.setEnabled(any(e.steps and e.kind not in self._skipped for e in found))
        if found != self._listed:
            focused = next((kind for kind, tick in self.ticks.items() if tick.hasFocus()), "")
            self._listed, self.ticks = found, {}
            clear_layout(self._list)
            for obstacle in found:
                self._list.addWidget(frame(self._item(obstacle)))
            for one, after in pairwise([self.target, *self.ticks.values(), self.preview]):
                QWidget.setTabOrder(one, after)
            if focused in self.ticks:
                self.ticks[focused].setFocus()

    def _item(self, obstacle: Obstacle) -> QLayout:
        steps = (label(f"→ {step.describe()}", "hint", wrap=True) for step in obstacle.steps)
        words = vbox(label(obstacle.detail, "muted", wrap=True), *steps, spacing=1)
        words.setContentsMargins(24, 0, 0, 0)
        if not obstacle.steps:
            if obstacle.kind == "split":
                reveal = partial(self.display.panel_requested.emit, "Target and split")
                words.addLayout(hbox(button("Change the split", reveal, "link"), ...))
            return vbox(label(obstacle.title, "warning"), words, spacing=1)
        title = obstacle.title + " (optional)" * obstacle.is_optional
        tick = self.ticks[obstacle.kind] = check_box(title, obstacle.kind not in self._skipped)
        tick.toggled.connect(partial(self._toggle, obstacle.kind))
        return vbox(tick, words, spacing=1)

    def _toggle(self, kind: str, is_ticked: bool) -> None:
        (self._skipped.discard if is_ticked else self._skipped.add)(kind)
        self.refresh()

    def _preview(self, result: Readiness) -> None:
        self.document.start_preview(lambda _: result.preview(), MADE_READY)
