"""Doing separate pieces of work on a table side by side."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import Any, TypeVar

import pyarrow as pa

from workbench import progress

T = TypeVar("T")

# On shorter columns, threads spend more time passing the interpreter about than working.
ROWS_WORTH_THREADS = 500


def for_each_column(work: Callable[..., T], rows: int, *arguments: Iterable[Any]) -> list[T]:
    """Like `map`, with progress and on all cores. `rows` is the length of the columns."""
    threads = pa.cpu_count() if rows >= ROWS_WORTH_THREADS else 1
    return list(side_by_side(work, list(zip(*arguments, strict=True)), threads))


def side_by_side(work: Callable[..., T], calls: list[tuple[Any, ...]], threads: int) -> Iterator[T]:
    """The results, in the order of the calls."""

    def run(number: int) -> T:
        with progress.part(number / len(calls), (number + 1) / len(calls)):
            return work(*calls[number])

    if threads == 1:
        yield from map(run, range(len(calls)))
        return
    pool = ThreadPoolExecutor(threads)
    try:
        futures = deque(pool.submit(copy_context().run, run, n) for n in range(len(calls)))
        while futures:
            # A failed future that a frame still held would keep its work's arrays in a cycle.
            yield futures.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
