import gc
import weakref

import numpy as np
import pyarrow as pa

from workbench.compute.cache import (
    cached_latest,
    cached_per_column,
    cached_per_named_column,
    cached_per_table,
)
from workbench.io.table_builder import build_table


def new_table():
    return build_table({"a": pa.array(["1", "2"]), "b": pa.array(["x", "y"])})


def new_result(*_):
    return np.zeros(1)


def test_a_result_goes_by_cells_meaning_and_arguments_but_not_by_name():
    compute, (a, b) = cached_per_column(new_result), new_table().columns
    first = compute(a, 1)
    assert compute(a.renamed("other"), 1) is first
    for arguments in [(a, 2), (b, 1), (a.with_meaning(role="ignored"), 1)]:
        assert compute(*arguments) is not first
    a.cells.release()
    assert compute(a, 1) is not first


def test_a_result_may_go_by_name_too():
    compute, column = cached_per_named_column(new_result), new_table()["a"]
    assert compute(column.renamed("a")) is compute(column)
    assert compute(column.renamed("other")) is not compute(column)


def test_only_the_latest_tables_keep_their_results():
    compute, tables = cached_per_table(new_result, tables=2), [new_table() for _ in range(3)]
    results = [weakref.ref(compute(table)) for table in tables]
    assert [result() is None for result in results] == [True, False, False]
    assert compute(tables[1]) is results[1]()


def test_an_equal_step_is_not_the_same_step():
    compute, table, step = cached_per_table(new_result), new_table(), ["step"]
    first = compute(step, table)
    assert compute(step, table) is first
    assert compute(["step"], table) is not first


def test_results_go_with_their_table_without_the_collector():
    per_table, per_column = cached_per_table(new_result), cached_per_column(new_result)
    table = new_table()
    gc.disable()
    try:
        results = [weakref.ref(per_table(table)), weakref.ref(per_column(table["a"]))]
        del table
        assert [result() for result in results] == [None, None]
    finally:
        gc.enable()


def test_the_latest_result_is_found_through_any_holder_until_the_key_changes():
    a, b = new_table().columns
    first = cached_latest("name", [a, b], 1, new_result)
    assert cached_latest("name", [new_table()["a"], b], 1, new_result) is first
    assert cached_latest("name", [a], 2, new_result) is not first
    assert cached_latest("name", [a], 1, new_result) is not first
