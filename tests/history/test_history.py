from contextlib import suppress

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.engine.test_step_contract import COLUMNS, EXAMPLES
from tests.support import cells, contents, project_of, replay_ledger, table_of
from workbench.errors import WorkbenchError
from workbench.history.difference import Difference
from workbench.history.ledger import LEDGER_SCHEMA, StepLines
from workbench.history.states import StateCache

actions = st.lists(st.sampled_from([*EXAMPLES, "undo", "undo", "redo"]), max_size=12)


def worked_on(actions):
    project = project_of(**COLUMNS)
    for action in actions:
        with suppress(WorkbenchError):
            getattr(project, action)() if isinstance(action, str) else project.apply(action)
    return project


@given(actions)
def test_undoing_everything_gives_the_source_and_redoing_the_result(actions):
    project = worked_on(actions)
    result, undone = contents(project.table), 0
    while project.undo():
        undone += 1
    assert contents(project.table) == contents(table_of(**COLUMNS))
    for _ in range(undone):
        assert project.redo()
    assert contents(project.table) == result


@given(actions)
def test_source_plus_ledger_is_the_result(actions):
    project = worked_on(actions)
    assert replay_ledger(project.source.table, project.ledger()) == contents(project.table)


@given(actions)
def test_states_dropped_for_memory_are_worked_out_alike(actions):
    project = worked_on(actions)
    states = StateCache(project.source.table, budget=0)
    assert contents(states.after(project.steps)) == contents(project.table)
    for count, (_, difference) in enumerate(project.history.differences(project.history.current)):
        assert contents(states.after(project.steps[:count])) == contents(difference.before)


@given(st.permutations(range(9)), st.integers(1, 9), st.integers(0, 3), st.permutations(range(4)))
def test_the_ledger_accounts_for_reordered_and_added_rows_and_columns(
    order, kept, lacking, columns
):
    whole = table_of(**COLUMNS)
    before = whole.with_columns(whole.columns[1:]).select(np.arange(lacking, 9))
    after = whole.select(np.array(order[:kept]))
    after = after.with_columns(after.columns[n] for n in columns)
    lines = pa.Table.from_batches(StepLines(1, "", Difference(before, after)), LEDGER_SCHEMA)
    assert replay_ledger(before, lines.to_pandas(integer_object_nulls=True)) == contents(after)


def test_an_undone_branch_is_kept():
    project = project_of(city="rome|oslo")
    project.apply({"step": "recase", "columns": "city", "case": "upper"})
    shouted = project.history.current.id
    project.undo()
    project.apply({"step": "recase", "columns": "city", "case": "title"})
    assert not project.redo()
    project.history.jump(shouted)
    assert cells(project, "city") == ["ROME", "OSLO"]


def test_a_preview_of_an_older_table_is_refused():
    project = project_of(city="rome|oslo")
    draft = project.preview({"step": "recase", "columns": "city"})
    project.apply({"step": "delete_rows", "rows": [1]})
    with pytest.raises(WorkbenchError, match="changed since"):
        project.commit(draft)
