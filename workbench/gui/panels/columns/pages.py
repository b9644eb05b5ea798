"""A column's statistics, and what it means."""

from functools import partial
from typing import get_args

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QFormLayout, QPlainTextEdit

from workbench.compute.profile import statistics
from workbench.gui.forms.editors import ChoiceEditor
from workbench.gui.state.display import Display
from workbench.gui.widgets.builders import button, hbox, label, named, scroll_area, vbox
from workbench.gui.widgets.figure_table import FigureTable
from workbench.gui.widgets.visible_only import VisibleOnlyFrame
from workbench.table.column import Column
from workbench.table.meaning import Attribute, Role, ValueType
from workbench.transform.columns import DescribeColumn, SetMeaning
from workbench.wording import listed, quoted


class ColumnPage(VisibleOnlyFrame):
    """A page that shows the current column, and works only while it is on screen."""

    def __init__(self, display: Display) -> None:
        super().__init__()
        self.display = display
        self.column: Column | None = None
        for signal in (display.cell_changed, display.document.changed):
            signal.connect(self.refresh)

    def show_column(self, column: Column) -> None:
        raise NotImplementedError

    def update_contents(self) -> None:
        if (column := self.display.column) and column is not self.column:
            self.column = column
            self.show_column(column)


class StatisticsPage(ColumnPage):
    def __init__(self, display: Display) -> None:
        super().__init__(display)
        self.figures = FigureTable()
        self.setLayout(vbox(scroll_area(vbox(self.figures, ..., margins=(12, 8)))))

    def show_column(self, column: Column) -> None:
        jobs = self.display.document.jobs
        jobs.run("statistics", "Counting", partial(statistics, column), self.figures.show_lines)


class MeaningPage(ColumnPage):
    def __init__(self, display: Display) -> None:
        super().__init__(display)
        self.choices: dict[str, ChoiceEditor] = {}
        form = QFormLayout()
        for name, options in (("type", ValueType), ("attribute", Attribute), ("role", Role)):
            labels = {option: option.replace("_", " ").capitalize() for option in get_args(options)}
            self.choices[name] = editor = ChoiceEditor(labels, name.capitalize())
            editor.box.activated.connect(partial(self._declare, name))
            form.addRow(label(name.capitalize(), "muted"), editor)
        self._conventions = label(look="hint", wrap=True)
        self.description = named(QPlainTextEdit(tabChangesFocus=True), "Description")
        self.description.setPlaceholderText("What this column holds, for the report")
        self.description.setFixedHeight(64)
        self.description.textChanged.connect(self._offer_saving)
        self.save = button("Save the description", self._describe)
        more = button("More…", self._open_form, "link")
        parts = (form, self._conventions, self.description, hbox(self.save, ..., more), ...)
        self.setLayout(vbox(scroll_area(vbox(*parts, margins=(12, 8)))))

    def show_column(self, column: Column) -> None:
        for name, editor in self.choices.items():
            editor.set_value(getattr(column.meaning, name))
        with QSignalBlocker(self.description):
            self.description.setPlainText(column.meaning.description)
        self._conventions.setText(" ".join(_conventions(column)))
        self._offer_saving()

    def _declare(self, name: str, _index: int) -> None:
        value = self.choices[name].value()
        if self.column and value != getattr(self.column.meaning, name):
            self.display.document.apply(SetMeaning(columns=(self.column.name,), **{name: value}))

    def _offer_saving(self) -> None:
        saved = self.column.meaning.description if self.column else ""
        self.save.setEnabled(self.description.toPlainText() != saved)

    def _describe(self) -> None:
        if self.column:
            text = self.description.toPlainText()
            self.display.document.apply(DescribeColumn(column=self.column.name, description=text))

    def _open_form(self) -> None:
        if self.column:
            self.display.step_requested.emit(SetMeaning(columns=(self.column.name,)))


def _conventions(column: Column) -> list[str]:
    meaning = column.meaning
    marks = listed(map(quoted, meaning.missing), joiner="or")
    facts = {
        f"The unit is {meaning.unit}.": meaning.unit,
        "The decimal mark is a comma.": meaning.decimal == ",",
        "The decimal mark is not settled.": meaning.decimal is None,
        f"Dates are written {meaning.date_format}.": meaning.type == "date",
        "Two-digit years are from {} to {}.".format(*meaning.years or (0, 0)): meaning.years,
        f"A gap may be written {marks}.": meaning.missing,
        f"The order is {' < '.join(meaning.levels[:8])}.": meaning.levels,
    }
    return [fact for fact, holds in facts.items() if holds]
