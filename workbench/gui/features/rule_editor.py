"""Writing a rule, with a live count of the rows that break it."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtWidgets import QWidget

from workbench.cleaning.rules.rules_file import RULES
from workbench.engine.rule import Rule
from workbench.gui.forms.editors import ChoiceEditor
from workbench.gui.forms.form import Form
from workbench.gui.state.display import Display
from workbench.gui.tools import tool
from workbench.gui.widgets.builders import button, clear_layout, hbox, label, styled, vbox
from workbench.gui.widgets.messages import FormDialog
from workbench.project.project import Project
from workbench.table.row_ids import row_label
from workbench.wording import counted, listed


@tool("Add a rule…", "Clean", "scale-balance", order=1)
def add_rule(display: Display, parent: QWidget) -> None:
    RuleDialog(display, parent, None).open()


class RuleDialog(FormDialog):
    def __init__(self, display: Display, parent: QWidget, editing: Rule | None) -> None:
        super().__init__(parent, "Change the rule" if editing else "Add a rule", 480)
        self._display, self._document, self._editing = display, display.document, editing
        self._rule: Rule | None = None
        self.kind = ChoiceEditor({id: rule.title for id, rule in RULES.items()}, "Kind of rule")
        is_text = display.column is None or display.column.meaning.type == "text"
        self.kind.set_value(editing.id if editing else "required" if is_text else "range")
        self.kind.edited.connect(lambda: self._show_form(self._for_current_column()))
        self._help = label(look="hint", wrap=True)
        self._holder = vbox()
        self.status = label(wrap=True)
        self.keep = self.main_button("Save" if editing else "Add the rule", self._keep)
        remove = [button("Remove", lambda: self._replace_with(None))] if editing else []
        buttons = hbox(*remove, ..., button("Cancel", self.reject), self.keep)
        heading = label(self.windowTitle(), "heading")
        kind = vbox(self.kind, self._help, spacing=4)
        self.arrange((heading, kind, self._holder), vbox(self.status, buttons, spacing=14))
        self.finished.connect(lambda: self._document.jobs.abandon("rule"))
        self._show_form(dict(editing) if editing else self._for_current_column())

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

        self._show(None, "Counting…")
        self._document.jobs.run(
            "rule", "Counting", count, lambda c: self._show(*c), lambda why: self._show(None, why)
        )

    def _show(self, rule: Rule | None, status: str) -> None:
        self._rule = rule
        styled(self.status, "strong" if rule else "muted").setText(status)
        self.keep.setEnabled(rule is not None)

    def _keep(self) -> None:
        if self._rule:
            self._replace_with(self._rule)

    def _replace_with(self, new: Rule | None) -> None:
        old = self._editing

        def change(project: Project) -> None:
            if old is None:
                assert new is not None
                project.add_rule(new)
                return
            rules = [new if rule is old else rule for rule in project.rules]
            label = (
                f"Changed the rule to {new.describe()}"
                if new
                else f"Removed the rule {old.describe()}"
            )
            project.set_rules(filter(None, rules), label)

        self._document.act("Changing the rules", change)
        self.accept()
