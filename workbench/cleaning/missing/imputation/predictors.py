"""The predictors of an imputation model: choosing, standardising and encoding them."""

from collections.abc import Sequence
from typing import Required

import numpy as np
from typing_extensions import TypedDict

from workbench import progress
from workbench.compute.categories import categories_of, distinct_places
from workbench.compute.distribution import Distribution
from workbench.compute.matrices import (
    MAX_LEVELS,
    EncodedColumn,
    distinct_amounts,
    has_amounts,
    numbers_at,
    one_hot,
)
from workbench.table.arrays import Floats, Ints, Mask
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.table.train_test import model_columns

MAX_PREDICTORS = 100


class Predictor(TypedDict, total=False):
    """A column of amounts has a mean and a deviation, and any other has levels."""

    name: Required[str]
    mean: float
    deviation: float
    levels: list[str]


def usual_predictors(table: Table, predicted: Column) -> list[Column]:
    """Choose the feature columns, except for names and free text. The target is never one."""
    features = (c for c in model_columns(table) if c.meaning.role == "feature")
    usable = [
        column
        for column in features
        if column.name != predicted.name
        and (has_amounts(column) or len(column.counts) <= 2 * MAX_LEVELS)
    ]
    return usable[:MAX_PREDICTORS]


def fit_predictors(columns: Sequence[Column]) -> list[Predictor]:
    """Learn each column's mean and deviation, or its levels. Constant columns are left out."""
    predictors: list[Predictor] = []
    for column in progress.track(columns):
        if not has_amounts(column):
            if levels := categories_of(column).commonest(MAX_LEVELS).names:
                predictors.append({"name": column.name, "levels": levels})
            continue
        if column.meaning.type == "date":
            amounts = Distribution.of_counts(distinct_amounts(column), column.counts)
        else:
            amounts = Distribution.of(column)
        if amounts.size and amounts.deviation:
            mean, deviation = amounts.mean, amounts.deviation
            predictors.append({"name": column.name, "mean": mean, "deviation": deviation})
    return predictors


def encoded_predictors(table: Table, predictors: Sequence[Predictor], positions: Ints) -> Floats:
    """Encode each predictor as z-scores (0 for a gap), or as level indices (-1 for none)."""
    return numbers_at([_encoded(table[each["name"]], each) for each in predictors], positions)


def design_matrix(read: Floats, predictors: Sequence[Predictor]) -> Floats:
    """Make the design matrix, in which each level becomes a one-hot column."""
    return one_hot(read, [len(each.get("levels", ())) for each in predictors])


def level_columns(predictors: Sequence[Predictor]) -> Mask:
    """Mark the columns of the design matrix that stand for levels."""
    widths = [len(p.get("levels", "1")) for p in predictors]
    return np.repeat(["levels" in p for p in predictors], widths)


def _encoded(column: Column, predictor: Predictor) -> EncodedColumn:
    if levels := predictor.get("levels"):
        return EncodedColumn(
            distinct_places(column, levels).astype(float), column.codes, len(levels)
        )
    with np.errstate(over="ignore"):
        scores = (distinct_amounts(column) - predictor["mean"]) / predictor["deviation"]
    return EncodedColumn(np.nan_to_num(scores).clip(-1e9, 1e9), column.codes)
