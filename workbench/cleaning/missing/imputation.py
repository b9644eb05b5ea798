"""Filling gaps."""

from collections.abc import Iterable, Mapping, Set
from typing import Annotated, Any, Literal, Self, cast, get_args

import numpy as np
import pyarrow as pa
from pydantic import Field, model_validator

from workbench import progress
from workbench.cleaning.missing.central_values import commonest, spellings
from workbench.cleaning.missing.imputation_models import (
    MOST_KEPT_ROWS,
    ModelKind,
    fit_model,
    predict,
)
from workbench.cleaning.missing.interpolation import Sequence
from workbench.cleaning.missing.predictors import described, usual_predictors
from workbench.compute.categories import (
    Categories,
    distinct_places,
    group_names,
    row_places,
)
from workbench.compute.group_statistics import Spreads
from workbench.compute.matrices import distinct_amounts
from workbench.declarations import ChoiceLabels, Input, OnlyWhen
from workbench.engine.computed_columns import (
    fit_for_cells,
    flag_column,
    with_in_place_of,
    with_numbers,
)
from workbench.engine.group_fitting import by_group, groups_of, may_be_target, refuse_target
from workbench.engine.step import Learned, Reach, RowLimited, Step, learned_for, unless_quantity
from workbench.engine.step_parameters import Seed
from workbench.errors import WorkbenchError
from workbench.table.applicability import real_gaps
from workbench.table.arrays import Ints, Mask, texts
from workbench.table.column import Column
from workbench.table.numbers import in_convention, rounded, split_numbers
from workbench.table.table import Table
from workbench.table.train_test import SPLIT_ID, answer_ids, is_test
from workbench.wording import counted, listed, quoted

FillMethod = Literal[
    "median",
    "mean",
    "mode",
    "constant",
    "carry_forward",
    "interpolate",
    "knn",
    "regression",
    "bayesian",
    "tree",
]
METHODS: dict[FillMethod, str] = {
    "median": "The median",
    "mean": "The mean",
    "mode": "The commonest value",
    "constant": "A value of mine",
    "carry_forward": "The value before",
    "interpolate": "Interpolation",
    "knn": "Nearest neighbours",
    "regression": "Regression",
    "bayesian": "A Bayesian model",
    "tree": "A decision tree",
}
STATISTICS = ("median", "mean", "mode")
IN_SEQUENCE = ("carry_forward", "interpolate")
MODELS: tuple[ModelKind, ...] = get_args(ModelKind)
MOST_CLASSES = 100
# Each column gets a model of its own.
MOST_MODELS = 100

_NEED_NUMBERS = ("median", "mean", "interpolate")
_IN_SEQUENCE, _FOR_MODELS = OnlyWhen("method", IN_SEQUENCE), OnlyWhen("method", MODELS)


class Impute(RowLimited):
    """Fill empty cells and marks for missing with a value learned from the rest."""

    id = "impute"
    title = "Fill gaps"
    icon = "format-color-fill"
    menu = ("Clean", "Gaps")

    method: Annotated[FillMethod, ChoiceLabels(METHODS)] = Field(
        "median", title="Fill with", description="The median is not pulled about by outliers."
    )
    value: Annotated[str | None, OnlyWhen("method", ("constant",))] = Field(
        None, title="Value", description="The text to put in each gap."
    )
    by: Annotated[
        str | None,
        Input("column"),
        ChoiceLabels({None: "All rows together"}),
        OnlyWhen("method", STATISTICS + IN_SEQUENCE),
    ] = Field(
        None,
        title="Within each",
        description="Each group gets its own value. Test rows do not, if this may be the target.",
    )
    order_by: Annotated[
        str | None, Input("column"), ChoiceLabels({None: "The table's order"}), _IN_SEQUENCE
    ] = Field(None, title="In order of", description="Usually a date or a time.")
    longest_gap: Annotated[int | None, ChoiceLabels({None: "Any length"}), _IN_SEQUENCE] = Field(
        None, title="Longest gap", description="Longer runs of gaps are left empty.", ge=1
    )
    predictors: Annotated[tuple[str, ...], Input("columns"), _FOR_MODELS] = Field(
        (), title="Predict from", description="Choose none to use every feature."
    )
    neighbours: Annotated[int, OnlyWhen("method", ("knn",))] = Field(
        5,
        title="Neighbours",
        description=f"Sought among at most {MOST_KEPT_ROWS:,} rows, which the step keeps.",
        ge=1,
        le=100,
    )
    seed: Annotated[Seed, _FOR_MODELS] = 0
    flag: bool = Field(
        False, title="Mark the gaps in a new column", description="It holds 1 where a gap was."
    )

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.method == "constant" and not self.value:
            raise ValueError("Give the value to fill with.")
        if self.by is not None and self.method not in STATISTICS + IN_SEQUENCE:
            raise ValueError(f"{METHODS[self.method]} cannot be used per group.")
        return self

    @classmethod
    def proposed(cls, table: Table, given: Mapping[str, Any]) -> dict[str, Any]:
        name = given.get("column", "")
        suited = cls.methods_for(table[name]) if name in table else []
        return {"method": suited[0]} if suited else {}

    @staticmethod
    def methods_for(column: Column) -> list[FillMethod]:
        """Those that suit the column's attribute type."""
        if is_amount(column):
            return list(METHODS)
        if column.meaning.role == "identifier":
            return ["constant", "carry_forward"]
        unsuited = _NEED_NUMBERS + (MODELS if column.meaning.type == "date" else ())
        has_median = _has_order(column) or (
            column.meaning.attribute == "ordinal" and not unless_quantity(column)
        )
        return [m for m in METHODS if m not in unsuited or (m == "median" and has_median)]

    @property
    def learns(self) -> bool:
        return self.method != "constant"

    @property
    def draws_on_other_columns(self) -> bool:
        return self.by is not None or self.method in (*MODELS, *IN_SEQUENCE)

    @property
    def holds_data(self) -> bool:
        """Whether what it learns includes rows of the table."""
        return self.method == "knn"

    def reads(self) -> tuple[str, ...]:
        # A statistic's groups are not here: they may be the target, which new data does not have.
        ordering = filter(None, (self.by, self.order_by) if self.method in IN_SEQUENCE else ())
        return (*self.columns, *ordering, *(self.predictors if self.method in MODELS else ()))

    def estimates(self) -> tuple[str, ...]:
        return self.columns

    def draws_on(self) -> tuple[str, ...]:
        if self.method in MODELS:
            return self.predictors
        return (self.order_by,) if self.order_by and self.method in IN_SEQUENCE else ()

    def leaving_out(self, answers: Set[str]) -> Step | None:
        if self.method in IN_SEQUENCE:
            return self if answers.isdisjoint((self.by, self.order_by)) else None
        others = tuple(name for name in self.predictors if name not in answers)
        return self.changed(predictors=others) if others or not self.predictors else None

    def replay_reach(self) -> Reach:
        return "table" if self.method in IN_SEQUENCE and not self.rows else super().replay_reach()

    def fit(self, table: Table) -> Learned:
        if self.method == "constant" or self.method in IN_SEQUENCE:
            return {}
        if self.method in MODELS and len(self.columns) > MOST_MODELS:
            raise WorkbenchError(
                f"Each column needs a model of its own, so choose at most {MOST_MODELS} at a time."
            )
        learn = self._model if self.method in MODELS else self._statistics
        return {c.name: learn(table, c) for c in progress.track(self.chosen(table))}

    def apply(self, table: Table, learned: Learned) -> Table:
        new = {}
        for column in progress.track(self.chosen(table)):
            gaps = real_gaps(table, column)
            if (chosen := self.positions(table)) is not None:
                gaps &= np.bincount(chosen, minlength=len(table)) > 0
            flags = [flag_column(f"{column.name}_missing", gaps)] if self.flag else []
            new[column.name] = [self._filled(table, column, gaps, learned), *flags]
        return with_in_place_of(table, new)

    def describe(self) -> str:
        fill = METHODS[self.method][0].lower() + METHODS[self.method][1:]
        if self.method == "constant":
            fill = quoted(self.value or "")
        elif self.method in MODELS:
            fill = counted(self.neighbours, "nearest neighbour") if self.holds_data else fill
            fill += f", from {listed(self.predictors) or 'the features'}"
        elif self.method in IN_SEQUENCE:
            fill += f" in order of {self.order_by}" if self.order_by else ""
            fill += f", up to {self.longest_gap:,} in a row" if self.longest_gap else ""
        way = "with" if self.method in (*STATISTICS, "constant", "carry_forward") else "by"
        within = f" within each {self.by}" if self.by else ""
        marked = ", and marked them" if self.flag else ""
        return f"Filled the gaps in {self._subject} {way} {fill}{within}{marked}"

    def _filled(self, table: Table, column: Column, gaps: Mask, learned: Learned) -> Column:
        if self.method in IN_SEQUENCE:
            return self._in_sequence(table, column, gaps)
        rows = np.flatnonzero(gaps)
        if self.method == "constant":
            return _with_choice(column, rows, [_as_written(self.value or "", column)], 0 * rows)
        fitted = learned_for(column, learned)
        if self.method in STATISTICS:
            fills = [*fitted.get("groups", {}).values(), fitted[self.method]]
            return _with_choice(column, rows, fills, groups_of(table, self.by, fitted)[rows])
        answers = predict(fitted, table, rows)
        if fitted["is_class"]:
            return _with_choice(column, rows, fitted["values"], answers.astype(np.int64))
        answers = fit_for_cells(answers.clip(fitted.get("at_least", -np.inf)))
        return with_numbers(column, rows[np.isfinite(answers)], answers[np.isfinite(answers)])

    def _in_sequence(self, table: Table, column: Column, gaps: Mask) -> Column:
        order_by, by = (table[name] if name else None for name in (self.order_by, self.by))
        refuse_target([order_by, by], "order or group the rows")
        if order_by is None and SPLIT_ID in table.by_id and table.sorted_by & answer_ids(table):
            raise WorkbenchError(
                "The rows are sorted by the target, so their neighbours would give each row's "
                "answer away. Choose another column to order them by."
            )
        if self.method == "interpolate":
            self._need_numbers(column)
        test, filled = is_test(table), column
        test_by = None if by is None or may_be_target(table, by) else by
        # Training rows see only one another. Test rows see every row.
        for wanted, seen, groups in (
            (gaps & ~test, ~test, by),
            (gaps & test, test | True, test_by),
        ):
            if not wanted.any():
                continue
            sequence = Sequence.of(seen, order_by, groups)
            if self.method == "interpolate":
                rows, numbers = sequence.interpolated(column.numbers, wanted, self.longest_gap)
                filled = with_numbers(filled, rows, fit_for_cells(numbers))
            else:
                rows, origins = sequence.carried(~column.missing, wanted, self.longest_gap)
                values = column.cells.values_at(origins)
                filled = filled.with_cells(filled.cells.replaced(rows, values))
        return filled

    def _statistics(self, table: Table, column: Column) -> Learned:
        if self.method != "mode" and not (self.method == "median" and _has_order(column)):
            self._need_numbers(column)
        if not (overall := self._fills(column)):
            raise _nothing_in(column)
        if self.by is None:
            return {self.method: overall[0]}
        names = group_names(table[self.by])
        fills = self._fills(column, row_places(table[self.by], names))
        groups = {names[place]: fill for place, fill in fills.items()}
        return {self.method: overall[0], **by_group(table, self.by, groups)}

    def _fills(self, column: Column, places: Ints | None = None) -> Mapping[int, str | float]:
        """For each group of rows that has a value. Without `places`, all rows are group 0."""
        if self.method == "mode":
            return commonest(column, places)
        levels, numbers = column.meaning.levels, column.distinct_numbers
        if _has_order(column):
            ranks = distinct_places(column, levels)
            numbers = np.where(ranks < 0, np.nan, ranks)
        if places is None:
            each = Spreads.of(numbers, np.zeros(len(numbers), np.int64), column.counts)
        else:
            each = Spreads.of(numbers[column.codes], places)
        fills: Iterable[str | float]
        if _has_order(column):
            fills = (levels[int(rank)] for rank in each.middle)
        elif self.method == "median" and not is_amount(column):
            # Halfway between two ranks, or between yes and no, is no value of the column.
            fills = each.middle.tolist()
        else:
            fills = map(rounded, (each.mean if self.method == "mean" else each.median).tolist())
        return dict(zip(each.groups.tolist(), fills, strict=True))

    def _model(self, table: Table, column: Column) -> Learned:
        given = [table[name] for name in self.predictors if name != column.name]
        refuse_target(given, "help to fill gaps")
        if not self.predictors and may_be_target(table, column) and column.meaning.role != "target":
            raise WorkbenchError(
                "A test row must not be filled by way of its own answer. Name the target before "
                "this step, or choose the columns to predict from."
            )
        if self.method not in self.methods_for(column):
            raise WorkbenchError(f"{quoted(column.name)} holds neither amounts nor categories.")
        more: Learned = {}
        if is_amount(column):
            answers = distinct_amounts(column)[column.codes]
            if column.meaning.attribute == "ratio" and not (answers < 0).any():
                more["at_least"] = 0.0
        else:
            classes = Categories.of(column)
            if len(classes) > MOST_CLASSES:
                raise WorkbenchError(
                    f"{quoted(column.name)} has {len(classes):,} different values, and a model "
                    f"can choose among at most {MOST_CLASSES}."
                )
            places = row_places(column, classes.names)
            answers = np.where(places < 0, np.nan, places)
            more["values"] = spellings(column, classes.names)
        if np.isnan(answers).all():
            raise _nothing_in(column)
        predictors = described(given if self.predictors else usual_predictors(table, column))
        if not predictors:
            raise WorkbenchError(f"No other column can help to predict {quoted(column.name)}.")
        kind, is_class = cast(ModelKind, self.method), "values" in more
        model = fit_model(kind, table, predictors, answers, is_class, self.neighbours, self.seed)
        return more | model

    def _need_numbers(self, column: Column) -> None:
        if column.distinct_missing.all():
            raise _nothing_in(column)
        if refusal := unless_quantity(column):
            lack = "cannot be interpolated" if self.method == "interpolate" else None
            raise WorkbenchError(
                f"{quoted(column.name)} {lack or f'has no {self.method}'}: {refusal}. "
                "Fill it with the commonest value instead."
            )


def is_amount(column: Column) -> bool:
    """Whether a number between two of its values is as good a value as they are."""
    return not unless_quantity(column) and column.meaning.attribute in ("interval", "ratio")


def _has_order(column: Column) -> bool:
    return bool(column.meaning.levels) and bool(unless_quantity(column))


def _nothing_in(column: Column) -> WorkbenchError:
    return WorkbenchError(f"{quoted(column.name)} has no values to learn from.")


def _as_written(value: str, column: Column) -> str | float:
    """A bare number takes on the column's decimal mark, thousands marks and unit."""
    if not unless_quantity(column):
        for decimal in (column.meaning.decimal or ".", "."):
            parts = split_numbers(texts([value]), decimal)
            if parts.in_unit("")[0] and np.isfinite(parts.values[0]):
                if column.cells.is_text:
                    return str(in_convention(parts.plain, column.meaning)[0].as_py())
                return value if abs(parts.values[0]) >= 2**53 else float(parts.values[0])
    return value


def _with_choice(column: Column, rows: Ints, fills: list[str | float], choice: Ints) -> Column:
    if isinstance(fills[0], str):
        values = pa.array(fills, pa.string()).take(choice % len(fills))
        return column.with_cells(column.cells.replaced(rows, values))
    return with_numbers(column, rows, np.array(fills, float)[choice])
