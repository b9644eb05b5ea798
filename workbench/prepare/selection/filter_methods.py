"""Filter methods of feature selection, which score features without a model."""

from collections.abc import Sequence

import numpy as np
from typing_extensions import TypedDict

from workbench import progress
from workbench.compute.matrices import varying
from workbench.prepare.features import Feature, LabelledSample, number_matrix
from workbench.table.arrays import Floats, Ints
from workbench.table.column import Column


def correlation(examples: LabelledSample, feature: Feature) -> float:
    """Return a feature's association with the target, from 0 to 1.

    It is Pearson's r between numbers, the correlation ratio between numbers and categories, and
    Cramér's V between categories. With two categories all three agree.
    """
    column = examples.table[feature.name]
    if (signed := signed_correlation(examples, feature)) is not None:
        return abs(signed)
    if feature.is_category and examples.classes is not None:
        counts = contingency_table(examples, feature)
        freedom = min(counts.shape) - 1
        return float(np.sqrt(_chi_squared(counts) / counts.sum() / freedom)) if freedom else 0.0
    if feature.is_category:
        return _correlation_ratio(feature.bins(column), examples.answers)
    values = feature.values(column)
    known = ~np.isnan(values)
    return _correlation_ratio(examples.answers[known], values[known])


def signed_correlation(examples: LabelledSample, feature: Feature) -> float | None:
    """Return Pearson's r, with the second of two classes as 1. It is None where categories, or
    more classes, leave no direction."""
    if feature.is_category or (examples.classes is not None and len(examples.classes) > 2):
        return None
    values = feature.values(examples.table[feature.name])
    return float(correlations(np.column_stack([values, examples.answers]))[0, 1])


def variance(feature: Feature, column: Column) -> float:
    values = feature.values(column)
    known = values[~np.isnan(values)]
    return float(known.var()) if len(known) else 0.0


def chi_squared(examples: LabelledSample, feature: Feature) -> float:
    return _chi_squared(contingency_table(examples, feature))


def mutual_information(examples: LabelledSample, feature: Feature) -> float:
    """Return the mutual information between a feature and the target, in nats."""
    from sklearn.metrics import mutual_info_score

    counts = contingency_table(examples, feature)
    return round(float(mutual_info_score(None, None, contingency=counts)), 14)


def contingency_table(examples: LabelledSample, feature: Feature) -> Ints:
    """Cross-tabulate the feature's bins and the target's, without the empty ones."""
    bins, answers = feature.bins(examples.table[feature.name]), examples.answer_bins
    width = answers.max() + 1
    counts = np.bincount(bins * width + answers, minlength=(bins.max() + 1) * width)
    counts = counts.reshape(-1, width)
    return counts[counts.any(axis=1)][:, counts.any(axis=0)]


def correlations(matrix: Floats) -> Floats:
    """Return Pearson's r for each pair of columns, over the rows that have both; 0 if undefined."""
    # `DataFrame.corr` takes twice as long on 100,000 rows by 40, and counts noise as variation.
    known = (~np.isnan(matrix)).astype(np.float64)
    centred = np.nan_to_num(matrix - np.nansum(matrix, axis=0) / known.sum(axis=0).clip(min=1))
    centred *= varying(matrix)
    products = centred.T @ centred
    progress.report()
    if known.all():
        squares = np.broadcast_to(products.diagonal()[:, None], products.shape)
    else:
        pairs, sums = (known.T @ known).clip(min=1), centred.T @ known
        products = products - sums * sums.T / pairs
        squares = (np.square(centred).T @ known - np.square(sums) / pairs).clip(min=0)
    scale = np.sqrt(squares * squares.T)
    return np.asarray(np.divide(products, scale, np.zeros_like(scale), where=scale > 0).clip(-1, 1))


class Twin(TypedDict):
    """The feature that stays in the place of a redundant one."""

    like: str
    correlation: float


def redundant(names: Sequence[str], matrix: Floats, merit: Floats, limit: float) -> dict[str, Twin]:
    """Go from the best column down, and name each that is too like one already kept."""
    kept: list[int] = []
    found = {}
    for number in np.argsort(-merit.round(12), kind="stable").tolist():
        likeness = np.abs(matrix[number, kept])
        if kept and likeness.max() >= limit - 1e-12:
            twin = kept[int(likeness.argmax())]
            pearson = round(float(matrix[number, twin]), 6)
            found[names[number]] = Twin(like=names[twin], correlation=pearson)
        else:
            kept.append(number)
    return found


def alike_groups(matrix: Floats, limit: float) -> list[list[int]]:
    """Cluster columns so that every pair correlates at `limit` or more, largest group first."""
    from scipy.cluster.hierarchy import fcluster, linkage

    distances = 1 - matrix[np.triu_indices(len(matrix), 1)]
    numbers = fcluster(linkage(distances, "complete"), 1 - limit, "distance")
    groups = (np.flatnonzero(numbers == number).tolist() for number in np.unique(numbers))
    return sorted((g for g in groups if len(g) > 1), key=lambda group: (-len(group), group[0]))


def column_correlations(columns: Sequence[Column]) -> Floats:
    return correlations(number_matrix(columns))


def _chi_squared(counts: Ints) -> float:
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    return float((np.square(counts - expected) / expected).sum())


def _correlation_ratio(groups: Ints, values: Floats) -> float:
    if not len(values) or values.min() == values.max():
        return 0.0
    centred = values - values.mean()
    between = np.square(np.bincount(groups, centred)) / np.bincount(groups).clip(min=1)
    return float(np.sqrt(between.sum() / np.square(centred).sum()))
