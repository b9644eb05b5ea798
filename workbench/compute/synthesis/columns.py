"""Finding the formula of a new column from what some of its rows should say."""

from collections.abc import Mapping

import numpy as np

from workbench.compute.synthesis.search import Examples
from workbench.errors import WorkbenchError
from workbench.table.row_ids import row_label
from workbench.table.table import Table
from workbench.table.train_test import data_columns

MAX_COLUMNS = 20


def formula_from_examples(table: Table, examples: Mapping[int, str]) -> str:
    """Return the simplest formula that gives each row, by id, its text."""
    if not examples or not all(isinstance(row, int | np.integer) for row in examples):
        raise WorkbenchError('Give examples as row numbers with their text: {1: "A. Reyes"}.')
    rows, results = list(examples), list(map(str, examples.values()))
    if ((positions := table.rows.find(rows)) < 0).any():
        raise WorkbenchError(f"There is no row {row_label(rows[positions.argmin()])}.")
    if not all(results):
        raise WorkbenchError("An example cannot be empty.")
    table = table.with_columns(data_columns(table)).select(positions)
    if term := Examples(table, results, MAX_COLUMNS).formula_for(list(range(len(rows)))):
        return term.formula
    raise WorkbenchError("No formula was found that fits all the examples. Check their spelling.")
