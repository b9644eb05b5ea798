"""Structurally missing values, which the user declares: with no car, there is no number plate."""

import numpy as np

from workbench.table.arrays import Mask, to_mask
from workbench.table.column import Column
from workbench.table.formulas.evaluation import evaluate
from workbench.table.formulas.formula import Formula
from workbench.table.table import Table


def not_applicable(table: Table, column: Column) -> Mask:
    """Mark the rows in which this column is not expected to have a value."""
    if not column.meaning.not_applicable:
        return np.zeros(len(table), bool)
    return to_mask(evaluate(Formula(column.meaning.not_applicable), table, "condition"))


def imputable_cells(table: Table, column: Column) -> Mask:
    """Mark the missing cells that imputation may fill, which are those where a value applies."""
    return column.missing & ~not_applicable(table, column)
