"""Keeping an error inside an event handler from ending the process."""

import sys
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec

P = ParamSpec("P")


def guarded(handler: Callable[P, None]) -> Callable[P, None]:
    """Send a handler's errors to the exception hook. On Python 3.11, PySide 6.12 crashes when a
    built-in error such as a KeyError escapes from an overridden Qt method."""

    @wraps(handler)
    def run(*arguments: P.args, **keywords: P.kwargs) -> None:
        try:
            handler(*arguments, **keywords)
        except Exception as error:
            sys.excepthook(type(error), error, error.__traceback__)

    return run
