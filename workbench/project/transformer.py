"""A recipe as a scikit-learn transformer. Importing this module imports scikit-learn."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from workbench.errors import WorkbenchError
from workbench.history.states import run_step
from workbench.io.reading import read_frame
from workbench.recipes.planning import Plan, ReplayMode, naming_step
from workbench.recipes.recipe import Origin, Recipe, RecipeLike, RecipeStep
from workbench.recipes.replay import conventions_for
from workbench.recipes.requirements import stand_ins, target_names
from workbench.table.table import Table
from workbench.table.train_test import data_columns
from workbench.table.typed import to_pandas
from workbench.transform.columns import RestoreMeanings


class RecipeTransformer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns a table into a recipe's features, with a row for every row given.

    `recipe` is a path, or the recipe's JSON as a dict. With `refit`, `fit` learns the steps'
    values from its own rows, as cross-validation needs. After fitting, `notes_` says which steps
    were left out, and `recipe_` holds the others with what they learned.
    """

    def __init__(self, recipe: RecipeLike, refit: bool = True) -> None:
        self.recipe = recipe
        self.refit = refit

    def fit(self, X: Any, y: Any = None) -> Self:  # noqa: N803
        self._fit(X, y)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> pd.DataFrame:  # noqa: N803
        return self._frame(self._fit(X, y), X)

    def _fit(self, X: Any, y: Any) -> Table:  # noqa: N803
        recipe = Recipe.given(self.recipe)
        target = target_names(recipe)[:1]
        given = _as_frame(X, [name for name in recipe.columns if name not in target])
        labelled = given
        if target and y is not None and target[0] not in given:
            labelled = given.copy(deep=False)
            labelled[target[0]] = np.asarray(y).ravel()
        table, self.recipe_, self.notes_ = _run(recipe, labelled, self.refit, target)
        self.n_features_in_ = given.shape[1]
        self.feature_names_in_ = np.asarray(given.columns, object)
        self._target = target
        # A column made from the target is no feature, so find the features without the target.
        plain = self._unlabelled(given) if target else table
        self._features = [c.name for c in data_columns(plain) if c.meaning.role == "feature"]
        return table if any(item.step.is_cross_fitted for item in self.recipe_.steps) else plain

    def transform(self, X: Any) -> pd.DataFrame:  # noqa: N803
        check_is_fitted(self)
        return self._frame(self._unlabelled(_as_frame(X, list(self.feature_names_in_))), X)

    def _frame(self, table: Table, X: Any) -> pd.DataFrame:  # noqa: N803
        table = table.only(self._features)
        # A cell that is no number must not turn one fold's column into text.
        numbers = {c.name: c.numbers for c in table.columns if c.meaning.type == "number"}
        others = to_pandas(table.only(name for name in table.names if name not in numbers))
        frame = pd.concat([others, pd.DataFrame(numbers, index=others.index)], axis=1)
        return frame[self._features].set_axis(X.index if hasattr(X, "iloc") else frame.index)

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        check_is_fitted(self)
        return np.asarray(self._features, object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        return tags

    def _unlabelled(self, frame: pd.DataFrame) -> Table:
        unlabelled = frame.drop(columns=self._target, errors="ignore")
        return _run(self.recipe_, unlabelled, False, self._target)[0]


def _as_frame(given: Any, names: list[str]) -> pd.DataFrame:
    if isinstance(given, pd.DataFrame):
        return given.reset_index(drop=True)
    cells = np.asarray(given)
    if cells.ndim != 2 or cells.shape[1] != len(names):
        raise WorkbenchError("A recipe goes by column names, so give it a DataFrame.")
    return pd.DataFrame(cells, columns=names).infer_objects()


def _run(
    recipe: Recipe, frame: pd.DataFrame, refit: bool, target: list[str]
) -> tuple[Table, Recipe, list[str]]:
    """Return the result in the frame's row order, the recipe as it ran, and the notes."""
    source = read_frame(frame)
    table, names = source.table, stand_ins(recipe, source.table.names, {})
    plan = Plan.of(
        recipe, table, names, ReplayMode(same_rows=False, is_training=False, refit=refit)
    )
    plan.follow(conventions_for(recipe, source, table, names, is_same=False), table, names)
    for item in plan.preparation:
        table = item.step.apply(table, {})
    # The target gets its role first, so that no step fills a row's gaps from its own answer.
    answers = {n: table[n].meaning.changed(role="target") for n in target if n in table}
    table = RestoreMeanings(meanings=answers).apply(table, {})
    columns, ran = {column.name: column.meaning for column in table.columns}, []
    for number in plan.steps:
        if not (suited := plan.for_table(number, table)):
            continue
        step = suited.step
        with naming_step(number):
            learned, after = run_step(step, number, table, suited.learned)
            is_kept = source.table.rows.find(after.rows.ids) >= 0
            if is_kept.all() and len(after) == len(table):
                table = after
            elif is_kept.all() and after.names == table.names:
                plan.skip(number, step, "a transformer keeps every row")
                continue
            else:
                raise WorkbenchError(f"{step.title} changes the rows, which a transformer cannot.")
        ran.append(RecipeStep(step, learned=learned))
    fitted = replace(recipe, steps=tuple(ran), columns=columns, verdicts=(), source=Origin())
    return table.select(table.rows.find(source.table.rows.ids)), fitted, plan.notes
