"""The check for uninformative columns: identifiers, constants, near-empty ones and copies."""

from collections.abc import Hashable, Iterator
from dataclasses import replace

import numpy as np

from workbench import progress
from workbench.cleaning.flagging import Problem, example, rows_filled
from workbench.compute.cache import cached_per_column
from workbench.compute.column_kinds import sample_of
from workbench.engine.check import table_check
from workbench.engine.finding import Finding
from workbench.table.arrays import matches
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.transform.columns import DeleteColumns

NEARLY_EMPTY_SHARE = 0.05
NEARLY_CONSTANT = 0.98
MIN_ROWS = 3
MIN_FOR_A_KEY = 20


@table_check("irrelevant")
def irrelevant_columns(table: Table) -> Iterator[Finding]:
    if len(table) < MIN_ROWS or len(table.columns) < 2:
        return
    earlier: dict[Hashable, list[Column]] = {}
    found = []
    for column in progress.track(table.columns):
        if column.meaning.role in ("target", "ignored"):
            continue
        problem = _uninformative(column)
        if problem is None:
            alike = earlier.setdefault(_fingerprint(column), [])
            twin = next((c for c in alike if not len(c.cells.differences(column.cells))), None)
            alike.append(column)
            if twin:
                problem = _problem("Copy of another column", f"It equals {twin.name} in every row.")
            else:
                problem = _identifier(column)
        if problem:
            found.append((problem, column))
    for problem, column in found:
        offer = DeleteColumns(columns=(column.name,)) if len(found) < len(table.columns) else None
        yield from replace(problem, offer=offer).findings(table, column)


@cached_per_column
def _fingerprint(column: Column) -> Hashable:
    """Return a cheap fingerprint that is equal for copies, and seldom otherwise."""
    probes = np.linspace(0, len(column) - 1, 40).astype(np.int64)
    return len(column.counts), column.counts.max(), *column.text_at(probes).to_pylist()


def _problem(title: str, reason: str, shared: bool | str = False) -> Problem:
    return Problem("irrelevant", "possible", title, reason, shared=shared)


@cached_per_column
def _uninformative(column: Column) -> Problem | None:
    filled = rows_filled(column)
    if not filled:
        return _problem("Empty column", "No row has a value here.", shared=True)
    if filled <= NEARLY_EMPTY_SHARE * len(column):
        return _problem(
            "Nearly empty column",
            f"Only {filled:,} of {len(column):,} rows have a value here.",
            "At most one row in twenty has a value here.",
        )
    if (~column.distinct_missing).sum() == 1 and filled * 2 > len(column):
        return _problem(
            "Always the same",
            f"Every value is {example(column, ~column.distinct_missing)}.",
            "The column has one value only, so it tells no rows apart.",
        )
    if (most := column.counts[~column.distinct_missing].max()) >= NEARLY_CONSTANT * len(column):
        return _problem(
            "Nearly always the same",
            f"{most:,} of {len(column):,} rows say {example(column, ~column.distinct_missing)}.",
            "Nearly all rows have one value, so the column tells few of them apart.",
        )
    return None


def _identifier(column: Column) -> Problem | None:
    if column.meaning.role != "identifier" and not _is_unique_code(column):
        return None
    reason = "It names rows or things and measures nothing, so a model should not learn from it."
    return _problem("Identifier", reason, shared=True)


@cached_per_column
def _is_unique_code(column: Column) -> bool:
    rows, meaning = len(column), column.meaning
    if rows < MIN_FOR_A_KEY or len(column.counts) < 0.97 * rows or meaning.type == "date":
        return False
    if meaning.is_quantity:
        steps = np.diff(column.numbers)
        return bool((steps == 1).mean() > 0.9 and not 1500 < np.nanmin(column.numbers) < 2100)
    return bool(matches(sample_of(column), r"^[^\s:]*\d[^\s:]*$|^https?:").mean() > 0.95)
