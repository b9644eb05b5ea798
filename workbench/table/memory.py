"""Handing freed memory back to the system."""

import ctypes
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa

# Shorter work leaves too little behind to be worth giving back.
HEAVY_SECONDS = 0.1

# Only glibc needs to be asked, and only glibc has this function.
_trim_heap = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None


def release_memory() -> None:
    """Return freed memory to the system. Call this after heavy work, on the same thread.

    Arrow and numpy each keep what they have freed, per thread, where the other cannot use it.
    """
    pa.default_memory_pool().release_unused()
    if _trim_heap:
        _trim_heap(0)


@contextmanager
def releasing_memory() -> Iterator[None]:
    """Release memory after the enclosed work, if that was heavy.

    Cancelled work skips this, because the user is then waiting for something else.
    """
    began = time.monotonic()
    yield
    if time.monotonic() - began > HEAVY_SECONDS:
        release_memory()
