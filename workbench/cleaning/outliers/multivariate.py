"""Multivariate outlier scores by Mahalanobis distance, isolation forest or k-means."""

from collections.abc import Sequence
from typing import Any, Literal, Required

import numpy as np
from typing_extensions import TypedDict

from workbench import progress
from workbench.compute.rounding import noise_in
from workbench.compute.sampling import at_most
from workbench.table.arrays import Floats
from workbench.table.column import Column

CombinedRule = Literal["mahalanobis", "isolation_forest", "clusters"]

MAX_COLUMNS = 50
# An isolation forest is stored as this many rows at most, from which it is grown again.
MAX_KEPT_ROWS = 2_000
MAX_CLUSTERED_ROWS = 20_000
# A cluster with less than this share of the rows is a knot of outliers, and no centre.
SMALLEST_CLUSTER = 0.02
# The share of a normal curve that lies within three deviations.
_THREE_DEVIATIONS = 0.9973002039367398
_BATCH_ROWS = 50_000


class OutlierModel(TypedDict, total=False):
    """How to standardise each column, and what one rule needs in those units."""

    mean: Required[list[float]]
    deviation: Required[list[float]]
    # Mahalanobis distance.
    inverse_correlation: list[list[float]]
    # Isolation forest.
    columns: list[list[float]]
    seed: int
    # Cluster distance.
    centres: list[list[float]]
    usual_distance: float


def points_of(columns: Sequence[Column]) -> Floats:
    return np.column_stack([column.numbers for column in columns])


def usual_threshold(rule: CombinedRule, columns: int) -> float:
    if rule == "mahalanobis":
        from scipy.special import chdtri

        return round(float(np.sqrt(chdtri(columns, 1 - _THREE_DEVIATIONS))), 2)
    return 0.6 if rule == "isolation_forest" else 3.0


def fit_model(rule: CombinedRule, points: Floats, clusters: int, seed: int) -> OutlierModel | None:
    """Fit a model as plain JSON. Return None unless three rows are complete and some differ."""
    points = points[np.isfinite(points).all(axis=1)]
    if len(points) < 3:
        return None
    varies = points.max(axis=0) > points.min(axis=0) + noise_in(points[0])
    if not varies.any():
        return None
    size = np.abs(points).max(axis=0).clip(min=1e-300)
    mean, deviation = (points / size).mean(axis=0) * size, (points / size).std(axis=0) * size
    deviation = np.where(varies & (deviation > 0), deviation, 1)
    model: OutlierModel = {"mean": mean.tolist(), "deviation": deviation.tolist()}
    scores = _standardised(points, model) * varies
    if rule == "mahalanobis":
        # EmpiricalCovariance does no more than this, and takes a second to import.
        inverse = np.linalg.pinv(scores.T @ scores / len(scores), rcond=1e-12, hermitian=True)
        return {**model, "inverse_correlation": inverse.tolist()}
    most = MAX_KEPT_ROWS if rule == "isolation_forest" else MAX_CLUSTERED_ROWS
    sample = scores[at_most(np.arange(len(scores)), most, seed)]
    if rule == "isolation_forest":
        return {**model, "columns": sample.T.round(6).tolist(), "seed": seed}
    centres, usual_distance = _clusters(sample, clusters, seed)
    return {**model, "centres": centres, "usual_distance": usual_distance}


def outlier_scores(model: OutlierModel, points: Floats) -> Floats:
    """Score each row, higher for more unusual ones. A row with a gap gets NaN."""
    complete = np.flatnonzero(np.isfinite(points).all(axis=1))
    result = np.full(len(points), np.nan)
    forest = _forest(model) if "columns" in model else None
    for start in progress.track(range(0, len(complete), _BATCH_ROWS)):
        rows = complete[start : start + _BATCH_ROWS]
        scores = _standardised(points[rows], model)
        if forest is not None:
            result[rows] = -forest.score_samples(scores)
        elif "centres" in model:
            result[rows] = _to_nearest(scores, model["centres"]) / model["usual_distance"]
        else:
            squares = (scores @ np.array(model["inverse_correlation"]) * scores).sum(axis=1)
            result[rows] = np.sqrt(squares.clip(min=0))
    return result


def _standardised(points: Floats, model: OutlierModel) -> Floats:
    with np.errstate(over="ignore"):
        return np.asarray(((points - model["mean"]) / model["deviation"]).clip(-1e30, 1e30))


def _forest(model: OutlierModel) -> Any:
    from sklearn.ensemble import IsolationForest

    return IsolationForest(random_state=model["seed"]).fit(np.array(model["columns"]).T)


def _clusters(sample: Floats, clusters: int, seed: int) -> tuple[list[list[float]], float]:
    from sklearn.cluster import KMeans

    distinct, counts = np.unique(sample.round(6), axis=0, return_counts=True)
    means = KMeans(min(clusters, len(distinct)), n_init=3, random_state=seed)
    sizes = np.bincount(means.fit_predict(distinct, sample_weight=counts), counts)
    is_centre = sizes >= min(max(2, SMALLEST_CLUSTER * len(sample)), sizes.max())
    # The last digits depend on how the work was shared among threads.
    centres = means.cluster_centers_[: len(sizes)][is_centre].round(6).tolist()
    distances = _to_nearest(sample, centres)
    usual = np.sqrt(np.mean(distances[distances <= np.quantile(distances, 0.9)] ** 2))
    return centres, float(usual) if usual > 1e-5 else 1.0


def _to_nearest(scores: Floats, centres: list[list[float]]) -> Floats:
    from scipy.spatial.distance import cdist

    return np.asarray(cdist(scores, centres).min(axis=1))
