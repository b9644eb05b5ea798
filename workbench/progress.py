"""Progress reporting and cooperative cancellation, for code that does not know its caller."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
Watcher = Callable[[float | None], None]

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def report(share_done: float | None = None) -> None:
    """Tell the watcher how far the work is. It may raise `CancelledError` here."""
    if watcher := _watcher.get():
        watcher(share_done)


@contextmanager
def watched_by(watcher: Watcher | None) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


@contextmanager
def part(start: float, end: float) -> Iterator[None]:
    """Map the progress of the enclosed work onto a part of the whole."""
    outer = _watcher.get()

    def inner(share_done: float | None) -> None:
        if outer:
            outer(None if share_done is None else start + share_done * (end - start))

    report(start)
    with watched_by(inner):
        yield


def track(items: Collection[T]) -> Iterator[T]:
    """Yield the items, reporting before each."""
    for done, item in enumerate(items):
        report(done / len(items))
        yield item
