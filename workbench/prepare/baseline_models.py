"""Quick baseline models for judging a table. They are yardsticks, and none is kept."""

from functools import cache
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from workbench import progress
from workbench.table.arrays import Floats, Ints

ModelName = Literal["k_nn", "linear", "tree"]
MODEL_TITLES: dict[ModelName, str] = {"k_nn": "k-NN", "linear": "Linear", "tree": "Tree"}
NEIGHBOURS = 5
TREE_DEPTH = 8
FOREST_TREES = 60
# With fewer rows, as in a textbook, five neighbours or a leaf of three would be most of the table.
FEW_ROWS = 10


def on_one_core() -> Any:
    """Return a context that limits scikit-learn to one thread.

    On small jobs, and on a busy machine, its threads spend longer waiting than working.
    """
    return _thread_pools().limit(limits=1)


@cache
def _thread_pools() -> Any:
    import sklearn.neighbors  # noqa: F401 (only libraries that are loaded can be limited)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def predictions(model: Any, matrix: Floats) -> NDArray[Any]:
    with on_one_core():
        return np.asarray(model.predict(matrix))


def fitted_model(
    name: ModelName,
    matrix: Floats,
    answers: NDArray[Any],
    seed: int,
    weights: Floats | None = None,
) -> Any:
    """Fit a regressor to float targets, and otherwise a classifier. k-NN ignores the weights."""
    from sklearn import dummy, linear_model, neighbors, tree

    progress.report()
    is_amount = answers.dtype.kind == "f"
    if (answers == answers[0]).all():
        return (dummy.DummyRegressor if is_amount else dummy.DummyClassifier)().fit(matrix, answers)
    if name == "k_nn":
        kind = neighbors.KNeighborsRegressor if is_amount else neighbors.KNeighborsClassifier
        # scikit-learn builds a tree for up to 15 columns, which past a few is the slower way.
        search = "kd_tree" if matrix.shape[1] <= 6 else "brute"
        return kind(1 if len(matrix) < FEW_ROWS else NEIGHBOURS, algorithm=search).fit(
            matrix, answers
        )
    if name == "tree":
        kind = tree.DecisionTreeRegressor if is_amount else tree.DecisionTreeClassifier
        model = kind(max_depth=TREE_DEPTH, min_samples_leaf=_leaf_size(matrix), random_state=seed)
    elif is_amount:
        # The exact solver holds the GIL, which on a large matrix would stall the window.
        model = linear_model.Ridge(solver="lsqr" if min(matrix.shape) > 1000 else "auto")
    else:
        model = linear_model.LogisticRegression(max_iter=2000)
    with on_one_core():
        return model.fit(matrix, answers, sample_weight=weights)


def fitted_forest(matrix: Floats, answers: NDArray[Any], seed: int) -> Any:
    """Fit a random forest ten trees at a time, so that it can be cancelled."""
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

    kind = RandomForestRegressor if answers.dtype.kind == "f" else RandomForestClassifier
    forest = kind(
        min_samples_leaf=_leaf_size(matrix), max_features="sqrt", random_state=seed, warm_start=True
    )
    for trees in progress.track(range(10, FOREST_TREES + 1, 10)):
        forest.set_params(n_estimators=trees).fit(matrix, answers)
    return forest


def _leaf_size(matrix: Floats) -> int:
    return 1 if len(matrix) < FEW_ROWS else 3


def cross_predicted(
    name: ModelName, matrix: Floats, answers: NDArray[Any], folds: Ints, seed: int
) -> NDArray[Any]:
    """Predict each row with a model that was fitted on the other folds."""
    # Unlike `cross_val_predict`, this can be cancelled, and allows a fold with one class.
    predicted = np.empty_like(answers)
    for fold in range(folds.max() + 1):
        test = folds == fold
        model = fitted_model(name, matrix[~test], answers[~test], seed)
        predicted[test] = predictions(model, matrix[test])
    return predicted


def skill(predicted: NDArray[Any], answers: NDArray[Any], fewest_rows: int = 1) -> float:
    """Return R², or balanced accuracy without the small classes if two larger ones remain."""
    if answers.dtype.kind == "f":
        spread = answers.var()
        return float(1 - np.square(answers - predicted).mean() / spread) if spread else 0.0
    sizes = np.bincount(answers)
    counted = sizes >= (fewest_rows if (sizes >= fewest_rows).sum() > 1 else 1)
    return float((np.bincount(answers, predicted == answers)[counted] / sizes[counted]).mean())
