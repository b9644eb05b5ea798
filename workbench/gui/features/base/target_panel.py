"""The base class of the panels that work with a model's target."""

from functools import partial

from PySide6.QtCore import QSignalBlocker

from workbench.gui.features.base.live_panel import EmptyStateError, LivePanel, R
from workbench.gui.features.base.panel_form import chooser, titled
from workbench.gui.state.display import Display
from workbench.gui.state.jobs import ACTIONS
from workbench.history.revision import Revision
from workbench.project.project import Project
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.table.train_test import data_columns, target_column
from workbench.transform.columns import SetMeaning


class TargetPanel(LivePanel[R]):
    """Picking a column at its top gives that column the role of target, as a step."""

    def __init__(self, display: Display) -> None:
        super().__init__(display)
        self.target = chooser("Target", self._choose, "The column that a model is to predict.")
        self.first_controls = [titled(self.target)]
        self._made: Revision | None = None
        self._is_ahead = False

    def follow_table(self, table: Table) -> None:
        self.target.set_choices({None: "None"} | {c.id: c.name for c in data_columns(table)})
        # The user may have gone on to another column while this one was being declared.
        self._is_ahead &= self.document.jobs.is_busy(ACTIONS)
        if not self._is_ahead:
            with QSignalBlocker(self.target):
                self.target.set_value(target.id if (target := target_column(table)) else None)

    def needed_target(self, table: Table) -> Column:
        if (target := target_column(table)) is None:
            hint = f"It is the column that a model is to predict.\n\n{self.about}"
            raise EmptyStateError("Choose a target above", hint)
        return target

    def _choose(self) -> None:
        self._is_ahead = True
        self.document.act("Choosing the target", partial(self._declare, self.target.value()))

    def _declare(self, id: str | None, project: Project) -> None:
        # Arrowing through the list leaves one step in the log, not one for each column passed.
        if project.history.current is self._made:
            project.undo()
        columns = data_columns(project.table)
        old = tuple(c.name for c in columns if c.meaning.role == "target" and c.id != id)
        new = tuple(c.name for c in columns if c.meaning.role != "target" and c.id == id)
        steps = [SetMeaning(columns=old, role="feature")] if old else []
        steps += [SetMeaning(columns=new, role="target")] if new else []
        project.commit(project.preview(*steps))
        self._made = project.history.current if steps else None
