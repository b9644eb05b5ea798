"""Fitting the scorer's two passes, and validating them on tables that they did not see."""

import json
import zlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import cast

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import HistGradientBoostingClassifier

from fitting.examples import Detector, Examples
from workbench.engine.scorer import (
    NEGLIGIBLE,
    Forest,
    Matrix,
    Scorer,
    Tree,
    by_confidence,
    dirtiness,
)
from workbench.table.arrays import Floats, Mask

FOLDS = 3
FIRST_PASS = {"max_iter": 30, "learning_rate": 0.3, "max_depth": 5, "max_leaf_nodes": 24}
SECOND_PASS = {"max_iter": 200, "learning_rate": 0.07, "max_depth": 7, "max_leaf_nodes": 28}
# Of more examples than this, a pass takes a sample.
MOST_EXAMPLES = 250_000


def fold_of(table: str) -> int:
    return zlib.crc32(table.encode()) % FOLDS


class Fitting:
    """The arrays have an item per candidate. The second pass is fitted on first probabilities from
    folds that left each table out, as they will be for a user's table."""

    def __init__(
        self,
        columns: Sequence[Examples],
        detector: Detector,
    ) -> None:
        self.detector, directions = detector, detector.directions
        self.columns, self.names = columns, list(columns[0].names)
        assert all(list(each.names) == self.names for each in columns)
        assert set(directions) <= set(self.names), set(directions) - set(self.names)
        self.directions = [directions.get(name, 0) for name in self.names]
        sizes = [len(each.wrong) for each in columns]
        self.column = np.repeat(np.arange(len(columns)), sizes)
        self.matrix = np.concatenate([each.matrix for each in columns])
        self.wrong = np.concatenate([each.wrong for each in columns])
        weights = np.array([each.weight for each in columns])
        self.weights = (weights * (detector.most_per_column / np.array(sizes)).clip(max=1))[
            self.column
        ]
        self.fold = np.array([fold_of(each.table) for each in columns])[self.column]

        self.first = np.zeros(len(self.wrong))
        self._first_passes = [self._first_pass(self.fold != fold) for fold in range(FOLDS)]
        for fold, trees in enumerate(self._first_passes):
            own = self.fold == fold
            self.first[own] = Forest(trees).probabilities(self.matrix[own])
        by_column = zip(np.split(self.first, np.cumsum(sizes)[:-1]), columns, strict=True)
        context = np.concatenate([dirtiness(p, each.share_of_rows) for p, each in by_column])
        self.extended = np.hstack([self.matrix, context])
        self.open = self.first >= NEGLIGIBLE

    def write(self, path: Path) -> None:
        passes = {"first": self._first_pass(self.fold >= 0), "second": self._second_pass(self.open)}
        entries = [f'"evidence": {json.dumps(self.names)}']
        for name, trees in passes.items():
            lines = ",\n".join(json.dumps(tree, separators=(",", ":")) for tree in trees)
            entries.append(f'"{name}": [\n{lines}\n]')
        path.write_text("{" + ",\n".join(entries) + "}\n", encoding="utf-8")

    def blind_scorers(self) -> list[Scorer]:
        """Fit a scorer for each fold, without that fold's tables."""
        return [
            Scorer(self.names, first, self._second_pass(self.open & (self.fold != fold)))
            for fold, first in enumerate(self._first_passes)
        ]

    def cross_validated(self, blind: Sequence[Scorer]) -> Floats:
        found = self.first.copy()
        for fold, scorer in enumerate(blind):
            own = self.open & (self.fold == fold)
            found[own] = scorer.second.probabilities(self.extended[own])
        return found

    def report(self, probability: Floats) -> Iterator[str]:
        weights, wrong = self.weights, self.wrong
        yield f"{len(wrong):,} candidates, of which {wrong.sum():,} are wrong"
        untouched = np.array([each.untouched for each in self.columns])[self.column]
        for confidence, claimed in by_confidence(probability).items():
            hits = weights[claimed & wrong].sum()
            alarmed = {self.columns[column].table for column in self.column[claimed & untouched]}
            yield (
                f"{confidence}: precision {hits / max(1, weights[claimed].sum()):.3f}, "
                f"recall {hits / weights[wrong].sum():.3f}, drawn by {len(alarmed)} "
                f"of {len({each.table for each in self.columns})} tables as they are"
            )

    def _first_pass(self, used: Mask) -> list[Tree]:
        return self._boosted(
            self.matrix, used, FIRST_PASS | dict(self.detector.settings), MOST_EXAMPLES // 3
        )

    def _second_pass(self, used: Mask) -> list[Tree]:
        settings = {**SECOND_PASS, **self.detector.settings, **self.detector.second_pass}
        intercept, *trees = self._boosted(self.extended, used, settings, MOST_EXAMPLES)
        return [round(cast(float, intercept) - self.detector.caution, 3), *trees]

    def _boosted(
        self, matrix: Matrix, used: Mask, settings: Mapping[str, float], most: int
    ) -> list[Tree]:
        kept = np.minimum(1, self.weights * most / self.weights[used].sum())
        kept = kept if used.sum() > most else np.ones(len(used))
        rows = used & (np.random.default_rng(0).random(len(used)) < kept)
        # A dirtier column never makes a candidate less suspect.
        directions = self.directions + [1] * (matrix.shape[1] - len(self.directions))
        model = HistGradientBoostingClassifier(
            **{"min_samples_leaf": 40, "l2_regularization": 10, **settings},
            monotonic_cst=directions,
            max_features=0.4,
            early_stopping=False,
            random_state=0,
        )
        some = matrix[rows]
        # scikit-learn would bin by weighted quantiles, which takes longer than the boosting.
        edges = [_edges(values) for values in some[:: len(some) // 50_000 + 1].T]
        bins = np.column_stack([np.searchsorted(*both) for both in zip(edges, some.T, strict=True)])
        model.fit(bins, self.wrong[rows], self.weights[rows] / kept[rows])
        trees = [round(model._baseline_prediction.item(), 3)]
        trees += [_tree(predictor.nodes, 0, edges) for (predictor,) in model._predictors]
        # scikit-learn keeps its trees private, so make sure that they were read rightly.
        errors = Forest(trees).probabilities(some[:999]) - model.predict_proba(bins[:999])[:, 1]
        assert np.abs(errors).mean() < 0.002
        return trees


def _edges(values: Matrix) -> Matrix:
    """Choose the bins' upper ends, among the values and among the distinct ones, for the tails."""
    shares = np.linspace(0, 1, 32)
    return np.unique([np.quantile(v, shares, method="lower") for v in (values, np.unique(values))])


def _tree(nodes: NDArray[np.void], place: int, edges: list[Matrix]) -> Tree:
    node = nodes[place]
    if node["is_leaf"]:
        return round(float(node["value"]), 3)
    feature = int(node["feature_idx"])
    threshold = float(str(edges[feature][int(node["num_threshold"])]))
    return [feature, threshold, *(_tree(nodes, node[side], edges) for side in ("left", "right"))]
