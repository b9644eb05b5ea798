"""How many rows a set of columns still singles out."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from workbench.gui.forms.checklist import ChecklistEditor
from workbench.gui.state.display import Display
from workbench.gui.state.filters import ChosenRows
from workbench.gui.tools import tool
from workbench.gui.widgets.builders import button, hbox, label, styled, vbox
from workbench.gui.widgets.messages import FormDialog
from workbench.transform.privacy.k_anonymity import SMALL_GROUP, Uniqueness, uniqueness
from workbench.wording import counted, listed

_LANE = "uniqueness"


@tool("Who can be singled out…", "Clean", "account-search-outline", order=2)
def count_unique_rows(display: Display, parent: QWidget) -> None:
    UniquenessDialog(display, parent).open()


class UniquenessDialog(FormDialog):
    def __init__(self, display: Display, parent: QWidget) -> None:
        super().__init__(parent, "Who can be singled out")
        self._display, self._jobs = display, display.document.jobs
        self._table = display.document.table
        self._found: Uniqueness | None = None
        self.columns = ChecklistEditor(dict.fromkeys(self._table.names))
        self.columns.list.setAccessibleName("Columns that an outsider could know")
        self.columns.edited.connect(self._count)
        self.headline, self.detail = label("", "strong", wrap=True), label("", "muted", wrap=True)
        self.detail.setMinimumHeight(84)
        self.detail.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.show_rows = self.main_button("Show the unique rows", self._show_rows)
        intro = (
            "Without a name, a row can still be recognised by its other values. Tick what an "
            "outsider could know, such as age, sex and postcode."
        )
        heading = vbox(
            label(self.windowTitle(), "heading"), label(intro, "muted", wrap=True), spacing=4
        )
        self.arrange(
            (heading, self.columns, vbox(self.headline, self.detail, spacing=4)),
            hbox(..., button("Close", self.reject), self.show_rows),
        )
        self.finished.connect(lambda: self._jobs.abandon(_LANE))
        self.columns.setFocus()
        self._count()

    def _count(self) -> None:
        self._jobs.abandon(_LANE)
        self.show_rows.setEnabled(False)
        self.detail.clear()
        names = self.columns.value()
        styled(self.headline, "muted").setText("Counting…" if names else "No column is ticked yet.")
        if names:
            self._jobs.run(_LANE, "Counting", partial(uniqueness, self._table, names), self._show)

    def _show(self, found: Uniqueness) -> None:
        self._found, unique, total = found, len(found.unique), len(self._table)
        styled(self.headline, "bad" if unique else "strong").setText(
            f"{unique:,} of {counted(total, 'row')} {'is' if unique == 1 else 'are'} unique."
        )
        lines = [
            f"{counted(len(found.in_small_groups), 'row')} in groups of fewer than {SMALL_GROUP}.",
            f"The smallest group has {counted(int(found.alike.min(initial=total)), 'row')}.",
        ]
        helpful = sorted((left, name) for name, left in found.without.items() if left < unique)
        lines += [f"Without {name}: {left:,} unique." for left, name in helpful[:3]]
        self.detail.setText("\n".join(lines))
        self.show_rows.setEnabled(unique > 0)

    def _show_rows(self) -> None:
        assert self._found is not None
        title = f"Unique by {listed(self.columns.value())}"
        self._display.set_filter(ChosenRows(title, self._table.rows.ids[self._found.unique]))
        self.accept()
