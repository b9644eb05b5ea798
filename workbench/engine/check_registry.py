"""Every check."""

from collections.abc import Sequence
from functools import cache

from workbench.engine.check import DECLARED_CHECKS, PACES, Check
from workbench.engine.discovery import import_subjects


@cache
def all_checks() -> Sequence[Check]:
    import_subjects()
    return sorted(DECLARED_CHECKS, key=lambda check: (PACES.index(check.pace), check.id))
