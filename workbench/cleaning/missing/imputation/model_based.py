"""Model-based imputation, which fills gaps with predictions from other columns.

scikit-learn fits the models, but its estimators can only be stored by pickling, and opening a file
must never run code. So their numbers are kept as plain JSON, and predictions are made from those.
"""

from collections.abc import Callable
from functools import partial
from typing import Literal

import numpy as np
from typing_extensions import TypedDict

from workbench import progress
from workbench.cleaning.missing.imputation.predictors import (
    Predictor,
    design_matrix,
    encoded_predictors,
    fit_predictors,
    level_columns,
)
from workbench.cleaning.missing.imputation.simple import is_amount, no_values, spellings, with_fills
from workbench.compute.categories import categories_of
from workbench.compute.matrices import distinct_amounts
from workbench.compute.sampling import at_most
from workbench.engine.computed_columns import fit_for_cells, with_numbers
from workbench.errors import WorkbenchError
from workbench.table.arrays import Floats, Ints, Mask
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.wording import quoted

ModelKind = Literal["knn", "regression", "bayesian", "tree"]

MAX_CLASSES = 100
MAX_FITTED_ROWS = 50_000
MAX_FITTED_NUMBERS = 5_000_000
# A k-NN model is its rows, so these bound the size of a project and of a recipe.
MAX_KEPT_ROWS = 5_000
MAX_KEPT_NUMBERS = 100_000
TREE_DEPTH = 8
_BATCH_ROWS = 10_000
_EPSILON = np.finfo(float).eps


class Parameters(TypedDict, total=False):
    """The fitted numbers. Each kind of model has only some of these keys."""

    # The text of each class, or the least amount that may be filled in.
    values: list[str]
    at_least: float
    # This is the answer if all training rows have the same one.
    always: float
    # A k-NN model keeps its training rows, as a list for each predictor.
    neighbours: int
    columns: list[list[float]]
    # The answer of each of those rows, or of each node of a tree.
    answers: list[float]
    # A tree has an item for each node. A leaf has no children.
    feature: list[int]
    threshold: list[float]
    left: list[int]
    right: list[int]
    # A linear model has an item for each class, or a single one for amounts.
    classes: list[float]
    weights: list[list[float]]
    intercepts: list[float]


class ImputationModel(Parameters):
    predictors: list[Predictor]
    is_class: bool
    rows: int


def fit_model(
    kind: ModelKind, table: Table, column: Column, others: list[Column], neighbours: int, seed: int
) -> ImputationModel:
    """Fit a model that predicts `column` from `others`: a regressor, or else a classifier."""
    answers, output = _answers(column)
    if not (predictors := fit_predictors(others)):
        raise WorkbenchError(f"No other column can help to predict {quoted(column.name)}.")
    is_class = "values" in output
    if kind == "knn":
        most = min(MAX_KEPT_ROWS, MAX_KEPT_NUMBERS // len(predictors))
    else:
        most = min(MAX_FITTED_ROWS, MAX_FITTED_NUMBERS // len(level_columns(predictors)))
    rows = at_most(np.flatnonzero(~np.isnan(answers)), most, seed)
    read, known = encoded_predictors(table, predictors, rows), answers[rows]
    fitted: Parameters
    if known.min() == known.max():
        fitted = {"always": known[0].item()}
    elif kind == "knn":
        columns, neighbours = read.T.round(6).tolist(), min(neighbours, len(rows))
        fitted = {"neighbours": neighbours, "columns": columns, "answers": known.tolist()}
    elif kind == "tree":
        fitted = _tree(design_matrix(read, predictors), known, is_class, seed)
    elif not is_class:
        fitted = _linear_regression(design_matrix(read, predictors), known, kind == "bayesian")
    elif kind == "bayesian":
        fitted = _naive_bayes(design_matrix(read, predictors), known, level_columns(predictors))
    else:
        fitted = _logistic(design_matrix(read, predictors), known)
    return {**output, "predictors": predictors, "is_class": is_class, "rows": len(rows), **fitted}


def with_predictions(table: Table, column: Column, rows: Ints, model: ImputationModel) -> Column:
    answers = _predict(model, table, rows)
    if model["is_class"]:
        return with_fills(column, rows, model["values"], answers.astype(np.int64))
    answers = fit_for_cells(answers.clip(model.get("at_least", -np.inf)))
    return with_numbers(column, rows[np.isfinite(answers)], answers[np.isfinite(answers)])


def _answers(column: Column) -> tuple[Floats, Parameters]:
    """Return each row's number or class, NaN where it is not known, and what may be filled in."""
    output = Parameters()
    if is_amount(column):
        answers = distinct_amounts(column)[column.codes]
        if column.meaning.attribute == "ratio" and not (answers < 0).any():
            output["at_least"] = 0.0
    elif len(classes := categories_of(column)) > MAX_CLASSES:
        raise WorkbenchError(
            f"{quoted(column.name)} has {len(classes):,} different values, and a model "
            f"can choose among at most {MAX_CLASSES}."
        )
    else:
        answers = np.where((places := classes.of_rows) < 0, np.nan, places)
        output["values"] = spellings(column, classes.names)
    if np.isnan(answers).all():
        raise no_values(column)
    return answers, output


def _predict(model: ImputationModel, table: Table, positions: Ints) -> Floats:
    if "always" in model or not len(positions):
        return np.full(len(positions), model.get("always", 0.0))
    by_numbers = _by_tree if "left" in model else _by_weights
    predictor = _by_neighbours(model) if "neighbours" in model else partial(by_numbers, model)
    read = encoded_predictors(table, model["predictors"], positions)
    starts = progress.track(range(0, len(read), _BATCH_ROWS))
    batches = (read[at : at + _BATCH_ROWS] for at in starts)
    return np.concatenate([predictor(design_matrix(some, model["predictors"])) for some in batches])


def _linear_regression(x: Floats, y: Floats, is_bayesian: bool) -> Parameters:
    # The Bayesian priors suit numbers near 1.
    unit = np.abs(y).max()
    centred, answers = x - x.mean(axis=0), (y / unit) - (y / unit).mean()
    if is_bayesian:
        weights = _bayesian_ridge(centred, answers)
    else:
        # LinearRegression solves this in scipy, which holds the GIL and stalls the window.
        weights = np.linalg.lstsq(centred, answers, rcond=1e-6)[0]
    intercept = (y / unit).mean() - x.mean(axis=0) @ weights
    return {"weights": [(weights * unit).tolist()], "intercepts": [float(intercept * unit)]}


def _bayesian_ridge(x: Floats, y: Floats) -> Floats:
    """BayesianRidge holds the GIL while it factors its rows, for half a second on 50,000 by 100.
    So numpy first condenses them into a few weighted rows that have the same sums of products."""
    from sklearn.linear_model import BayesianRidge

    _, lengths, axes = np.linalg.svd(np.column_stack([x, y]), full_matrices=False)
    weight = len(y) / len(axes)
    rows = axes * lengths[:, None] / np.sqrt(weight)
    ridge = BayesianRidge(tol=1e-6, alpha_init=1 / (y.var() + _EPSILON), fit_intercept=False)
    condensed = rows[:, :-1], rows[:, -1], np.full(len(rows), weight)
    # It updates once more after it has converged, and stored models did not. Without that update
    # a refit agrees with them, which is how a report tells what rows they learned from.
    ridge.set_params(max_iter=ridge.fit(*condensed).n_iter_ - 1)
    return np.asarray(ridge.fit(*condensed).coef_)


def _logistic(x: Floats, y: Floats) -> Parameters:
    from sklearn.linear_model import LogisticRegression

    fitted = LogisticRegression(max_iter=1_000, tol=1e-3).fit(x, y)
    weights, intercepts = fitted.coef_, fitted.intercept_
    if len(fitted.classes_) == 2:
        weights, intercepts = np.vstack([-weights, weights]), np.hstack([-intercepts, intercepts])
    return _scores(fitted.classes_, weights, intercepts)


def _naive_bayes(x: Floats, y: Floats, is_level: Mask) -> Parameters:
    """Fit naive Bayes, multinomial for levels and Gaussian for numbers. One variance serves all
    classes, which makes each class's score a weighted sum."""
    from sklearn.naive_bayes import GaussianNB, MultinomialNB

    normal = GaussianNB().fit(x, y)
    variance = np.maximum(normal.class_prior_ @ normal.var_, 1e-9)
    weights = np.where(is_level, 0, normal.theta_ / variance)
    intercepts = np.log(normal.class_prior_) - (weights * normal.theta_).sum(axis=1) / 2
    if is_level.any():
        weights[:, is_level] = MultinomialNB().fit(x[:, is_level], y).feature_log_prob_
    return _scores(normal.classes_, weights, intercepts)


def _scores(classes: Floats, weights: Floats, intercepts: Floats) -> Parameters:
    return Parameters(
        classes=classes.tolist(), weights=weights.tolist(), intercepts=intercepts.tolist()
    )


def _tree(x: Floats, y: Floats, is_class: bool, seed: int) -> Parameters:
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    make = DecisionTreeClassifier if is_class else DecisionTreeRegressor
    leaf, unit = int(np.clip(len(y) // 20, 1, 20)), 1 if is_class else np.abs(y).max()
    fitted = make(max_depth=TREE_DEPTH, min_samples_leaf=leaf, random_state=seed).fit(x, y / unit)
    tree = fitted.tree_
    values = tree.value[:, 0]
    answers = fitted.classes_[values.argmax(axis=1)] if is_class else values[:, 0] * unit
    return {
        "feature": tree.feature.tolist(),
        "threshold": tree.threshold.tolist(),
        "left": tree.children_left.tolist(),
        "right": tree.children_right.tolist(),
        "answers": answers.tolist(),
    }


def _by_weights(model: ImputationModel, x: Floats) -> Floats:
    with np.errstate(over="ignore", invalid="ignore"):
        scores: Floats = x @ np.array(model["weights"]).T + model["intercepts"]
    return np.array(model["classes"])[scores.argmax(axis=1)] if model["is_class"] else scores[:, 0]


def _by_tree(model: ImputationModel, x: Floats) -> Floats:
    feature, left, right = np.array([model["feature"], model["left"], model["right"]])
    threshold, answers = np.array([model["threshold"], model["answers"]])
    # scikit-learn placed its thresholds between single-precision numbers.
    single, rows, node = x.astype(np.float32), np.arange(len(x)), np.zeros(len(x), np.int64)
    for _ in range(TREE_DEPTH):
        goes_left = single[rows, feature[node].clip(min=0)] <= threshold[node]
        node = np.where(left[node] < 0, node, np.where(goes_left, left[node], right[node]))
    return np.asarray(answers[node])


def _by_neighbours(model: ImputationModel) -> Callable[[Floats], Floats]:
    from sklearn.neighbors import NearestNeighbors

    kept = design_matrix(np.array(model["columns"]).T, model["predictors"])
    search = NearestNeighbors(n_neighbors=model["neighbours"]).fit(kept)
    answers = np.array(model["answers"])

    def predicted(x: Floats) -> Floats:
        near = answers[search.kneighbors(x, return_distance=False)]
        if not model["is_class"]:
            return np.asarray((near / model["neighbours"]).sum(axis=1))
        votes = np.zeros((len(x), int(answers.max()) + 1), np.int16)
        np.add.at(votes, (np.arange(len(x))[:, None], near.astype(np.int64)), 1)
        return np.asarray(votes.argmax(axis=1), float)

    return predicted
