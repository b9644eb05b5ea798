"""Feature selection steps. The choice is learned, so each fold makes its own."""

from collections.abc import Set
from dataclasses import dataclass
from typing import Annotated, NotRequired

import numpy as np
from pydantic import Field
from typing_extensions import TypedDict

from workbench import progress
from workbench.declarations import ChoiceLabels, Input, OnlyWhen
from workbench.engine.step import L, Step
from workbench.engine.step_parameters import Seed, TargetName, without_columns
from workbench.errors import WorkbenchError
from workbench.prepare.baseline_models import MODEL_TITLES, ModelName
from workbench.prepare.features import Feature, LabelledSample, number_features, real_rows, sampled
from workbench.prepare.selection import filter_methods
from workbench.prepare.selection.ranking import (
    WRAPPERS,
    Method,
    Ranking,
    Round,
    by_score,
    ranked,
    rows_for,
)
from workbench.prepare.targets import chosen_target
from workbench.table.arrays import Floats
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.table.train_test import target_column
from workbench.wording import counted, figure

_METHODS = {
    "correlation": "Filter: correlation",
    "variance": "Filter: variance",
    "chi_squared": "Filter: chi-squared",
    "mutual_information": "Filter: mutual information",
    "forward": "Wrapper: forward selection",
    "backward": "Wrapper: backward elimination",
    "recursive": "Wrapper: recursive elimination",
    "tree_importance": "Embedded: tree importance",
    "lasso": "Embedded: Lasso",
}


class _Selecting(Step[L]):
    target: TargetName = None
    columns: Annotated[tuple[str, ...], Input("columns")] = Field(
        (), title="Among", description="Choose none to judge every feature."
    )

    def reads(self) -> tuple[str, ...]:
        return (*self.columns, *filter(None, [self.target]))

    def without(self, absent: Set[str]) -> Step | None:
        left = tuple(name for name in self.columns if name not in absent)
        return self.changed(columns=left) if left or not self.columns else None

    def _numbers(self, table: Table, least: int) -> list[Column]:
        columns = number_features(table.only(self.columns) if self.columns else table)
        columns = [column for column in columns if column.name != self.target]
        if len(columns) < least or not len(table):
            raise WorkbenchError(f"This takes at least {counted(least, 'feature')} with numbers.")
        return columns


class FeatureChoice(TypedDict):
    """The features, best first, and the evidence: a wrapper's rounds, or else a score for each."""

    kept: list[str]
    removed: list[str]
    rounds: NotRequired[list[Round]]
    scores: NotRequired[dict[str, float]]
    # The correlations that have a sign and, if the target has two classes, which counts as 1.
    signed: NotRequired[dict[str, float]]
    positive: NotRequired[str]
    # How many rows they were judged by, and how many there were.
    rows: int
    of_rows: int


class SelectFeatures(_Selecting[FeatureChoice]):
    """Keep the features that tell most about the target, and delete the other features."""

    id = "select_features"
    title = "Select features"
    icon = "filter-check-outline"

    method: Annotated[Method, ChoiceLabels(_METHODS)] = Field(
        "mutual_information",
        title="Method",
        description="A filter judges each feature alone. A wrapper tries sets of them on a model.",
    )
    model: Annotated[ModelName, ChoiceLabels(MODEL_TITLES), OnlyWhen("method", WRAPPERS)] = Field(
        "k_nn", title="Model", description="What the wrapper tries each set on."
    )
    keep: int = Field(5, title="Keep", description="How many features stay, at most.", ge=1)
    seed: Annotated[Seed, OnlyWhen("method", (*WRAPPERS, "tree_importance"))] = 0

    @property
    def is_columnwise(self) -> bool:
        return True

    def fit(self, table: Table) -> FeatureChoice:
        if self.method == "variance":
            rows = sampled(real_rows(table), rows_for(self.method), self.seed)
            columns = progress.track(self._numbers(rows, 1))
            ranking = by_score({c.name: filter_methods.variance(Feature.of(c), c) for c in columns})
            return self._choice(ranking, len(rows), len(real_rows(table)))
        target = chosen_target(table, self.target)
        examples = LabelledSample(table, target, rows_for(self.method), self.seed, self.columns)
        ranking = ranked(examples, self.method, self.model, self.keep, self.seed)
        choice = self._choice(ranking, len(examples.table), examples.available)
        if self.method == "correlation":
            each = ((f, filter_methods.signed_correlation(examples, f)) for f in examples.features)
            choice["signed"] = {f.name: round(r, 10) + 0.0 for f, r in each if r is not None}
            if choice["signed"] and examples.classes is not None:
                choice["positive"] = examples.classes.names[1]
        return choice

    def apply(self, table: Table, learned: FeatureChoice) -> Table:
        return without_columns(table, learned["removed"])

    def describe(self) -> str:
        method = _METHODS[self.method].partition(": ")[2]
        return f"Kept up to {counted(self.keep, 'feature')}, the best by {method}"

    def recut(self, learned: FeatureChoice) -> FeatureChoice | None:
        """Cut a ranking made with another `keep` at this one; None if it is too short."""
        names = learned["kept"] + learned["removed"]
        if self.method == "forward" and len(learned["rounds"]) < min(self.keep, len(names)):
            return None
        kept, removed = self._cut(names, learned.get("scores", {}))
        return {**learned, "kept": kept, "removed": removed}

    def _choice(self, ranking: Ranking, used: int, of: int) -> FeatureChoice:
        kept, removed = self._cut(ranking.names, ranking.scores)
        if rounds := ranking.rounds:
            return FeatureChoice(kept=kept, removed=removed, rounds=rounds, rows=used, of_rows=of)
        scores = ranking.scores
        return FeatureChoice(kept=kept, removed=removed, scores=scores, rows=used, of_rows=of)

    def _cut(self, names: list[str], scores: dict[str, float]) -> tuple[list[str], list[str]]:
        kept = names[: self.keep]
        if self.method == "lasso":
            kept = [name for name in kept if scores[name]] or kept[:1]
        return kept, names[len(kept) :]


@dataclass(frozen=True, eq=False)
class Correlations:
    names: list[str]
    correlations: Floats
    redundant: dict[str, filter_methods.Twin]
    rows: int
    of_rows: int


class Redundancies(TypedDict):
    removed: dict[str, filter_methods.Twin]


class RemoveRedundant(_Selecting[Redundancies]):
    """Of each pair of number features that say much the same, delete the one that tells less
    about the target, or else the later one."""

    id = "remove_redundant"
    title = "Remove redundant features"
    icon = "set-center"

    threshold: float = Field(
        0.9, title="Correlation of at least", description="-0.9 counts as much as 0.9.", gt=0, le=1
    )

    def fit(self, table: Table) -> Redundancies:
        return {"removed": self.likeness(table).redundant}

    def apply(self, table: Table, learned: Redundancies) -> Table:
        return without_columns(table, learned["removed"])

    def likeness(self, table: Table) -> Correlations:
        rows = sampled(real_rows(table), rows_for("correlation"))
        columns = self._numbers(rows, 2)
        names = [column.name for column in columns]
        matrix = filter_methods.column_correlations(columns)
        merit = np.zeros(len(names))
        if target := rows[self.target] if self.target else target_column(rows):
            examples = LabelledSample(rows, target, len(rows), names=names)
            merit = np.array([filter_methods.correlation(examples, f) for f in examples.features])
        found = filter_methods.redundant(names, matrix, merit, self.threshold)
        return Correlations(names, matrix, found, len(rows), len(real_rows(table)))

    def describe(self) -> str:
        return (
            f"Deleted the features that correlate with another at {figure(self.threshold)} or more"
        )
