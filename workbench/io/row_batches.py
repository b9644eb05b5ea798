"""Working through a table's rows a batch at a time, on all cores and in order."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import pyarrow as pa

from workbench import progress
from workbench.table.table import Table

T = TypeVar("T")

CELLS_PER_BATCH = 500_000
# Arrow's text arrays end at 2 GB, and long cells should not cost more memory than short ones.
BYTES_PER_BATCH = 64_000_000


def in_batches(
    table: Table, work: Callable[[slice], T], cells: int = CELLS_PER_BATCH
) -> Iterator[T]:
    """Only a few results are held at a time."""
    row_bytes = sum(c.cells.values.nbytes / max(1, len(c.cells.values)) for c in table.columns)
    size = min(cells // max(1, len(table.columns)), BYTES_PER_BATCH // (row_bytes + 1))
    size = max(1, int(size))
    under_way: deque[Future[T]] = deque()
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        for start in progress.track(range(0, len(table), size)):
            under_way.append(pool.submit(work, slice(start, start + size)))
            if len(under_way) > pa.cpu_count():
                yield under_way.popleft().result()
        yield from (future.result() for future in under_way)
