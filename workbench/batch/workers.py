"""Running tasks on Dask: in this process's threads, or on a cluster that the user names.

Tasks hand rows to one another as files, and a task that runs twice writes the same file. So a lost
worker loses nothing, and no worker holds more than the parts that it is working on.
"""

import gc
import os
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar

from workbench.compute.threads import thread_pool
from workbench.errors import WorkbenchError
from workbench.registry import loaded_extensions
from workbench.table.memory import release_memory
from workbench.version import VERSION

T = TypeVar("T")
# A watcher is told the stage's title, how many of its tasks are done, and how many there are.
Watcher = Callable[[str, int, int], object]

WAIT_SECONDS = 30
MAX_THREADS = 8


class Workers:
    def __init__(self, watcher: Watcher | None, pool: Any = None, client: Any = None) -> None:
        self._watcher, self._pool, self._client = watcher, pool, client

    def run(self, title: str, tasks: Sequence[Callable[[], T]]) -> list[T]:
        """Run the tasks, and return their results in order."""
        counts = iter(range(len(tasks) + 1))

        def count(*_: object) -> None:
            if self._watcher and tasks:
                self._watcher(title, next(counts), len(tasks))

        count()
        return (self._on_cluster if self._client else self._in_threads)(tasks, count)

    def require_access(self, paths: Sequence[Path], packages: set[str]) -> None:
        """Refuse a cluster whose workers lack one of these files, or of these extensions."""
        wanted = paths, packages & loaded_extensions(), VERSION
        for fault in self._client.run(_fault, *wanted).values() if self._client else ():
            if fault:
                raise WorkbenchError(fault)

    def _in_threads(self, tasks: Sequence[Callable[[], T]], count: Callable[..., None]) -> list[T]:
        from dask.threaded import get

        graph = {f"task-{number}": (task,) for number, task in enumerate(tasks)}
        callbacks = [(None, None, None, count, None)]
        return list(get(graph, list(graph), pool=self._pool, callbacks=callbacks))

    def _on_cluster(self, tasks: Sequence[Callable[[], T]], count: Callable[..., None]) -> list[T]:
        from distributed import KilledWorker, as_completed

        futures = [self._client.submit(_run_and_release, task, pure=False) for task in tasks]
        try:
            finished = as_completed(futures, loop=self._client.loop)
            for _ in futures:
                self._await(finished)
                next(finished).result()
                count()
            return [future.result() for future in futures]
        except KilledWorker as error:
            raise WorkbenchError(
                "Several workers died on one part, most likely for want of memory. "
                "Give them more, or choose smaller parts."
            ) from error
        except CancelledError as error:
            raise WorkbenchError("The scheduler was lost, or cancelled the work.") from error
        finally:
            self._client.cancel(futures)

    def _await(self, finished: Any) -> None:
        """Wait for a result. Dask would wait for ever on workers paused for lack of memory."""
        deadline, was_stuck = time.monotonic() + WAIT_SECONDS, False
        while not finished.has_ready():
            time.sleep(0.005)
            if time.monotonic() < deadline:
                continue
            workers = self._client.scheduler_info(n_workers=-1)["workers"].values()
            is_stuck = all(worker["status"] == "paused" for worker in workers)
            if is_stuck and was_stuck:
                raise WorkbenchError(
                    "No worker is left that has the memory to go on. "
                    "Give them more, or choose smaller parts."
                )
            deadline, was_stuck = time.monotonic() + WAIT_SECONDS, is_stuck


def require_dask() -> None:
    if not (find_spec("dask") and find_spec("distributed")):
        raise WorkbenchError(
            'A batch needs Dask. Install it with pip install "dask[distributed]" or, '
            'if Workbench came by pipx, with pipx inject workbench "dask[distributed]".'
        )


@contextmanager
def workers_at(scheduler: str | None, watcher: Watcher | None) -> Iterator[Workers]:
    if scheduler is None:
        with thread_pool(min(os.cpu_count() or 1, MAX_THREADS)) as pool:
            yield Workers(watcher, pool)
        return
    from distributed import Client

    try:
        client = Client(scheduler, timeout=WAIT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise WorkbenchError(f"Cannot reach a Dask scheduler at {scheduler}: {error}") from error
    try:
        try:
            client.wait_for_workers(1, timeout=WAIT_SECONDS)
        except TimeoutError as error:
            raise WorkbenchError(f"The scheduler at {scheduler} has no workers.") from error
        yield Workers(watcher, client=client)
    finally:
        client.close()


def _fault(paths: Sequence[Path], packages: set[str], version: str) -> str:
    if version != VERSION:
        return f"A worker has Workbench {VERSION}, and this is {version}. They must be the same."
    if absent := packages - loaded_extensions():
        return f"A worker lacks the package {min(absent)}, or cannot load it. All must have it."
    unseen = next((path for path in paths if not path.exists()), None)
    return f"A worker cannot see {unseen}. All must share the files and the folder." * bool(unseen)


def _run_and_release(task: Callable[[], T]) -> T:
    """Run a task and release its memory, since Dask counts Arrow's pool against the worker."""
    try:
        return task()
    finally:
        gc.collect(1)
        release_memory()
