"""Every check. A new module in this folder is picked up without being listed."""

import importlib
import pkgutil
from collections.abc import Sequence
from functools import cache
from typing import get_args

import workbench.checks
from workbench.checks.check import DECLARED_CHECKS, Check, Pace


@cache
def all_checks() -> Sequence[Check]:
    for module in pkgutil.iter_modules(workbench.checks.__path__, "workbench.checks."):
        importlib.import_module(module.name)
    return sorted(DECLARED_CHECKS, key=lambda check: (get_args(Pace).index(check.pace), check.id))
