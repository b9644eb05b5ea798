"""The controls of a Prepare panel. They stay as the table changes, and keep what was entered."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, TypeVar, cast

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QBoxLayout, QLayout, QWidget

from workbench.declarations import ChoiceLabels, Declared, Input, marker
from workbench.gui.forms.checklist import ChecklistEditor
from workbench.gui.forms.editors import ChoiceEditor, Editor
from workbench.gui.forms.form import Form
from workbench.gui.state.document import Document
from workbench.gui.widgets.builders import hbox, label, tooltip
from workbench.gui.widgets.collapsible import Collapsible, with_links
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.table.train_test import data_columns

D = TypeVar("D", bound=Declared)

TITLE_WIDTH, NARROWEST_FIELD = 52, 44


def chooser(name: str, edited: Callable[[], object], help: str = "") -> ChoiceEditor:
    editor = ChoiceEditor({}, name)
    editor.box.setToolTip(tooltip(help))
    editor.edited.connect(edited)
    return editor


def titled(editor: ChoiceEditor) -> QLayout:
    """Lay out a chooser on one line with its name."""
    title = label(editor.box.accessibleName(), "section")
    title.setMinimumWidth(TITLE_WIDTH)
    return hbox(title, editor, spacing=4, grow=editor)


class ColumnChecklist(ChecklistEditor):
    def __init__(self) -> None:
        super().__init__({}, shown=5)
        self._names: list[str] = []

    def offer(self, columns: Iterable[Column]) -> None:
        """List these columns. An unchanged list keeps its scroll position and its search."""
        if (names := [column.name for column in columns]) != self._names:
            self._names = names
            self.set_choices(dict.fromkeys(names))


class CollapsibleColumns(Collapsible):
    """A checklist of columns, collapsed behind a link that counts the ticks."""

    edited = Signal()

    def __init__(self, title: str) -> None:
        self.ticks = ColumnChecklist()
        self.ticks.list.setAccessibleName(title)
        super().__init__(title, self.ticks)
        self.ticks.edited.connect(self._on_edit)

    def offer(self, columns: Sequence[Column]) -> None:
        self.ticks.offer(columns)
        self.show_count(len(self.ticks.value()))

    def tick(self, names: Iterable[str]) -> None:
        """Emits nothing."""
        with QSignalBlocker(self):
            self.ticks.set_value(names)

    def _on_edit(self) -> None:
        self.show_count(len(self.ticks.value()))
        self.edited.emit()


class MoreColumns(CollapsibleColumns):
    """It lists further columns to treat like the one that is shown."""

    def __init__(self, document: Document) -> None:
        super().__init__("More columns")
        # Once they are treated, the next column must not bring them along again.
        document.preview_applied.connect(self._untick)

    def offer(self, columns: Sequence[Column]) -> None:
        super().offer(columns)
        self.set_offered(len(columns) > 1 or bool(self.ticks.value()))

    def after(self, first: Column) -> tuple[str, ...]:
        return tuple(dict.fromkeys((first.name, *self.ticks.value())))

    def _untick(self) -> None:
        self.tick(())


class PanelForm(Form[D]):
    """Each of the `lines` names the parameters that share it. The rest are under "Options",
    whose link shares a line with what is `beside` it."""

    def __init__(
        self,
        declared: type[D],
        *lines: str,
        beside: Sequence[QWidget] = (),
        leave_out: Collection[str] = ("columns",),
        editors: Mapping[str, Editor] | None = None,
    ) -> None:
        lists = {
            name: ColumnChecklist()
            for name, field in declared.model_fields.items()
            if marker(field, Input) == Input("columns") and name not in leave_out
        }
        super().__init__(declared, {}, {}, leave_out, {**lists, **(editors or {})}, hints=False)
        layout, blocks = cast(QBoxLayout, self.layout()), dict(self._blocks)
        layout.setSpacing(6)
        for block in blocks.values():
            layout.removeWidget(block)
        for names in lines:
            layout.addLayout(line := hbox())
            for name in names.split():
                is_choice = isinstance(self.editors[name], ChoiceEditor)
                blocks[name].setMinimumWidth(NARROWEST_FIELD)
                line.addWidget(blocks.pop(name), 2 if is_choice else 1)
        self._collapsed = list(blocks)
        self.more = Collapsible("Options", *blocks.values())
        layout.addLayout(with_links(self.more, *beside))
        self.edited.connect(self._update_options)
        self.set_values()

    def offer_columns(
        self, table: Table, also: Iterable[str] = (), **lists: Iterable[Column]
    ) -> None:
        """List the columns for each parameter that takes some: all, unless `lists` says which.
        `also` names columns that the table no longer has."""
        every = data_columns(table)
        for name, editor in self.editors.items():
            field, columns = self._declared.model_fields[name], lists.get(name, every)
            if isinstance(editor, ColumnChecklist):
                editor.offer(columns)
            elif isinstance(editor, ChoiceEditor) and marker(field, Input) == Input("column"):
                labels = found.labels if (found := marker(field, ChoiceLabels)) else {}
                none = {None: "None"} if field.default is None and name != "column" else {}
                names = [*(column.name for column in columns), *also]
                editor.set_choices({**none, **labels, **{each: each for each in names}})
        self.set_values()

    def set_values(self, **values: Any) -> None:
        """Emits nothing."""
        with QSignalBlocker(self):
            for name, value in values.items():
                self.editors[name].set_value(value)
            self._show_what_matters()
        self._update_options()

    def _update_options(self) -> None:
        self.more.set_offered(any(map(self._matters, self._collapsed)))
        fields, entered = self._declared.model_fields, self.parameters()
        given = (name for name in self._collapsed if name in entered)
        self.more.show_count(sum(not _is_same(entered[n], fields[n].default) for n in given))


def _is_same(entered: object, default: object) -> bool:
    """Compare an entered value with a default, given that numbers are entered as text."""
    return entered in (default, f"{default:.15g}" if isinstance(default, float) else str(default))
