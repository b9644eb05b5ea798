"""Running work on threads, with its progress reported and its cancellation heeded.

A failed future holds its exception, and so every array of the failed work. No frame here keeps one
while that exception is raised, because the cycle would last until the next garbage collection.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import copy_context
from functools import partial
from typing import Any, TypeVar

import pyarrow as pa

from workbench import progress
from workbench.table.table import Table

T = TypeVar("T")
U = TypeVar("U")

# On shorter columns, threads spend more time passing the interpreter about than working.
ROWS_WORTH_THREADS = 5_000
# From here on, checks spend most of their time in numpy and Arrow, where they can overlap.
ROWS_FOR_TWO_CHECKS = 200_000
CELLS_PER_BATCH = 500_000
# Arrow's text arrays end at 2 GB, and long cells should not cost more memory than short ones.
BYTES_PER_BATCH = 64_000_000

# The helpers that all of the maps under way have.
_helping: set[Future[None]] = set()


@contextmanager
def thread_pool(threads: int) -> Iterator[ThreadPoolExecutor]:
    """On leaving, work that has begun is waited for, and the rest is dropped."""
    pool = ThreadPoolExecutor(threads)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def parallel_map(
    work: Callable[..., T], calls: list[tuple[Any, ...]], threads: int, ahead: int | None = None
) -> Iterator[T]:
    """Yield the results in the order of the calls. `ahead` limits how many calls may be started
    beyond the one whose result is next."""

    run = partial(_call, work, calls)
    if threads == 1:
        yield from map(run, range(len(calls)))
        return
    futures: deque[Future[T]] = deque()
    with thread_pool(threads) as pool:
        try:
            for number in range(len(calls)):
                futures.append(pool.submit(copy_context().run, run, number))
                if ahead is not None and len(futures) > ahead:
                    yield futures.popleft().result()
            while futures:
                yield futures.popleft().result()
        finally:
            futures.clear()


def _call(work: Callable[..., T], calls: list[tuple[Any, ...]], number: int) -> T:
    with progress.part(number / len(calls), (number + 1) / len(calls)):
        return work(*calls[number])


def map_columns(work: Callable[..., T], rows: int, *arguments: Iterable[Any]) -> list[T]:
    """Work like `map`, on all cores. `rows` is the length of the columns.

    The caller works too, and takes on helpers only while there are fewer of them than cores. So
    maps within maps do not crowd one another out of the processor's cache.
    """
    calls, cores = list(zip(*arguments, strict=True)), pa.cpu_count()
    if rows < ROWS_WORTH_THREADS or min(cores, len(calls)) <= 1:
        return [_call(work, calls, number) for number in range(len(calls))]
    outcomes: deque[Future[T]] = deque(Future() for _ in calls)
    turns, helpers = iter(range(len(calls))), list[Future[None]]()

    def take_turn(number: int) -> None:
        try:
            outcomes[number].set_result(_call(work, calls, number))
        except BaseException as error:
            outcomes[number].set_exception(error)
            # The calls that have not begun are dropped.
            deque(turns, maxlen=0)

    def help_out() -> None:
        for number in turns:
            take_turn(number)

    try:
        with thread_pool(cores - 1) as pool:
            for number in turns:
                wanted = min(cores, len(calls) - number) - 1
                while len(helpers) < wanted and len(_helping) < cores:
                    helpers.append(helper := pool.submit(copy_context().run, help_out))
                    _helping.add(helper)
                    helper.add_done_callback(_helping.discard)
                take_turn(number)
        return [outcomes.popleft().result() for _ in calls]
    finally:
        outcomes.clear()


def threads_for(table: Table) -> int:
    """Return the number of checks to run at once."""
    return 2 if len(table) >= ROWS_FOR_TWO_CHECKS else 1


def side_by_side(rows: int, one: Callable[[], T], other: Callable[[], U]) -> tuple[T, U]:
    """Make two calls at once. `rows` is the length of the columns that they work on."""
    results: list[Any] = map_columns(lambda call: call(), rows, (one, other))
    return results[0], results[1]


def map_row_batches(
    table: Table, work: Callable[[slice], T], cells: int = CELLS_PER_BATCH
) -> Iterator[T]:
    """Work through the rows in order, on all cores. Only a few results are held at a time."""
    row_bytes = sum(c.cells.values.nbytes / max(1, len(c.cells.values)) for c in table.columns)
    size = min(cells // max(1, len(table.columns)), BYTES_PER_BATCH // (row_bytes + 1))
    size = max(1, int(size))
    batches = [(slice(start, start + size),) for start in range(0, len(table), size)]
    yield from parallel_map(work, batches, pa.cpu_count(), ahead=pa.cpu_count())


def in_background(call: Callable[..., T], *arguments: Any, **keywords: Any) -> Future[T]:
    """Start a call on a thread of its own, where it is left to finish if nobody waits for it."""
    pool = ThreadPoolExecutor(1)
    try:
        return pool.submit(call, *arguments, **keywords)
    finally:
        pool.shutdown(wait=False)


def run_cancellably(call: Callable[..., T], *arguments: Any, **keywords: Any) -> T:
    """Make a library call that cannot be interrupted, and wait in a way that can be cancelled."""
    futures = [in_background(call, *arguments, **keywords)]
    while wait(futures, timeout=0.05).not_done:
        progress.report()
    return futures.pop().result()
