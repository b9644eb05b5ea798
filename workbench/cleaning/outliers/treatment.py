"""The step that caps (winsorises), empties or removes outliers."""

import sys
from collections.abc import Iterable, Sequence
from typing import Annotated, Any, Literal, NotRequired, Self, cast, get_args

import numpy as np
from pydantic import Field, model_validator
from typing_extensions import TypedDict

from workbench import progress
from workbench.cleaning.outliers import multivariate
from workbench.cleaning.outliers.multivariate import (
    CombinedRule,
    OutlierModel,
    outlier_scores,
    points_of,
)
from workbench.compute.categories import group_names, members, row_places
from workbench.compute.distribution import (
    USUAL_THRESHOLD,
    GroupedDistribution,
    OutlierRule,
    QuartileMethod,
)
from workbench.compute.rounding import beyond
from workbench.declarations import ChoiceLabels, Input, OnlyWhen, Purpose, SomeRowIds
from workbench.engine.computed_columns import with_numbers
from workbench.engine.group_fitting import GroupFitted, by_group, groups_of
from workbench.engine.partitioning import Partitioning, RowWise
from workbench.engine.step import (
    ColumnUse,
    NewIds,
    Scope,
    Step,
    learned_for,
    numbers_to_learn_from,
    unless_quantity,
)
from workbench.engine.step_parameters import Seed
from workbench.errors import WorkbenchError
from workbench.table.arrays import Floats, Mask
from workbench.table.column import Column
from workbench.table.numbers import rounded
from workbench.table.table import Table
from workbench.table.train_test import is_test
from workbench.wording import counted, figure, quoted

RULES = {
    "iqr": "IQR fences",
    "z_score": "Z-score",
    "robust_z": "Robust z",
    "mahalanobis": "Mahalanobis",
    "isolation_forest": "Isolation forest",
    "clusters": "Cluster distance",
}
COMBINED: tuple[CombinedRule, ...] = get_args(CombinedRule)
QUARTILES = ChoiceLabels({"halves": "Medians of the halves", "linear": "Linear interpolation"})
# A smaller group says too little about its own spread.
MIN_FOR_FENCES = 5
MIN_FOR_MODEL = 20
MAX_MODELS = 30

_ACTIONS = {"cap": "Cap at the fence", "set_missing": "Set to missing", "remove": "Remove the row"}
_LIMITS = {
    "iqr": "beyond {} IQR",
    "z_score": "beyond {} deviations",
    "robust_z": "beyond {} robust deviations",
    "mahalanobis": "Mahalanobis distance over {}",
    "isolation_forest": "isolation score over {}",
    "clusters": "over {} times the usual distance from a cluster",
}

AnyRule = Literal["iqr", "z_score", "robust_z", "mahalanobis", "isolation_forest", "clusters"]


class GroupFences(TypedDict):
    low: float
    high: float


class ColumnFences(GroupFences, total=False):
    groups: dict[str, GroupFences]
    only_for_rows: str


class OutlierModels(TypedDict):
    overall: OutlierModel
    groups: NotRequired[dict[str, OutlierModel]]
    only_for_rows: NotRequired[str]


# Models for a rule that judges columns together, and otherwise fences by column name.
Detector = OutlierModels | dict[str, ColumnFences]


class TreatOutliers(GroupFitted[Detector]):
    """Cap, empty or remove values that lie far from the rest. Test rows are never removed."""

    id = "treat_outliers"
    title = "Treat outliers"
    icon = "chart-scatter-plot"
    menu = ("Prepare", "Numbers")
    search_terms = ("winsorise", "clip")

    rule: Annotated[AnyRule, ChoiceLabels(RULES)] = Field(
        "iqr",
        title="Rule",
        description="The first three judge each column alone, the others the columns together.",
    )
    threshold: Annotated[float | None, ChoiceLabels({None: "Usual"})] = Field(
        None,
        title="Threshold",
        description="If left empty, the rule's usual one, such as 1.5 IQRs or 3 deviations.",
        gt=0,
    )
    by: Annotated[
        str | None, Input("column"), ChoiceLabels({None: "All rows together"}), Purpose("groups")
    ] = Field(None, title="Within each", description="Judge each row against others of its group.")
    quartiles: Annotated[QuartileMethod, QUARTILES, OnlyWhen("rule", ("iqr",))] = Field(
        "halves", title="Quartiles", description="The middle value belongs to neither half."
    )
    clusters: Annotated[int, OnlyWhen("rule", ("clusters",))] = Field(
        3, title="Clusters", description="How many k-means looks for.", ge=1, le=50
    )
    seed: Annotated[Seed, OnlyWhen("rule", ("isolation_forest", "clusters"))] = 0
    action: Annotated[Literal["cap", "set_missing", "remove"], ChoiceLabels(_ACTIONS)] = Field(
        "cap", title="Action", description="What becomes of each outlier."
    )
    except_rows: SomeRowIds = Field(
        None, title="Rows to spare", description="Ids of rows whose values are genuine."
    )

    @model_validator(mode="after")
    def _can_be_done(self) -> Self:
        if self.is_combined and self.action == "cap":
            raise ValueError("This rule has no fence to cap at. Remove the rows, or empty them.")
        if self.is_combined and len(self.columns) > multivariate.MAX_COLUMNS:
            raise ValueError(f"This rule takes at most {multivariate.MAX_COLUMNS} columns.")
        return self

    @classmethod
    def refusal(cls, column: Column) -> str | None:
        return unless_quantity(column)

    @property
    def is_combined(self) -> bool:
        return self.rule in COMBINED

    @property
    def limit(self) -> float:
        """The chosen threshold, or else the rule's usual one."""
        if self.threshold is not None:
            return self.threshold
        if self.is_combined:
            return multivariate.usual_threshold(cast(CombinedRule, self.rule), len(self.columns))
        return USUAL_THRESHOLD[cast(OutlierRule, self.rule)]

    def column_use(self) -> ColumnUse:
        estimated = () if self.action == "remove" else self.columns
        return ColumnUse(estimated, estimated if self.is_combined else (), self.by is not None)

    def scope(self) -> Scope:
        if self.rows is not None or self.except_rows:
            return "file"
        return "training" if self.action == "remove" else "any"

    def partitioning(self) -> Partitioning:
        return RowWise()

    def data_held(self, is_fitted: bool) -> str:
        keeps_rows = is_fitted and self.rule == "isolation_forest"
        return "the rows that a model learned from" if keeps_rows else ""

    def fits(self, learned: Detector) -> Iterable[Any]:
        return [learned] if self.is_combined else learned.values()

    @property
    def is_columnwise(self) -> bool:
        return not self.is_combined

    def for_other_rows(self) -> Step:
        return self.changed(except_rows=()) if self.except_rows else self

    def carried_over(self, new_ids: NewIds) -> Step | None:
        step = self if self.rows is None else super().carried_over(new_ids)
        if step is None or not self.except_rows:
            return step
        return step.changed(except_rows=tuple(filter(None, new_ids(self.except_rows).tolist())))

    def learned_type(self) -> object:
        return OutlierModels if self.is_combined else dict[str, ColumnFences]

    def fit(self, table: Table) -> Detector:
        columns = self.chosen(table)
        if self.is_combined:
            return self._models(table, columns)
        return {column.name: self._all_fences(table, column) for column in progress.track(columns)}

    def apply(self, table: Table, learned: Detector) -> Table:
        columns, test, taken = self.chosen(table), is_test(table), self._taken(table)
        unusual = self.scores(table, learned) > self.limit if self.is_combined else None
        removed, treated = np.zeros(len(table), bool), []
        for column in progress.track(columns):
            new = np.full(len(table), np.nan)
            if unusual is None:
                numbers, (low, high) = column.numbers, self.row_fences(table, column, learned)
                outliers = beyond(numbers, low, high) & taken
                new = numbers.clip(low, high) if self.action == "cap" else new
            else:
                outliers = unusual & taken
            if self.action == "remove":
                removed |= outliers
                continue
            treated.append(with_numbers(column, np.flatnonzero(outliers), new[outliers]))
        return table.replacing(*treated).without_rows(np.flatnonzero(removed & ~test))

    def fences(self, column: Column, learned: Detector) -> ColumnFences:
        return learned_for(column, cast(dict[str, ColumnFences], learned))

    def row_fences(self, table: Table, column: Column, learned: Detector) -> tuple[Floats, Floats]:
        """Return each row's low and high fence, or a single pair if there are no groups."""
        fitted = self.fences(column, learned)
        each = [*fitted.get("groups", {}).values(), fitted]
        places = groups_of(table, self.by, fitted) if self.by else np.zeros(1, np.int64)
        low, high = np.array([(one["low"], one["high"]) for one in each]).T
        return low[places], high[places]

    def scores(self, table: Table, learned: Detector) -> Floats:
        """Return each row's outlier score under a multivariate rule."""
        models, points = cast(OutlierModels, learned), points_of(self.chosen(table))
        groups, places = models.get("groups", {}), groups_of(table, self.by, models)
        scores = np.empty(len(table))
        scores[places < 0] = outlier_scores(models["overall"], points[places < 0])
        for name, rows in members(places, list(groups)):
            scores[rows] = outlier_scores(groups[name], points[rows])
        return scores

    def describe(self) -> str:
        verb = {"cap": "Capped", "set_missing": "Emptied", "remove": "Removed the rows with"}
        how = _LIMITS[self.rule].format(figure(self.limit))
        how += f" within each {self.by}" if self.by else ""
        how += f", sparing {counted(len(self.except_rows), 'row')}" if self.except_rows else ""
        return f"{verb[self.action]} outliers in {self._subject} ({how})"

    def _taken(self, table: Table) -> Mask:
        chosen = self.positions(table)
        taken = np.full(len(table), chosen is None)
        if chosen is not None:
            taken[chosen] = True
        taken[table.rows.positions(self.except_rows or ())] = False
        return taken

    def _models(self, table: Table, columns: Sequence[Column]) -> OutlierModels:
        def model(points: Floats) -> OutlierModel | None:
            rule = cast(CombinedRule, self.rule)
            return multivariate.fit_model(rule, points, self.clusters, self.seed)

        points = points_of(columns)
        if (overall := model(points)) is None:
            raise WorkbenchError("Too few different rows have a number in all of these columns.")
        if self.by is None:
            return {"overall": overall}
        names = group_names(table[self.by], MAX_MODELS)
        groups = {
            name: fitted
            for name, rows in members(row_places(table[self.by], names), names)
            if len(rows) >= MIN_FOR_MODEL and (fitted := model(points[rows]))
        }
        return {"overall": overall, **by_group(table, self.by, groups)}

    def _all_fences(self, table: Table, column: Column) -> ColumnFences:
        numbers = numbers_to_learn_from(column)
        low, high = (float(end[0]) for end in self._fences(numbers.grouped))
        if low == high and numbers.minimum < numbers.maximum:
            if self.by is None:
                raise WorkbenchError(
                    f"Most of {quoted(column.name)} is {figure(low)}, so this rule would "
                    "call every other value an outlier. Use the z-score rule."
                )
            low, high = numbers.minimum, numbers.maximum
        if self.by is None:
            return {"low": low, "high": high}
        names = group_names(table[self.by])
        each = GroupedDistribution.of(column.numbers, row_places(table[self.by], names))
        lows, highs = self._fences(each)
        is_vague = (each.sizes < MIN_FOR_FENCES) | (lows == highs)
        lows = np.where(is_vague, np.minimum(low, each.minimum), lows)
        highs = np.where(is_vague, np.maximum(high, each.maximum), highs)
        ends = zip(each.groups.tolist(), lows.tolist(), highs.tolist(), strict=True)
        groups = {names[place]: GroupFences(low=lower, high=upper) for place, lower, upper in ends}
        return {"low": low, "high": high, **by_group(table, self.by, groups)}

    def _fences(self, each: GroupedDistribution) -> tuple[Floats, Floats]:
        exact = each.fences(cast(OutlierRule, self.rule), self.limit, self.quartiles)
        ends = np.clip(exact, -sys.float_info.max, sys.float_info.max)
        short = np.array([[rounded(fence) for fence in end] for end in ends.tolist()])
        # Rounding a fence must not move it past a value.
        low, high = np.where(each.lie_alike(ends, short), short, ends)
        return low, high
