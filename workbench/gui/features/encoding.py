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
from workbench.gui.widgets.figure_table import rough_percent
from workbench.prepare.encoding.encode import Encode
from workbench.prepare.encoding.preview import LEFT_OUT, OTHER, Encoded, Encoding, encoding
from workbench.prepare.suitable_columns import is_like_an_id, variety
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.table.train_test import data_columns
from workbench.wording import counted, listed, shortened

# A column with more values than this in a hundred rows is too varied for one-hot encoding.
FEW_VALUES = 30
# One-hot encoding loses too much once this share of the rows counts as "other".
MUCH_LUMPED = 0.2
_FOR_MANY = "Frequency, Target mean or Text"


@panel("Encoding", "right", "numeric", 8, "Prepare")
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
        self.form = PanelForm(
            Encode, *lines, beside=[self.others], leave_out=("columns", "target"), editors=editors
        )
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
        few = min(FEW_VALUES, len(table) // 2)
        varieties = {c: variety(c) for c in data_columns(table)}
        usable = [c for c, n in varieties.items() if n <= few or not _is_measured(c)]
        usable.sort(key=lambda c: (varieties[c] > FEW_VALUES, c.meaning.is_quantity))
        return sorted(usable, key=lambda c: c.meaning.role != "feature")

    def column_computation(self, table: Table, column: Column) -> Callable[[], Encoding]:
        if column is not self._subject:
            if _is_target(column) != _is_target(self._subject):
                # The target must stay one column, which a feature need not.
                numbered = "binary" if variety(column) == 2 else "ordinal"
                self.form.set_values(method=numbered if _is_target(column) else "one_hot")
            self._subject, self._is_ordered = column, False
            self.positive.set_choices({})
            self.form.set_values(order=())
        method = self.form.editors["method"].value()
        self.others.offer([c for c in self.columns if _suits(method, c)])
        make = self.form.maker(columns=self.others.after(column))
        self.use_order.hide()
        if self._is_ordered:
            return partial(encoding, table, column, make)
        return partial(encoding, table, column, lambda: make().changed(order=()))

    def draw(self, found: Encoding) -> None:
        if not self.order.value():
            self.form.set_values(order=found.column.meaning.levels or found.values)
            if _is_target(found.column) and found.values:
                # Any numbering of classes will do for a model.
                self._take_order()
                return
        choices = {value: value for value in found.values}
        self.positive.set_choices({None: "Yes, or the rarer of two", **choices})
        if isinstance(encoded := found.outcome, str):
            is_ordinal = self.form.editors["method"].value() == "ordinal"
            self.use_order.setVisible(is_ordinal and not self._is_ordered)
            self.show_nothing(encoded)
            return
        self.summary.say(_summary(encoded))
        lumped = f"{rough_percent(encoded.lumped)} of the rows count as “other”. Try {_FOR_MANY}."
        self.warnings.say(lumped * bool(encoded.lumped >= MUCH_LUMPED))
        self.remarks.say(
            _later_values(encoded),
            self._not_offered(encoded.step),
            f"The chart leaves out {counted(encoded.rarer, 'rarer value')}." * bool(encoded.rarer),
        )
        self.values.show_bars([_bar(*line) for line in encoded.lines])
        self.unseen.setVisible(len(encoded.unseen) > 0)
        self.unseen.setText(f"{counted(len(encoded.unseen), 'test row')} with a new value")

    def _not_offered(self, step: Encode) -> str:
        many = (c for c in self.columns if _suits("target", c) and not _suits("one_hot", c))
        names = listed((shortened(c.name) for c in many if c.name not in step.columns), 3)
        is_due = step.method == "one_hot" and bool(names)
        return f"Too many values for one-hot: {names}. Use {_FOR_MANY}." * is_due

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


def _is_target(column: Column | None) -> bool:
    return column is not None and column.meaning.role == "target"


def _is_measured(column: Column) -> bool:
    """Whether its numbers are amounts. Those of a code, such as a zip, may not be."""
    return column.meaning.is_quantity and not is_like_an_id(column)


def _suits(method: str, column: Column) -> bool:
    """Numbers, dates and the target can be chosen singly, but "All" must not sweep them in."""
    meaning = column.meaning
    if meaning.role != "feature" or meaning.is_quantity or meaning.type == "date":
        return False
    if method == "one_hot":
        return variety(column) <= FEW_VALUES
    return method in ("frequency", "target") or (method == "text" and meaning.type == "text")


def _bar(value: str, count: int, outcome: str) -> Bar:
    tone = "faint" if outcome in (OTHER, LEFT_OUT) else "accent"
    return Bar(f"{value} → {outcome}" if outcome else value, f"{count:,}", [(count, tone)], value)


def _summary(encoded: Encoded) -> str:
    old = len(encoded.step.columns)
    if all(new == [name] for name, new in encoded.new_names.items()):
        return f"{counted(old, 'column')} of numbers, and no new ones"
    new = sum(map(len, encoded.new_names.values()))
    return f"{counted(new, 'new column')} in place of {old:,}"


def _later_values(encoded: Encoded) -> str:
    step, new = encoded.step, encoded.new_names[encoded.step.columns[0]]
    makes = f"Makes {listed(map(shortened, new), 3)}."
    if step.method == "one_hot":
        fate = "counts as “other”" if encoded.fitted["other"] else "gets 0 in each"
        return f"{makes} A value first seen later {fate}."
    if step.method == "text":
        return f"{makes} Texts that share runs of letters get like numbers, and a gap gets 0."
    if step.method == "frequency":
        return "Each value becomes its share of the rows. A value first seen later becomes 0."
    if step.method == "target":
        means = encoded.fitted["by_target"]
        target, classes = means["target"], means["classes"]
        what = f"share of {target} = {listed(classes, 3)}" if classes else f"mean {target}"
        return (
            f"Each value becomes its {what}, drawn towards that of all rows if it is rare. "
            "A training row gets it from other rows, so that it never sees its own target."
        )
    fate = "0" if step.method == "binary" else "a gap"
    return f"Gaps stay gaps. A value first seen later becomes {fate}."
