"""The step that adds lags and rolling windows, which hold only what was known before each row."""

from collections.abc import Iterator, Mapping, Set
from typing import Annotated, Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BeforeValidator, Field, model_validator
from typing_extensions import TypedDict

from workbench import progress
from workbench.compute.categories import distinct_keys
from workbench.compute.grouping import renumbered, sorted_set
from workbench.compute.matrices import has_amounts
from workbench.compute.periods import holds_dates
from workbench.declarations import ChoiceLabels, ColumnName, Input, Purpose, one_or_many
from workbench.engine.computed_columns import fit_for_cells, with_added
from workbench.engine.partitioning import ByKey, Partitioning, ShuffleKey, WholeTable
from workbench.engine.step import ColumnsStep, ColumnUse, Step, unless_quantity
from workbench.errors import WorkbenchError
from workbench.prepare.features import FROM_THE_PAST, feature_columns
from workbench.prepare.suitable_columns import MAX_TRIED
from workbench.prepare.time_series.timeline import Statistic, Timeline, Unit, periods_of
from workbench.table.arrays import Array, Floats, Ints, Mask, texts
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.meaning import Meaning
from workbench.table.table import Table
from workbench.table.train_test import (
    is_synthetic,
    is_test,
    leaky_ids,
    split_key,
    target_column,
)
from workbench.wording import counted, listed, quoted

MAX_NEW_COLUMNS = 500
MAX_KEPT_CELLS = 100_000
PROBE_ROWS = 50


def _several(given: object) -> object:
    if isinstance(given, str):
        return given.replace(",", " ").split()
    return (given,) if isinstance(given, int) else given


Lengths = Annotated[
    tuple[Annotated[int, Field(ge=1, le=10**9)], ...], BeforeValidator(_several), Input("numbers")
]


class LatestRows(TypedDict):
    """The end of each series among the training rows, from which later data can carry on."""

    periods: list[float]
    series: dict[str, list[str]]
    numbers: dict[str, list[float | None]]
    labels: dict[str, list[str | None]]
    # The columns that give the target away. New data need not have them.
    targets: list[str]


class AddLags(ColumnsStep[LatestRows]):
    """Give each row earlier values of a column, or their rolling mean. A row never sees its own
    time or a later one."""

    id = "add_lags"
    title = "Add lags and rolling windows"
    icon = "history"
    menu = ("Prepare", "Time")
    search_terms = ("shift", "moving average", "previous value", "time series")

    lags: Lengths = Field((), title="Lags", description="How far back, such as 1, 7.")
    windows: Lengths = Field((), title="Windows", description="How long, such as 7, 28.")
    time: Annotated[ColumnName, Purpose("time")] = Field(
        title="Time", description="Dates or numbers, in any order."
    )
    by: Annotated[tuple[str, ...], BeforeValidator(one_or_many), Input("columns")] = Field(
        (), title="Within each", description="What tells series apart, such as the shop."
    )
    unit: Annotated[Unit, ChoiceLabels({"rows": "Earlier rows"})] = Field(
        "rows", title="Counted in", description="In days, a day that has no row still counts."
    )
    statistics: Annotated[tuple[Statistic, ...], BeforeValidator(one_or_many)] = Field(
        ("mean",), title="Of each window", description="Gaps are passed over."
    )
    delay: int = Field(
        1,
        title="Windows end this far back",
        description="1 is just before the row.",
        ge=1,
        le=10**9,
    )

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        count = len(self.columns) * (len(self.lags) + len(self.windows) * len(self.statistics))
        if not count:
            raise ValueError("Give a lag, or a window and what to work out of it.")
        if count > MAX_NEW_COLUMNS:
            raise ValueError(f"That makes {count:,} columns, and the limit is {MAX_NEW_COLUMNS}.")
        return self

    @classmethod
    def proposed(cls, table: Table, given: Mapping[str, Any]) -> dict[str, Any]:
        time = next(filter(holds_dates, table.columns), None)
        return {"lags": (1,)} | (
            {"time": time.name, "by": _series_names(table, time)} if time else {}
        )

    @property
    def is_cross_fitted(self) -> bool:
        return True

    @property
    def is_columnwise(self) -> bool:
        return False

    def reads(self) -> tuple[str, ...]:
        # The columns are not here: one may be the target, which new data does not have.
        return self.time, *self.by

    def learned_columns(self, learned: LatestRows) -> Iterator[str]:
        return (name for name in self.columns if name not in learned.get("targets", [name]))

    def column_use(self) -> ColumnUse:
        return ColumnUse(is_multivariate=True)

    def leaving_out(self, answers: Set[str]) -> Step | None:
        return self if answers.isdisjoint(self.reads()) else None

    def partitioning(self) -> Partitioning:
        return ByKey(self._shuffle_key) if self.by else WholeTable()

    def data_held(self, is_fitted: bool) -> str:
        return f"the latest values of {self._subject}" if is_fitted else ""

    def fit(self, table: Table) -> LatestRows:
        if is_synthetic(table).any():
            raise WorkbenchError(
                "Made-up rows have no past. Add lags before balancing or sampling."
            )
        columns, answers = self.chosen(table), _answers(table)
        if telling := [quoted(name) for name in self.reads() if table[name].id in leaky_ids(table)]:
            raise WorkbenchError(f"Going by {listed(telling)} would give the target away.")
        for column in columns if self.windows and set(self.statistics) - {"count"} else ():
            if refusal := unless_quantity(column):
                raise WorkbenchError(f"{quoted(column.name)} can only be counted: {refusal}.")
        periods = periods_of(table[self.time], self.unit)
        if np.isnan(periods).all():
            raise WorkbenchError(f"{quoted(self.time)} has no times to go by.")
        reach = max([*self.lags, *(length + self.delay - 1 for length in self.windows)])
        rows = self._timeline(table).latest(reach)
        rows = rows if len(rows) * (len(columns) + len(self.by)) <= MAX_KEPT_CELLS else rows[:0]
        amounts = [column for column in columns if not unless_quantity(column)]
        return {
            "periods": periods[rows].tolist(),
            "series": {
                n: distinct_keys(table[n]).take(table[n].codes[rows]).to_pylist() for n in self.by
            },
            "numbers": {
                c.name: pa.array(_numbers(c)[rows], from_pandas=True).to_pylist() for c in amounts
            },
            "labels": {
                c.name: c.distinct_or_null.take(c.codes[rows]).to_pylist()
                for c in columns
                if c not in amounts
            },
            "targets": [column.name for column in columns if column.id in answers],
        }

    def apply(self, table: Table, learned: LatestRows) -> Table:
        # The kept rows go after the table's own in every array.
        own, kept = len(table), len(learned["periods"])
        periods = np.append(periods_of(table[self.time], self.unit), learned["periods"])
        series = self._series(table, learned["series"], kept)
        usable = np.append(np.ones(own, bool), _precedes(series, periods, own))
        test = np.append(is_test(table), np.zeros(kept, bool))
        # Test rows look back on all rows, and training rows only on their like.
        parts = (usable, usable & ~test) if test.any() else (usable,)
        lines = [Timeline(series, periods, self.unit, rows) for rows in parts]
        new: list[Column] = []
        for name in progress.track(self.columns):
            is_target = name in learned["targets"]
            column = None if is_target and name not in table else table[name]
            hidden = test & is_target if column is not None else np.arange(own + kept) < own
            values, labels = _values(name, column, learned, own)
            for suffix, length, back, statistic in self._features():
                if labels is None or statistic:
                    found = _looked_back(lines, values, hidden, length, back, statistic or "mean")
                    cells = Cells.of(pa.array(found[:own], from_pandas=True))
                    meaning = Meaning(type="number", attribute="interval")
                else:
                    cells = _agreed(lines, values, hidden, back, labels, own)
                    meaning = column.meaning.changed(role="feature") if column else Meaning()
                new.append(Column(f"{name}_{suffix}", cells, meaning, made_from=FROM_THE_PAST))
        return with_added(table, new)

    def describe(self) -> str:
        lags = f"lag{'s' * (len(self.lags) > 1)} {listed(map(str, self.lags), 6)}"
        windows = (
            f"the rolling {listed(self.statistics, 7)} over {listed(map(str, self.windows), 6)}"
        )
        windows += f" (ending {self.delay} back)" * (self.delay > 1)
        what = " and ".join([lags] * bool(self.lags) + [windows] * bool(self.windows))
        within = f" within each {listed(self.by)}" if self.by else ""
        return f"Added {what} of {self._subject}, in {self.unit} by {self.time}{within}"

    def notes(self, table: Table) -> list[str]:
        line, time, test = self._timeline(table), table[self.time], is_test(table)
        period, notes = "time" if self.unit == "rows" else self.unit[:-1], []
        if lost := len(table) - len(line.positions):
            lacks = listed(self.reads(), joiner="or")
            notes.append(f"Without a known {lacks}, and so without a past: {counted(lost, 'row')}.")
        if (tied := line.most_tied) > 1:
            notes.append(
                f"Up to {tied:,} rows share a {period}. They count as one, and a lag is their "
                "mean. If they are separate series, say what tells them apart."
            )
        if self.unit == "rows" and line.has_holes:
            notes.append("The times are unevenly spaced, so a row back is not always as long ago.")
        if self.unit != "rows" and time.meaning.type == "number":
            notes.append(f"{self.time} holds numbers, so 1 counts as one {period}.")
        if not test.any():
            return notes
        if not ((key := split_key(table)) and key.kind == "time_order"):
            notes.append("Training rows pass over test rows. For a forecast, split by time.")
        if targets := [
            c.name for c in table.columns if c.name in self.columns and c.id in _answers(table)
        ]:
            later = np.unique(periods_of(time, self.unit)[line.positions[test[line.positions]]])
            span = len(later) if self.unit == "rows" or not len(later) else int(np.ptp(later)) + 1
            notes.append(
                f"A test row's {listed(targets)} is never used, so test rows that look back on "
                f"one get gaps. Go back {counted(span, self.unit[:-1])} or more, or fill down."
            )
        return notes

    def _features(self) -> Iterator[tuple[str, int, int, Statistic | None]]:
        """Yield each new column's suffix, window length, distance back and, unless it is a lag,
        statistic."""
        unit = "" if self.unit == "rows" else f"_{self.unit}"
        delay = f"_lag_{self.delay}" * (self.delay > 1)
        for back in dict.fromkeys(self.lags):
            yield f"lag_{back}{unit.removesuffix('s' * (back == 1))}", 1, back, None
        for length in dict.fromkeys(self.windows):
            for statistic in dict.fromkeys(self.statistics):
                yield f"{statistic}_{length}{unit}{delay}", length, self.delay, statistic

    def _timeline(self, table: Table) -> Timeline:
        periods = periods_of(table[self.time], self.unit)
        return Timeline(self._series(table, {}, 0), periods, self.unit, np.ones(len(table), bool))

    def _series(self, table: Table, kept: Mapping[str, list[str]], count: int) -> Ints:
        """Number the series of the table's rows and then of the kept ones. A gap makes it -1."""
        series, known = np.zeros(len(table) + count, np.int64), np.ones(len(table) + count, bool)
        for name in self.by:
            codes, names = _coded(distinct_keys(table[name]), table[name].codes, kept.get(name, []))
            series, known = renumbered(series * (len(names) + 1) + codes), known & (codes >= 0)
        return np.where(known, series, -1)

    def _shuffle_key(self, table: Table) -> ShuffleKey:
        columns = [(distinct_keys(table[name]), table[name].codes) for name in self.by]
        return ShuffleKey(columns, np.flatnonzero(self._series(table, {}, 0) >= 0))


def _series_names(table: Table, time: Column) -> tuple[str, ...]:
    """Name a column of labels that tells the rows of one time apart, judged by the first few."""
    rows = np.flatnonzero(np.isin(time.codes, time.codes[:PROBE_ROWS]))[: 1000 * PROBE_ROWS]
    times = time.codes[rows].astype(np.int64)
    if len(np.unique(times)) >= 0.9 * len(rows):
        return ()
    for column in feature_columns(table)[:MAX_TRIED]:
        if not has_amounts(column) and 3 * len(column.counts) <= len(column):
            pairs = sorted_set(times * len(column.counts) + column.codes[rows])
            if len(pairs) >= 0.97 * len(rows):
                return (column.name,)
    return ()


def _answers(table: Table) -> frozenset[str]:
    """Return the ids of the target, of what is made from it, and of what it is made from unless a
    model may see that anyway."""
    origins = target.made_from if (target := target_column(table)) else ()
    withheld = (c.id for c in table.columns if c.id in origins and c.meaning.role != "feature")
    return leaky_ids(table).union(withheld)


def _numbers(column: Column) -> Floats:
    return np.where(np.isfinite(numbers := column.numbers), numbers, np.nan)


def _coded(distinct: Array, codes: Ints, kept: list[Any]) -> tuple[Ints, Array]:
    """Give a column's rows and the kept texts common codes, with -1 for null, and their names."""
    both = pc.dictionary_encode(pa.concat_arrays([distinct, texts(kept)]))
    places = np.asarray(both.indices.fill_null(-1), np.int64)
    return np.append(places[codes], places[len(distinct) :]), both.dictionary


def _values(
    name: str, column: Column | None, learned: LatestRows, own: int
) -> tuple[Floats, Array | None]:
    """Return a number for each own and each kept row, and the labels that they stand for if any."""
    if name in learned["numbers"]:
        numbers = _numbers(column) if column else np.full(own, np.nan)
        return np.append(numbers, np.array(learned["numbers"][name], float)), None
    distinct = column.distinct_or_null if column else texts([None])
    rows = column.codes if column else np.zeros(own, np.int64)
    codes, labels = _coded(distinct, rows, learned["labels"][name])
    return np.where(codes < 0, np.nan, codes), labels


def _precedes(series: Ints, periods: Floats, own: int) -> Mask:
    """Mark the kept rows of the series that the table takes up only after them."""
    starts = np.full(series.max(initial=0) + 2, np.inf)
    np.fmin.at(starts, series[:own], periods[:own])
    kept = series[own:]
    return ~np.isin(kept, kept[periods[own:] >= starts[kept]])


def _looked_back(
    lines: list[Timeline],
    values: Floats,
    hidden: Mask,
    length: int,
    back: int,
    statistic: Statistic,
) -> Floats:
    """Summarise each row's window in the last line that has the row; NaN if any of it is hidden."""
    found = np.full(len(values), np.nan)
    for line in lines:
        progress.report()
        windows, rows = line.windows(length, back), line.positions
        summary = windows.summary(np.where(hidden, np.nan, values)[rows], statistic)
        if statistic not in ("min", "max", "count"):
            is_worked_out = windows.stops - windows.starts > 1
            summary[is_worked_out] = fit_for_cells(summary[is_worked_out])
        found[rows] = np.where(windows.count_of(hidden[rows]), np.nan, summary)
    return np.where(np.isinf(found), np.nan, found)


def _agreed(
    lines: list[Timeline], codes: Floats, hidden: Mask, back: int, labels: Array, own: int
) -> Cells:
    """Lag a column of labels. Rows of one time that disagree leave a gap."""
    low, high = (_looked_back(lines, codes, hidden, 1, back, end)[:own] for end in ("min", "max"))
    places = np.where(low == high, low, len(labels)).astype(np.int64)
    return Cells.from_codes(places, pa.concat_arrays([labels, texts([""])]))
