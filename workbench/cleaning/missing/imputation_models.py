"""Models that predict a column from others. What is kept of one is plain JSON."""

from collections.abc import Callable
from typing import Any, Literal, TypeAlias

import numpy as np

from workbench import progress
from workbench.cleaning.missing.predictors import Predictor, design, level_columns, readings
from workbench.compute.sampling import at_most
from workbench.table.arrays import Floats, Ints, Mask
from workbench.table.table import Table

ModelKind = Literal["knn", "regression", "bayesian", "tree"]
Model: TypeAlias = dict[str, Any]

MOST_FITTED_ROWS = 50_000
MOST_FITTED_NUMBERS = 5_000_000
# A k-NN model is its rows, so these bound the size of a project and of a recipe.
MOST_KEPT_ROWS = 5_000
MOST_KEPT_NUMBERS = 100_000
TREE_DEPTH = 8
_BATCH_ROWS = 10_000


def fit_model(
    kind: ModelKind,
    table: Table,
    predictors: list[Predictor],
    answers: Floats,
    is_class: bool,
    neighbours: int,
    seed: int,
) -> Model:
    """`answers` has a number for each row, or its class's place; NaN where it is not known."""
    if kind == "knn":
        most = min(MOST_KEPT_ROWS, MOST_KEPT_NUMBERS // len(predictors))
    else:
        most = min(MOST_FITTED_ROWS, MOST_FITTED_NUMBERS // len(level_columns(predictors)))
    rows = at_most(np.flatnonzero(~np.isnan(answers)), most, seed)
    read, known = readings(table, predictors, rows), answers[rows]
    model: Model = {"predictors": predictors, "is_class": is_class, "rows": len(rows)}
    if known.min() == known.max():
        return model | {"always": known[0].item()}
    if kind == "knn":
        kept = {"columns": read.T.round(6).tolist(), "answers": known.tolist()}
        return model | {"neighbours": min(neighbours, len(rows)), **kept}
    x = design(read, predictors)
    if kind == "tree":
        return model | _tree(x, known, is_class, seed)
    if not is_class:
        return model | _line(x, known, kind == "bayesian")
    if kind == "bayesian":
        return model | _naive_bayes(x, known, level_columns(predictors))
    return model | _logistic(x, known)


def predict(model: Model, table: Table, positions: Ints) -> Floats:
    if "always" in model or not len(positions):
        return np.full(len(positions), model.get("always", 0.0))
    make = _by_neighbours if "neighbours" in model else _by_tree if "left" in model else _by_weights
    predictor, read = make(model), readings(table, model["predictors"], positions)
    batches = progress.track(range(0, len(read), _BATCH_ROWS))
    return np.concatenate(
        [predictor(design(read[at : at + _BATCH_ROWS], model["predictors"])) for at in batches]
    )


def _line(x: Floats, y: Floats, is_bayesian: bool) -> Model:
    """In numpy: scikit-learn solves these in scipy, which holds the GIL and stalls the window."""
    # The Bayesian priors suit numbers near 1.
    unit = np.abs(y).max()
    centred, answers = x - x.mean(axis=0), (y / unit) - (y / unit).mean()
    if is_bayesian:
        weights = _bayesian_ridge(centred, answers)
    else:
        weights = np.linalg.lstsq(centred, answers, rcond=1e-6)[0]
    intercept = (y / unit).mean() - x.mean(axis=0) @ weights
    return {"weights": [(weights * unit).tolist()], "intercepts": [float(intercept * unit)]}


def _bayesian_ridge(x: Floats, y: Floats) -> Floats:
    """MacKay's updates of the two precisions, under vague priors, along the principal axes."""
    scores, lengths, rows = np.linalg.svd(x, full_matrices=False)
    squares, axes, along, vague = lengths**2, rows.T, lengths * (y @ scores), 2e-6
    of_noise, of_weights = 1 / (y.var() + np.finfo(float).eps), 1.0
    weights = axes @ (along / (squares + of_weights / of_noise))
    for _ in range(300):
        progress.report()
        freedom = (squares / (squares + of_weights / of_noise)).sum()
        of_weights = (freedom + vague) / (weights @ weights + vague)
        of_noise = (len(y) - freedom + vague) / (np.square(y - x @ weights).sum() + vague)
        earlier, weights = weights, axes @ (along / (squares + of_weights / of_noise))
        if np.abs(weights - earlier).sum() < 1e-6:
            break
    return np.asarray(weights)


def _logistic(x: Floats, y: Floats) -> Model:
    from sklearn.linear_model import LogisticRegression

    fitted = LogisticRegression(max_iter=1_000, tol=1e-3).fit(x, y)
    weights, intercepts = fitted.coef_, fitted.intercept_
    if len(fitted.classes_) == 2:
        weights, intercepts = np.vstack([-weights, weights]), np.hstack([-intercepts, intercepts])
    return _scores(fitted.classes_, weights, intercepts)


def _naive_bayes(x: Floats, y: Floats, is_level: Mask) -> Model:
    """Levels are counted. Numbers are normal with one spread for all classes, which makes each
    class's score a weighted sum."""
    from sklearn.naive_bayes import GaussianNB, MultinomialNB

    normal = GaussianNB().fit(x, y)
    variance = np.maximum(normal.class_prior_ @ normal.var_, 1e-9)
    weights = np.where(is_level, 0, normal.theta_ / variance)
    intercepts = np.log(normal.class_prior_) - (weights * normal.theta_).sum(axis=1) / 2
    if is_level.any():
        weights[:, is_level] = MultinomialNB().fit(x[:, is_level], y).feature_log_prob_
    return _scores(normal.classes_, weights, intercepts)


def _scores(classes: Floats, weights: Floats, intercepts: Floats) -> Model:
    parts = {"classes": classes, "weights": weights, "intercepts": intercepts}
    return {name: numbers.tolist() for name, numbers in parts.items()}


def _tree(x: Floats, y: Floats, is_class: bool, seed: int) -> Model:
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    make = DecisionTreeClassifier if is_class else DecisionTreeRegressor
    leaf, unit = int(np.clip(len(y) // 20, 1, 20)), 1 if is_class else np.abs(y).max()
    fitted = make(max_depth=TREE_DEPTH, min_samples_leaf=leaf, random_state=seed).fit(x, y / unit)
    tree = fitted.tree_
    values = tree.value[:, 0]
    answers = fitted.classes_[values.argmax(axis=1)] if is_class else values[:, 0] * unit
    parts = {
        "feature": tree.feature,
        "threshold": tree.threshold,
        "left": tree.children_left,
        "right": tree.children_right,
        "answers": answers,
    }
    return {name: numbers.tolist() for name, numbers in parts.items()}


def _by_weights(model: Model) -> Callable[[Floats], Floats]:
    weights, classes = np.array(model["weights"]).T, np.array(model.get("classes", []))

    def predicted(x: Floats) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):
            scores = x @ weights + model["intercepts"]
        return np.asarray(classes[scores.argmax(axis=1)] if model["is_class"] else scores[:, 0])

    return predicted


def _by_tree(model: Model) -> Callable[[Floats], Floats]:
    feature, threshold, left, right, answers = (
        np.array(model[part]) for part in ("feature", "threshold", "left", "right", "answers")
    )

    def predicted(x: Floats) -> Floats:
        # scikit-learn placed its thresholds between single-precision numbers.
        single, rows, node = x.astype(np.float32), np.arange(len(x)), np.zeros(len(x), np.int64)
        for _ in range(TREE_DEPTH):
            goes_left = single[rows, feature[node].clip(min=0)] <= threshold[node]
            node = np.where(left[node] < 0, node, np.where(goes_left, left[node], right[node]))
        return np.asarray(answers[node])

    return predicted


def _by_neighbours(model: Model) -> Callable[[Floats], Floats]:
    from sklearn.neighbors import NearestNeighbors

    kept = design(np.array(model["columns"]).T, model["predictors"])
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
