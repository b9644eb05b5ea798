"""The cleaning steps keep to the partitioning that they state, and to a split."""

import numpy as np
import pytest

from tests.engine.examples_cleaning import CLEANING
from tests.engine.test_step_contract import COLUMNS
from tests.support import contents, project_of
from workbench.engine.partitioning import (
    RowWise,
)
from workbench.engine.step import parse_step
from workbench.history.states import run_step
from workbench.table.train_test import training

STEPS = [parse_step(example) for example in CLEANING]
REFUSED_AFTER_A_SPLIT = ("aggregate", "pivot", "transpose", "append")


def rows_of(table):
    names, ids, columns = contents(table)
    return [
        (id, dict(zip(names, row, strict=True))) for id, *row in zip(ids, *columns, strict=True)
    ]


@pytest.mark.parametrize(
    "step",
    [s for s in STEPS if s.scope() == "any" and isinstance(s.partitioning(), RowWise)],
    ids=lambda s: s.id,
)
def test_row_by_row_steps_give_the_same_in_pieces(step):
    table = project_of(**COLUMNS).table
    learned, whole = run_step(step, 1, table)
    pieces = (table.select(rows) for rows in np.array_split(np.arange(len(table)), 3))
    in_pieces = [row for piece in pieces for row in rows_of(run_step(step, 1, piece, learned)[1])]
    assert in_pieces == rows_of(whole)


@pytest.mark.parametrize(
    "step",
    [s for s in STEPS if s.id not in REFUSED_AFTER_A_SPLIT and getattr(s, "keep", "") != "both"],
    ids=lambda s: s.id,
)
def test_test_rows_change_no_training_row(step):
    outcomes = []
    for last in ("r9|Rome|7|2031-01-01|Ohio", "x|Lima;Oslo|1,234.5|2029-11-30 08:00|ger"):
        added = zip(COLUMNS.items(), last.split("|"), strict=True)
        project = project_of(**{n: f"{c}|{cell}" for (n, c), cell in added}, part="a|" * 9 + "b")
        project.apply({"step": "split", "method": "by_value", "column": "part", "test_value": "b"})
        outcomes.append((project.apply(step).learned, rows_of(training(project.table))))
    assert outcomes[0] == outcomes[1]
