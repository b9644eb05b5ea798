"""Depth that is one click away: a section that unfolds, and a step's form laid out for a panel."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from typing import Any, TypeVar, cast

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QBoxLayout, QTabBar, QWidget

from workbench.declarations import Input, Labels, marker
from workbench.gui.document import Document
from workbench.gui.theme import icon
from workbench.gui.widgets.editors import ChoiceEditor, ColumnChoices, Editor, TicksEditor
from workbench.gui.widgets.form import Form
from workbench.gui.widgets.plain import Part, button, clear, frame, named, row, stack
from workbench.steps.step import Step
from workbench.table.column import Column
from workbench.table.parts import data_columns
from workbench.table.table import Table

S = TypeVar("S", bound=Step)


class Fold(QWidget):
    toggled = Signal()

    def __init__(self, title: str, *parts: Part) -> None:
        super().__init__()
        self._title = title
        self.button = button(title, lambda: self.set_open(not self.is_open), "link")
        self.body = frame(stack(*parts, spacing=6))
        self.heading = row(self.button, ...)
        self.setLayout(stack(self.heading, self.body, spacing=4))
        self.set_open(False)

    def show_count(self, count: int) -> None:
        """How many things are set inside, so that folding it hides nothing that is in force."""
        self.button.setText(f"{self._title} ({count:,})" if count else self._title)

    def set_open(self, is_open: bool) -> None:
        self.is_open = is_open
        self.body.setVisible(is_open)
        self.button.setIcon(icon("chevron-down" if is_open else "chevron-right", "accent"))
        self.button.setAccessibleDescription("Unfolded" if is_open else "Folded")
        self.toggled.emit()


def tabs(name: str, *titles: str) -> QTabBar:
    bar = named(QTabBar(), name)
    for title in titles:
        bar.addTab(title)
    return bar


class ColumnTicks(Editor):
    """Several columns of a table that may change."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self._name = name
        self._choices: ColumnChoices = {}
        self.ticks = TicksEditor({})
        self.setLayout(layout := stack(self.ticks))
        self._layout = layout

    def set_choices(self, choices: ColumnChoices) -> None:
        """Keeps what is ticked, and emits nothing."""
        if choices != self._choices:
            self._choices, ticked = choices, self.value()
            clear(self._layout)
            self.ticks = TicksEditor(choices)
            self.ticks.set_value(ticked)
            self.ticks.edited.connect(self.edited)
            self._layout.addWidget(self.ticks)
            # Rows measured before the style sheet applies would be too low.
            self.ticks.list.ensurePolished()
            self.ticks.list.doItemsLayout()
            self.setFocusProxy(named(self.ticks.list, self._name))

    def value(self) -> tuple[str, ...]:
        return self.ticks.value()

    def set_value(self, value: Any) -> None:
        self.ticks.set_value(value)


class MoreColumns(Fold):
    """Columns to treat like the one that is shown."""

    edited = Signal()

    def __init__(self, document: Document) -> None:
        self.ticks = ColumnTicks("More columns")
        super().__init__("More columns", self.ticks)
        self.ticks.edited.connect(self._on_edit)
        # Once they are treated, the next column must not bring them along again.
        document.preview_applied.connect(self._untick)

    def offer(self, names: Iterable[str]) -> None:
        self.ticks.set_choices(dict.fromkeys(names))
        self.show_count(len(self.ticks.value()))

    def after(self, first: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys((first, *self.ticks.value())))

    def _on_edit(self) -> None:
        self.show_count(len(self.ticks.value()))
        self.edited.emit()

    def _untick(self) -> None:
        with QSignalBlocker(self):
            self.ticks.set_value(())


class PanelForm(Form[S]):
    """The `first` parameters share a line, the `folded` ones are under "More options", and
    the rest lie between."""

    def __init__(
        self,
        step: type[S],
        first: Collection[str],
        folded: Collection[str] = (),
        leave_out: Collection[str] = ("columns",),
        editors: Mapping[str, Editor] | None = None,
    ) -> None:
        lists = {
            name: ColumnTicks(field.title or "")
            for name, field in step.model_fields.items()
            if marker(field, Input) == Input("columns") and name not in leave_out
        }
        super().__init__(step, {}, {}, leave_out, {**lists, **(editors or {})}, hints=False)
        layout, line = cast(QBoxLayout, self.layout()), row()
        for place, name in enumerate(first):
            layout.removeWidget(self._blocks[name])
            line.addWidget(self._blocks[name], 1 if place else 2)
        layout.insertLayout(0, line)
        for name in folded:
            layout.removeWidget(self._blocks[name])
        self._folded = folded
        self.more = Fold("More options", *(self._blocks[name] for name in folded))
        layout.addWidget(self.more)
        self.edited.connect(self._update_fold)
        self._update_fold()

    def beside_more(self, widget: QWidget) -> None:
        self.more.heading.insertWidget(1, widget, 20)

    def offer_columns(self, table: Table, **lists: Iterable[Column]) -> None:
        """List the columns for each parameter that takes some: all, unless `lists` says which."""
        for name, editor in self.editors.items():
            field = self._declared.model_fields[name]
            if marker(field, Input) not in (Input("column"), Input("columns")):
                continue
            names = [column.name for column in lists.get(name, data_columns(table))]
            if isinstance(editor, ColumnTicks):
                editor.set_choices(dict.fromkeys(names))
            elif isinstance(editor, ChoiceEditor):
                labels = found.labels if (found := marker(field, Labels)) else {}
                editor.set_choices({**labels, **{name: name for name in names}})

    def set_values(self, **values: Any) -> None:
        """Emits nothing."""
        with QSignalBlocker(self):
            for name, value in values.items():
                self.editors[name].set_value(value)
            self._show_what_matters()
        self._update_fold()

    def _update_fold(self) -> None:
        self.more.setVisible(any(map(self._matters, self._folded)))
        fields, entered = self._declared.model_fields, self.parameters()
        given = (name for name in self._folded if name in entered)
        self.more.show_count(sum(str(entered[n]) != str(fields[n].default) for n in given))
