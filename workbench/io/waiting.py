"""Waiting for a library call that cannot be interrupted, in a way that can be cancelled."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, TypeVar

from workbench import progress

T = TypeVar("T")


def started(call: Callable[..., T], *arguments: Any, **keywords: Any) -> Future[T]:
    """On a thread of its own, where it is left to finish if nobody waits for it."""
    thread = ThreadPoolExecutor(1)
    try:
        return thread.submit(call, *arguments, **keywords)
    finally:
        thread.shutdown(wait=False)


def finished(call: Future[T]) -> Future[T]:
    while wait([call], timeout=0.05).not_done:
        progress.report()
    return call
