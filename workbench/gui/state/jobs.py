"""The one place where slow work leaves the GUI thread."""

import logging
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from workbench import progress
from workbench.errors import CancelledError, WorkbenchError
from workbench.gui.state.import_lock import serialise_imports

T = TypeVar("T")

# Everything that changes a project goes through this lane, one job at a time and in order.
ACTIONS = "actions"
SHEET, PREVIEW = "sheet", "preview"
# The user is waiting for these lanes. Threads that run Python slow each other, so other lanes pause
# while an urgent job starts, and again while its result is painted.
URGENT_LANES = (ACTIONS, SHEET, PREVIEW)
PRIORITY_SECONDS = 0.2
PAINTING_SECONDS = 0.01

_log = logging.getLogger(__name__)


@dataclass(eq=False)
class Job:
    lane: str
    title: str
    done: Callable[[Any], object] | None
    failed: Callable[[str], object] | None
    stopped: Callable[[], object] | None
    started: float = field(default_factory=time.monotonic)
    share_done: float | None = None
    cancelled: bool = False
    # Nobody wants its result any more.
    stale: bool = False
    can_cancel: bool = True
    is_trivial: bool = False

    def watch(self, share_done: float | None) -> None:
        if self.cancelled and self.can_cancel:
            raise CancelledError
        self.share_done = self.share_done if share_done is None else share_done


def error_message(error: BaseException) -> str:
    """Word an error for the user. An unexpected one is also logged, with its traceback."""
    if isinstance(error, WorkbenchError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There is not enough memory for that. Nothing was changed."
    _log.error("Unexpected error", exc_info=error)
    return f"Something went wrong inside Workbench, and your work is safe: {error!r}"


class JobRunner(QObject):
    """It runs jobs in lanes, each with one thread. Calls and callbacks are on the GUI thread."""

    changed = Signal()
    # This carries the error message of a job that has no `failed` callback of its own.
    failed = Signal(object)
    _posted = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        serialise_imports()
        self.jobs: list[Job] = []
        self._lanes: dict[str, ThreadPoolExecutor] = {}
        self._paused_until = 0.0
        self._callbacks: deque[Callable[[], object]] = deque()
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def run(
        self,
        lane: str,
        title: str,
        work: Callable[[], T],
        done: Callable[[T], object] | None = None,
        failed: Callable[[str], object] | None = None,
        stopped: Callable[[], object] | None = None,
        can_cancel: bool = True,
        is_trivial: bool = False,
    ) -> Job:
        """Start a job. Except among actions, it supersedes the earlier jobs of its lane. Trivial
        work is done on this thread, so that its result arrives before the next paint."""
        if lane != ACTIONS:
            self.abandon(lane)
        job = Job(lane, title, done, failed, stopped, can_cancel=can_cancel, is_trivial=is_trivial)
        self.jobs.append(job)
        if lane in URGENT_LANES and not is_trivial:
            self.pause_background(PRIORITY_SECONDS)
        if is_trivial:
            self._work(job, work)
        else:
            self._thread_of(lane).submit(self._work, job, work)
        self.changed.emit()
        return job

    def pause_background(self, seconds: float = PAINTING_SECONDS) -> None:
        """For so long, jobs that are not urgent pause wherever they report their progress."""
        self._paused_until = time.monotonic() + seconds

    def post(self, callback: Callable[[], object]) -> None:
        """Run a callback on the GUI thread. Any thread may call this."""
        self._callbacks.append(callback)
        self._posted.emit()

    def is_busy(self, lane: str) -> bool:
        return any(job.lane == lane and not job.stale for job in self.jobs)

    def wait_for(self, lane: str) -> None:
        """Block until the lane's work is done. Its callbacks still wait for the event loop."""
        if lane in self._lanes:
            self._lanes[lane].submit(_ignore).result()

    def abandon(self, lane: str) -> None:
        """Cancel a lane's jobs, and drop whatever they return."""
        for job in self.jobs:
            if job.lane == lane:
                job.cancelled = job.stale = True

    def detach(self) -> None:
        """Drop every result. Actions that were asked for still run; all else is cancelled."""
        for job in self.jobs:
            job.stale = True
            job.cancelled |= job.lane != ACTIONS

    def shut_down(self) -> None:
        """Wait for the threads to end."""
        self.detach()
        for lane in self._lanes.values():
            lane.shutdown()
        self._lanes.clear()

    def _thread_of(self, lane: str) -> ThreadPoolExecutor:
        if lane not in self._lanes:
            self._lanes[lane] = ThreadPoolExecutor(1, f"workbench-{lane}")
        return self._lanes[lane]

    @property
    def _is_paused(self) -> bool:
        return time.monotonic() < self._paused_until

    def _work(self, job: Job, work: Callable[[], object]) -> None:
        def wait_while_paused() -> None:
            while job.lane not in URGENT_LANES and not job.cancelled and self._is_paused:
                time.sleep(0.002)

        def watch(share_done: float | None) -> None:
            wait_while_paused()
            job.watch(share_done)

        try:
            with progress.watched_by(watch):
                progress.report()
                outcome = partial(job.done or _ignore, work())
        except CancelledError:
            outcome = partial(job.stopped or _ignore)
        except Exception as error:
            outcome = partial(job.failed or self.failed.emit, error_message(error))
        wait_while_paused()
        self.post(partial(self._finish, job, outcome))

    def _finish(self, job: Job, outcome: Callable[[], object]) -> None:
        self.jobs.remove(job)
        if not job.stale:
            outcome()
        is_last = job.lane in URGENT_LANES and not any(map(self.is_busy, URGENT_LANES))
        if is_last and (self._is_paused or not job.is_trivial):
            self.pause_background()
        self.changed.emit()

    def _call(self) -> None:
        # A callback that the first one posts runs at once too, so both are painted together.
        for _ in range(2):
            if self._callbacks:
                self._callbacks.popleft()()


def _ignore(*_: object) -> None:
    pass
