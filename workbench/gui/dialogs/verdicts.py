"""Every verdict in force, to read and to take back."""

from PySide6.QtWidgets import QTreeWidgetItem, QWidget

from workbench.cleaning.missing.not_applicable import ALWAYS, DeclareNotApplicable
from workbench.engine.verdicts import RULING_TITLES, Verdict
from workbench.gui.state.display import CellRef, Display
from workbench.gui.state.problems import KIND_ICONS
from workbench.gui.theme import icon
from workbench.gui.tools import tool
from workbench.gui.widgets.builders import action, button, hbox, label, tooltip, vbox
from workbench.gui.widgets.messages import Dialog, EmptyState
from workbench.gui.widgets.records_table import tree_table
from workbench.table.column import Column


@tool("Verdicts…", "Review", "gavel")
def show_verdicts(display: Display, parent: QWidget) -> None:
    VerdictsDialog(display, parent).open()


class VerdictsDialog(Dialog):
    def __init__(self, display: Display, parent: QWidget) -> None:
        super().__init__(parent, "Verdicts", 720)
        self.prefer_size(860, 480)
        self._display, self._document = display, display.document
        # A column in this list stands for the declaration that its gaps are not applicable.
        self._shown: list[Verdict | Column] = []
        widths = {"Verdict": 170, "Problem": 190, "Where": 270, "Note": 100}
        self.list = tree_table("Verdicts", widths)
        self.list.setSelectionMode(self.list.SelectionMode.ExtendedSelection)
        self._empty = EmptyState(
            "gavel", "No verdicts yet", "What you mark as genuine, dismiss or mute is listed here."
        )
        self.take_back = button("Take back", self._take_back, icon_name="undo")
        self.visit = button("Show in the table", self._visit)
        self.list.addAction(action(self, "Take back", self._take_back, "", "Del", "Backspace"))
        hint = label("Taking a verdict back opens its problems again.", "hint")
        footer = hbox(self.take_back, self.visit, hint, ..., self.main_button("Close", self.accept))
        self.setLayout(vbox(self.list, self._empty, footer, spacing=10, margins=(16, 14)))
        self.list.itemSelectionChanged.connect(self._follow_selection)
        self.list.itemDoubleClicked.connect(self._visit)
        self._document.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        table, verdicts = self._document.table, self._document.snapshot.revision.verdicts
        declared = [column for column in table.columns if column.meaning.not_applicable]
        self._shown = [*declared, *reversed(verdicts)]
        icons = {
            kind: icon(KIND_ICONS[kind], kind) for kind in {"gap", *(v.kind for v in verdicts)}
        }
        current = max(0, self.list.currentIndex().row())
        self.list.clear()
        for each in self._shown:
            if isinstance(each, Column):
                where = each.meaning.not_applicable
                subject = each.name + f" where {where}" * (where != ALWAYS)
                texts = ["Not applicable", "Gaps", subject, ""]
            else:
                subject = each.describe_subject(table)
                texts = [RULING_TITLES[each.ruling], each.title, subject, each.note]
            item = QTreeWidgetItem(self.list, texts)
            item.setIcon(0, icons["gap" if isinstance(each, Column) else each.kind])
            for place, text in enumerate(texts):
                item.setToolTip(place, tooltip(text))
        self.list.setVisible(bool(self._shown))
        self._empty.setVisible(not self._shown)
        self.list.setCurrentIndex(self.list.model().index(min(current, len(self._shown) - 1), 0))
        self.list.setFocus()
        self._follow_selection()

    def _selected(self) -> list[Verdict | Column]:
        return [self._shown[index.row()] for index in self.list.selectionModel().selectedRows()]

    def _follow_selection(self) -> None:
        count = len(self.list.selectedItems())
        self.take_back.setEnabled(count > 0)
        self.visit.setEnabled(count == 1)

    def _take_back(self) -> None:
        verdicts = [each for each in self._selected() if isinstance(each, Verdict)]
        if names := tuple(each.name for each in self._selected() if isinstance(each, Column)):
            self._document.apply(DeclareNotApplicable(columns=names, where="never"))
        self._document.act("Taking back", lambda project: project.take_back(verdicts))

    def _visit(self) -> None:
        for each in self._selected()[:1]:
            if isinstance(each, Column):
                place = CellRef(None, each.id)
            else:
                present = self._document.table.rows.positions(each.rows[:1] if each.rows else ())
                place = CellRef(each.rows[0] if each.rows and len(present) else None, each.column)
            self._display.go_to(place)
            self.accept()
