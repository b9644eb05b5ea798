"""Steps that reshape the table: aggregate, pivot, unpivot and transpose."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any, Self

import numpy as np
import pyarrow as pa
from pydantic import BeforeValidator, Field, model_validator

from workbench import progress
from workbench.compute.aggregation import (
    ARITHMETIC,
    COUNTS,
    SUMMARY_NAMES,
    Summary,
    readable,
    sorted_groups,
    summarised,
    with_one_gap,
)
from workbench.compute.categories import distinct_keys
from workbench.compute.excerpts import values_noted
from workbench.compute.grouping import Grouping
from workbench.compute.periods import Period, period_starts
from workbench.declarations import (
    ChoiceLabels,
    ColumnName,
    Declared,
    Input,
    Lead,
    OnlyWhen,
    one_or_many,
)
from workbench.engine.deriving_step import usual_decimal
from workbench.engine.partitioning import Aggregating, Partitioning, ShuffleKey, WholeTable
from workbench.engine.step import ColumnsStep, Learned, Step, unless_quantity
from workbench.errors import WorkbenchError
from workbench.io.table_builder import build_table
from workbench.table.arrays import Array, Ints, as_text, texts
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.keys import as_keys, with_equal_merged
from workbench.table.meaning import Meaning
from workbench.table.row_ids import (
    check_row_count,
    gather_cells,
    gather_rows,
    row_keys,
    text_origins,
)
from workbench.table.table import Rows, Table, name_not_among
from workbench.transform.columns import USUAL_ATTRIBUTE
from workbench.transform.key_matching import conformed
from workbench.wording import counted, listed, quoted

MAX_PIVOT_COLUMNS = 2_000
MAX_PIVOT_CELLS = 100_000_000
MAX_UNPIVOT_CELLS = 400_000_000

SomeColumns = Annotated[tuple[str, ...], BeforeValidator(one_or_many), Input("columns")]
SkipUnreadable = Annotated[
    bool,
    Field(
        title="Skip unreadable values",
        description="Otherwise text among numbers stops the step, since a total would be wrong.",
    ),
]
_NEED_READING = (*ARITHMETIC, "min", "max")
_OF_A_COLUMN = tuple(name for name in SUMMARY_NAMES if name != "rows")


class Figure(Declared):
    summary: Annotated[Summary, ChoiceLabels(SUMMARY_NAMES)] = Field(
        "rows", title="Summary", description="The standard deviation is the population's."
    )
    column: Annotated[
        str | None, Input("column"), Lead("of"), OnlyWhen("summary", _OF_A_COLUMN)
    ] = Field(None, title="Column", description="The column to summarise.")
    name: Annotated[str | None, Lead("named"), ChoiceLabels({None: "Automatic"})] = Field(
        None, title="Name", description="Of the new column."
    )

    @model_validator(mode="after")
    def _has_its_column(self) -> Self:
        if (self.summary == "rows") == bool(self.column):
            raise ValueError("give a summary, such as sum, together with its column")
        return self

    @property
    def heading(self) -> str:
        return self.name or "_".join(filter(None, (self.column, self.summary)))

    def describe(self) -> str:
        return SUMMARY_NAMES[self.summary].lower() + f" of {self.column}" * bool(self.column)


class Aggregate(Step):
    """Replace the table with one row for each group, holding its counts, sums or means."""

    id = "aggregate"
    title = "Group and summarise"
    icon = "sigma"
    menu = ("Clean", "Reshape")
    search_terms = ("group by", "SUMIF", "COUNTIF", "subtotal", "join multi-valued cells")
    summarises = True

    by: SomeColumns = Field(
        (), title="One row for each", description="With none, the whole table is one group."
    )
    period: Annotated[Period | None, ChoiceLabels({None: "Each date as it is"})] = Field(
        None, title="Group dates by", description="Each period is named by its start."
    )
    summaries: Annotated[
        tuple[Figure, ...], BeforeValidator(one_or_many), ChoiceLabels({"add": "Add a summary"})
    ] = Field(title="Work out", description="Gaps are skipped.", min_length=1)
    skip_unreadable: SkipUnreadable = False

    @classmethod
    def proposed(cls, table: Table, given: Mapping[str, Any]) -> dict[str, Any]:
        return {"by": (given["column"],)} if given.get("column") else {}

    def reads(self) -> tuple[str, ...]:
        return (*self.by, *(figure.column for figure in self.summaries if figure.column))

    def partitioning(self) -> Partitioning:
        return Aggregating(self._shuffle_key, self.by, is_hourly=self.period == "hour")

    def apply(self, table: Table, learned: Learned) -> Table:
        keys = [self._key(column) for column in table.only(self.by).columns]
        if self.period and not any(key.meaning.type == "date" for key in keys):
            raise WorkbenchError(f"To group by {self.period}, choose a column of dates.")
        groups = sorted_groups(keys, len(table))
        result = _one_row_each(keys, groups)
        for figure in progress.track(self.summaries):
            column = table[figure.column or table.names[0]]
            summary = _summary(column, groups, figure.summary, self.skip_unreadable)
            named = summary.renamed(figure.name or result.free_name(figure.heading))
            result = result.with_columns([*result.columns, named])
        return result

    def notes(self, table: Table) -> list[str]:
        dates = [
            table[name] for name in self.by if self.period and table[name].meaning.type == "date"
        ]
        skipped = [
            table[f.column] for f in self.summaries if f.column and f.summary in _NEED_READING
        ]
        return [
            *(note for c in dates for note in _unreadable(c, "grouped as a gap")),
            *(note for c in dict.fromkeys(skipped) for note in _unreadable(c, "skipped")),
        ]

    def describe(self) -> str:
        figures = listed(figure.describe() for figure in self.summaries)
        if not self.by:
            return f"Summarised all rows in one: {figures}"
        period = f" (by {self.period})" if self.period else ""
        return f"Summarised the rows for each {listed(self.by)}{period}: {figures}"

    def caption(self) -> str:
        return f"By {listed(self.by)}" if self.by else "Totals"

    def _key(self, column: Column) -> Column:
        if not self.period or column.meaning.type != "date":
            return with_one_gap(column)
        cells = column.cells.mapped(period_starts(column, self.period))
        return with_equal_merged(
            Column(column.name, cells, Meaning(type="date", attribute="interval"))
        )

    def _shuffle_key(self, table: Table) -> ShuffleKey:
        columns = [(self._group_names(c), c.codes) for c in table.only(self.by).columns]
        return ShuffleKey(columns, np.arange(len(table)))

    def _group_names(self, column: Column) -> Array:
        """Values that sort alike meet too, so that their groups keep the order they came in."""
        if column.meaning.type != "date":
            return distinct_keys(column)
        if self.period:
            starts = Cells.of(as_text(period_starts(column, self.period)))
            return as_keys(column.with_cells(starts), starts.text).take(starts.codes)
        return as_text(pa.array(column.distinct_moments, from_pandas=True))


class Pivot(Step):
    """Make the table wide: each value of one column becomes a column of its own."""

    id = "pivot"
    title = "Pivot to wide"
    icon = "table-pivot"
    menu = ("Clean", "Reshape")
    search_terms = ("pivot table", "crosstab", "columnize by key/value", "spread")
    summarises = True

    names_from: ColumnName = Field(
        title="A new column for each", description="Its values become the columns' names."
    )
    values_from: ColumnName = Field(title="Filled with", description="What goes in the cells.")
    by: SomeColumns = Field(
        (), title="One row for each", description="With none, all the other columns."
    )
    summary: Annotated[
        Summary | None, ChoiceLabels({None: "Stop and tell me", **SUMMARY_NAMES})
    ] = Field(None, title="If a cell gets several values", description="How to make one of them.")
    skip_unreadable: Annotated[SkipUnreadable, OnlyWhen("summary", _NEED_READING)] = False

    @classmethod
    def proposed(cls, table: Table, given: Mapping[str, Any]) -> dict[str, Any]:
        labels = (c for c in table.columns if c.meaning.attribute == "nominal")
        names = next((c.name for c in labels if 1 < len(c.counts) <= 30), None)
        values = next((c.name for c in reversed(table.columns) if c.meaning.is_quantity), None)
        return {"names_from": names, "values_from": values}

    def partitioning(self) -> Partitioning:
        return WholeTable()

    def apply(self, table: Table, learned: Learned) -> Table:
        spread = (self.names_from, self.values_from)
        if self.names_from in (self.values_from, *self.by):
            raise WorkbenchError(
                f"{quoted(self.names_from)} gives the names, so it has no other use."
            )
        by = self.by or [name for name in table.names if name not in spread]
        keys = [with_one_gap(column) for column in table.only(by).columns]
        names = with_one_gap(table[self.names_from])
        down = Grouping.by(keys, len(table))
        if len(names.counts) > MAX_PIVOT_COLUMNS or len(names.counts) * len(down) > MAX_PIVOT_CELLS:
            raise WorkbenchError(
                f"That would make {len(names.counts):,} columns of {counted(len(down), 'row')}. "
                f"A pivot may make {MAX_PIVOT_COLUMNS:,} columns and {MAX_PIVOT_CELLS:,} cells."
            )
        across = sorted_groups([names], len(table))
        cells = Grouping.of(down.of_rows * len(across) + across.of_rows)
        values = self._values(table[self.values_from], cells)
        places = np.full((len(across), len(down)), -1, np.int32)
        places[across.of_rows, down.of_rows] = cells.of_rows
        columns = list((result := _one_row_each(keys, down)).columns)
        taken = set(by)
        for name, rows in zip(names.text_at(across.firsts).to_pylist(), places, strict=True):
            name = name or "(empty)"
            while name in taken:
                name = f"{self.names_from}_{name}"
            taken.add(name)
            wide = gather_cells(values.cells, rows)
            if self.summary in COUNTS:
                wide = wide.mapped(wide.values.fill_null(0))
            columns.append(Column(name, wide, values.meaning))
        return result.with_columns(columns)

    def describe(self) -> str:
        summary = f" ({SUMMARY_NAMES[self.summary].lower()})" if self.summary else ""
        return f"Pivoted {self.values_from}{summary} into a column for each {self.names_from}"

    def caption(self) -> str:
        return f"{self.values_from} by {self.names_from}"

    def _values(self, column: Column, cells: Grouping) -> Column:
        if self.summary:
            return _summary(column, cells, self.summary, self.skip_unreadable)
        filled = np.flatnonzero(~column.missing)
        if crowded := int((cells.counts_among(filled) > 1).sum()):
            raise WorkbenchError(
                f"{counted(crowded, 'cell')} would get several values. Choose how to make one of "
                "them, or more columns to tell the rows apart."
            )
        return _summary(column, cells, "first", False)


class Unpivot(ColumnsStep):
    """Make the table long: the chosen columns become rows, each with a name and a value."""

    id = "unpivot"
    title = "Unpivot to long"
    icon = "table-arrow-down"
    menu = ("Clean", "Reshape")
    search_terms = ("melt", "transpose cells across columns into rows", "gather")

    names_to: Annotated[str | None, ChoiceLabels({None: "name"})] = Field(
        None, title="Put their names in", description="A new column.", min_length=1
    )
    values_to: Annotated[str | None, ChoiceLabels({None: "value"})] = Field(
        None, title="Put their values in", description="Another new column.", min_length=1
    )
    keep_gaps: bool = Field(
        True, title="Make rows for gaps too", description="Otherwise a gap gives no row."
    )

    @property
    def is_columnwise(self) -> bool:
        return False

    def apply(self, table: Table, learned: Learned) -> Table:
        named = set(self.chosen(table))
        chosen = [column for column in table.columns if column in named]
        repeated = table.with_columns(c for c in table.columns if c not in named)
        check_row_count(rows := len(table) * len(chosen))
        if rows * len(repeated.columns) > MAX_UNPIVOT_CELLS:
            raise WorkbenchError(
                f"That would repeat {counted(len(repeated.columns), 'column')} over {rows:,} rows. "
                f"An unpivot may make {MAX_UNPIVOT_CELLS:,} cells, so delete some columns first."
            )
        meaning = _common_meaning(chosen)
        like = replace(chosen[0], meaning=meaning)
        cells = [conformed(column, like).cells for column in progress.track(chosen)]
        is_alike = len({each.type for each in cells}) == 1
        values = [each.values if is_alike else each.text for each in cells]
        starts = np.cumsum([0, *map(len, values)])
        codes = np.column_stack([c.codes + start for c, start in zip(cells, starts, strict=False)])
        wanted = ~np.column_stack([column.missing for column in chosen]) | self.keep_gaps
        parents, which = np.nonzero(wanted)
        names = texts([column.name for column in chosen])
        ids = -row_keys(table.rows.ids[parents], text_origins(names)[which])
        long = gather_rows(repeated, parents, ids)
        new = (
            Column(
                self.names_to or long.free_name("name"), Cells.from_codes(which, names), Meaning()
            ),
            Column(
                self.values_to or long.free_name("value"),
                Cells.from_codes(codes[wanted], pa.concat_arrays(values)),
                meaning,
            ),
        )
        return long.with_columns([*long.columns, *new])

    def describe(self) -> str:
        return f"Unpivoted {self._subject} into rows"


class Transpose(Step):
    """Turn the table on its side: each row becomes a column, and each column a row."""

    id = "transpose"
    title = "Transpose"
    icon = "rotate-right-variant"
    menu = ("Clean", "Reshape")
    search_terms = ("swap rows and columns", "flip")

    names_from: Annotated[str | None, Input("column"), ChoiceLabels({None: "Their numbers"})] = (
        Field(None, title="Name the rows by", description="These become the columns' names.")
    )

    @classmethod
    def proposed(cls, table: Table, given: Mapping[str, Any]) -> dict[str, Any]:
        return {"names_from": table.names[0]}

    def partitioning(self) -> Partitioning:
        return WholeTable()

    def apply(self, table: Table, learned: Learned) -> Table:
        if len(table) > MAX_PIVOT_COLUMNS:
            raise WorkbenchError(
                f"That would make {len(table):,} columns; a step may make {MAX_PIVOT_COLUMNS:,}."
            )
        names = [f"row_{number + 1}" for number in range(len(table))]
        if self.names_from:
            given = table[self.names_from].text_at(np.arange(len(table))).to_pylist()
            names = [text.strip() or name for text, name in zip(given, names, strict=True)]
        turned = [column for column in table.columns if column.name != self.names_from]
        if not turned:
            raise WorkbenchError("There is no other column to turn into a row.")
        cells = pa.concat_arrays([column.text_at(np.arange(len(table))) for column in turned])
        old_names = texts([column.name for column in turned])
        columns = {self.names_from or "name": old_names}
        for row, name in enumerate(progress.track(names)):
            across = np.arange(len(turned)) * len(table) + row
            columns[name_not_among(columns, name)] = cells.take(across)
        read = build_table(columns, usual_decimal(table)).columns
        rows = Rows(-row_keys(text_origins(old_names)))
        return Table(tuple(Column(c.name, c.cells, c.meaning) for c in read), rows)

    def describe(self) -> str:
        names = f", naming the columns by {self.names_from}" if self.names_from else ""
        return f"Transposed the table{names}"


def _one_row_each(keys: Sequence[Column], groups: Grouping) -> Table:
    """Build a table of the groups' keys. A row's id depends on its key alone."""
    columns = tuple(
        Column(key.name, gather_cells(key.cells, groups.firsts), _standing_alone(key.meaning))
        for key in keys
    )
    origins: list[Ints] = [text_origins(column.distinct)[column.codes] for column in columns]
    return Table(columns, Rows(-row_keys(np.zeros(len(groups), np.int64), *origins)))


def _summary(column: Column, groups: Grouping, summary: Summary, skip_unreadable: bool) -> Column:
    if summary in ARITHMETIC and (refusal := unless_quantity(column)):
        raise WorkbenchError(f"{quoted(column.name)} has no {summary}: {refusal}.")
    if summary in _NEED_READING and not skip_unreadable and (notes := _unreadable(column, "")):
        raise WorkbenchError(f"{notes[0]} Fix that first, or skip unreadable values.")
    meaning = _standing_alone(column.meaning)
    if summary in ARITHMETIC or summary in COUNTS:
        unit = column.meaning.unit if summary in ARITHMETIC else ""
        meaning = Meaning(type="number", attribute="ratio", description=unit and f"In {unit}.")
    elif summary == "list":
        meaning = Meaning()
    return Column(column.name, summarised(column, groups, summary), meaning)


def _unreadable(column: Column, fate: str) -> list[str]:
    what = f"in {column.name} cannot be read{fate and f' and will be {fate}'}"
    return values_noted(column, ~readable(column) & ~column.distinct_missing, what)


def _standing_alone(meaning: Meaning) -> Meaning:
    """Drop the not-applicable formula, which names columns that may be gone."""
    return meaning.changed(not_applicable="")


def _common_meaning(columns: Sequence[Column]) -> Meaning:
    meanings = [c.meaning for c in columns if not c.distinct_missing.all()] or [Meaning()]
    first = meanings[0]
    if any((m.type, m.unit) != (first.type, first.unit) for m in meanings):
        return Meaning()
    is_alike = all((m.attribute, m.levels) == (first.attribute, first.levels) for m in meanings)
    if not is_alike or "binary" in first.attribute:
        first = first.changed(attribute=USUAL_ATTRIBUTE[first.type], levels=())
    return _standing_alone(first).changed(role="feature", description="")
