"""The scorer, which turns a detector's evidence into the probability of an error.

It is boosted trees, kept as plain data in `resources/scorer/` and written by `python -m fitting`.
A short first pass looks at each candidate alone. The second also sees how dirty the first found the
rest of the column, because one odd value among ten typos is likelier a typo than it is by itself.
"""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from workbench.compute.cache import cached_latest
from workbench.compute.chunking import batches
from workbench.engine.finding import Confidence
from workbench.shipped import resource
from workbench.table.arrays import Floats, Ints, Mask
from workbench.table.column import Column

LIKELY, TEMPERED, PROBABLE, POSSIBLE = 0.9, 0.75, 0.5, 0.25
# From here up to possible, candidates are handed on unshown, for the user's decisions to raise.
FAINT = 0.02
# The first pass's word stands for candidates below this, which are nearly all of them.
NEGLIGIBLE = 0.005
# Unknown evidence is lower than any that is known.
UNKNOWN = -1e30
# So many pairs of a candidate and a tree stay in the processor's cache.
_WALKS_AT_ONCE = 40_000

Matrix: TypeAlias = NDArray[np.float32]
# A tree is a leaf's log odds, or [evidence's index, threshold, lower tree, higher tree].
Tree: TypeAlias = float | list[Any]


@dataclass(frozen=True, eq=False)
class Candidates:
    """What a detector proposes in one column: either distinct values, or cells by position."""

    column: Column
    # Each entry has a number per candidate, or one for them all. NaN means unknown.
    evidence: Mapping[str, ArrayLike]
    values: Ints | None = None
    positions: Ints | None = None
    # Where the claim is about a row's cells together, an error in these columns bears it out too.
    others: Sequence[Column] = ()

    def __len__(self) -> int:
        return len(self.cells)

    @property
    def cells(self) -> Ints:
        """How many cells each candidate stands for."""
        if self.values is not None:
            return self.column.counts[self.values]
        assert self.positions is not None
        return np.ones(len(self.positions), np.int64)

    def matrix(self, names: Sequence[str]) -> Matrix:
        found = np.empty((len(names), len(self)), np.float32)
        with np.errstate(over="ignore"):
            for line, name in zip(found, names, strict=True):
                line[:] = self.evidence[name]
        # Unlike `maximum`, `fmax` replaces NaN.
        np.fmax(found, UNKNOWN, out=found)
        return np.minimum(found, -UNKNOWN, out=found).T


def probabilities(detector: str, candidates: Candidates) -> Floats:
    """Return the probability that the user would call each candidate an error."""
    return _scorer(detector).probabilities(candidates) if len(candidates) else np.zeros(0)


def remembered_probabilities(detector: str, candidates: Candidates, case: object = None) -> Floats:
    """Return `probabilities`, which are kept for each column and `case`. A change to another column
    seldom alters the evidence, and scoring it is the slow part."""
    evidence = candidates.matrix(_scorer(detector).evidence).T
    digest = hashlib.sha256(evidence.data).digest()
    score = partial(probabilities, detector, candidates)
    return cached_latest((detector, case), [candidates.column], digest, score)


def corroborated(probability: Floats, witness: ArrayLike, at_least: float = PROBABLE) -> Floats:
    """Raise to likely what is probable, where a plain test that the scorer lacks agrees."""
    return np.maximum(probability, LIKELY * np.logical_and(probability >= at_least, witness))


def suspected(probability: Floats, witness: Mask) -> Floats:
    """Show all that a strong test rules out, and as likely where the scorer has any doubt too."""
    return corroborated(probability, witness, POSSIBLE).clip(min=POSSIBLE * witness)


def tempered(probability: Floats, may_be_meant: ArrayLike) -> Floats:
    """Keep below likely what sound tables often have. Errors in other columns can still lift it."""
    return np.where(may_be_meant, probability.clip(max=TEMPERED), probability)


def by_confidence(probability: Floats) -> dict[Confidence, Mask]:
    """Mark what is likely and what is possible. The rest is not worth showing."""
    likely = probability >= LIKELY
    return {"likely": likely, "possible": ~likely & (probability >= POSSIBLE)}


def with_the_faint(probability: Floats) -> list[tuple[Confidence, Mask]]:
    """Also mark what is faint. Its findings are called possible, and the scanner hides them."""
    faint = (probability >= FAINT) & (probability < POSSIBLE)
    return [*by_confidence(probability).items(), ("possible", faint)]


class Forest:
    """Trees whose leaves add up to log odds, laid out so that all are walked at once."""

    def __init__(self, trees: Sequence[Tree]) -> None:
        nodes = list(trees)
        splits, depths = [], [0] * len(trees)
        for place, node in enumerate(nodes):
            if isinstance(node, list):
                splits.append((node[0], node[1], len(nodes), 0.0))
                nodes += node[2:]
                depths += [depths[place] + 1] * 2
            else:
                splits.append((0, np.inf, place, node))
        feature, threshold, child, self._leaf = map(np.array, zip(*splits, strict=True))
        self._feature, self._child = feature.astype(np.int32), child.astype(np.int32)
        self._threshold = threshold.astype(np.float32)
        self._roots, self._depth = np.arange(len(trees), dtype=np.int32), max(depths)

    def probabilities(self, matrix: Matrix) -> Floats:
        odds = np.zeros(len(matrix))
        for batch in batches(len(matrix), _WALKS_AT_ONCE // len(self._roots)):
            some = np.ascontiguousarray(matrix[batch])
            starts = np.arange(0, some.size, some.shape[1], dtype=np.int32)[:, None]
            node = np.broadcast_to(self._roots, (len(some), len(self._roots)))
            for _ in range(self._depth):
                value = some.take(starts + self._feature.take(node))
                node = self._child.take(node) + (value > self._threshold.take(node))
            odds[batch] = self._leaf.take(node).sum(axis=1)
        return np.asarray(1 / (1 + np.exp(-odds)))


class Scorer:
    def __init__(self, evidence: list[str], first: list[Tree], second: list[Tree]) -> None:
        self.evidence, self._first, self.second = evidence, Forest(first), Forest(second)

    def probabilities(self, candidates: Candidates) -> Floats:
        matrix = candidates.matrix(self.evidence)
        found = self._first.probabilities(matrix)
        if (open := found >= NEGLIGIBLE).any():
            context = dirtiness(found, candidates.cells / len(candidates.column))
            found[open] = self.second.probabilities(np.hstack([matrix[open], context[open]]))
        return found


def dirtiness(first: Floats, share_of_rows: Floats) -> Matrix:
    """Return each candidate's first probability, and what the others' say of the column."""
    others, rows, clear = first.sum() - first, first * share_of_rows, first >= LIKELY
    runner_up, top = np.sort(np.append(first, [0]))[-2:]
    columns = (
        first,
        others,
        others / max(1, len(first) - 1),
        rows.sum() - rows,
        clear.sum() - clear,
        np.where(first == top, runner_up, top),
    )
    return np.column_stack(columns).astype(np.float32)


@cache
def _scorer(detector: str) -> Scorer:
    return Scorer(**json.loads(resource(f"scorer/{detector}.json").read_bytes()))
