"""A panel that shows what one step would do."""

from __future__ import annotations

from typing import Generic, TypeVar

from PySide6.QtWidgets import QWidget

from workbench.gui.display import Display
from workbench.gui.panels.live_panel import LivePanel
from workbench.gui.panels.modelling.controls import Remarks, StepControls, TargetChooser
from workbench.gui.widgets.plain import Part, button, frame, row, stack
from workbench.steps.step import Step
from workbench.table.table import Table

R = TypeVar("R")
S = TypeVar("S", bound=Step)


class StepView(LivePanel[R], Generic[S, R]):
    """The target and the step's form, then `results`, then remarks, then a button to preview."""

    def __init__(self, display: Display, name: str, controls: StepControls[S], sign: str) -> None:
        super().__init__(display, name, sign)
        self.target, self.controls = TargetChooser(self.document), controls
        self.remarks = Remarks()
        self.preview = button("Preview in the table", self.preview_step)
        controls.edited.connect(self.refresh)

    def show_parts(self, *results: Part, above: QWidget | None = None) -> None:
        controls = frame(stack(*filter(None, [above]), self.controls))
        self.arrange(
            controls, stack(*results, self.remarks, ...), row(self.preview, margins=(12, 8))
        )

    def follow_table(self, table: Table) -> None:
        self.target.follow(table)
        self.controls.follow(table)

    def preview_step(self) -> None:
        make = self.controls.maker()
        self.document.start_preview(lambda project: project.preview(make()))
