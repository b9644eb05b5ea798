"""What every check is, and the decorators that declare one."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Literal, get_args

from workbench.compute.cache import cached_per_table
from workbench.engine.finding import KINDS, Finding, Kind
from workbench.errors import WorkbenchError
from workbench.registry import Registry, package_of
from workbench.table.column import Column
from workbench.table.table import Table

# Quick checks run first, so that their findings show while the slow ones are at work.
Pace = Literal["quick", "slow", "slowest"]
PACES: tuple[Pace, ...] = get_args(Pace)
Run = Callable[[Table], Iterable[Finding]]
RunOnColumn = Callable[[Table, Column], Iterable[Finding]]

# Checks are registered by the names of their functions.
CHECKS: Registry[Check] = Registry("check", "workbench.cleaning")


@dataclass(frozen=True, eq=False)
class Check:
    """A detector. `run` sees one of `parts` at a time, so its findings are cached per part."""

    id: str
    kinds: tuple[Kind, ...]
    parts: Callable[[Table], Iterable[Table]]
    run: Run
    pace: Pace = "quick"
    # The package that declares it, which is empty for our own.
    package: str = ""


def all_checks() -> list[Check]:
    return sorted(CHECKS.values(), key=lambda check: (PACES.index(check.pace), check.id))


def table_check(*kinds: Kind, pace: Pace = "quick") -> Callable[[Run], Run]:
    """Declare a check that reads the whole table. Its id is the function's name."""

    def declare(run: Run) -> Run:
        _register(run, Check(run.__name__, kinds, lambda table: [table], run, pace))
        return run

    return declare


def column_check(*kinds: Kind, pace: Pace = "quick") -> Callable[[RunOnColumn], RunOnColumn]:
    """Declare a check that reads one column at a time. The table it gets holds only that one."""

    def declare(run: RunOnColumn) -> RunOnColumn:
        def run_on_part(part: Table) -> Iterable[Finding]:
            return run(part, part.columns[0])

        _register(run, Check(run.__name__, kinds, _each_column, run_on_part, pace))
        return run

    return declare


def _register(function: Run | RunOnColumn, check: Check) -> None:
    """Another package's check gets an id like `package.name`, so that a stored verdict on it is
    never taken for one on a check of that name from elsewhere."""
    if not check.kinds or not set(check.kinds) <= set(KINDS) or check.pace not in PACES:
        raise WorkbenchError(
            f"The check {check.id} needs kinds out of {', '.join(KINDS)}, "
            f"and a pace out of {', '.join(PACES)}."
        )
    module = function.__module__
    if package := package_of(module):
        check = replace(check, id=f"{module.partition('.')[0]}.{check.id}", package=package)
    CHECKS.add(check, module, function.__name__)


@cached_per_table
def _each_column(table: Table) -> list[Table]:
    return [table.with_columns([column]) for column in table.columns]
