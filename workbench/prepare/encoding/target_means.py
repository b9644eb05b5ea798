"""Target encoding: each category's mean target, cross-fitted so that no row sees its own."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from typing_extensions import TypedDict

from workbench import progress
from workbench.compute.grouping import renumbered, repeats
from workbench.errors import WorkbenchError
from workbench.prepare.features import feature_columns
from workbench.prepare.targets import has_classes, magnitudes, target_classes
from workbench.table.arrays import Floats, Ints, Mask
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.table.train_test import is_synthetic, split_key
from workbench.wording import quoted

FOLDS, PERIODS = 5, 20
MIN_SMOOTHING, MAX_SMOOTHING = 1.0, 1e4
# If random pairs of rows agree more often than this, equal rows are coincidences, and not copies.
MAX_CHANCE_AGREEMENT = 0.1


class TargetMeans(TypedDict):
    target: str
    # The class that each new column gives the share of. There are none for a numeric target.
    classes: list[str]
    # For each new column: the mean of each level, then of the gaps, then of all rows.
    means: list[list[float]]
    # A digest of the training rows, which get their values out of fold instead.
    only_for_rows: str


@dataclass(frozen=True, eq=False)
class Answers:
    """Each row's target, as an amount in one of the `width` outputs: a class is a 1 in its own."""

    outputs: Ints
    amounts: Floats
    width: int
    classes: list[str]

    @classmethod
    def of(cls, target: Column) -> "Answers":
        """The amount is NaN where the target is unknown. Of two classes, only the second counts."""
        if not has_classes(target):
            amounts = magnitudes(target)[target.codes]
            if np.isnan(amounts).all():
                raise WorkbenchError(f"{quoted(target.name)} has no numbers to learn from.")
            return cls(np.zeros(len(target), np.int64), amounts, 1, [])
        classes = target_classes(target)
        places = classes.of_rows
        if len(classes) == 2:
            return cls(0 * places, np.where(places < 0, np.nan, places), 1, classes.names[1:])
        return cls(places, np.where(places < 0, np.nan, 1.0), len(classes), classes.names)

    def totals(self, places: Ints, size: int, rows: Mask) -> Floats:
        """Total some rows by place: a row of counts, one of squares, and one for each output."""
        known = np.flatnonzero(rows & ~np.isnan(self.amounts))
        places, amounts = places[known], self.amounts[known]
        sums = np.bincount(self.outputs[known] * size + places, amounts, self.width * size)
        counts, squares = (np.bincount(places, each, size) for each in (None, amounts**2))
        return np.vstack([counts, squares, sums.reshape(self.width, size)])

    def digest(self, train: Table, places: Ints) -> str:
        parts = train.rows.ids, places, self.outputs, np.nan_to_num(self.amounts, nan=np.inf)
        return hashlib.sha256(np.stack(parts).astype("<f8").tobytes()).hexdigest()[:16]


def shrunk_means(totals: Floats, smoothing: float | None) -> Floats:
    """Return each output's mean by place, as if each place had `smoothing` more rows at the overall
    mean. The last place, which is for unknown values, gets the overall mean itself."""
    counts, sums = totals[0], totals[2:]
    if not counts.any():
        return np.full(sums.shape, np.nan)
    overall = sums.sum(axis=1, keepdims=True) / counts.sum()
    added = _estimated_smoothing(totals[:, counts > 0]) if smoothing is None else smoothing
    means = overall + (sums - counts * overall) / np.where(counts > 0, counts + added, 1)
    means[:, -1:] = overall
    return np.asarray(means)


def _estimated_smoothing(totals: Floats) -> float:
    """Divide the variance within categories by that between them, as a one-way ANOVA gives them."""
    counts, sums = totals[0], totals[2:]
    rows, categories = counts.sum(), len(counts)
    if not 1 < categories < rows:
        return MAX_SMOOTHING
    within = (totals[1].sum() - (sums**2 / counts).sum()) / (rows - categories)
    spread = (counts * (sums / counts - sums.sum(axis=1, keepdims=True) / rows) ** 2).sum()
    between = (spread - (categories - 1) * within) / (rows - (counts**2).sum() / rows)
    ratio = within / between if between > 0 else MAX_SMOOTHING
    return float(np.clip(ratio, MIN_SMOOTHING, MAX_SMOOTHING))


@dataclass(frozen=True, eq=False)
class CrossFitting:
    """The training rows in folds. Each learns from all the others, or only from the earlier."""

    folds: Ints
    is_ordered: bool

    @classmethod
    def of(cls, train: Table, target: Column, encoded: Sequence[Column]) -> "CrossFitting":
        key = split_key(train)
        numbers = key.of_rows(train) if key else _records(train, target, encoded)
        if is_synthetic(train).any() or np.isnan(numbers).any():
            raise WorkbenchError(
                "Some training rows were copied or made up from others, and would pass on their "
                "targets. Put target encoding before the step that added them."
            )
        if key and key.kind == "time_order":
            return cls(_periods(numbers), is_ordered=True)
        units = renumbered(numbers.astype(np.int64))
        return cls(np.random.RandomState(0).permutation(units.max() + 1)[units] % FOLDS, False)

    def means(self, answers: Answers, places: Ints, size: int, smoothing: float | None) -> Floats:
        """Return `shrunk_means` for each fold, side by side. With no rows to go by they are NaN."""
        folds = range(self.folds.max() + 1)
        own = np.array([answers.totals(places, size, self.folds == n) for n in folds])
        seen = (own[:n] if self.is_ordered else np.delete(own, n, 0) for n in progress.track(folds))
        return np.hstack([shrunk_means(each.sum(axis=0), smoothing) for each in seen])


def _records(train: Table, target: Column, encoded: Sequence[Column]) -> Ints:
    """Number the rows so that copies, which agree in every feature, have one number."""
    numbers, features = np.arange(len(train)), feature_columns(train, target)
    widest = max(encoded, key=lambda column: len(column.counts))
    alike = repeats([c for c in features if c.id != widest.id], numbers).counts
    pairs = len(train) * (len(train) - 1)
    if len(features) > 1 and 0 < (alike * (alike - 1)).sum() <= MAX_CHANCE_AGREEMENT * pairs:
        return repeats(features, numbers).originals(len(numbers))
    return numbers


def _periods(times: Floats | Ints) -> Ints:
    """Cut the times into periods that keep equal times together. The first ones double in length,
    so that only the rows of the very first moment have no past."""
    ordered = np.sort(times)
    even = np.arange(1, PERIODS) * len(times) // PERIODS
    ends = ordered[np.append(2 ** np.arange(int(even[0]).bit_length()) - 1, even)]
    return np.searchsorted(np.unique(ends), times)
