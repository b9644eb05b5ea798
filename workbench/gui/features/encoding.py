"""A column's categories, and the numbers or the new columns that each would become."""

from collections.abc import Callable, Sequence
from functools import partial

from workbench.compute.categories import row_places
from workbench.gui.features.base.column_panel import ColumnPanel
from workbench.gui.features.base.panel_form import MoreColumns, PanelForm
from workbench.gui.forms.editors import ChoiceEditor
from workbench.gui.forms.list_editors import OrderEditor
from workbench.gui.state.display import Display
from workbench.gui.tools import panel
from workbench.gui.widgets.bar_list import Bar, BarList
from workbench.gui.widgets.builders import button, hbox
from workbench.prepare.encoding.encode import Encode
from workbench.prepare.encoding.preview import LEFT_OUT, OTHER, Encoded, Encoding, encoding
from workbench.prepare.suitable_columns import variety
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.table.train_test import data_columns
from workbench.wording import counted, listed, shortened

# A column with more values than this in a hundred rows is seldom what anyone means to encode.
FEW_VALUES = 30


@panel("Encoding", "right", "numeric", 40, "Prepare")
class EncodingPanel(ColumnPanel[Encoding]):
    job_title, icon_name = "Trying the encoding", "numeric"
    about = "Turn categories into numbers that a model can use."
    empty_state = "No column of categories", "There is nothing to turn into numbers."

    def __init__(self, display: Display) -> None:
        super().__init__(display)
        self.order, self.positive = OrderEditor(), ChoiceEditor({})
        self.others = MoreColumns(self.document)
        editors = {"order": self.order, "positive": self.positive}
        lines = "method", "order", "positive"
        self.form = PanelForm(Encode, *lines, beside=[self.others], editors=editors)
        # The list starts in the order of the alphabet, which counts only once the user says so.
        self._is_ordered = False
        self.order.edited.connect(self._take_order)
        self.use_order = button("Use this order", self._take_order)
        # The column whose values the order list and the positive class are offering.
        self._subject: Column | None = None
        self.values = BarList("Each value, and its rows", can_choose=True)
        self.values.chosen.connect(self._show_value)
        self.unseen = self.result_button("", self._show_unseen, "link")
        self.preview = self.step_button(
            lambda found: found.outcome.step if isinstance(found.outcome, Encoded) else None
        )
        results = hbox(self.unseen, ...), self.remarks, self.values
        self.arrange([self.form, self.use_order], results, self.preview)
        self.use_order.hide()

    def eligible_columns(self, table: Table) -> Sequence[Column]:
        varieties = {c: variety(c) for c in data_columns(table) if not Encode.refusal(c)}
        few = min(FEW_VALUES, len(table) // 2)
        usable = [c for c, n in varieties.items() if n <= few or not c.meaning.is_quantity]
        return sorted(usable, key=lambda c: (varieties[c] > FEW_VALUES, c.meaning.is_quantity))

    def column_computation(self, table: Table, column: Column) -> Callable[[], Encoding]:
        if column is not self._subject:
            self._subject, self._is_ordered = column, False
            self.positive.set_choices({})
            self.form.set_values(order=())
        method = self.form.editors["method"].value()
        categories = list(filter(_is_plainly_a_category, self.columns))
        self.others.offer(categories if method == "one_hot" else [])
        make = self.form.maker(columns=self.others.after(column))
        self.use_order.hide()
        if self._is_ordered:
            return partial(encoding, table, column, make)
        return partial(encoding, table, column, lambda: make().changed(order=()))

    def draw(self, found: Encoding) -> None:
        if not self.order.value():
            self.form.set_values(order=found.column.meaning.levels or found.values)
        choices = {value: value for value in found.values}
        self.positive.set_choices({None: "Yes, or the rarer of two", **choices})
        if isinstance(encoded := found.outcome, str):
            is_ordinal = self.form.editors["method"].value() == "ordinal"
            self.use_order.setVisible(is_ordinal and not self._is_ordered)
            self.show_nothing(encoded)
            return
        self.summary.say(_summary(encoded))
        self.remarks.say(
            _later_values(encoded),
            f"The chart leaves out {counted(encoded.rarer, 'rarer value')}." * bool(encoded.rarer),
        )
        self.values.show_bars([_bar(*line) for line in encoded.lines])
        self.unseen.setVisible(len(encoded.unseen) > 0)
        self.unseen.setText(f"{counted(len(encoded.unseen), 'test row')} with a new value")

    def _take_order(self) -> None:
        self._is_ordered = True
        self.refresh()

    def _show_value(self, value: str) -> None:
        table = self.document.table
        if self.result and (column := self.result.column) in table.columns:
            ids = table.rows.ids[row_places(column, [value]) == 0]
            self.show_rows(f"{column.name}: {value}", ids, column)

    def _show_unseen(self, found: Encoding) -> None:
        if isinstance(found.outcome, Encoded):
            self.show_rows("Values that no training row has", found.outcome.unseen, found.column)


def _is_plainly_a_category(column: Column) -> bool:
    """Numbers, names and the target can be chosen singly, but "All" must not sweep them in."""
    meaning = column.meaning
    return meaning.role == "feature" and not meaning.is_quantity and variety(column) <= FEW_VALUES


def _bar(value: str, count: int, outcome: str) -> Bar:
    tone = "faint" if outcome in (OTHER, LEFT_OUT) else "accent"
    return Bar(f"{value} → {outcome}" if outcome else value, f"{count:,}", [(count, tone)], value)


def _summary(encoded: Encoded) -> str:
    step, old = encoded.step, len(encoded.step.columns)
    if step.method != "one_hot":
        return f"{counted(old, 'column')} of numbers, and no new ones"
    new = sum(map(len, encoded.new_names.values()))
    return f"{counted(new, 'new column')} in place of {old:,}"


def _later_values(encoded: Encoded) -> str:
    step, name = encoded.step, encoded.step.columns[0]
    if step.method == "one_hot":
        names = listed(map(shortened, encoded.new_names[name]), 3)
        fate = "counts as “other”" if encoded.has_other else "gets 0 in each"
        return f"Makes {names}. A value first seen later {fate}."
    fate = "0" if step.method == "binary" else "a gap"
    return f"Gaps stay gaps. A value first seen later becomes {fate}."
