"""The imputation step: its parameters, and which method suits which column."""

from collections.abc import Iterator, Mapping, Set
from typing import Annotated, Any, ClassVar, Literal, Self, cast, get_args

import numpy as np
from pydantic import Field, model_validator

from workbench import progress
from workbench.cleaning.missing.imputation.model_based import (
    MAX_KEPT_ROWS,
    ImputationModel,
    ModelKind,
    fit_model,
    with_predictions,
)
from workbench.cleaning.missing.imputation.predictors import usual_predictors
from workbench.cleaning.missing.imputation.sequential import edge_rows, filled_in_sequence
from workbench.cleaning.missing.imputation.simple import (
    FillValues,
    Statistic,
    fit_statistic,
    has_order,
    is_amount,
    with_constant,
    with_fills,
)
from workbench.compute.categories import distinct_keys
from workbench.declarations import ChoiceLabels, Input, OnlyWhen, Purpose
from workbench.engine.computed_columns import flag_column, with_in_place_of
from workbench.engine.group_fitting import GroupFitted, groups_of, may_be_target, refuse_target
from workbench.engine.partitioning import (
    ByKey,
    Partitioning,
    RowWise,
    ShuffleKey,
    WholeTable,
    Windowed,
)
from workbench.engine.step import ColumnUse, Step, learned_for, unless_quantity
from workbench.engine.step_parameters import Seed
from workbench.errors import WorkbenchError
from workbench.table.applicability import imputable_cells
from workbench.table.arrays import Ints, Mask
from workbench.table.column import Column
from workbench.table.table import Table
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
STATISTICS: tuple[Statistic, ...] = get_args(Statistic)
IN_SEQUENCE = ("carry_forward", "interpolate")
MODELS: tuple[ModelKind, ...] = get_args(ModelKind)
# Each column gets a model of its own.
MAX_MODELS = 100

_NEED_NUMBERS = ("median", "mean", "interpolate")
_IN_SEQUENCE, _FOR_MODELS = OnlyWhen("method", IN_SEQUENCE), OnlyWhen("method", MODELS)

# Learned state is keyed by column name. A constant and the sequential methods store nothing.
Imputers = dict[str, FillValues | ImputationModel]


class Impute(GroupFitted[Imputers]):
    """Fill empty cells and marks for missing with a value learned from the rest."""

    id = "impute"
    title = "Fill gaps"
    icon = "format-color-fill"
    menu = ("Clean", "Gaps")
    search_terms = ("impute", "fill blanks", "missing values", "fillna")
    presets: ClassVar = {"Fill down": {"method": "carry_forward"}}
    operation = "imputation"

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
        Purpose("groups"),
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
        description=f"Sought among at most {MAX_KEPT_ROWS:,} rows, which the step keeps.",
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
        """List the methods that suit the column's attribute type."""
        if is_amount(column):
            return list(METHODS)
        if column.meaning.role == "identifier":
            return ["constant", "carry_forward"]
        unsuited = _NEED_NUMBERS + (MODELS if column.meaning.type == "date" else ())
        has_median = has_order(column) or (
            column.meaning.attribute == "ordinal" and not unless_quantity(column)
        )
        return [m for m in METHODS if m not in unsuited or (m == "median" and has_median)]

    @property
    def learns(self) -> bool:
        return self.method != "constant"

    def reads(self) -> tuple[str, ...]:
        # A statistic's groups are not here: they may be the target, which new data does not have.
        ordering = filter(None, (self.by, self.order_by) if self.method in IN_SEQUENCE else ())
        return (*self.columns, *ordering, *(self.predictors if self.method in MODELS else ()))

    def column_use(self) -> ColumnUse:
        if self.method in MODELS:
            return ColumnUse(self.columns, self.predictors, is_multivariate=True)
        if self.method in IN_SEQUENCE:
            order = (self.order_by,) if self.order_by else ()
            return ColumnUse(self.columns, order, is_multivariate=True)
        return ColumnUse(self.columns, is_multivariate=self.by is not None)

    def partitioning(self) -> Partitioning:
        if self.method == "carry_forward":
            return ByKey(self._shuffle_key) if self.by else Windowed(self.order_by, self._overlap)
        return WholeTable() if self.method == "interpolate" else RowWise()

    def data_held(self, is_fitted: bool) -> str:
        return "the rows that a model learned from" if is_fitted and self.method == "knn" else ""

    def learned_columns(self, learned: Imputers) -> Iterator[str]:
        yield from super().learned_columns(learned)
        for model in learned.values() if self.method in MODELS else ():
            yield from (each["name"] for each in cast(ImputationModel, model)["predictors"])

    def leaving_out(self, answers: Set[str]) -> Step | None:
        if self.method in IN_SEQUENCE:
            return self if answers.isdisjoint((self.by, self.order_by)) else None
        others = tuple(name for name in self.predictors if name not in answers)
        return self.changed(predictors=others) if others or not self.predictors else None

    def learned_type(self) -> object:
        return dict[str, ImputationModel] if self.method in MODELS else dict[str, FillValues]

    def fit(self, table: Table) -> Imputers:
        if self.method == "constant" or self.method in IN_SEQUENCE:
            return {}
        if self.method in MODELS and len(self.columns) > MAX_MODELS:
            raise WorkbenchError(
                f"Each column needs a model of its own, so choose at most {MAX_MODELS} at a time."
            )
        return {c.name: self._fitted(table, c) for c in progress.track(self.chosen(table))}

    def apply(self, table: Table, learned: Imputers) -> Table:
        new = {}
        for column in progress.track(self.chosen(table)):
            gaps = imputable_cells(table, column)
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
            fill = counted(self.neighbours, "nearest neighbour") if self.method == "knn" else fill
            fill += f", from {listed(self.predictors) or 'the features'}"
        elif self.method in IN_SEQUENCE:
            fill += f" in order of {self.order_by}" if self.order_by else ""
            fill += f", up to {self.longest_gap:,} in a row" if self.longest_gap else ""
        way = "with" if self.method in (*STATISTICS, "constant", "carry_forward") else "by"
        within = f" within each {self.by}" if self.by else ""
        marked = ", and marked them" if self.flag else ""
        return f"Filled the gaps in {self._subject} {way} {fill}{within}{marked}"

    def _shuffle_key(self, table: Table) -> ShuffleKey:
        by = table[str(self.by)]
        return ShuffleKey([(distinct_keys(by), by.codes)], np.flatnonzero(~by.missing))

    def _overlap(self, table: Table) -> Ints:
        order_by = table[self.order_by] if self.order_by else None
        return edge_rows(table.only(self.columns), order_by, self.longest_gap)

    def _filled(self, table: Table, column: Column, gaps: Mask, learned: Imputers) -> Column:
        if self.method in IN_SEQUENCE:
            order_by, by = (table[name] if name else None for name in (self.order_by, self.by))
            interpolates = self.method == "interpolate"
            return filled_in_sequence(
                table, column, gaps, interpolates, order_by, by, self.longest_gap
            )
        rows = np.flatnonzero(gaps)
        if self.method == "constant":
            return with_constant(column, rows, self.value or "")
        fitted = learned_for(column, learned)
        if self.method in MODELS:
            return with_predictions(table, column, rows, cast(ImputationModel, fitted))
        statistic, known = cast(Statistic, self.method), cast(FillValues, fitted)
        fills = [*known.get("groups", {}).values(), known[statistic]]
        return with_fills(column, rows, fills, groups_of(table, self.by, known)[rows])

    def _fitted(self, table: Table, column: Column) -> FillValues | ImputationModel:
        if self.method in STATISTICS:
            return fit_statistic(self.method, table, column, self.by)
        given = [table[name] for name in self.predictors if name != column.name]
        refuse_target(given, "help to fill gaps")
        if not self.predictors and may_be_target(table, column) and column.meaning.role != "target":
            raise WorkbenchError(
                "A test row must not be filled by way of its own answer. Name the target before "
                "this step, or choose the columns to predict from."
            )
        if self.method not in self.methods_for(column):
            raise WorkbenchError(f"{quoted(column.name)} holds neither amounts nor categories.")
        others = given if self.predictors else usual_predictors(table, column)
        kind = cast(ModelKind, self.method)
        return fit_model(kind, table, column, others, self.neighbours, self.seed)
