import gc
import threading
import weakref
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pytest

from workbench import progress
from workbench.compute import threads
from workbench.compute.threads import map_columns, map_row_batches, parallel_map, run_cancellably
from workbench.errors import CancelledError
from workbench.io.table_builder import build_table


@pytest.mark.parametrize("threads", [1, 2])
def test_results_come_in_the_order_of_the_calls(threads):
    assert list(parallel_map(pow, [(2, n) for n in range(5)], threads)) == [1, 2, 4, 8, 16]


@pytest.mark.parametrize("is_cancelled", [False, True])
@pytest.mark.parametrize(
    "run",
    [
        lambda work: list(parallel_map(work, [(), ()], 2)),
        lambda work: list(map_row_batches(build_table({"n": pa.array([1, 2])}), work, cells=1)),
        lambda work: map_columns(work, 10**6, range(3)),
        run_cancellably,
    ],
)
def test_work_and_its_arrays_are_freed_without_the_collector(monkeypatch, run, is_cancelled):
    monkeypatch.setattr(pa, "cpu_count", lambda: 2)
    made = []

    def work(*_):
        array = np.zeros(9)
        made.append(weakref.ref(array))
        if is_cancelled:
            raise CancelledError
        return array

    made.append(weakref.ref(work))
    gc.disable()
    try:
        with suppress(CancelledError):
            run(work)
        del work
        assert len(made) > 1
        assert {each() is None for each in made} == {True}
    finally:
        gc.enable()


def test_maps_within_maps_keep_their_order_and_share_the_cores(monkeypatch):
    monkeypatch.setattr(pa, "cpu_count", lambda: 3)
    before, counts = threading.active_count(), []

    def cell(row, column):
        counts.append(len(threads._helping))
        return np.full(50_000, row * 10 + column).max()

    rows = map_columns(lambda row: map_columns(cell, 10**6, [row] * 6, range(6)), 10**6, range(5))
    assert rows == [[row * 10 + column for column in range(6)] for row in range(5)]
    # Two callers may each take the last free place at once.
    assert 1 <= max(counts) <= 5
    assert threading.active_count() <= before
    assert not threads._helping


def test_a_map_raises_the_failure_of_its_earliest_call_and_begins_no_more(monkeypatch):
    monkeypatch.setattr(pa, "cpu_count", lambda: 2)
    second_failed, begun = threading.Event(), []

    def fail(number):
        begun.append(number)
        if number == 0:
            second_failed.wait(30)
        second_failed.set()
        raise ValueError(f"call {number}")

    with pytest.raises(ValueError, match="call 0"):
        map_columns(fail, 10**6, range(50))
    assert sorted(begun) == [0, 1]


def test_only_a_few_calls_are_started_ahead_of_the_result_that_is_read():
    started = []
    results = parallel_map(started.append, [(n,) for n in range(50)], 2, ahead=2)
    next(results)
    results.close()
    assert 1 <= len(started) <= 3


def test_batches_cover_the_rows_in_order():
    table = build_table({"n": pa.array(range(10))})
    batches = map_row_batches(table, lambda rows: table.rows.ids[rows].tolist(), cells=4)
    assert list(batches) == [[1, 2, 3, 4], [5, 6, 7, 8], [9, 10]]


def test_waiting_for_a_call_can_be_cancelled():
    def cancel(_):
        raise CancelledError

    release = threading.Event()
    try:
        with progress.watched_by(cancel), pytest.raises(CancelledError):
            run_cancellably(release.wait, timeout=30)
    finally:
        release.set()
