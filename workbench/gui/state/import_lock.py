"""Letting only one thread at a time load modules.

Python locks each module by itself. When two threads then wait for each other, it hands one of
them a half-made module. PySide's import hook makes that likely: it inspects every module, which in
pydantic and others imports further ones.
"""

import importlib
import sys
import threading
from functools import cache
from typing import Any

_loading = threading.RLock()


@cache
def serialise_imports() -> None:
    """Call before starting threads. A module that is already loaded never waits for another."""
    # `import`, `import_module` and compiled code all load through this function. Public hooks run
    # only once the module's own lock is held, which is too late.
    machinery: Any = importlib.import_module("importlib._bootstrap")
    find_and_load = machinery._find_and_load

    def in_turn(name: str, *arguments: Any, **options: Any) -> Any:
        if name in sys.modules:
            return find_and_load(name, *arguments, **options)
        with _loading:
            return find_and_load(name, *arguments, **options)

    machinery._find_and_load = in_turn
