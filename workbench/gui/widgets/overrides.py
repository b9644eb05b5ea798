"""Keeping an error inside an event handler from ending the process."""

import sys
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec

P = ParamSpec("P")


def guarded(handler: Callable[P, None]) -> Callable[P, None]:
    """For overrides that do real work: on Python 3.11, PySide 6.12 crashes when a built-in
    error such as a KeyError leaves one. The error goes to the exception hook instead."""

    @wraps(handler)
    def run(*arguments: P.args, **keywords: P.kwargs) -> None:
        try:
            handler(*arguments, **keywords)
        except Exception as error:
            sys.excepthook(type(error), error, error.__traceback__)

    return run
