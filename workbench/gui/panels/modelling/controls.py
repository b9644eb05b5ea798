"""The controls that these panels share."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QButtonGroup, QFrame, QLayout, QStackedWidget, QWidget

from workbench.gui.display import Display
from workbench.gui.document import Document
from workbench.gui.jobs import ACTIONS
from workbench.gui.widgets.editors import ChoiceEditor, TextEditor
from workbench.gui.widgets.form import Form
from workbench.gui.widgets.plain import button, clear, frame, label, row, stack, styled
from workbench.history.revision import Revision
from workbench.project.project import Project
from workbench.steps.columns import SetMeaning
from workbench.steps.step import Step
from workbench.table.parts import data_columns, target_column
from workbench.table.table import Table
from workbench.wording import counted

S = TypeVar("S", bound=Step)

# The title in the place of a result that is slow to come.
WORKING = "Working it out…"


class TargetChooser(QWidget):
    """Picking a column gives it the role of target, as a step."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._made: Revision | None = None
        self.editor = ChoiceEditor({})
        self.editor.box.setAccessibleName("Target")
        self.editor.edited.connect(self._choose)
        self.setLayout(line := row(label("Target", "section"), self.editor))
        line.setStretch(1, 1)

    def follow(self, table: Table) -> None:
        if self._document.jobs.is_busy(ACTIONS):
            return
        target = target_column(table)
        with QSignalBlocker(self.editor):
            self.editor.set_choices({None: "None"} | {c.id: c.name for c in data_columns(table)})
            self.editor.set_value(target.id if target else None)

    def _choose(self) -> None:
        self._document.act("Choosing the target", partial(self._declare, self.editor.value()))

    def _declare(self, id: str | None, project: Project) -> None:
        # Arrowing through the list leaves one step in the log, not one for each column passed.
        if project.history.current is self._made:
            project.undo()
        columns = data_columns(project.table)
        old = tuple(c.name for c in columns if c.meaning.role == "target" and c.id != id)
        new = tuple(c.name for c in columns if c.meaning.role != "target" and c.id == id)
        steps = [SetMeaning(columns=old, role="feature")] if old else []
        steps += [SetMeaning(columns=new, role="target")] if new else []
        project.commit(project.preview(*steps))
        self._made = project.history.current if steps else None


class _TightForm(Form[S]):
    """Numbers share a line, and the list of columns folds away."""

    def tighten(self, is_folded: bool) -> None:
        layout, numbers = self.layout(), row()
        assert layout is not None
        for name, editor in self.editors.items():
            if isinstance(editor, TextEditor):
                numbers.addWidget(self._blocks[name], 1)
        layout.addWidget(frame(numbers))
        if is_folded and "columns" in self.editors:
            folded = frame(stack(self._blocks["columns"]))
            self._opener = button("", lambda: folded.setVisible(folded.isHidden()), "link")
            layout.addWidget(frame(row(self._opener, ...)))
            layout.addWidget(folded)
            folded.hide()
            self.edited.connect(self._count_columns)
            self._count_columns()

    def _count_columns(self) -> None:
        self._opener.setText(f"{counted(len(self.editors['columns'].value()), 'column')} chosen…")


class StepControls(QWidget, Generic[S]):
    """A step's form, made anew when the columns change, and keeping what was entered."""

    edited = Signal()

    def __init__(self, step: type[S], leave_out: Collection[str] = (), is_folded: bool = True):
        super().__init__()
        self._step, self._leave_out, self._is_folded = step, leave_out, is_folded
        self._choices: Mapping[str, str | None] | None = None
        self.form = _TightForm(step, {}, leave_out=step.model_fields)
        self.setLayout(layout := stack(self.form))
        self._layout = layout

    def follow(
        self, table: Table, values: Mapping[str, Any] | None = None, more: Collection[str] = ()
    ) -> None:
        """`values` overrule what was entered. `more` are columns that the table no longer has."""
        choices = {column.name: self._step.refusal(column) for column in data_columns(table)}
        choices |= dict.fromkeys(more)
        if choices == self._choices and not values:
            return
        entered = {name: editor.value() for name, editor in self.form.editors.items()}
        entered = {name: value for name, value in entered.items() if value is not None}
        entered |= {k: v for k, v in (values or {}).items() if k not in self._leave_out}
        self._choices = choices
        clear(self._layout)
        self.form = _TightForm(
            self._step, choices, entered, self._leave_out, hints=False, table=table
        )
        self.form.tighten(self._is_folded)
        self.form.edited.connect(self.edited)
        self._layout.addWidget(self.form)
        self._take_place_in_tab_order()

    def _take_place_in_tab_order(self) -> None:
        """Qt would put a new form last in the window."""
        before = self.previousInFocusChain()
        while before and not before.focusPolicy() & Qt.FocusPolicy.TabFocus:
            before = before.previousInFocusChain()
        for control in _tab_stops(self.form) if before else ():
            QWidget.setTabOrder(before or self, control)
            before = control

    def maker(self) -> Callable[[], S]:
        return self.form.maker()

    def enter(self, name: str, value: Any) -> None:
        self.form.editors[name].set_value(value)


def _tab_stops(part: QWidget | QLayout) -> Iterator[QWidget]:
    """In the order in which they are laid out."""
    if isinstance(part, QWidget) and part.focusPolicy() & Qt.FocusPolicy.TabFocus:
        yield part
    elif layout := part.layout():
        for item in filter(None, map(layout.itemAt, range(layout.count()))):
            if inner := item.widget() or item.layout():
                yield from _tab_stops(inner)


class Views(QFrame):
    """Panels that share a tab. Each is made when it is first wanted."""

    def __init__(
        self, display: Display, makers: Mapping[str, Callable[[Display], QWidget]]
    ) -> None:
        super().__init__()
        self._display, self._makers = display, makers
        self.views: dict[str, QWidget] = {}
        self._pages = QStackedWidget()
        group, switches = QButtonGroup(self), row(spacing=4, margins=(12, 6))
        for title in makers:
            switch = button(title, partial(self._bring_forward, title))
            switch.setCheckable(True)
            switch.setMinimumWidth(1)
            group.addButton(switch)
            switches.addWidget(switch)
        styled(self, "panel").setLayout(stack(switches, self._pages, spacing=0))
        group.buttons()[0].click()

    def _bring_forward(self, title: str) -> None:
        if title not in self.views:
            self.views[title] = self._makers[title](self._display)
            self._pages.addWidget(self.views[title])
        self._pages.setCurrentWidget(self.views[title])


class Remarks(QWidget):
    """Sentences under a plot. With none, it takes no room."""

    def __init__(self, look: str = "hint") -> None:
        super().__init__()
        self._label = label(look=look, wrap=True)
        self.setLayout(stack(self._label))

    @property
    def text(self) -> str:
        return self._label.text()

    def say(self, *sentences: str) -> None:
        self._label.setText(" ".join(filter(None, sentences)))
        self.setVisible(any(sentences))
