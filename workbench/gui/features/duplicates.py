"""Duplicates side by side: keep one, merge them field by field, or say that they differ."""

from functools import partial

import numpy as np
from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QHeaderView, QWidget

from workbench.cleaning.duplicates.merge_rows import KEEP_TITLES, MergeRows
from workbench.engine.verdicts import Judged
from workbench.errors import WorkbenchError
from workbench.gui.features.base.decision_dialog import DecisionDialog
from workbench.gui.forms.editors import ChoiceEditor
from workbench.gui.review.duplicate_groups import DuplicateGroups, has_duplicates
from workbench.gui.state.decisions import append_note, reason_for
from workbench.gui.state.display import Display
from workbench.gui.state.problems import Hit
from workbench.gui.tools import tool
from workbench.gui.widgets.builders import button, check_box, hbox, icon_button, label, styled, vbox
from workbench.gui.widgets.records_table import RecordCell, RecordsTable
from workbench.project.project import Project
from workbench.table.column import Column
from workbench.table.row_ids import row_label
from workbench.table.train_test import data_columns
from workbench.wording import counted

MAX_RECORDS = 12
MAX_FIELDS = 300


@tool("Review duplicates…", "Clean", "content-copy", search_terms=("fuzzy match", "dedupe"))
def review_duplicates(display: Display, parent: QWidget) -> None:
    DuplicatesDialog(display, parent).open()


class DuplicatesDialog(DecisionDialog):
    def __init__(self, display: Display, parent: QWidget, hit: Hit | None = None) -> None:
        super().__init__(display, parent, "Review duplicates", "content-copy")
        self.groups: DuplicateGroups | None = None
        self._findings = list(filter(has_duplicates, self.document.problems.by_priority))
        self._number, self._wanted_row = 0, hit.row if hit else None
        self._taken: dict[str, int] = {}
        self._fields: list[Column] = []
        self._records: tuple[int, ...] = ()
        table = self.document.table

        self.finding = ChoiceEditor({}, "Finding")
        self.finding.setFixedWidth(330)
        self._offer_findings()
        if hit:
            keys = [f.key for f in self._findings]
            self.finding.set_value(keys.index(hit.finding.key))
        self.place, self.reason = label(look="strong"), label(look="muted", wrap=True)
        self.records = styled(RecordsTable("The records side by side", 26), "field")
        self.records.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.records.horizontalHeader().setMinimumSectionSize(140)
        self.keep = ChoiceEditor(KEEP_TITLES, "Keep")
        self.keep.set_value("most_complete")
        dated = [c for kind in ("date", "number") for c in table.columns if c.meaning.type == kind]
        self.newest_by = ChoiceEditor({c.name: f"by {c.name}" for c in dated}, "Newest by")
        for editor in (self.keep, self.newest_by):
            editor.setFixedWidth(165)
        self.fill = check_box("Fill its gaps from the others", ticked=True)
        self.distinct = self.key_button(
            "Not duplicates", "G", "Keep them all, and do not ask again", self._keep_all
        )
        self.merge_all = button("", partial(self.enqueue, self._merge_all))
        self.merge = self.main_button("Merge this group", self._merge)
        self.add_key("Merge this group", "A", self._merge)
        self.add_key("Take this value", "Space", lambda: self._take(self.records.currentIndex()))
        moves = []
        for name, key, arrow, way in (("Previous", "P", "up", -1), ("Next", "N", "down", 1)):
            self.add_key(f"{name} group", key, move := partial(self._move, way))
            moves.append(icon_button(f"chevron-{arrow}", f"{name} group ({key})", move))
        choices = hbox(label("Keep"), self.keep, self.newest_by, self.fill, ..., self.distinct)
        hint = label("Click a value, or press Space on it, to keep that one instead.", "hint")
        self.arrange(
            vbox(hbox(self.finding, ..., self.place, *moves, spacing=4), self.reason),
            self.records,
            vbox(hint, choices),
            self.merge_all,
            self.merge,
        )
        self.finding.edited.connect(self._choose_finding)
        for signal in (self.keep.edited, self.newest_by.edited, self.fill.toggled):
            signal.connect(self._start_group)
        self.records.clicked.connect(self._take)
        self.document.problems_changed.connect(self._add_late_findings)
        self.reload()

    def reload(self) -> None:
        table, verdicts = self.document.table, self.document.snapshot.revision.verdicts
        if (chosen := self.finding.value()) is None:
            self._show(None)
            return

        def find() -> DuplicateGroups | None:
            finding = self._findings[chosen]
            return DuplicateGroups.still_open(finding, table, Judged(verdicts, table))

        self.load("Gathering the duplicates", find, self._show)

    def _offer_findings(self) -> None:
        titles = (f"{finding.title} ({finding.confidence})" for finding in self._findings)
        self.finding.set_choices(dict(enumerate(titles)))
        self.finding.setVisible(bool(self._findings))

    def _add_late_findings(self) -> None:
        """The search for near-duplicates may end after the dialog has opened."""
        known = {f.key for f in self._findings}
        found = filter(has_duplicates, self.document.problems.by_priority)
        self._findings += [finding for finding in found if finding.key not in known]
        if len(self._findings) > len(known):
            self._offer_findings()
        if not known:
            self.reload()

    def _choose_finding(self) -> None:
        self._number = 0
        self.reload()

    def _show(self, groups: DuplicateGroups | None) -> None:
        self.groups = groups
        for made in (self.merge, self.merge_all):
            made.setVisible(groups is not None)
        if groups is None:
            self.place.setText("")
            self.reason.setText("")
            if self._findings:
                others = "Choose another finding above, or close." * (len(self._findings) > 1)
                self.show_nothing("None of these duplicates is left", others)
            elif self.document.is_checked:
                self.show_nothing("No duplicates found", "No row seems to repeat another.")
            else:
                self.show_nothing("Still checking", "Duplicates appear here as they are found.")
            return
        wanted, self._wanted_row = groups.number_of(self._wanted_row or 0), None
        self._number = min(self._number, len(groups) - 1) if wanted is None else wanted
        self.merge_all.setText(f"Merge all {len(groups):,}")
        self.merge_all.setVisible(len(groups) > 1)
        self._start_group()

    def _move(self, direction: int) -> None:
        if self.groups:
            self._number = (self._number + direction) % len(self.groups)
            self._start_group()

    def _start_group(self) -> None:
        self._taken = {}
        self.newest_by.setVisible(self.keep.value() == "newest")
        self._draw()

    def _step(self, rows: list[int], groups: list[int]) -> MergeRows:
        names = [column.name for column in data_columns(self.document.table)]
        parameters = {
            "rows": rows,
            "groups": groups,
            "take": self._taken,
            "keep": self.keep.value(),
            "newest_by": self.newest_by.value() if self.keep.value() == "newest" else None,
            "fill": names * self.fill.isChecked(),
        }
        return MergeRows.from_parameters(parameters)

    def _draw(self) -> None:
        if self.groups is None:
            return
        table, hit = self.document.table, self.groups.hit(self._number)
        more = f", {counted(len(hit.group), 'row')}" * (len(hit.group) > MAX_RECORDS)
        self.place.setText(f"Group {self._number + 1:,} of {len(self.groups):,}{more}")
        self.reason.setText(hit.reason)
        try:
            step = self._step(list(hit.group), [0] * len(hit.group))
            ranking = step.ranking(table)
        except WorkbenchError as error:
            self.show_error(str(error))
            return
        if self.status.property("look") == "bad":
            self.status.setText("")
        kept = int(table.rows.ids[ranking[0][0]])
        self._records = tuple(sorted({kept, *hit.group[:MAX_RECORDS]}))
        positions = table.rows.find(self._records)
        texts = {c: c.text_at(positions).to_pylist() for c in data_columns(table)[:MAX_FIELDS]}
        self._fields = sorted(texts, key=lambda column: len(set(texts[column])) == 1)
        lines = []
        for column in self._fields:
            own = texts[column]
            if len(set(own)) == 1:
                lines.append([RecordCell(text, is_muted=True) for text in (*own, own[0])])
                continue
            donor = step.donors(table, column, *ranking)
            ticked = np.equal(positions, donor).tolist()
            values = [
                RecordCell(t, "warning", is_ticked=on) for t, on in zip(own, ticked, strict=True)
            ]
            lines.append([*values, RecordCell(column.text_at(donor)[0].as_py(), "good")])
        across = [f"Row {row_label(id)}" + " (stays)" * (id == kept) for id in self._records]
        current = self.records.currentIndex()
        place = max(0, current.row()), max(0, current.column())
        self.records.show_values([*across, "Result"], [c.name for c in self._fields], lines)
        self.records.setCurrentIndex(self.records.model().index(*place))

    def _take(self, index: QModelIndex) -> None:
        if self.groups and index.isValid() and index.column() < len(self._records):
            self._taken[self._fields[index.row()].name] = self._records[index.column()]
            self._draw()

    def _keep_all(self) -> None:
        if self.groups:
            hit, note = self.groups.hit(self._number), self.take_note()
            self.act("Recording the verdict", lambda p: p.judge(hit.finding, hit.group, note=note))

    def _merge(self) -> None:
        if self.groups:
            hit = self.groups.hit(self._number)
            self._apply(list(hit.group), [0] * len(hit.group), reason_for(hit, self.take_note()))

    def _merge_all(self) -> None:
        if groups := self.groups:
            finding = groups.finding
            reason = append_note(f"{finding.title}. {finding.reason}", self.take_note())
            self._apply(groups.rows.tolist(), groups.groups.tolist(), reason)

    def _apply(self, rows: list[int], groups: list[int], reason: str) -> None:
        try:
            step = self._step(rows, groups)
        except WorkbenchError as error:
            self.show_error(str(error))
            return

        def merge(project: Project) -> None:
            project.apply(step.without_idle_columns(project.table), reason)

        self.act("Merging duplicates", merge)
