"""Comparing with another table: its differences in the grid, and drift from an earlier delivery."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QWidget

from workbench.engine.finding import Finding
from workbench.gui.forms.checklist import ChecklistEditor
from workbench.gui.state.change_views import ChangeView
from workbench.gui.state.display import Display
from workbench.gui.state.problems import Problems
from workbench.gui.state.sheet import Sheet
from workbench.gui.tools import panel, tool
from workbench.gui.widgets.builders import (
    ElidedLabel,
    button,
    check_box,
    frame,
    hbox,
    label,
    styled,
    tooltip,
    vbox,
)
from workbench.gui.widgets.event_guard import guarded
from workbench.gui.widgets.file_dialogs import choose_destination, choose_file, name_filter
from workbench.gui.widgets.item_list import Item, ItemList
from workbench.gui.widgets.messages import EmptyState
from workbench.history.history import History
from workbench.io.reader_registry import readable_endings
from workbench.io.writing import write_listing
from workbench.project.project import Project
from workbench.table.arrays import Ints
from workbench.table.cells import Cells
from workbench.table.table import Rows, Table
from workbench.transform.table_diff import CHANGES_SCHEMA, TableDiff
from workbench.wording import counted, listed

_LANE = "compare"
# A part of a diff is one of these, or a pair of _CHANGED and a column's name.
_ALL, _ADDED, _REMOVED, _CHANGED = "all", "added", "removed", "changed"
Part = str | tuple[str, str]


def _tables() -> str:
    return name_filter("Tables and projects", [*readable_endings(), ".wbp"])


@tool("Find drift from an earlier delivery…", "Review", "trending-up", search_terms=("last month",))
def find_drift(display: Display, parent: QWidget) -> None:
    document = display.document

    def chosen(path: Path) -> None:
        def tell(found: list[Finding]) -> None:
            document.scan()
            if found:
                count = counted(len(found), "finding")
                display.said.emit(f"Drift from {path.name}: {count}, under Problems.", "warning")
                display.panel_requested.emit("Problems")
            else:
                display.said.emit(f"No drift from {path.name}.", "good")

        document.act("Looking for drift", lambda project: project.drift(path), tell)

    choose_file(parent, "Choose the earlier table, project or recipe", _tables(), chosen)


@dataclass(frozen=True)
class DiffView(ChangeView):
    """The rows that differ. A removed row has minus its id, and stands where it stood."""

    outlasts_actions = False
    diff: TableDiff
    name: str
    part: Part = _ALL

    @property
    def label(self) -> str:
        return f"Compared with {self.name}"

    def sheet(self, history: History, problems: Problems) -> Sheet:
        diff, part, new = self.diff, self.part, self.diff.new
        shown = np.zeros(len(new), bool)
        shown[diff.added] = part in (_ALL, _ADDED)
        if isinstance(part, tuple):
            shown[diff.changed[part[1]]] = True
        elif part in (_ALL, _CHANGED):
            shown |= diff.changed_rows
        rows = np.flatnonzero(shown)
        removed = diff.removed if part in (_ALL, _REMOVED) else diff.removed[:0]
        # This is the new position of each old row, or of the last one before it that is left.
        kept = np.flatnonzero(diff.origins >= 0)
        places, latest = np.full(len(diff.old) + 1, -1), np.zeros(len(diff.old) + 1, int)
        places[diff.origins[kept] + 1], latest[diff.origins[kept] + 1] = (
            kept,
            diff.origins[kept] + 1,
        )
        after = places[np.maximum.accumulate(latest)[removed + 1]] + 0.5
        ids = np.concatenate([new.rows.ids[rows], -diff.old.rows.ids[removed]])
        ids = ids[np.argsort(np.concatenate([rows, after]), kind="stable")]
        before = self._before(rows[diff.origins[rows] >= 0], removed)
        columns = (*new.columns, *(c for c in before.columns if c.id not in new.by_id))
        corner = (None, new[part[1]].id if isinstance(part, tuple) else None)
        return Sheet(new, Rows(ids), Problems(new, []), columns, before, first_change=corner)

    def _before(self, paired: Ints, removed: Ints) -> Table:
        """Give these old rows, and the old columns, the ids of their new partners."""
        diff = self.diff
        old = diff.old.select(np.concatenate([diff.origins[paired], removed]))
        columns = [replace(old[name], id=f"removed {name}") for name in diff.columns_removed]
        for name, (was, now) in diff.columns.items():
            # What is only written in another way is not shown as changed.
            rewritten = np.isin(paired, diff.retyped[name])
            rewritten &= ~np.isin(paired, diff.changed.get(name, paired[:0]))
            cells = old[was.name].cells
            if rewritten.any():
                cells = Cells.of(cells.text_at(np.arange(len(old))))
                cells = cells.replaced(np.flatnonzero(rewritten), now.text_at(paired[rewritten]))
            columns.append(replace(was, id=now.id, cells=cells))
        ids = np.concatenate([diff.new.rows.ids[paired], -diff.old.rows.ids[removed]])
        return Table(tuple(columns), Rows(ids))


@panel("Compare tables", "right", "file-compare", 5, menu="Review")
class ComparePanel(QFrame):
    def __init__(self, display: Display) -> None:
        super().__init__()
        self._display, self._document = display, display.document
        self._old: Table | None = None
        self._name = ""
        self._diff: TableDiff | None = None
        self._chosen_key: tuple[str, ...] | None = None
        self.choose = button(
            "Choose the older table…", self._browse, icon_name="folder-open-outline"
        )
        self.title = ElidedLabel(look="strong")
        self.list = ItemList("Differences")
        self.list.chosen.connect(self._show_part)
        self.key = ChecklistEditor({}, shown=5)
        self.key.list.setAccessibleName("Key")
        self.key.edited.connect(self._change_key)
        self.pairing = label(look="hint", wrap=True)
        self.exact = check_box("Compare the exact text")
        self.exact.setToolTip(tooltip("Otherwise 2.5 is 2.50, and N/A is an empty cell."))
        self.exact.toggled.connect(lambda: self._compare())
        self.save = button("Save the list…", self._save_as)
        self.state = EmptyState(
            "file-compare",
            "Compare two tables",
            "See in the grid which rows were added, removed and changed since an older version.",
        )
        settings = label("Key", "section"), self.key, self.pairing, self.exact
        top, bottom = vbox(self.title, margins=(12, 8)), vbox(*settings, margins=(12, 8))
        self._result = frame(vbox(top, self.list, bottom, spacing=0, grow=self.list))
        footer = hbox(self.choose, ..., self.save, margins=(10, 8))
        styled(self, "panel").setLayout(vbox(self._result, self.state, footer, spacing=0))
        self._document.changed.connect(self._follow_table)
        display.filters_changed.connect(self._mark_shown)
        self._show_state()

    @guarded
    def showEvent(self, event: QShowEvent) -> None:
        self._follow_table()

    def _browse(self) -> None:
        choose_file(self, "Choose the older table", _tables(), self._read)

    def _read(self, path: Path) -> None:
        def keep(project: Project) -> None:
            self._old, self._name, self._chosen_key = project.table, path.name, None
            for notice in project.notices[:1]:
                self._display.said.emit(f"{path.name}: {notice}", "warning")
            self._compare()

        self._document.jobs.run(_LANE, f"Reading {path.name}", lambda: Project.open(path), keep)

    def _change_key(self) -> None:
        self._chosen_key = self.key.value()
        self._compare()

    def _follow_table(self) -> None:
        if self._diff is None or self._diff.new is self._document.table or not self.isVisible():
            return
        if not all(name in self._document.table for name in self._chosen_key or ()):
            self._chosen_key = None
        self._compare(in_grid=False)

    def _compare(self, in_grid: bool = True) -> None:
        if (old := self._old) is None:
            return
        new, key, exact = self._document.table, self._chosen_key, self.exact.isChecked()

        def work() -> tuple[TableDiff, list[Item], str]:
            diff = TableDiff.of(old, new, key, exact)
            return diff, _items(diff), diff.describe_key()

        def show(result: tuple[TableDiff, list[Item], str]) -> None:
            self._diff, items, pairing = result
            self.title.setText(f"Since {self._name}")
            self.pairing.setText(pairing)
            self.list.show_items(items)
            if key is None or not in_grid:
                with QSignalBlocker(self.key):
                    self.key.set_choices(dict.fromkeys(self._diff.columns))
                    self.key.set_value(self._diff.key)
            self._show_state()
            if in_grid:
                self._show_part(_ALL)

        self._document.jobs.run(_LANE, "Comparing", work, show)

    def _show_state(self) -> None:
        self._result.setVisible(self._diff is not None)
        self.state.setVisible(self._diff is None)
        self.save.setVisible(self._diff is not None)
        self.choose.setText("Choose the older table…" if self._diff is None else "Another table…")

    def _show_part(self, part: Part | None) -> None:
        if part and self._diff is not None:
            self._display.compare(DiffView(self._diff, self._name, part))

    def _mark_shown(self) -> None:
        view = self._display.comparison
        self.list.show_items(self.list.items, view.part if isinstance(view, DiffView) else None)

    def _save_as(self) -> None:
        diff = self._diff
        assert diff is not None

        def save(path: Path) -> None:
            def write(project: Project) -> None:
                write_listing(project.exporter.destination(path), CHANGES_SCHEMA, diff.lines())

            def tell(_: None) -> None:
                self._display.said.emit(f"Saved the differences in {path.name}.", "good")

            self._document.act("Saving the differences", write, tell)

        kinds, proposed = name_filter("CSV", [".csv"]), self._document.beside(".differences.csv")
        choose_destination(self, "Save the differences", kinds, proposed, save)


def _items(diff: TableDiff) -> list[Item]:
    total = diff.rows_added + diff.rows_removed + diff.rows_changed
    rows = (
        (_ALL, "All rows that differ", "file-compare", "accent", total),
        (_ADDED, "Rows added", "table-row-plus-after", "good", diff.rows_added),
        (_REMOVED, "Rows removed", "table-row-remove", "bad", diff.rows_removed),
        (_CHANGED, "Rows changed", "pencil-outline", "warning", diff.rows_changed),
    )
    items = [
        Item(part, title, "", icon_name, tone, f"{count:,}", is_dimmed=not count)
        for part, title, icon_name, tone, count in rows
    ]
    if not total:
        items = [Item(None, "No row differs", "", "check-circle-outline", "good")]
    if diff.changed:
        items.append(Item(None, "Changed cells", is_heading=True))
    items += [Item((_CHANGED, n), n, figure=f"{len(at):,}") for n, at in diff.changed.items()]
    renamed = [f"{old} to {new}" for old, new in diff.columns_renamed.items()]
    columns = {"Added": diff.columns_added, "Removed": diff.columns_removed, "Renamed": renamed}
    if any(columns.values()):
        items.append(Item(None, "Columns", is_heading=True))
    return items + [
        Item(None, f"{verb} {listed(names, 20)}") for verb, names in columns.items() if names
    ]
