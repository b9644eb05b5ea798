"""The user's rules, with how many rows break each."""

from pathlib import Path

from PySide6.QtWidgets import QFrame

from workbench.cleaning.rules.rule_check import rule_check
from workbench.engine.finding import Finding
from workbench.engine.rule import Rule
from workbench.gui.features.rule_editor import RuleDialog
from workbench.gui.state.display import Display
from workbench.gui.state.problems import KIND_ICONS
from workbench.gui.tools import panel
from workbench.gui.widgets.builders import button, hbox, icon_button, styled, vbox
from workbench.gui.widgets.file_dialogs import choose_destination, choose_file, name_filter
from workbench.gui.widgets.item_list import Item, ItemList
from workbench.gui.widgets.messages import EmptyState
from workbench.wording import counted

_RULE_FILES = name_filter("Rules", [".json"])


@panel("Rules", "left", "scale-balance", 20)
class RulesPanel(QFrame):
    def __init__(self, display: Display) -> None:
        super().__init__()
        self._display, self._document = display, display.document
        self.list = ItemList("Rules")
        self.list.chosen.connect(lambda number: self.edit(self._rules[number]))
        self._empty = EmptyState(
            "scale-balance",
            "No rules yet",
            "Say what must hold, such as an age from 0 to 110. Rows that break it light up.",
        )
        self.add = button("Add a rule…", self.edit, icon_name="plus")
        load = icon_button("folder-open-outline", "Load rules from a file", self._load)
        self._save = icon_button("content-save-outline", "Save the rules to a file", self._save_as)
        footer = hbox(self.add, ..., load, self._save, spacing=2, margins=(10, 8))
        styled(self, "panel").setLayout(vbox(self.list, self._empty, footer, spacing=0))
        self._document.problems_changed.connect(self._refresh)
        self._refresh()

    def edit(self, rule: Rule | None = None) -> None:
        RuleDialog(self._display, self, rule).open()

    @property
    def _rules(self) -> tuple[Rule, ...]:
        return self._document.snapshot.revision.rules

    def _refresh(self) -> None:
        self.list.show_items([self._item(*numbered) for numbered in enumerate(self._rules)])
        self.list.setVisible(bool(self._rules))
        self._empty.setVisible(not self._rules)
        self._save.setEnabled(bool(self._rules))

    def _item(self, number: int, rule: Rule) -> Item:
        document, icon_name, tone = self._document, "check-circle-outline", "good"
        check = rule_check(rule)
        broken = [finding for finding in document.problems.findings if finding.check == check.id]
        if not list(check.parts(document.table)):
            state, icon_name, tone = "Resting: a column is gone or scaled", "sleep", "muted"
        elif broken:
            state, icon_name, tone = _breakage(broken[0]), KIND_ICONS[rule.kind], rule.kind
        else:
            state = "Holds" if document.is_checked else "Checking…"
        return Item(number, rule.describe(), state, icon_name, tone, help="Click to change it.")

    def _load(self) -> None:
        def load(path: Path) -> None:
            self._document.act("Loading rules", lambda project: project.load_rules(path))

        choose_file(self, "Load rules", _RULE_FILES, load)

    def _save_as(self) -> None:
        def tell(notes: list[str]) -> None:
            for note in notes:
                self._display.said.emit(note, "warning")

        def save(path: Path) -> None:
            self._document.act("Saving rules", lambda project: project.save_rules(path), tell)

        choose_destination(
            self, "Save rules", _RULE_FILES, self._document.beside(".rules.json"), save
        )


def _breakage(finding: Finding) -> str:
    rows = finding.flagged[0].rows
    return "Cannot be checked" if rows is None else f"Broken in {counted(len(rows), 'row')}"
