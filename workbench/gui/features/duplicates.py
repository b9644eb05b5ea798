"""Duplicates side by side: keep one, merge them field by field, or say that they differ."""

from functools import partial

import numpy as np
from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QWidget

from workbench.cleaning.duplicates.duplicate_checks import what_was_searched
from workbench.cleaning.duplicates.merge_rows import KEEP_TITLES, MergeRows
from workbench.cleaning.rules.row_rules import MatchingRule
from workbench.compute.training_rows import real_records
from workbench.engine.rule import Rule
from workbench.engine.verdicts import Judged
from workbench.errors import WorkbenchError
from workbench.gui.features.base.decision_dialog import DecisionDialog
from workbench.gui.features.rules import RuleDialog
from workbench.gui.forms.editors import ChoiceEditor
from workbench.gui.review.duplicate_groups import DuplicateGroups, has_duplicates
from workbench.gui.state.decisions import append_note, reason_for
from workbench.gui.state.display import Display
from workbench.gui.state.problems import Hit
from workbench.gui.tools import tool
from workbench.gui.widgets.builders import button, check_box, hbox, icon_button, label, vbox
from workbench.gui.widgets.records_table import RecordCell
from workbench.gui.widgets.side_by_side import SideBySide
from workbench.project.project import Project
from workbench.table.column import Column
from workbench.table.row_ids import row_label
from workbench.table.train_test import data_columns
from workbench.wording import chance, counted

MAX_RECORDS = 40
MAX_FIELDS = 300


@tool("Review duplicates…", "Clean", "content-copy", search_terms=("fuzzy match", "dedupe"))
def review_duplicates(display: Display, parent: QWidget) -> None:
    DuplicatesDialog(display, parent).open()


class DuplicatesDialog(DecisionDialog):
    def __init__(self, display: Display, parent: QWidget, hit: Hit | None = None) -> None:
        super().__init__(display, parent, "Review duplicates", "content-copy")
        self.prefer_size(1180, 680)
        self.groups: DuplicateGroups | None = None
        self._rule = self._matching_rule()
        self._findings = list(filter(has_duplicates, self.document.problems.by_priority))
        self._number, self._wanted_row = 0, hit.row if hit else None
        self._taken: dict[str, int] = {}
        # The ids of the rows that the user has taken out of their groups.
        self._left_out: set[int] = set()
        self._fields: list[Column] = []
        self._records: tuple[int, ...] = ()
        table = self.document.table

        self.finding = ChoiceEditor({}, "Finding")
        self.finding.setFixedWidth(380)
        self.choose = button("Choose the columns to compare…", self._choose_columns, "link")
        self._offer_findings()
        if hit:
            keys = [f.key for f in self._findings]
            self.finding.set_value(keys.index(hit.finding.key))
        self.place, self.reason = label(look="strong"), label(look="muted", wrap=True)
        self.comparison = SideBySide()
        self.records = self.comparison.records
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
        self.leave_out = self.key_button(
            "", "X", "Take the row out of this group, or put it back", self._leave_out
        )
        self.merge_all = button("", partial(self.enqueue, self._merge_all))
        self.merge = self.main_button("Merge this group", self._merge)
        self.add_key("Merge this group", "A", self._merge)
        self.add_key("Take this value", "Space", lambda: self._take(self.records.currentIndex()))
        moves = []
        for name, key, arrow, way in (("Previous", "P", "up", -1), ("Next", "N", "down", 1)):
            self.add_key(f"{name} group", key, move := partial(self._move, way))
            moves.append(icon_button(f"chevron-{arrow}", f"{name} group ({key})", move))
        choices = hbox(
            label("Keep"), self.keep, self.newest_by, self.fill, ..., self.leave_out, self.distinct
        )
        hint = label("Click a value, or press Space on it, to keep that one instead.", "hint")
        self.arrange(
            vbox(hbox(self.finding, self.choose, ..., self.place, *moves, spacing=4), self.reason),
            self.comparison,
            vbox(hint, choices),
            self.merge_all,
            self.merge,
        )
        self.finding.edited.connect(self._choose_finding)
        for signal in (self.keep.edited, self.newest_by.edited, self.fill.toggled):
            signal.connect(self._start_group)
        self.records.clicked.connect(self._take)
        self.records.horizontalHeader().sectionClicked.connect(self._select_record)
        self.records.selectionModel().currentChanged.connect(self._offer_leaving_out)
        self.document.problems_changed.connect(self._add_late_findings)
        self.reload()

    def reload(self) -> None:
        table, verdicts = self.document.table, self.document.snapshot.revision.verdicts
        if self._matching_rule() != self._rule:
            self._search_afresh()
        if (chosen := self.finding.value()) is None:
            self._show(None)
            return

        def find() -> DuplicateGroups | None:
            finding = self._findings[chosen]
            return DuplicateGroups.still_open(finding, table, Judged(verdicts, table))

        self.load("Gathering the duplicates", find, self._show)

    def _matching_rule(self) -> Rule | None:
        rules = self.document.snapshot.revision.rules
        return next((rule for rule in rules if rule.kind == "near_duplicate"), None)

    def _choose_columns(self) -> None:
        RuleDialog(self.display, self, self._matching_rule(), MatchingRule, self.act).open()

    def _search_afresh(self) -> None:
        """Drop what was found by other columns, and list what is found once the checks are done."""
        self._findings, self._number, self._left_out = [], 0, set()
        if self.document.is_checked:
            self._rule = self._matching_rule()
            found = filter(has_duplicates, self.document.problems.by_priority)
            self._findings = sorted(found, key=lambda finding: finding.kind != "near_duplicate")
        self._offer_findings()

    def _offer_findings(self) -> None:
        titles = (f"{finding.title} ({finding.confidence})" for finding in self._findings)
        self.finding.set_choices(dict(enumerate(titles)))
        self.finding.setVisible(bool(self._findings))

    def _add_late_findings(self) -> None:
        """The search for near-duplicates may end after the dialog has opened."""
        if self._matching_rule() != self._rule:
            self.reload()
            return
        known = {f.key for f in self._findings}
        found = filter(has_duplicates, self.document.problems.by_priority)
        self._findings += [finding for finding in found if finding.key not in known]
        if len(self._findings) > len(known):
            self._offer_findings()
        if not known:
            self.reload()

    def _choose_finding(self) -> None:
        self._number, self._left_out = 0, set()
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
                table, rules = self.document.table, self.document.snapshot.revision.rules
                say = partial(self.show_nothing, "No duplicates to review")
                self.load("Summing up", lambda: what_was_searched(real_records(table), rules), say)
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
        pairs = [pair for pair in zip(rows, groups, strict=True) if pair[0] not in self._left_out]
        names = [column.name for column in data_columns(self.document.table)]
        parameters = {
            "rows": [row for row, _ in pairs],
            "groups": [group for _, group in pairs],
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
        more = f", {counted(len(hit.group), 'row')}" * (len(hit.group) > 2)
        self.place.setText(f"Group {self._number + 1:,} of {len(self.groups):,}{more}")
        odds = hit.probability and f"About {chance(hit.probability)} such rows are duplicates."
        self.reason.setText(f"{hit.reason} {odds or ''}".strip())
        try:
            step = self._step(list(hit.group), [0] * len(hit.group))
            ranking = step.ranking(table)
        except WorkbenchError as error:
            self.show_error(str(error))
            return
        if self.status.property("look") == "bad":
            self.status.setText("")
        kept = int(table.rows.ids[ranking[0][0]])
        left_out = self._left_out.intersection(hit.group)
        self._records = tuple(sorted({kept, *left_out, *hit.group[:MAX_RECORDS]}))
        positions = table.rows.find(self._records)
        texts = {c: c.text_at(positions).to_pylist() for c in data_columns(table)[:MAX_FIELDS]}
        is_out = [row in self._left_out for row in self._records]
        variety = {c: len(set(own)) for c, own in texts.items() if any(own)}
        self._fields = sorted(variety, key=lambda column: variety[column] == 1)
        lines, result = [], []
        for column in self._fields:
            own = texts[column]
            if len({text for text, out in zip(own, is_out, strict=True) if not out}) == 1:
                lines.append([RecordCell(text, is_muted=True) for text in own])
                result.append(lines[-1][is_out.index(False)])
                continue
            donor = step.donors(table, column, *ranking)
            ticked = np.equal(positions, donor).tolist()
            cells = zip(own, is_out, ticked, strict=True)
            lines.append(
                [RecordCell(t, "warning" if t and not out else "", out, on) for t, out, on in cells]
            )
            result.append(RecordCell(column.text_at(donor)[0].as_py(), "good"))
        fates = {kept: " (stays)"} | dict.fromkeys(self._left_out, " (left out)")
        across = [f"Row {row_label(id)}{fates.get(id, '')}" for id in self._records]
        self.comparison.show_records(across, [c.name for c in self._fields], lines, result)
        self._offer_leaving_out()

    @property
    def _current_record(self) -> int:
        return self._records[max(0, self.records.currentIndex().column())]

    def _select_record(self, number: int) -> None:
        self.records.setCurrentIndex(self.records.currentIndex().siblingAtColumn(number))

    def _offer_leaving_out(self) -> None:
        """Two rows must remain. A pair that differs is "not duplicates"."""
        row, left = self._current_record, set(self._records) - self._left_out
        verb = "Leave out" if row in left else "Put back"
        self.leave_out.setText(f"{verb} row {row_label(row)}")
        self.leave_out.setVisible(len(self._records) > 2)
        self.leave_out.setEnabled(row not in left or len(left) > 2)

    def _leave_out(self) -> None:
        if self.groups and self.leave_out.isEnabled():
            self._left_out ^= {row := self._current_record}
            self._taken = {name: donor for name, donor in self._taken.items() if donor != row}
            self._draw()

    def _take(self, index: QModelIndex) -> None:
        if self.groups and index.isValid() and self._records[index.column()] not in self._left_out:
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

        assert self.groups is not None
        found, left_out = self.groups, self._left_out.intersection(rows)
        self._left_out -= left_out

        def merge(project: Project) -> None:
            draft = project.preview(step.without_idle_columns(project.table), reason=reason)
            apart = found.verdicts_apart(left_out, draft.table)
            project.history.commit(draft, verdicts=[*project.verdicts, *apart] if apart else None)

        self.act("Merging duplicates", merge)
