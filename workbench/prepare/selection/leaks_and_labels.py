"""Detection of target leakage in single features, and of label noise in rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench import progress
from workbench.compute.matrices import matrix_of
from workbench.errors import WorkbenchError
from workbench.prepare.baseline_models import FEW_ROWS, cross_predicted, fitted_forest, skill
from workbench.prepare.features import FROM_THE_PAST, LabelledSample, narrow, readings_of, real_rows
from workbench.prepare.partitions import stratified_folds
from workbench.prepare.selection.filter_methods import correlation, mutual_information
from workbench.prepare.targets import target_classes
from workbench.table.arrays import Floats, Ints, Mask
from workbench.table.column import Column
from workbench.table.table import Table

FOLDS = 3
# A column leaks the target if it alone reaches this balanced accuracy or R².
LEAK_SCORE = 0.97
# A smaller class is too often missing from the other folds to be predicted.
MIN_IN_CLASS = 6
# A forest that never saw a row must be this sure of another class to doubt its label.
DOUBT = 0.85
FOREST_ROWS = 10_000
# So many trees see every row. The others see only those that could still be doubted.
FIRST_TREES = 20
_BATCH_CELLS = 4_000_000


def leaking_features(examples: LabelledSample, seed: int = 0) -> dict[str, float]:
    """Return the features that predict the target almost perfectly alone, with their scores."""
    from scipy.stats import spearmanr

    _require_rows(examples, "a leak")
    shares = np.bincount(examples.answer_bins) / len(examples.table)
    entropy = -float((shares[shares > 0] * np.log(shares[shares > 0])).sum())
    folds, found = stratified_folds(examples.answer_bins, FOLDS, seed), {}
    for feature in progress.track(examples.features):
        # Only an informative column is worth a model. The bar is low, as a rare class fills little
        # of a bin.
        if mutual_information(examples, feature) <= 0.25 * entropy:
            continue
        column = examples.table[feature.name]
        if column.made_from == FROM_THE_PAST:
            continue
        if feature.is_category:
            predicted = _looked_up(column.codes, examples.answers, folds)
        else:
            ranks = matrix_of([feature.reading(column).for_trees()])
            matrix = np.column_stack([ranks, column.missing])
            predicted = cross_predicted("tree", matrix, examples.answers, folds, seed)
        score = skill(predicted, examples.answers, MIN_IN_CLASS)
        if examples.classes is None and not (feature.is_category or column.missing.any()):
            # A tree's steps fall short of a straight line, and of a curve with a long tail.
            by_rank = spearmanr(column.numbers, examples.answers).statistic
            score = max(score, correlation(examples, feature) ** 2, by_rank**2)
        if score >= LEAK_SCORE:
            found[feature.name] = score
    return found


def _require_rows(examples: LabelledSample, what: str) -> None:
    if (count := examples.available) < FEW_ROWS:
        raise WorkbenchError(f"It takes {FEW_ROWS} rows to tell {what} from chance, not {count}.")


def _looked_up(codes: Ints, answers: NDArray[Any], folds: Ints) -> NDArray[Any]:
    """Predict each row by the mean or commonest target that its value has in the other folds."""
    predicted, count = np.empty_like(answers), int(codes.max()) + 1
    for fold in range(FOLDS):
        test = folds == fold
        values, known = codes[~test], answers[~test]
        if answers.dtype.kind == "f":
            sizes = np.bincount(values, minlength=count)
            usual = np.where(sizes, np.bincount(values, known, count) / sizes.clip(1), known.mean())
        else:
            width = int(answers.max()) + 1
            votes = np.bincount(values * width + known, minlength=count * width)
            usual = votes.reshape(count, width).argmax(axis=1)
        predicted[test] = usual[codes[test]]
    return predicted


@dataclass(frozen=True, eq=False)
class DoubtfulLabels:
    """The rows whose label is probably wrong, with the surest first."""

    ids: Ints
    given: list[str]
    suggested: list[str]
    confidence: Floats
    rows_checked: int
    rows_learned_from: int
    # The classes that the features do not tell apart well enough to judge.
    unjudged: list[str]


def doubtful_labels(table: Table, target: Column, seed: int = 0) -> DoubtfulLabels:
    """Find label noise by judging each labelled row with a forest that did not learn from it."""
    table = real_rows(table)
    table = table.without_rows(np.flatnonzero(table[target.name].missing))
    classes = target_classes(table[target.name])
    examples = LabelledSample(table, table[target.name], FOREST_ROWS, seed)
    _require_rows(examples, "a wrong label")
    folds = stratified_folds(classes.of_rows, FOLDS, seed)
    known = table.rows.find(examples.table.rows.ids)
    readings = [each.for_trees() for each in readings_of(narrow(examples.features), table)]
    matrix = matrix_of(readings, known)
    priors = classes.counts / len(table)
    best = np.zeros(len(table), np.int64)
    confidence, own_chance = np.zeros((2, len(table)))
    for fold in range(FOLDS):
        with progress.part(fold / FOLDS, (fold + 1) / FOLDS):
            others = folds[known] != fold
            with progress.part(0, 0.5):
                forest = fitted_forest(matrix[others], classes.of_rows[known[others]], seed)
            rows = np.flatnonzero(folds == fold)
            for batch in np.array_split(rows, len(rows) * matrix.shape[1] // _BATCH_CELLS + 1):
                progress.report()
                own = classes.of_rows[batch, None] == forest.classes_
                own_chance[batch], chances = _votes(forest, matrix_of(readings, batch), own)
                # A class must not win only because it is common.
                evened = chances / priors[forest.classes_]
                chances = np.minimum(chances, evened / evened.sum(axis=1, keepdims=True))
                best[batch] = forest.classes_[chances.argmax(axis=1)]
                confidence[batch] = chances.max(axis=1)
    # Where a class's rows are seldom recognised, one that is not is no evidence of an error.
    is_told_apart = np.bincount(classes.of_rows, own_chance) >= classes.counts / 2
    is_doubted = (best != classes.of_rows) & (confidence >= DOUBT)
    doubted = np.flatnonzero(is_doubted & is_told_apart[classes.of_rows])
    doubted = doubted[np.argsort(-confidence[doubted], kind="stable")]
    given, suggested = (classes.text(n[doubted]).to_pylist() for n in (classes.of_rows, best))
    ids = table.rows.ids[doubted]
    unjudged = classes.text().filter(~is_told_apart).to_pylist()
    return DoubtfulLabels(
        ids, given, suggested, confidence[doubted], len(table), len(known), unjudged
    )


def _votes(forest: Any, matrix: Floats, own: Mask) -> tuple[Floats, Floats]:
    """Return the first trees' probability of each row's own class, and all trees' of each class.

    The later trees skip the rows in which no other class can still reach `DOUBT`.
    """
    matrix, trees = matrix.astype(np.float32), forest.estimators_
    votes = np.zeros(own.shape)
    for tree in trees[:FIRST_TREES]:
        votes += tree.predict_proba(matrix, check_input=False)
    own_chance = (votes * own).sum(axis=1) / FIRST_TREES
    at_best = ((votes * ~own).max(axis=1) + len(trees) - FIRST_TREES) / len(trees)
    rows = np.flatnonzero(at_best >= DOUBT - 1e-9)
    doubtful = matrix[rows]
    for tree in trees[FIRST_TREES:] if len(rows) else ():
        votes[rows] += tree.predict_proba(doubtful, check_input=False)
    return own_chance, votes / len(trees)
