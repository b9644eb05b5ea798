"""A form generated from a declaration: a step, a rule or the reading options."""

from collections.abc import Callable, Collection, Mapping
from functools import partial
from types import NoneType, UnionType
from typing import Annotated, Any, Generic, Literal, TypeVar, Union, get_args, get_origin

from pydantic.fields import FieldInfo
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from workbench.declarations import (
    ChoiceLabels,
    Declared,
    Input,
    Lead,
    OnlyWhen,
    OnlyWithSeveral,
    marker,
)
from workbench.errors import WorkbenchError
from workbench.gui.forms.checklist import ChecklistEditor
from workbench.gui.forms.editors import (
    ChoiceEditor,
    ColumnChoices,
    Editor,
    FileEditor,
    FlagEditor,
    LinesEditor,
    NamedTextEditor,
    NumbersEditor,
    TextEditor,
)
from workbench.gui.forms.formula_editor import FormulaEditor
from workbench.gui.forms.list_editors import ChoicesEditor, ColumnOrderEditor, RecordsEditor
from workbench.gui.forms.pair_editors import PairsEditor, WeightsEditor
from workbench.gui.forms.table_editors import OtherColumnEditor, OtherColumnsEditor
from workbench.gui.forms.value_editors import MappingEditor, Suggestions, ValueEditor, ValuesEditor
from workbench.gui.widgets.builders import ElidedLabel, frame, hbox, label, tooltip, vbox
from workbench.table.table import Table

D = TypeVar("D", bound=Declared)
# A list of columns shrinks to this many lines beside an editor that needs the room.
FEW_COLUMNS = 3


class Form(QWidget, Generic[D]):
    edited = Signal()

    def __init__(
        self,
        declared: type[D],
        columns: ColumnChoices,
        values: Mapping[str, Any] | None = None,
        leave_out: Collection[str] = (),
        editors: Mapping[str, Editor] | None = None,
        hints: bool = True,
        table: Table | None = None,
        titles: bool = True,
    ) -> None:
        """Parameters that are hidden or left out keep their `values`. `editors` replace those
        that would be generated. Values are offered from the `table`."""
        super().__init__()
        self._declared = declared
        self.fixed = dict(values or {})
        self.editors: dict[str, Editor] = {}
        # The values of the enclosing form, if there is one.
        self._around: Mapping[str, Any] = {}
        self._blocks: dict[str, QWidget] = {}
        for name, field in declared.model_fields.items():
            if name in leave_out:
                continue
            editor = (editors or {}).get(name) or _editor(name, field, columns, table)
            if editor is None:
                continue
            default = None if field.is_required() else field.get_default(call_default_factory=True)
            editor.set_value(self.fixed.pop(name, default))
            editor.edited.connect(self._on_edit)
            self.editors[name] = editor
            self._blocks[name] = _block(name, field, editor, hints, titles)
        spacing = 12 if hints else 8 if titles else 4
        tall = next((self._blocks[n] for n, e in self.editors.items() if e.fills_height), None)
        self.fills_height = tall is not None
        if tall:
            for checklist in self.editors.values():
                if isinstance(checklist, ChecklistEditor):
                    checklist.show_lines(FEW_COLUMNS)
        self.setLayout(vbox(*self._blocks.values(), spacing=spacing, grow=tall))
        self._show_what_matters()

    def parameters(self) -> dict[str, Any]:
        entered = {name: e.value() for name, e in self.editors.items() if self._matters(name)}
        return self.fixed | {name: value for name, value in entered.items() if value is not None}

    def maker(self, **more: Any) -> Callable[[], D]:
        """Read the form now. What is returned validates it, which may be slow, on any thread."""
        return partial(_validated, self._declared, self.parameters() | more)

    def follow(self, around: Mapping[str, Any]) -> None:
        self._around = around
        self._show_what_matters()

    def _matters(self, name: str) -> bool:
        field = self._declared.model_fields[name]
        if (several := marker(field, OnlyWithSeveral)) and several.parameter in self.editors:
            return len(self.editors[several.parameter].value()) > 1
        when = marker(field, OnlyWhen)
        if when is None:
            return True
        other = self.editors.get(when.parameter)
        return (other.value() if other else self.fixed.get(when.parameter)) in when.values

    def _show_what_matters(self) -> None:
        for name, block in self._blocks.items():
            block.setVisible(self._matters(name))
        parameters = {**self._around, **self.parameters()}
        for editor in self.editors.values():
            editor.follow(parameters)

    def _on_edit(self) -> None:
        self._show_what_matters()
        self.edited.emit()


class RecordEditor(Editor):
    """It edits one item of a list as a nested form without titles."""

    def __init__(
        self,
        declared: type[Declared],
        columns: ColumnChoices,
        table: Table | None,
        values: Mapping[str, Any],
    ) -> None:
        super().__init__()
        self.form = Form(declared, columns, values, hints=False, table=table, titles=False)
        self._hold(self.form, self.form.edited)
        self.setFocusProxy(next(iter(self.form.editors.values())))

    def value(self) -> dict[str, Any]:
        return self.form.parameters()

    def follow(self, parameters: Mapping[str, Any]) -> None:
        self.form.follow({"table": parameters.get("table")})


def _validated(declared: type[D], parameters: Mapping[str, Any]) -> D:
    """Validate the parameters, naming a faulty field by its title in the form."""
    try:
        return declared.from_parameters(parameters)
    except WorkbenchError as error:
        name, _, fault = str(error).partition(": ")
        if field := declared.model_fields.get(name):
            fault = fault.replace("Field required", "fill this in")
            raise WorkbenchError(f"{field.title or _spelt(name)}: {fault.rstrip('.')}.") from error
        raise


def _block(name: str, field: FieldInfo, editor: Editor, hints: bool, titled: bool) -> QWidget:
    title, description = field.title or _spelt(name), field.description or ""
    if not isinstance(editor, RecordsEditor):
        (editor.focusProxy() or editor).setAccessibleName(title)
    if not titled and (lead := marker(field, Lead)):
        return frame(hbox(label(lead.word, "muted"), editor, spacing=6, grow=editor))
    editor.setToolTip(tooltip(description))
    parts: list[QWidget] = [editor]
    if titled and not isinstance(editor, FlagEditor):
        heading = label(title, "section", wrap=True) if hints else ElidedLabel(title, "section")
        parts.insert(0, heading)
    if hints and title != "Columns":
        parts.append(label(description, "hint", wrap=True))
    return frame(vbox(*parts, spacing=4, grow=editor if editor.fills_height else None))


def _editor(
    name: str, field: FieldInfo, columns: ColumnChoices, table: Table | None
) -> Editor | None:
    kind, optional = _unwrapped(field.annotation)
    labels = found.labels if (found := marker(field, ChoiceLabels)) else {}
    headings = (labels.get("key", "From"), labels.get("value", "To"))
    asked = marker(field, Input)
    if asked and asked.kind in ("value", "item"):
        suggestions = Suggestions(table, asked)
        if get_origin(kind) is dict:
            return MappingEditor(headings, suggestions)
        return ValuesEditor(suggestions) if get_origin(kind) is tuple else ValueEditor(suggestions)
    match asked.kind if asked else None:
        case "hidden":
            return None
        case "columns":
            return ChecklistEditor(columns)
        case "column":
            none: dict[str | None, str] = {None: labels.get(None, "None")} if optional else {}
            # Such a field is optional only because it is sometimes hidden, so offer no "None".
            if marker(field, OnlyWhen) and None not in labels:
                none = {}
            # A refusal is about the column worked on, not one to group or order by.
            usable = (each for each in columns if name != "column" or not columns[each])
            return ChoiceEditor(none | {each: each for each in usable})
        case "order":
            return ColumnOrderEditor(columns)
        case "other_column":
            return OtherColumnEditor({None: labels[None]} if optional else {})
        case "other_columns":
            return OtherColumnsEditor()
        case "formula":
            return FormulaEditor(columns)
        case "weights":
            return WeightsEditor(columns)
        case "numbers":
            return NumbersEditor()
        case "file":
            return FileEditor()
    if kind is bool and not optional:
        return FlagEditor(field.title or _spelt(name))
    if kind is bool or get_origin(kind) is Literal:
        choices = [None] * optional + list(get_args(kind) or (True, False))
        return ChoiceEditor({choice: labels.get(choice) or _spelt(choice) for choice in choices})
    if get_origin(kind) is tuple:
        item = get_args(kind)[0]
        if get_origin(item) is Literal:
            return ChoicesEditor({c: labels.get(c) or _spelt(c) for c in get_args(item)})
        if isinstance(item, type) and issubclass(item, Declared):
            make = partial(RecordEditor, item, dict.fromkeys(columns), table)
            return RecordsEditor(make, labels.get("add", "Add"), least=int(field.is_required()))
        return LinesEditor()
    if get_origin(kind) is dict:
        return PairsEditor(headings)
    if kind is str and set(labels) - {None}:
        return NamedTextEditor(labels)
    return TextEditor(labels.get(None, ""))


def _unwrapped(annotation: Any) -> tuple[Any, bool]:
    """Return the type inside an optional annotation, and whether None is allowed."""
    is_union = get_origin(annotation) in (Union, UnionType)
    options = get_args(annotation) if is_union else (annotation,)
    kind = next(option for option in options if option is not NoneType)
    return get_args(kind)[0] if get_origin(kind) is Annotated else kind, NoneType in options


def _spelt(choice: object) -> str:
    words = {"None": "Automatic", "True": "Yes", "False": "No"}.get(str(choice), str(choice))
    return words.replace("_", " ").capitalize()
