"""Mapping a column to a master list: give the names, then go through the proposed matches."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtWidgets import QTreeWidgetItem, QWidget

from workbench.cleaning.semantic.master_list import MAX_NAMES, Match, proposed_matches
from workbench.gui.dialogs.second_table import TableEditor
from workbench.gui.forms.editors import ChoiceEditor, LinesEditor, TextEditor
from workbench.gui.forms.pair_editors import TypingDelegate
from workbench.gui.state.display import Display
from workbench.gui.state.sheet import show_invisibles
from workbench.gui.theme import colour
from workbench.gui.tools import tool
from workbench.gui.widgets.builders import (
    action,
    button,
    frame,
    hbox,
    label,
    local_action,
    named,
    styled,
    tooltip,
    vbox,
)
from workbench.gui.widgets.messages import Dialog
from workbench.gui.widgets.records_table import tree_table
from workbench.table.column import Column
from workbench.transform.categories import renaming
from workbench.wording import counted, shortened

MAX_SHOWN = 1_000
TYPING_PAUSE_MS = 250
VALUE, COUNT, NAME, WHY = range(4)

_TICKED, _UNTICKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked
_LANE = "master list"


@tool(
    "Map to a master list…",
    "Clean",
    "format-list-checks",
    search_terms=("reconcile", "fuzzy lookup", "controlled vocabulary"),
)
def map_to_master_list(display: Display, parent: QWidget) -> None:
    if display.column:
        MasterListDialog(display, display.column, parent).open()
    else:
        display.said.emit("Click a cell of the column to map first.", "warning")


class MasterListDialog(Dialog):
    def __init__(self, display: Display, column: Column, parent: QWidget) -> None:
        super().__init__(parent, f"Map {shortened(column.name)} to a master list", 760)
        self.prefer_size(1000, 620)
        self._document, self._column = display.document, column
        self._matches: list[Match] = []
        self._left_out = 0
        # The user's ticks and names, by value. They outlast changes to the list.
        self._decided: dict[str, tuple[bool, str]] = {}

        self.names = LinesEditor()
        named(self.names.text, "Master list").setPlaceholderText("Paste or type one on each line")
        self.names.text.setMaximumHeight(self.maximumHeight())
        self.source = ChoiceEditor({}, "Take the names from a column")
        self.file = TableEditor(self._document, f"{_LANE} file")
        self._offer_columns()
        self.tree = tree_table("Matches", {"Value": 280, "Rows": 55, "Becomes": 210, "Why": 100})
        self.tree.setSelectionMode(self.tree.SelectionMode.ExtendedSelection)
        self._delegate = TypingDelegate(self)
        self.tree.setItemDelegateForColumn(NAME, self._delegate)
        for key in ("F2", "Return"):
            local_action(self.tree, "Choose another name", self._edit, "", key)
        self.rest = TextEditor("Leave them as they are")
        named(self.rest.line, "Unticked values become")
        self.status = label(wrap=True)
        self.apply = button("Apply", self._apply, "primary")
        self.addAction(action(self, "Apply", self.apply.click, "", "Ctrl+Return", "Ctrl+Enter"))

        names = (label("Master list", "section"), self.names, self.source, self.file)
        left = frame(vbox(*names, spacing=6, grow=self.names))
        left.setFixedWidth(240)
        ticks = hbox(
            label("Values that are not on the list", "section"),
            ...,
            button("Change the name", self._edit, "link"),
            button("Tick all", partial(self._tick_all, True), "link"),
            button("Tick none", partial(self._tick_all, False), "link"),
        )
        rest = hbox(label("Unticked values become"), self.rest, grow=self.rest)
        body = hbox(left, right := vbox(ticks, self.tree, rest, spacing=6), spacing=14, grow=right)
        footer = hbox(self.status, button("Cancel", self.reject), self.apply, grow=self.status)
        self.setLayout(vbox(body, footer, spacing=10, margins=(16, 14), grow=body))
        self.names.setFocus()

        self._pause = QTimer(self, singleShot=True, interval=TYPING_PAUSE_MS)
        self._pause.timeout.connect(self._match)
        self.names.edited.connect(self._wait)
        self.source.edited.connect(self._take_column)
        self.file.loaded.connect(self._take_file)
        self.rest.edited.connect(self._sum_up)
        self.tree.itemChanged.connect(self._decide)
        self.tree.itemDoubleClicked.connect(lambda: self._edit())
        self.finished.connect(lambda: self._stop())
        self._match()

    @property
    def is_waiting(self) -> bool:
        return self._pause.isActive()

    def _offer_columns(self) -> None:
        stored = self.file.value()
        there = {c: f"{stored.name}: {c.name}" for c in stored.table.columns} if stored else {}
        here = {c: c.name for c in self._document.table.columns if c is not self._column}
        self.source.set_choices({None: "Take from a column…", **there, **here})

    def _take_file(self) -> None:
        self._offer_columns()
        if stored := self.file.value():
            columns = stored.table.columns
            fitting = (c for c in columns if c.name.casefold() == self._column.name.casefold())
            texts = (c for c in columns if c.meaning.type == "text")
            self.source.set_value(next(fitting, None) or next(texts, columns[0]))

    def _take_column(self) -> None:
        if (column := self.source.value()) is not None:
            # A file of one column may be a bare list, whose first name was read as the heading.
            is_bare = (stored := self.file.value()) and list(stored.table.columns) == [column]
            work = partial(_names_in, column, [column.name] if is_bare else [])
            show = self.names.set_value
            self._document.jobs.run(_LANE, "Listing the names", work, show, self._show_nothing)

    def _wait(self) -> None:
        self._stop()
        self._pause.start()

    def _stop(self) -> None:
        self._pause.stop()
        self.apply.setEnabled(False)
        for lane in (_LANE, f"{_LANE} file"):
            self._document.jobs.abandon(lane)

    def _match(self) -> None:
        if names := self.names.value():
            self._delegate.completions = [name.strip() for name in names]
            work = partial(proposed_matches, self._column, names, MAX_SHOWN)
            self._document.jobs.run(_LANE, "Matching", work, self._show, self._show_nothing)
        else:
            self._show_nothing("Give the names that the column should have.", "muted")

    def _show_nothing(self, why: str, look: str = "bad") -> None:
        self._show(([], 0))
        styled(self.status, look).setText(why)

    def _show(self, found: tuple[list[Match], int]) -> None:
        # Guesses lead, as they need the closest look. What is clear comes last.
        self._matches = sorted(found[0], key=lambda m: (m.is_clear, not m.name, m.reason, m.name))
        self._left_out = found[1] - len(self._matches)
        with QSignalBlocker(self.tree):
            self.tree.clear()
            for match in self._matches:
                is_ticked, name = self._decided.get(match.value, (match.is_clear, match.name))
                shown, why = show_invisibles(shortened(match.value, 200)), match.reason
                item = QTreeWidgetItem(self.tree, [shown, f"{match.count:,}", name, why])
                item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
                item.setCheckState(VALUE, _TICKED if is_ticked else _UNTICKED)
                item.setToolTip(VALUE, tooltip(shown))
                item.setForeground(WHY, colour("muted"))
        self._sum_up()

    def _lines(self) -> list[tuple[Match, QTreeWidgetItem]]:
        items = filter(None, map(self.tree.topLevelItem, range(len(self._matches))))
        return list(zip(self._matches, items, strict=True))

    def _edit(self) -> None:
        if item := self.tree.currentItem():
            self.tree.editItem(item, NAME)

    def _decide(self, item: QTreeWidgetItem, part: int) -> None:
        """A tick or a name given to one selected line goes to all that are selected."""
        is_wanted = part == NAME or item.checkState(VALUE) == _TICKED
        for match, other in self._lines():
            if other is item or (item.isSelected() and other.isSelected()):
                self._record(match, other, is_wanted, (item if part == NAME else other).text(NAME))
        self._sum_up()

    def _tick_all(self, is_wanted: bool) -> None:
        for match, item in self._lines():
            if item.text(NAME):
                self._record(match, item, is_wanted, item.text(NAME))
        self._sum_up()

    def _record(self, match: Match, item: QTreeWidgetItem, is_wanted: bool, name: str) -> None:
        self._decided[match.value] = is_wanted and bool(name), name
        with QSignalBlocker(self.tree):
            item.setCheckState(VALUE, _TICKED if is_wanted and name else _UNTICKED)
            item.setText(NAME, name)
            item.setText(WHY, match.reason if name == match.name else "Your choice")

    def _mapping(self) -> dict[str, str]:
        pairs = (
            (match, item.text(NAME) if item.checkState(VALUE) == _TICKED else self.rest.value())
            for match, item in self._lines()
        )
        return {match.value: name for match, name in pairs if name and name != match.value}

    def _sum_up(self) -> None:
        mapping = self._mapping()
        cells = sum(match.count for match in self._matches if match.value in mapping)
        said = f"Replaces {counted(len(mapping), 'value')} in {counted(cells, 'cell')}, and leaves "
        said += f"{len(self._matches) - len(mapping):,}."
        if self._left_out:
            said += f" Not listed, and left too: {counted(self._left_out, 'rarer value')}."
        styled(self.status, "muted").setText(said if self._matches else "All is on the list.")
        self.apply.setEnabled(bool(mapping) and not self.is_waiting)

    def _apply(self) -> None:
        column, mapping, reason = self._column, self._mapping(), "Mapped to a master list."
        self._document.act("Mapping", lambda p: p.apply(renaming(column, mapping), reason))
        self.accept()


def _names_in(column: Column, first: list[str]) -> list[str]:
    """List one name too many at most, so that matching refuses a list that is too long."""
    names = column.distinct_tidy.filter(~column.distinct_missing).unique()
    return first + sorted(names[: MAX_NAMES + 1].to_pylist())
