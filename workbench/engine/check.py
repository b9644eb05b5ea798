"""What every check is, and the decorators that declare one."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal, get_args

from workbench.compute.cache import cached_per_table
from workbench.engine.finding import Finding, Kind
from workbench.table.column import Column
from workbench.table.table import Table

# Quick checks run first, so that their findings show while the slow ones are at work.
Pace = Literal["quick", "slow", "slowest"]
PACES: tuple[Pace, ...] = get_args(Pace)
Run = Callable[[Table], Iterable[Finding]]
RunOnColumn = Callable[[Table, Column], Iterable[Finding]]

DECLARED_CHECKS: list[Check] = []


@dataclass(frozen=True, eq=False)
class Check:
    """`run` is handed each of `parts` and nothing else, so its findings can be cached by them."""

    id: str
    kinds: tuple[Kind, ...]
    parts: Callable[[Table], Iterable[Table]]
    run: Run
    pace: Pace = "quick"


def table_check(*kinds: Kind, pace: Pace = "quick") -> Callable[[Run], Run]:
    """Declare a check that reads the whole table. Its id is the function's name."""

    def declare(run: Run) -> Run:
        DECLARED_CHECKS.append(Check(run.__name__, kinds, lambda table: [table], run, pace))
        return run

    return declare


def column_check(*kinds: Kind, pace: Pace = "quick") -> Callable[[RunOnColumn], RunOnColumn]:
    """Declare a check that reads one column at a time. The table it gets holds only that one."""

    def declare(run: RunOnColumn) -> RunOnColumn:
        def run_on_part(part: Table) -> Iterable[Finding]:
            return run(part, part.columns[0])

        DECLARED_CHECKS.append(Check(run.__name__, kinds, _each_column, run_on_part, pace))
        return run

    return declare


@cached_per_table
def _each_column(table: Table) -> list[Table]:
    return [table.with_columns([column]) for column in table.columns]
