"""Discretisation: where to cut numbers into bins. A value on a cut belongs to the bin below it."""

import numpy as np

from workbench.compute.categories import categories_of
from workbench.compute.distribution import Distribution, bin_of, equal_frequency
from workbench.compute.rounding import denoised
from workbench.compute.sampling import at_most
from workbench.errors import WorkbenchError
from workbench.prepare.targets import has_classes
from workbench.table.arrays import Floats
from workbench.table.column import Column
from workbench.wording import quoted

MAX_CLASSES = 100
# Longer columns are represented by this many evenly ranked values, or sampled rows.
MAX_CLUSTERED = 10_000
MAX_TREE_ROWS = 100_000
MAX_MERGED = 500
# A dip is a valley if it is this deep, as a share of the highest peak.
SHALLOWEST_VALLEY = 0.02
_GRID = 512


def equal_width(numbers: Distribution, bins: int) -> Floats:
    return numbers.minimum + (numbers.maximum - numbers.minimum) / bins * np.arange(1.0, bins)


def quantile(numbers: Distribution, bins: int) -> Floats:
    return numbers.grouped.quantiles(np.arange(1, bins) / bins)


def valleys(numbers: Distribution, bins: int) -> Floats:
    """Cut at the deepest dips of a kernel density estimate. There may be fewer than asked for."""
    from scipy.ndimage import gaussian_filter1d
    from scipy.signal import find_peaks

    # A few far values would leave the rest in one cell of the grid.
    low, high = numbers.at_share(0.002), numbers.at_share(0.998)
    if low == high:
        return np.empty(0)
    shares = (numbers.values - low) / (high - low)
    counts = np.histogram(shares, _GRID, (0, 1), weights=numbers.counts)[0].astype(float)
    lower, upper = numbers.quartiles()
    spread = min(numbers.deviation, (upper - lower) / 1.34 or numbers.deviation)
    # The bandwidth is Silverman's, but wide enough to bridge the steps between whole numbers.
    width = max(0.9 * spread * numbers.size**-0.2, 0.7 * np.median(np.diff(numbers.values)))
    cells = np.clip(width / (high - low) * _GRID, 2, _GRID / 4)
    density = gaussian_filter1d(counts, cells, mode="constant")
    dips, found = find_peaks(-density, prominence=SHALLOWEST_VALLEY * density.max())
    deepest = dips[np.argsort(-found["prominences"], kind="stable")[: bins - 1]]
    return np.asarray(low + (deepest + 0.5) / _GRID * (high - low))


def clustering(numbers: Distribution, bins: int) -> Floats:
    """Cut halfway between the centres that k-means finds from evenly spaced starts."""
    from sklearn.cluster import KMeans

    if len(numbers.values) > MAX_CLUSTERED:
        ranks = np.linspace(0, numbers.size - 1, MAX_CLUSTERED)
        numbers = Distribution.of_numbers(numbers.grouped.at_ranks(ranks))
    span = numbers.maximum - numbers.minimum
    shares, index = np.unique((numbers.values - numbers.minimum) / span, return_inverse=True)
    bins = min(bins, len(shares))
    means = KMeans(bins, init=((np.arange(bins) + 0.5) / bins)[:, None], n_init=1)
    means.fit(shares[:, None], sample_weight=np.bincount(index, numbers.counts))
    centres = np.sort(means.cluster_centers_[:, 0]).round(12)
    return np.asarray(numbers.minimum + (centres[1:] + centres[:-1]) / 2 * span)


def tree(column: Column, target: Column, bins: int) -> Floats:
    """Cut where a decision tree splits to predict the target, by entropy or by squared error."""
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    numbers, answers = _labelled(column, target)
    rows = at_most(np.arange(len(numbers)), MAX_TREE_ROWS)
    # Ranks survive scikit-learn's single precision, and give the same splits.
    values, ranks = np.unique(numbers[rows], return_inverse=True)
    limits = {"max_leaf_nodes": bins, "min_samples_leaf": max(1, len(rows) // 100)}
    if _is_measured(target):
        model = DecisionTreeRegressor(random_state=0, **limits)
        answers = answers / (np.abs(answers).max() or 1)
    else:
        model = DecisionTreeClassifier(criterion="entropy", random_state=0, **limits)
    grown = model.fit(ranks[:, None], answers[rows]).tree_
    below = grown.threshold[grown.children_left >= 0].astype(np.int64)
    return np.asarray(values[below] / 2 + values[below + 1] / 2)


def chi_merge(column: Column, target: Column, bins: int) -> Floats:
    """Merge the neighbours whose classes differ least, by chi-squared, until `bins` are left."""
    numbers, answers = _labelled(column, target)
    if _is_measured(target):
        classes = bin_of(answers, quantile(Distribution.of_numbers(answers), 4))
    else:
        classes = answers.astype(np.int64)
    spread = Distribution.of_numbers(numbers)
    tops = spread.values[:-1]
    if len(tops) >= MAX_MERGED:
        tops = np.intersect1d(equal_frequency(spread, MAX_MERGED), tops)
    width = int(classes.max()) + 1
    cells = np.bincount(bin_of(numbers, tops) * width + classes, minlength=(len(tops) + 1) * width)
    counts = cells.reshape(-1, width).astype(float)
    while len(counts) > bins:
        first = int(_chi_squared(counts[:-1], counts[1:]).round(9).argmin())
        counts[first] += counts[first + 1]
        counts, tops = np.delete(counts, first + 1, axis=0), np.delete(tops, first)
    return tops / 2 + spread.values[np.searchsorted(spread.values, tops) + 1] / 2


def _chi_squared(left: Floats, right: Floats) -> Floats:
    pairs = np.stack([left, right])
    sizes = pairs.sum(axis=2, keepdims=True)
    expected = sizes * pairs.sum(axis=0) / sizes.sum(axis=0)
    return np.asarray(((pairs - expected) ** 2 / np.where(expected, expected, 1)).sum(axis=(0, 2)))


def _is_measured(target: Column) -> bool:
    return target.meaning.is_quantity and not has_classes(target)


def _labelled(column: Column, target: Column) -> tuple[Floats, Floats]:
    """Return the numbers of the rows that have a target value, and those values or classes."""
    if _is_measured(target):
        answers = target.numbers
    elif len(classes := categories_of(target)) > MAX_CLASSES:
        raise WorkbenchError(f"{quoted(target.name)} has too many different values to be classes.")
    else:
        places = classes.of_rows
        answers = np.where(places < 0, np.nan, places)
    numbers = denoised(column.distinct_numbers, column.counts)[column.codes]
    usable = np.isfinite(numbers) & np.isfinite(answers)
    if not usable.any():
        raise WorkbenchError(f"No row has both {quoted(column.name)} and {quoted(target.name)}.")
    return numbers[usable], answers[usable]
