"""Model-based imputation, which fills gaps with predictions from other columns."""

import numpy as np

from workbench.cleaning.missing.imputation.estimators import (
    ImputationModel,
    ModelKind,
    fit_estimator,
    predict,
)
from workbench.cleaning.missing.imputation.predictors import fit_predictors
from workbench.cleaning.missing.imputation.simple import is_amount, no_values, spellings, with_fills
from workbench.compute.categories import categories_of
from workbench.compute.matrices import distinct_amounts
from workbench.engine.computed_columns import fit_for_cells, with_numbers
from workbench.errors import WorkbenchError
from workbench.table.arrays import Ints
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.wording import quoted

MAX_CLASSES = 100


def fit_model(
    kind: ModelKind, table: Table, column: Column, others: list[Column], neighbours: int, seed: int
) -> ImputationModel:
    """Fit a model that predicts `column` from `others`: a regressor, or else a classifier."""
    values = None
    if is_amount(column):
        answers = distinct_amounts(column)[column.codes]
    else:
        classes = categories_of(column)
        if len(classes) > MAX_CLASSES:
            raise WorkbenchError(
                f"{quoted(column.name)} has {len(classes):,} different values, and a model "
                f"can choose among at most {MAX_CLASSES}."
            )
        places = classes.of_rows
        answers, values = np.where(places < 0, np.nan, places), spellings(column, classes.names)
    if np.isnan(answers).all():
        raise no_values(column)
    if not (predictors := fit_predictors(others)):
        raise WorkbenchError(f"No other column can help to predict {quoted(column.name)}.")
    model = fit_estimator(kind, table, predictors, answers, values is not None, neighbours, seed)
    if values is not None:
        return {"values": values, **model}
    is_never_negative = column.meaning.attribute == "ratio" and not (answers < 0).any()
    return {"at_least": 0.0, **model} if is_never_negative else model


def with_predictions(table: Table, column: Column, rows: Ints, model: ImputationModel) -> Column:
    answers = predict(model, table, rows)
    if model["is_class"]:
        return with_fills(column, rows, model["values"], answers.astype(np.int64))
    answers = fit_for_cells(answers.clip(model.get("at_least", -np.inf)))
    return with_numbers(column, rows[np.isfinite(answers)], answers[np.isfinite(answers)])
