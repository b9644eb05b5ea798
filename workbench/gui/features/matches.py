"""What a join matched and what it did not, with doubtful pairs side by side to decide."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QSignalBlocker, Qt
from PySide6.QtWidgets import QHeaderView, QTabBar, QTableView, QWidget

from workbench.engine.scorer import LIKELY
from workbench.gui.features.base.decision_dialog import DecisionDialog
from workbench.gui.forms.editors import ChoiceEditor
from workbench.gui.review.match_lists import Fate, MatchLists, keyed_steps, text_of
from workbench.gui.state.display import Display
from workbench.gui.tools import tool
from workbench.gui.widgets.builders import (
    frame,
    hbox,
    label,
    named,
    search_field,
    styled,
    vbox,
)
from workbench.gui.widgets.constants import LEFT, Index
from workbench.gui.widgets.figure_table import rough_percent
from workbench.gui.widgets.records_table import RecordCell
from workbench.gui.widgets.side_by_side import ROW_HEIGHT, SideBySide
from workbench.history.editing import preview_edit
from workbench.project.project import Project
from workbench.table.row_ids import row_label
from workbench.table.train_test import data_columns
from workbench.wording import listed, shortened

CANDIDATES = 3
MAX_FIELDS = 60

_TITLES: dict[Fate, str] = {
    "doubtful": "Doubtful",
    "unmatched": "No match",
    "matched": "Matched",
    "unused": "Only in the second table",
}
_NO_PARENT = QModelIndex()
_DISPLAY = Qt.ItemDataRole.DisplayRole


def shown_chance(probability: float) -> str:
    """A doubtful pair is not rounded up to the chance from which pairs are joined."""
    return rough_percent(probability if probability >= LIKELY else min(probability, LIKELY - 0.01))


@tool("Review matches…", "Clean", "set-center", search_terms=("unmatched keys", "fuzzy merge"))
def review_matches(display: Display, parent: QWidget) -> None:
    MatchesDialog(display, parent).open()


class MatchesDialog(DecisionDialog):
    def __init__(self, display: Display, parent: QWidget) -> None:
        super().__init__(display, parent, "Review matches", "set-center")
        self.prefer_size(1240, 660)
        self.lists: MatchLists | None = None
        # The positions in the second table of the records that are shown.
        self._candidates: list[int] = []
        joins = keyed_steps(self.document.snapshot.revision.steps)
        self.join = ChoiceEditor({e.id: step.describe() for e, step in reversed(joins)}, "Join")
        self.join.setVisible(len(joins) > 1)
        self.about = label(look="muted", wrap=True)
        self.tabs = named(QTabBar(expanding=False, drawBase=False), "Lists of keys")
        self.tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.model = _KeysModel(self)
        self.keys = _KeysView(self.model)
        self.comparison = SideBySide()
        self.search = search_field("Find another record", "Find a record in the second table")
        self.search.setFixedWidth(260)
        self.differ = self.key_button("No match", "G", "None of these is it", self._reject)
        self.same = self.key_button("Match", "A", "Match the ticked record", self._accept)
        styled(self.same, "primary")
        self.hint = label("A matches the ticked record, and 1, 2 or 3 that one.", "hint")
        self._choices = frame(hbox(self.search, self.hint, ..., self.differ, self.same))
        for number in range(CANDIDATES):
            self.add_key(f"Match {number + 1}", str(number + 1), partial(self._accept, number))
        self.add_key("Next", "N", partial(self._move, 1))
        self.add_key("Previous", "P", partial(self._move, -1))
        self.add_key("Next list", "Ctrl+Tab", self._next_list)
        self.add_key("Find another record", "/", self.search.setFocus)
        view = frame(hbox(self.keys, self.comparison, spacing=10, grow=self.comparison))
        view.setFocusProxy(self.keys)
        self.arrange(vbox(self.join, self.about, self.tabs), view, vbox(self._choices))
        self.join.edited.connect(self._choose_join)
        self.tabs.currentChanged.connect(lambda: self._show_list(0))
        self.keys.selectionModel().currentRowChanged.connect(self._start_key)
        self.comparison.records.clicked.connect(self._tick)
        self.search.textEdited.connect(lambda: self._draw())
        self.search.returnPressed.connect(self.keys.setFocus)
        self._ticked = 0
        self.reload()

    def reload(self) -> None:
        joins = keyed_steps(self.document.snapshot.revision.steps)
        if chosen := next((join for join in joins if join[0].id == self.join.value()), None):
            history = self.document.project.history
            self.load("Matching", lambda: MatchLists.of(history, *chosen), self._show)
        else:
            self.show_nothing("No join to review", "Join a table, or look up in one, first.")

    def _choose_join(self) -> None:
        self.lists = None
        self.reload()

    def _show(self, lists: MatchLists) -> None:
        is_new, self.lists = self.lists is None, lists
        compared = listed((each.title for each in lists.compared), 8)
        how = f"similar {compared}" if lists.similar else compared
        taught = " Each decision is kept, and teaches the rest." * bool(lists.similar)
        self.about.setText(f"Rows are matched to {lists.step.table.title} by {how}.{taught}")
        with QSignalBlocker(self.tabs):
            while is_new and self.tabs.count():
                self.tabs.removeTab(0)
            for place, (fate, keys) in enumerate(lists.keys.items()):
                if is_new:
                    self.tabs.addTab("")
                self.tabs.setTabText(place, f"{_TITLES[fate]} ({len(keys):,})")
            if is_new:
                filled = (place for place, keys in enumerate(lists.keys.values()) if len(keys))
                self.tabs.setCurrentIndex(next(filled, 0))
        self._show_list(0 if is_new else self.keys.currentIndex().row())

    def _show_list(self, place: int) -> None:
        assert self.lists is not None
        fate = list(self.lists.keys)[self.tabs.currentIndex()]
        self.model.show(self.lists, fate)
        self.keys.setColumnHidden(2, not self.lists.similar or fate == "unused")
        self._choices.setVisible(self.lists.similar is not None and fate != "unused")
        if not (count := self.model.rowCount()):
            self._candidates = []
            done = "No doubtful match is left" if fate == "doubtful" else "There are none"
            self.show_nothing(done, "Choose another list above, or close.")
            self.tabs.setFocus()
            return
        self.show_body()
        self.keys.selectRow(min(max(place, 0), count - 1))

    def _next_list(self) -> None:
        self.tabs.setCurrentIndex((self.tabs.currentIndex() + 1) % max(1, self.tabs.count()))

    def _move(self, by: int) -> None:
        if count := self.model.rowCount():
            self.keys.selectRow((self.keys.currentIndex().row() + by) % count)

    def _start_key(self) -> None:
        self.search.clear()
        self._draw()

    def _tick(self, index: QModelIndex) -> None:
        if index.column():
            self._draw(ticked=index.column() - 1)

    @property
    def _row(self) -> int:
        return int(self.model.rows[self.keys.currentIndex().row()])

    def _draw(self, *, ticked: int = 0) -> None:
        if (lists := self.lists) is None or not self.keys.currentIndex().isValid():
            return
        row, other, self._ticked = self._row, lists.step.table.table, ticked
        is_there = self.model.fate == "unused"
        own = other if is_there else lists.table
        chances: Sequence[str] = ()
        self._candidates = []
        if lists.similar and self.search.text().strip():
            self._candidates = lists.found_there(self.search.text())[:CANDIDATES].tolist()
            chances = [""] * len(self._candidates)
        elif lists.similar and not is_there:
            rows, probabilities = (part[:CANDIDATES] for part in lists.similar.candidates(row))
            self._candidates = rows.tolist()
            chances = [f" · {shown_chance(max(p, 1e-9))}" for p in probabilities]
        across = [f"Row {row_label(int(own.rows.ids[row]))}"] + [
            f"{number + 1}: row {other.rows.ids[there]} there{chance}"
            for number, (there, chance) in enumerate(zip(self._candidates, chances, strict=True))
        ]
        names: list[str] = []
        lines: list[list[RecordCell]] = []
        for each in lists.compared:
            mine = text_of(each.there if is_there else each.here, row)
            theirs = [text_of(each.there, there) for there in self._candidates]
            names.append(each.title)
            line = [RecordCell(text) for text in theirs]
            if line:
                tint = "warning" if _differ(mine, theirs[ticked]) else "good" * bool(theirs[ticked])
                line[ticked] = RecordCell(theirs[ticked], tint, is_ticked=not lines)
            lines.append([RecordCell(mine), *line])
        # The columns that were not compared may still settle it.
        for column in data_columns(own)[:MAX_FIELDS]:
            if column not in lists.columns(is_there):
                names.append(column.name)
                lines.append(_muted([text_of([column], row), *[""] * len(self._candidates)]))
        for column in other.columns[: MAX_FIELDS * bool(self._candidates)]:
            if column not in lists.columns(is_there=True):
                names.append(column.name)
                lines.append(_muted(["", *(text_of([column], r) for r in self._candidates)]))
        self.comparison.show_records(across, names, lines)
        for made in (self.same, self.differ):
            made.setEnabled(bool(self._candidates))

    def _accept(self, number: int | None = None) -> None:
        number = self._ticked if number is None else number
        self._decide(self._candidates[number : number + 1], True)

    def _reject(self) -> None:
        self._decide(self._candidates, False)

    def _decide(self, others: list[int], same: bool) -> None:
        if not others or (lists := self.lists) is None or (similar := lists.similar) is None:
            return
        row, note = self._row, self.take_note()
        which = f"row {row_label(int(lists.table.rows.ids[row]))}"
        title = f"Matched {which} in" if same else f"Found no match for {which} in"

        def decide(project: Project) -> None:
            step = lists.step.deciding([similar.decision(row, other, same) for other in others])
            draft = preview_edit(project.history, lists.entry, step)
            project.history.commit(draft, f"{title} {lists.step.table.title}", note or None)

        self.act("Recording the decision", decide)
        # A key that stays in its list would otherwise stay in hand.
        if self.model.fate == ("matched" if same else "unmatched"):
            self._move(1)


def _differ(mine: str, theirs: str) -> bool:
    return bool(mine and theirs) and mine.casefold().split() != theirs.casefold().split()


def _muted(texts: list[str]) -> list[RecordCell]:
    return [RecordCell(text, is_muted=True) for text in texts]


class _KeysModel(QAbstractTableModel):
    """It writes out only the keys that are on screen, so a list may be of any length."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.fate: Fate = "doubtful"
        self.rows: Sequence[int] = ()

    def show(self, lists: MatchLists, fate: Fate) -> None:
        self.beginResetModel()
        self._lists, self.fate, self.rows = lists, fate, lists.keys[fate].firsts.tolist()
        self.endResetModel()

    def rowCount(self, parent: Index = _NO_PARENT) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index = _NO_PARENT) -> int:
        return 3

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY
    ) -> str | None:
        is_title = role == _DISPLAY and orientation == Qt.Orientation.Horizontal
        return ("Key", "Rows", "Chance")[section] if is_title else None

    def data(self, index: Index, role: int = _DISPLAY) -> str | None:
        if role != _DISPLAY:
            return None
        lists, row = self._lists, self.rows[index.row()]
        if index.column() == 0:
            key = text_of(lists.columns(self.fate == "unused"), row, " · ")
            return shortened(" ".join(key.split()), 200) or "(empty)"
        if index.column() == 1:
            return f"{lists.keys[self.fate].counts[index.row()]:,}"
        if lists.similar is None or self.fate == "unused":
            return ""
        return shown_chance(lists.similar.probabilities[row])


class _KeysView(QTableView):
    def __init__(self, model: _KeysModel) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setTabKeyNavigation(False)
        styled(named(self, "Keys"), "field").setModel(model)
        self.setFixedWidth(360)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
        across = self.horizontalHeader()
        across.setDefaultAlignment(LEFT)
        across.setHighlightSections(False)
        across.setFixedHeight(ROW_HEIGHT)
        across.setDefaultSectionSize(62)
        across.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)

    def keyboardSearch(self, search: str) -> None:
        """Type-to-search is off, because letters are the dialog's shortcuts."""
