"""A recipe as a scikit-learn transformer. Importing this module imports scikit-learn."""

import warnings
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_array, check_is_fitted

from workbench.errors import UnseenValuesWarning, WorkbenchError
from workbench.history.states import run_step
from workbench.io.reading import read_frame
from workbench.project.target_inverse import TargetInverse
from workbench.recipes.planning import Plan, ReplayMode, naming_step
from workbench.recipes.recipe import Origin, Recipe, RecipeLike, RecipeStep
from workbench.recipes.replay import conventions_for
from workbench.recipes.requirements import MissingColumnsError, stand_ins, target_names
from workbench.recipes.unseen import Unseen, unseen_by, with_seen_in
from workbench.table.table import Table
from workbench.table.train_test import data_columns
from workbench.table.typed import to_pandas
from workbench.transform.columns import RestoreMeanings


class _ShapeError(WorkbenchError, ValueError):
    """scikit-learn's callers expect a `ValueError` for data of the wrong shape."""


class RecipeTransformer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns a table into a recipe's features, with a row for every row given.

    `recipe` is a path, or the recipe's JSON as a dict. With `refit`, `fit` learns the steps'
    values from its own rows, as cross-validation needs. After fitting, `notes_` says which steps
    were left out, and `recipe_` holds the others with what they learned.

    An array's columns are the recipe's, in order, if they are as many, and otherwise x0, x1, ...
    """

    def __init__(self, recipe: RecipeLike, refit: bool = True) -> None:
        self.recipe = recipe
        self.refit = refit

    def fit(self, X: Any, y: Any = None) -> Self:  # noqa: N803
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> pd.DataFrame:  # noqa: N803
        recipe = Recipe.given(self.recipe)
        self._target = target = target_names(recipe)
        given = _as_frame(X, [name for name in recipe.columns if name not in target[:1]])
        try:
            run = _Run.of(recipe, self._labelled(given, y), self.refit, target[:1])
        except MissingColumnsError as error:
            if isinstance(X, pd.DataFrame):
                raise
            raise _ShapeError("A recipe goes by column names, so give it a DataFrame.") from error
        self.recipe_, self.notes_ = run.fitted(self.refit), run.notes
        self.n_features_in_, self._names = given.shape[1], list(given.columns)
        self.__dict__.pop("feature_names_in_", None)
        if isinstance(X, pd.DataFrame):
            self.feature_names_in_ = np.asarray(given.columns, object)
        self._inverse = run.inverse_of(target[-1]) if target else None
        # A column made from the target is no feature, so find the features without the target.
        table = self._unlabelled(given).result if target else run.result
        self._features = [c.name for c in data_columns(table) if c.meaning.role == "feature"]
        is_cross_fitted = any(item.step.is_cross_fitted for item in run.steps)
        return _frame(run.result if is_cross_fitted else table, self._features, X)

    def transform(self, X: Any) -> pd.DataFrame:  # noqa: N803
        """Return the features. Categories that `fit` never saw give an `UnseenValuesWarning`."""
        run = self._unlabelled(self._checked(X))
        for number, found in run.unseen():
            warnings.warn(found.sentence(number), UnseenValuesWarning, stacklevel=2)
        return _frame(run.result, self._features, X)

    def unseen(self, X: Any) -> pd.DataFrame:  # noqa: N803
        """Return a line for each step and column that meets values which it has not seen."""
        found = self._unlabelled(self._checked(X)).unseen()
        lines = [{"step": number, **asdict(each)} for number, each in found]
        return pd.DataFrame(lines, columns=["step", "column", "cells", "examples", "fate"])

    def transform_target(self, X: Any, y: Any) -> pd.Series:  # noqa: N803
        """Return the target as the steps clean, scale or encode it. A pipeline leaves it as is."""
        labelled = self._labelled(self._checked(X), y)
        self._require_target()
        table = _Run.of(self.recipe_, labelled, False, self._target[:1]).result
        return _frame(table, self._target[-1:], X).iloc[:, 0]

    def inverse_transform_target(self, predictions: Any) -> pd.Series:
        """Turn predictions of what `transform_target` gives back into units or classes."""
        check_is_fitted(self)
        return self._require_target()(predictions)

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> np.ndarray:
        check_is_fitted(self)
        if input_features is not None:
            if len(input_features) != self.n_features_in_:
                raise _ShapeError("input_features should have length equal to n_features_in_.")
            if hasattr(self, "feature_names_in_") and list(input_features) != self._names:
                raise _ShapeError("input_features is not equal to feature_names_in_.")
        return np.asarray(self._features, object)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_features")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        # The result is a DataFrame, in which each column has the type that suits it.
        tags.transformer_tags.preserves_dtype = []
        return tags

    def _require_target(self) -> TargetInverse:
        if self._inverse is None:
            raise WorkbenchError("There is no target. Name one in the steps, and give fit its y.")
        return self._inverse

    def _checked(self, X: Any) -> pd.DataFrame:  # noqa: N803
        check_is_fitted(self)
        frame = _as_frame(X, self._names)
        if not isinstance(X, pd.DataFrame) and frame.shape[1] != self.n_features_in_:
            raise _ShapeError(
                f"X has {frame.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input."
            )
        return frame

    def _labelled(self, frame: pd.DataFrame, y: Any) -> pd.DataFrame:
        if y is None or not self._target or self._target[0] in frame:
            return frame
        labelled = frame.copy(deep=False)
        labelled[self._target[0]] = np.asarray(y).ravel()
        return labelled

    def _unlabelled(self, frame: pd.DataFrame) -> "_Run":
        target = self._target[:1]
        return _Run.of(self.recipe_, frame.drop(columns=target, errors="ignore"), False, target)


def _as_frame(given: Any, names: list[str]) -> pd.DataFrame:
    if isinstance(given, pd.DataFrame):
        return given
    # As an array of one type, a list of text and numbers would turn its gaps into the word nan.
    kind = object if isinstance(given, list) else None
    cells = check_array(given, dtype=kind, ensure_all_finite=False, input_name="X")
    if cells.shape[1] != len(names):
        names = [f"x{place}" for place in range(cells.shape[1])]
    return pd.DataFrame(cells, columns=names).infer_objects()


def _frame(table: Table, names: list[str], given: Any) -> pd.DataFrame:
    table = table.only(names)
    # A cell that is no number must not turn one fold's column into text.
    numbers = {c.name: c.numbers for c in table.columns if c.meaning.type == "number"}
    others = to_pandas(table.only(name for name in table.names if name not in numbers))
    frame = pd.concat([others, pd.DataFrame(numbers, index=others.index)], axis=1)
    return frame[names].set_axis(given.index if hasattr(given, "iloc") else frame.index)


@dataclass(frozen=True)
class _Run:
    """A recipe as it ran on one frame."""

    recipe: Recipe
    # The steps that ran. The id of each is its number in the recipe that was given.
    steps: list[RecipeStep]
    # The table before each of them, and after the last.
    tables: list[Table]
    # The last table, in the frame's row order.
    result: Table
    notes: list[str]

    @classmethod
    def of(cls, recipe: Recipe, frame: pd.DataFrame, refit: bool, target: list[str]) -> Self:
        # An index is data only if the recipe knows it, as it may the dates of a series.
        levels = {"index" if name is None else str(name) for name in frame.index.names}
        is_data = not (levels - {*frame.columns}).isdisjoint(recipe.columns)
        source = read_frame(frame if is_data else frame.reset_index(drop=True))
        table, names = source.table, stand_ins(recipe, source.table.names, {})
        plan = Plan.of(
            recipe, table, names, ReplayMode(same_rows=False, is_training=False, refit=refit)
        )
        plan.follow(conventions_for(recipe, source, table, names, is_same=False), table, names)
        for item in plan.preparation:
            table = item.step.apply(table, {})
        # The target gets its role first, so that no step fills a row's gaps from its own answer.
        answers = {n: table[n].meaning.changed(role="target") for n in target if n in table}
        tables, ran = [RestoreMeanings(meanings=answers).apply(table, {})], []
        for number in plan.steps:
            if not (suited := plan.for_table(number, table := tables[-1])):
                continue
            step = suited.step
            with naming_step(number):
                learned, after = run_step(step, number, table, suited.learned)
                is_kept = source.table.rows.find(after.rows.ids) >= 0
                if is_kept.all() and len(after) == len(table):
                    tables.append(after)
                    ran.append(RecipeStep(step, number, learned, suited.seen))
                elif is_kept.all() and after.names == table.names:
                    plan.skip(number, step, "a transformer keeps every row")
                else:
                    raise WorkbenchError(
                        f"{step.title} changes the rows, which a transformer cannot."
                    )
        result = tables[-1].select(tables[-1].rows.find(source.table.rows.ids))
        return cls(recipe, ran, tables, result, plan.notes)

    def fitted(self, refit: bool) -> Recipe:
        """Return the recipe with the steps that ran, and what they learned and saw."""
        columns = {column.name: column.meaning for column in self.tables[0].columns}
        recipe = replace(
            self.recipe, steps=tuple(self.steps), columns=columns, verdicts=(), source=Origin()
        )
        before = {item.id: table for item, table in zip(self.steps, self.tables, strict=False)}
        return with_seen_in(recipe, before.__getitem__) if refit else recipe

    def unseen(self) -> list[tuple[int, Unseen]]:
        """List the unseen values, with each step's number as the user knows it."""
        return [
            (self.recipe.steps[(item.id or 0) - 1].id or 0, found)
            for item, table in zip(self.steps, self.tables, strict=False)
            for found in unseen_by(item, table)
        ]

    def inverse_of(self, target: str) -> TargetInverse | None:
        if target not in self.result:
            return None
        each = zip(self.steps, self.tables, self.tables[1:], strict=False)
        runs = ((item.step, item.learned or {}, before, after) for item, before, after in each)
        return TargetInverse(self.result[target].id, runs)
