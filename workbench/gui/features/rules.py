"""The user's rules, and a dialog for writing one, with how many rows break each."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QFrame, QWidget

from workbench.cleaning.rules import drafting
from workbench.cleaning.rules.rule_check import rule_check
from workbench.cleaning.rules.rules_file import RULES
from workbench.engine.finding import Finding
from workbench.engine.rule import Rule
from workbench.engine.step import Step
from workbench.gui.forms.checklist import ChecklistEditor
from workbench.gui.forms.editors import ChoiceEditor
from workbench.gui.forms.form import Form
from workbench.gui.state.display import Display
from workbench.gui.state.problems import KIND_ICONS
from workbench.gui.tools import panel, tool
from workbench.gui.widgets.builders import (
    button,
    clear_layout,
    hbox,
    icon_button,
    label,
    styled,
    vbox,
)
from workbench.gui.widgets.file_dialogs import choose_destination, choose_file, name_filter
from workbench.gui.widgets.item_list import Item, ItemList
from workbench.gui.widgets.messages import EmptyState, FormDialog
from workbench.project.project import Project
from workbench.table.row_ids import row_label
from workbench.wording import counted, listed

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
        draft = icon_button(
            "auto-fix", "Draft rules from this table", partial(draft_rules, display, self)
        )
        load = icon_button("folder-open-outline", "Load rules from a file", self._load)
        self._save = icon_button("content-save-outline", "Save the rules to a file", self._save_as)
        footer = hbox(self.add, ..., draft, load, self._save, spacing=2, margins=(10, 8))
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

        proposed = self._document.beside(".rules.json")
        choose_destination(self, "Save rules", _RULE_FILES, proposed, save)


def _breakage(finding: Finding) -> str:
    rows = finding.flagged[0].rows
    return "Cannot be checked" if rows is None else f"Broken in {counted(len(rows), 'row')}"


@tool("Add a rule…", "Clean", "scale-balance", order=1, search_terms=("data validation",))
def add_rule(display: Display, parent: QWidget) -> None:
    RuleDialog(display, parent, None).open()


@tool("Draft rules from this table…", "Clean", "auto-fix", order=1, search_terms=("infer schema",))
def draft_rules(display: Display, parent: QWidget) -> None:
    document = display.document
    table, kept = document.table, document.snapshot.revision.rules

    def offer(drafted: list[Rule]) -> None:
        if new := [rule for rule in drafted if rule not in kept]:
            DraftedRulesDialog(display, parent, new).open()
        else:
            display.said.emit("No further rule could be drafted from this table.", "warning")

    document.jobs.run("rule", "Drafting rules", partial(drafting.draft_rules, table), offer)


class DraftedRulesDialog(FormDialog):
    def __init__(self, display: Display, parent: QWidget, rules: list[Rule]) -> None:
        super().__init__(parent, "Rules drafted from this table", 560)
        self._document = display.document
        self._rules = {rule.describe(): rule for rule in rules}
        self.checklist = ChecklistEditor(dict.fromkeys(self._rules), shown=14)
        self.checklist.list.setAccessibleName("Drafted rules")
        self.keep = self.main_button("", self._keep)
        self.checklist.edited.connect(self._count)
        self.checklist.set_value(self._rules)
        about = label(
            "Every row obeys these. Keep those that later deliveries must obey too. "
            "Ranges leave room beyond the values here.",
            "muted",
            wrap=True,
        )
        heading = vbox(label(self.windowTitle(), "heading"), about, spacing=4)
        self.arrange((heading, self.checklist), hbox(..., button("Cancel", self.reject), self.keep))

    def _count(self) -> None:
        self.keep.setText(f"Add {counted(len(self.checklist.value()), 'rule')}")
        self.keep.setEnabled(bool(self.checklist.value()))

    def _keep(self) -> None:
        chosen = [rule for text, rule in self._rules.items() if text in self.checklist.value()]
        title = f"Added {counted(len(chosen), 'drafted rule')}"
        self._document.act("Adding rules", lambda p: p.set_rules([*p.rules, *chosen], title))
        self.accept()


class RuleDialog(FormDialog):
    def __init__(
        self,
        display: Display,
        parent: QWidget,
        editing: Rule | None,
        kind: type[Rule] | None = None,
        act: Callable[[str, Callable[[Project], object]], object] | None = None,
    ) -> None:
        """With a `kind`, no other is offered. `act` runs the change, in the document's place."""
        title = kind.title if kind else "Change the rule" if editing else "Add a rule"
        super().__init__(parent, title, 480)
        self._act, self._is_wanted = act or display.document.act, False
        self._display, self._document, self._editing = display, display.document, editing
        self._rule: Rule | None = None
        self.kind = ChoiceEditor({id: rule.title for id, rule in RULES.items()}, "Kind of rule")
        is_text = display.column is None or display.column.meaning.type == "text"
        self.kind.set_value(editing.id if editing else "required" if is_text else "range")
        if kind:
            self.kind.set_value(kind.id)
            self.kind.hide()
        self.kind.edited.connect(lambda: self._show_form(self._for_current_column()))
        self._help = label(look="hint", wrap=True)
        self._holder = vbox()
        self.status = label(wrap=True)
        self.keep = self.main_button("Save" if editing else "Add the rule", self._keep)
        remove = [button("Remove", lambda: self._replace_with(None))] if editing else []
        if editing and (step := editing.as_step()):
            remove.append(button("Fill and correct…", partial(self._open_step, step)))
        buttons = hbox(*remove, ..., button("Cancel", self.reject), self.keep)
        heading = label(self.windowTitle(), "heading")
        about = vbox(self.kind, self._help, spacing=4)
        self.arrange((heading, about, self._holder), vbox(self.status, buttons, spacing=14))
        self.finished.connect(lambda: self._document.jobs.abandon("rule"))
        self._show_form(dict(editing) if editing else self._for_current_column())

    def _open_step(self, step: Step) -> None:
        self._display.step_requested.emit((self._rule and self._rule.as_step()) or step)
        self.accept()

    def _for_current_column(self) -> dict[str, Any]:
        column, fields = self._display.column, RULES[self.kind.value()].model_fields
        guesses = {"column": column.name, "columns": (column.name,)} if column else {}
        return {name: value for name, value in guesses.items() if name in fields}

    def _show_form(self, values: Mapping[str, Any]) -> None:
        declared, table = RULES[self.kind.value()], self._document.table
        clear_layout(self._holder)
        self.form = Form(declared, dict.fromkeys(table.names), values, table=table)
        self.form.edited.connect(self._count)
        self._holder.addWidget(self.form)
        self._help.setText(declared.__doc__ or "")
        self._count()

    def _count(self) -> None:
        table, make = self._document.table, self.form.maker()

        def count() -> tuple[Rule, str]:
            rule = make()
            broken = table.rows.ids[rule.failures(table)]
            if not len(broken):
                return rule, f"No row of {len(table):,} breaks this."
            examples = listed(map(row_label, broken.tolist()), 6) if len(broken) < 1000 else ""
            summary = f"{counted(len(broken), 'row breaks', 'rows break')} this"
            return rule, f"{summary}: {examples}." if examples else f"{summary}."

        self._is_wanted = False
        self._show(None, "Counting…")
        # A click that comes before the count waits for it.
        self.keep.setEnabled(True)
        self._document.jobs.run(
            "rule", "Counting", count, lambda c: self._show(*c), lambda why: self._show(None, why)
        )

    def _show(self, rule: Rule | None, status: str) -> None:
        self._rule = rule
        styled(self.status, "strong" if rule else "muted").setText(status)
        self.keep.setEnabled(rule is not None)
        if self._is_wanted:
            self._keep()

    def _keep(self) -> None:
        self._is_wanted = True
        if self._rule:
            self._replace_with(self._rule)

    def _replace_with(self, new: Rule | None) -> None:
        old = self._editing

        def change(project: Project) -> None:
            rules = filter(None, [new if rule is old else rule for rule in project.rules])
            if old and new:
                project.set_rules(rules, f"Changed the rule to {new.describe()}")
            elif old:
                project.set_rules(rules, f"Removed the rule {old.describe()}")
            elif new:
                project.add_rule(new)

        self._act("Changing the rules", change)
        self.accept()
