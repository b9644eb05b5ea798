"""Clusters of spellings: tick those that mean the same, and say how they should be written."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem, QWidget

from workbench.cleaning.spelling.merging import Spelling, SpellingCluster, open_clusters, respelling
from workbench.engine.scorer import FAINT, LIKELY, POSSIBLE
from workbench.engine.verdicts import Judged
from workbench.gui.features.base.decision_dialog import DecisionDialog
from workbench.gui.forms.editors import ChoiceEditor
from workbench.gui.state.decisions import append_note
from workbench.gui.state.display import Display
from workbench.gui.state.problems import Hit
from workbench.gui.theme import colour
from workbench.gui.tools import tool
from workbench.gui.widgets.builders import button, hbox, label, tooltip
from workbench.gui.widgets.records_table import tree_table
from workbench.project.project import Project
from workbench.wording import counted

MAX_SHOWN = 200
MAX_VARIANTS = 100
# The least probability that a spelling is wrong, for it to be listed.
STRICTNESS = {"Stricter": LIKELY, "Usual": POSSIBLE, "Looser": FAINT}
TEXT, COUNT, WHY = range(3)

_TICKED, _UNTICKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked


@dataclass(frozen=True)
class _Shown:
    cluster: SpellingCluster
    item: QTreeWidgetItem
    members: dict[Spelling, QTreeWidgetItem]


@tool("Merge spellings…", "Clean", "spellcheck", search_terms=("cluster and edit", "typos"))
def merge_spellings(display: Display, parent: QWidget, stays: bool = False) -> None:
    """With `stays`, start on the current column even if another has more to merge."""
    SpellingDialog(display, parent, stays=stays).open()


class SpellingDialog(DecisionDialog):
    def __init__(
        self, display: Display, parent: QWidget, hit: Hit | None = None, stays: bool = False
    ) -> None:
        super().__init__(display, parent, "Merge spellings", "spellcheck")
        self._shown: list[_Shown] = []
        self._of_column = ""
        table, column = self.document.table, display.column
        self._first = None
        if hit and hit.row is not None and column:
            self._first = column.text_at(table.rows.find([hit.row]))[0].as_py()
        self.column = ChoiceEditor({}, "Column")
        self.column.setFixedWidth(280)
        self._offer_columns(column.id if column else None, is_wanted=stays or hit is not None)
        self.strictness = ChoiceEditor({name: name for name in STRICTNESS}, "Matching")
        self.strictness.set_value("Usual")
        self.strictness.setToolTip(
            tooltip("Stricter lists only what is likely. Looser adds long shots, unticked.")
        )
        self.summary = label(look="muted")
        self.tree = tree_table("Clusters", {"Write it as": 300, "Count": 70, "Why": 100})
        self.rename = self.key_button("Edit the target", "E", "Type how to write it", self._edit)
        self.adopt = self.key_button(
            "Use this spelling", "U", "Write the whole cluster this way", self._adopt
        )
        self.apart = self.key_button(
            "Not the same", "G", "Never suggest merging these again", self._tell_apart
        )
        self.merge = self.main_button("Merge", self._merge)
        # Its text changes, and Close must stay where it is.
        self.merge.setMinimumWidth(190)
        ticks = [
            button(text, partial(self._tick_all, state), "link")
            for text, state in (("Tick all", _TICKED), ("Tick none", _UNTICKED))
        ]
        self.arrange(
            hbox(
                label("Column"), self.column, label("Matching"), self.strictness, self.summary, ...
            ),
            self.tree,
            hbox(self.rename, self.adopt, self.apart, ..., *ticks, spacing=6),
            self.merge,
        )
        self.column.edited.connect(self.reload)
        self.strictness.edited.connect(self.reload)
        self.tree.itemChanged.connect(self._count_ticks)
        self.tree.itemDoubleClicked.connect(self._open_item)
        self.reload()

    def reload(self) -> None:
        table, verdicts = self.document.table, self.document.snapshot.revision.verdicts
        if (column := table.by_id.get(self.column.value())) is None:
            self.show_nothing("No column of text", "Only text can be misspelt.")
            return

        judged, at_least = Judged(verdicts, table), STRICTNESS[self.strictness.value()]
        find = partial(open_clusters, table, column, judged, MAX_SHOWN, self._first, at_least)
        self.load("Looking for similar spellings", find, partial(self._show, column.id))

    def _flagged(self) -> Counter[str]:
        """Count the cells that may be misspelt in each column, by id."""
        flagged: Counter[str] = Counter()
        for finding in self.document.problems.findings:
            for part in finding.flagged if finding.kind == "spelling" else ():
                flagged[part.column or ""] += len(part)
        return flagged

    def _offer_columns(self, current: str | None, is_wanted: bool) -> None:
        flagged = self._flagged()
        choices = {
            c.id: f"{c.name}  ({flagged[c.id]:,} flagged)" if c.id in flagged else c.name
            for c in self.document.table.columns
            if c.meaning.type == "text" or c.id in flagged
        }
        self.column.set_choices(choices)
        keeps = is_wanted or current in flagged or not flagged
        self.column.set_value(current if keeps else max(flagged, key=flagged.__getitem__))

    def _show(self, column: str, found: tuple[list[SpellingCluster], int]) -> None:
        clusters, count = found
        earlier = self._shown if column == self._of_column else []
        ticks = {s.text: i.checkState(TEXT) for each in earlier for s, i in each.members.items()}
        targets = {each.cluster.usual.text: each.item.text(TEXT) for each in earlier}
        place = max(0, next((n for n, e in enumerate(earlier) if e is self._current()), 0))
        with QSignalBlocker(self.tree):
            self.tree.clear()
            self._shown = [self._add(cluster, ticks, targets) for cluster in clusters]
        self._of_column = column
        self.tree.expandAll()
        more = f"; the first {len(clusters):,} are shown" * (count > len(clusters))
        self.summary.setText(counted(count, "cluster") + more)
        if clusters:
            self.tree.setCurrentItem(self._shown[min(place, len(clusters) - 1)].item)
        else:
            looser = "looser matching or " * (self.strictness.value() != "Looser")
            self.show_nothing("No similar spellings are left", f"Try {looser}another column.")
        self._count_ticks()

    def _add(
        self, cluster: SpellingCluster, ticks: dict[str, Qt.CheckState], targets: dict[str, str]
    ) -> _Shown:
        usual = cluster.usual
        why = "A word within the cells" * usual.is_word
        item = _item(self.tree, targets.get(usual.text, usual.text), usual.count, why)
        item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable | Qt.ItemFlag.ItemIsAutoTristate)
        bold = QFont(self.tree.font())
        bold.setWeight(QFont.Weight.DemiBold)
        item.setFont(TEXT, bold)
        members = {}
        for variant in cluster.variants[:MAX_VARIANTS]:
            doubt = "" if variant.is_likely else "Possibly: "
            members[variant] = _item(item, variant.text, variant.count, doubt + variant.reason)
            usually = _TICKED if variant.is_likely else _UNTICKED
            members[variant].setCheckState(TEXT, ticks.get(variant.text, usually))
        return _Shown(cluster, item, members)

    def _current(self) -> _Shown | None:
        item = self.tree.currentItem()
        place = self.tree.indexOfTopLevelItem(item.parent() or item) if item else -1
        return self._shown[place] if 0 <= place < len(self._shown) else None

    def _wanted(self) -> Iterator[tuple[Spelling, str]]:
        """Yield each spelling with its replacement. An edited target replaces the usual one too."""
        for each in self._shown:
            target = each.item.text(TEXT)
            ticked = [s for s, item in each.members.items() if item.checkState(TEXT) == _TICKED]
            for old in [each.cluster.usual, *ticked] if ticked else ():
                if old.text != target:
                    yield old, target

    def _count_ticks(self) -> None:
        with QSignalBlocker(self.tree):
            for each in self._shown:
                usual, target = each.cluster.usual, each.item.text(TEXT).strip()
                each.item.setText(TEXT, target or usual.text)
                why = "A word within the cells" * usual.is_word
                is_new = target not in ("", usual.text)
                each.item.setText(WHY, f"In place of “{usual.text}” too" if is_new else why)
        wanted = dict(self._wanted())
        self.merge.setText(f"Merge {counted(len(wanted), 'spelling')}" if wanted else "Merge")
        self.merge.setEnabled(bool(wanted))

    def _tick_all(self, state: Qt.CheckState) -> None:
        with QSignalBlocker(self.tree):
            for each in self._shown:
                each.item.setCheckState(TEXT, state)
        self._count_ticks()

    def _open_item(self, item: QTreeWidgetItem) -> None:
        (self._adopt if item.parent() else self._edit)()

    def _edit(self) -> None:
        if each := self._current():
            self.tree.setCurrentItem(each.item)
            self.tree.editItem(each.item, TEXT)

    def _adopt(self) -> None:
        if (each := self._current()) and (item := self.tree.currentItem()) and item.parent():
            each.item.setText(TEXT, item.text(TEXT))
            item.setCheckState(TEXT, _TICKED)

    def _tell_apart(self) -> None:
        """Record that the current spelling, or all of the current cluster, is not the target."""
        if each := self._current():
            item, name = self.tree.currentItem(), self.document.table.by_id[self._of_column].name
            chosen = [s for s, own in each.members.items() if item is own or item is each.item]
            pairs, note = [(s.text, each.cluster.usual.text) for s in chosen], self.take_note()
            self.act("Recording the verdict", lambda p: p.tell_apart(name, pairs, note))

    def _merge(self) -> None:
        wanted, column = dict(self._wanted()), self._of_column
        reason = append_note("Spellings of one value, chosen by hand.", self.take_note())

        def merge(project: Project) -> None:
            table = project.table
            steps = respelling(table, table.by_id[column], Judged(project.verdicts, table), wanted)
            project.commit(project.preview(*steps, reason=reason))

        self.act("Merging spellings", merge)


def _item(
    parent: QTreeWidget | QTreeWidgetItem, text: str, count: int, why: str
) -> QTreeWidgetItem:
    item = QTreeWidgetItem(parent, [text, f"{count:,}", why])
    item.setForeground(WHY, colour("muted"))
    item.setToolTip(WHY, tooltip(why))
    return item
