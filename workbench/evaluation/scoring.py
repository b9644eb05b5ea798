"""Training the baseline models on one fold, and scoring them on its test rows."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from workbench import progress
from workbench.compute.grouping import ColumnGrouping
from workbench.compute.matrices import matrix_of
from workbench.errors import WorkbenchError
from workbench.prepare.baseline_models import MODEL_TITLES, fitted_model, predictions
from workbench.prepare.features import Feature, feature_columns, narrow, readings_of, standardised
from workbench.prepare.targets import is_labelled, magnitudes, target_classes
from workbench.table.arrays import Ints
from workbench.table.table import Table
from workbench.table.train_test import is_test, weights
from workbench.wording import quoted

# Scores are keyed by model, and then by metric.
Scores: TypeAlias = dict[str, dict[str, float]]
# The baseline always predicts the commonest class, or the mean.
BASELINE = "baseline"
# The first that applies is shown at first.
MEASURES = {
    "f1": "F1",
    "accuracy": "Accuracy",
    "precision": "Precision",
    "recall": "Recall",
    "rmse": "Root mean squared error",
    "mae": "Mean absolute error",
    "r2": "R²",
}
# For these measures lower is better.
ERRORS = ("mae", "rmse")


@dataclass(frozen=True, eq=False)
class FoldResult:
    scores: Scores
    positive: str | None
    # The ids of the rows that were predicted, and their true targets.
    ids: Ints
    answers: NDArray[Any]
    features: int


def score_fold(
    table: Table, target_id: str, as_classes: bool, positive: str | None, seed: int
) -> FoldResult:
    """Fit and score each model. By default the positive class is the rarer in the test rows.

    So that any table can be scored, missing numbers take the training median and categories are
    one-hot encoded. Only the linear model, which needs it, gets standardised numbers.
    """
    table = table.without_rows(np.flatnonzero(~is_labelled(table.by_id[target_id], as_classes)))
    test, target = is_test(table), table.by_id[target_id]
    if test.all() or not test.any():
        raise WorkbenchError(f"{quoted(target.name)} is known in too few rows to cross-validate.")
    with progress.part(0, 0):
        features = [Feature.of(c, ~test) for c in progress.track(feature_columns(table, target))]
        readings = readings_of(narrow(features), table)
    if not features:
        raise WorkbenchError("There is no feature: every other column has another role.")
    answers: NDArray[Any]
    if as_classes:
        classes = target_classes(target)
        answers, names = classes.of_rows, np.array(classes.names, object)
        positive = positive if positive in names.tolist() else _rarer(classes, test)
        place = None if positive is None else names.tolist().index(positive)
        truth, baseline = names[answers[test]], classes.counts_among(~test).argmax()
    else:
        answers = magnitudes(target)[target.codes]
        truth, baseline = answers[test], answers[~test].mean()
    guesses = {BASELINE: np.full(test.sum(), baseline)}
    for name in progress.track(MODEL_TITLES):
        seen = matrix_of([each.for_trees() for each in readings] if name == "tree" else readings)
        seen = standardised(seen, ~test) if name == "linear" else seen
        model = fitted_model(name, seen[~test], answers[~test], seed, weights(table)[~test])
        guesses[name] = predictions(model, seen[test])
    scores = {
        name: _class_scores(answers[test], guess, place) if as_classes else _errors(truth, guess)
        for name, guess in guesses.items()
    }
    return FoldResult(scores, positive, table.rows.ids[test], truth, len(features))


def _rarer(classes: ColumnGrouping, rows: NDArray[np.bool_]) -> str | None:
    if len(classes) != 2:
        return None
    first, second = classes.counts_among(rows)
    return classes.names[int(second <= first)]


def _class_scores(truth: NDArray[Any], guess: Ints, positive: int | None) -> dict[str, float]:
    from sklearn.metrics import precision_recall_fscore_support

    labels = None if positive is None else [positive]
    precision, recall, f1, _ = precision_recall_fscore_support(
        truth, guess, labels=labels, average="macro", zero_division=0
    )
    return {
        "accuracy": float((truth == guess).mean()),
        "precision": float(precision),
        "recall": float(recall),
        "f1": float(f1),
    }


def _errors(truth: NDArray[Any], guess: NDArray[Any]) -> dict[str, float]:
    squared, spread = np.square(truth - guess).mean(), truth.var()
    return {
        "mae": float(np.abs(truth - guess).mean()),
        "rmse": float(np.sqrt(squared)),
        "r2": float(1 - squared / spread) if spread else 0.0,
    }
