"""Feature ranking by filter, wrapper and embedded methods."""

from dataclasses import dataclass, field
from itertools import pairwise
from math import prod
from typing import Literal, get_args

import numpy as np
from typing_extensions import TypedDict

from workbench import progress
from workbench.compute.grouping import Grouping
from workbench.errors import WorkbenchError
from workbench.prepare.baseline_models import (
    FEW_ROWS,
    ModelName,
    cross_predicted,
    fitted_forest,
    fitted_model,
    predictions,
    skill,
)
from workbench.prepare.features import LabelledSample, standardised
from workbench.prepare.partitions import stratified_folds
from workbench.prepare.selection import filter_methods
from workbench.table.arrays import Floats, Ints

Filter = Literal["correlation", "variance", "chi_squared", "mutual_information"]
Wrapper = Literal["forward", "backward", "recursive"]
Embedded = Literal["tree_importance", "lasso"]
Method = Literal[Filter, Wrapper, Embedded]
WRAPPERS: tuple[Wrapper, ...] = get_args(Wrapper)

WRAPPER_FOLDS = 3
MAX_TRIALS = 1000
# Lasso's penalty, as a share of the one that would leave no feature.
LASSO_PENALTY = 0.05


class Round(TypedDict):
    features: int
    score: float


@dataclass(frozen=True)
class Ranking:
    """Features in order, best first. A wrapper gives rounds, and other methods give scores."""

    names: list[str]
    scores: dict[str, float] = field(default_factory=dict)
    rounds: list[Round] = field(default_factory=list)


def rows_for(method: Method) -> int:
    """Return the largest number of rows that a method samples."""
    return 2000 if method in WRAPPERS else 10_000 if method in get_args(Embedded) else 100_000


def ranked(
    examples: LabelledSample, method: Method, model: ModelName, keep: int, seed: int
) -> Ranking:
    """Rank the features by any method but variance, which needs no target."""
    if method == "forward":
        return _Search(examples, model, seed).forward(keep)
    if method == "backward":
        return _Search(examples, model, seed).backward()
    if method == "recursive":
        return _Search(examples, model, seed).recursive()
    every = range(len(examples.features))
    if method == "tree_importance":
        forest = fitted_forest(examples.matrix(every), examples.answers, seed)
        scores = examples.per_feature(every, forest.feature_importances_).tolist()
    elif method == "lasso":
        scores = examples.per_feature(every, _lasso_weights(examples, seed)).tolist()
    else:
        score = getattr(filter_methods, method)
        scores = [score(examples, feature) for feature in progress.track(examples.features)]
    return by_score({f.name: score for f, score in zip(examples.features, scores, strict=True)})


def by_score(scores: dict[str, float]) -> Ranking:
    # The last digits are the arithmetic's noise, and must not break a tie.
    scores = {name: float(f"{score:.10g}") for name, score in scores.items()}
    names = sorted(scores, key=lambda name: -scores[name])
    return Ranking(names, {name: scores[name] for name in names})


def _lasso_weights(examples: LabelledSample, seed: int) -> Floats:
    """Return the sizes of Lasso's weights or, for classes, of an L1 logistic regression's."""
    from sklearn.linear_model import Lasso, LogisticRegression

    matrix = standardised(examples.matrix(range(len(examples.features))))
    if examples.classes is None:
        outcomes = [standardised(examples.answers)]
    else:
        count = len(examples.classes)
        outcomes = [1.0 * (examples.answers == n) for n in range(count == 2, count)]
    weights = np.zeros(matrix.shape[1])
    for outcome in progress.track(outcomes):
        penalty = LASSO_PENALTY * np.abs(matrix.T @ (outcome - outcome.mean())).max()
        if penalty < 1e-9:
            continue
        if examples.classes is None:
            model = Lasso(penalty / len(matrix), max_iter=10_000)
        else:
            model = LogisticRegression(
                C=1 / penalty, l1_ratio=1, solver="liblinear", random_state=seed, max_iter=1000
            )
        weights += np.abs(model.fit(matrix, outcome).coef_).ravel()
    return weights


def _folds(examples: LabelledSample, seed: int) -> Ints | None:
    """Of a few rows, each is left out in turn. A truth table, such as XOR, gets no folds: it lists
    every case, so none is left to generalise to."""
    table = examples.table
    if len(table) >= FEW_ROWS:
        return stratified_folds(examples.answer_bins, WRAPPER_FOLDS, seed)
    columns = [table[feature.name] for feature in examples.features]
    sizes = [len(column.counts) for column in columns]
    is_complete = max(sizes) < len(table) and len(Grouping.by(columns, len(table))) == prod(sizes)
    return None if is_complete else np.arange(len(table))


class _Search:
    """A wrapper search, which tries sets of features on a model with the same folds for each.

    scikit-learn's selectors would part the one-hot columns of a feature, and cannot be cancelled.
    """

    def __init__(self, examples: LabelledSample, model: ModelName, seed: int) -> None:
        self._examples, self._model, self._seed = examples, model, seed
        self._folds = _folds(examples, seed)
        self._names = [feature.name for feature in examples.features]
        self._every = list(range(len(self._names)))
        self._trials = self._planned = 0

    def forward(self, keep: int) -> Ranking:
        chosen: list[int] = []
        left, rounds = list(self._every), []
        keep = min(keep, len(left))
        self._plan(sum(len(left) - taken for taken in range(keep)))
        while len(chosen) < keep:
            scores = [self._score([*chosen, number]) for number in left]
            chosen.append(left.pop(int(np.argmax(scores))))
            rounds.append(Round(features=len(chosen), score=max(scores)))
        return self._ranking(chosen + left, rounds)

    def backward(self) -> Ranking:
        left: list[int] = list(self._every)
        self._plan(len(left) * (len(left) + 1) // 2)
        gone: list[int] = []
        rounds = [Round(features=len(left), score=self._score(left))]
        while len(left) > 1:
            scores = [self._score([n for n in left if n != number]) for number in left]
            gone.insert(0, left.pop(int(np.argmax(scores))))
            rounds.append(Round(features=len(left), score=max(scores)))
        return self._ranking(left + gone, rounds)

    def recursive(self) -> Ranking:
        """Eliminate the weakest feature each round, or a fifth of them while there are many."""
        sizes = [len(self._every)]
        while (size := sizes[-1]) > 1:
            sizes.append(size - (size // 5 if size > 30 else 1))
        self._plan(len(sizes))
        order = list(self._every)
        rounds = [Round(features=len(order), score=self._score(order))]
        for size, fewer in pairwise(sizes):
            left = sorted(order[:size])
            order[:size] = [left[n] for n in np.argsort(-self._weights(left), kind="stable")]
            rounds.append(Round(features=fewer, score=self._score(order[:fewer])))
        return self._ranking(order, rounds)

    def _weights(self, chosen: list[int]) -> Floats:
        """Return the model's weight for each feature. k-NN has none, so a tree's stand in."""
        examples = self._examples
        name: ModelName = "linear" if self._model == "linear" else "tree"
        model = fitted_model(name, examples.matrix(chosen), examples.answers, self._seed)
        if hasattr(model, "coef_"):
            return examples.per_feature(chosen, np.square(np.atleast_2d(model.coef_)).sum(axis=0))
        if hasattr(model, "feature_importances_"):
            return examples.per_feature(chosen, model.feature_importances_)
        return np.zeros(len(chosen))

    def _plan(self, trials: int) -> None:
        if trials > MAX_TRIALS:
            raise WorkbenchError(
                f"That would try {trials:,} sets of features, and the limit is {MAX_TRIALS:,}. "
                "Use recursive elimination, or narrow the features with a filter first."
            )
        self._planned = trials

    def _score(self, chosen: list[int]) -> float:
        progress.report(self._trials / self._planned)
        self._trials += 1
        examples = self._examples
        matrix = examples.matrix(sorted(chosen))
        answers, seed = examples.answers, self._seed
        if self._folds is None:
            predicted = predictions(fitted_model(self._model, matrix, answers, seed), matrix)
        else:
            predicted = cross_predicted(self._model, matrix, answers, self._folds, seed)
        return round(skill(predicted, answers), 10)

    def _ranking(self, order: list[int], rounds: list[Round]) -> Ranking:
        return Ranking([self._names[number] for number in order], rounds=rounds)
