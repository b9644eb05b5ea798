"""Changing the test rows changes nothing learned, and no training or synthetic row.

Every example of the contract suite runs on the suite's own rows as the training part, among test
rows of any number, place and content. What a column means (number, date, decimal mark) is read
from the whole file before any split, so it is the same throughout.
"""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests.engine.test_step_contract import COLUMNS, EXAMPLES
from tests.support import contents, table_of
from workbench.engine.step import parse_step
from workbench.errors import WorkbenchError
from workbench.history.states import run_step
from workbench.prepare.scaling.scale import Scale
from workbench.table.table import Rows
from workbench.table.train_test import training, with_parts

TRAIN = table_of(**COLUMNS)
OWN = dict(zip(TRAIN.names, contents(TRAIN)[2], strict=True))
STRANGERS = {
    "number": ["", "-40", "0", "13.5", "21", "99999", "huge"],
    "date": ["", "1999-12-31", "2031-03-02", "2077-01-05", "soon"],
    "text": ["", "Aachen", "Zurich", "a b, c; d e", "7"],
}


def is_outside_the_claim(step):
    """A split makes the parts, so there are none to keep apart before it. Removing duplicates
    must look across the parts, since a record in both is itself a leak; it passes on no value."""
    return step.splits or step.id == "remove_duplicates"


CLAIMED = [e for e in EXAMPLES if not is_outside_the_claim(parse_step(e))]
cell_choices = [st.sampled_from(OWN[c.name] + STRANGERS[c.meaning.type]) for c in TRAIN.columns]
# Each is a place among the training rows, and the row's cells.
test_rows = st.lists(
    st.tuples(st.integers(0, len(TRAIN)), st.tuples(*cell_choices)), min_size=1, max_size=12
)


@cache
def among(tests):
    rows = [(n + 0.5, n + 1, cells) for n, cells in enumerate(zip(*OWN.values(), strict=True))]
    rows += [(place, 100 + n, cells) for n, (place, cells) in enumerate(tests)]
    _, ids, cells = zip(*sorted(rows), strict=True)
    table = table_of(**dict(zip(OWN, zip(*cells, strict=True), strict=True)))
    columns = (replace(c, meaning=TRAIN[c.name].meaning) for c in table.columns)
    table = replace(table.with_columns(columns), rows=Rows(np.array(ids)))
    return with_parts(table, np.array(ids) >= 100)


def outcome(step, tests):
    """None if the step is refused, which passes nothing on."""
    try:
        learned, table = run_step(step, 1, among(tuple(tests)))
    except WorkbenchError as error:
        assert error.__cause__ is None, "a crash in disguise"  # noqa: PT017
        return None
    return learned, contents(training(table))


def assert_no_leak(step):
    alone = outcome(step, [])

    @settings(max_examples=8, phases=[Phase.generate], report_multiple_bugs=False)
    @given(test_rows)
    def holds(tests):
        assert outcome(step, tests) in (alone, None)

    holds()


@pytest.mark.parametrize("example", CLAIMED, ids=lambda example: example["step"])
def test_test_rows_change_nothing_learned_and_no_training_row(example):
    step = parse_step(example)
    if outcome(step, []) is None:
        with pytest.raises(WorkbenchError, match=r"split|for testing"):
            run_step(step, 1, among(()))
    assert_no_leak(step)


def test_a_step_that_peeks_is_caught():
    class Peeking(Scale):
        def apply(self, table, learned):
            return super().apply(table, self.fit(table))

    with pytest.raises(AssertionError):
        assert_no_leak(Peeking(columns=("size",)))
