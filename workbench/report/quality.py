"""The measures of quality. Each is a plain share, and they are never added into a score."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from workbench import progress
from workbench.checks.finding import Finding, Kind
from workbench.checks.verdicts import DUPLICATE_KINDS
from workbench.errors import WorkbenchError
from workbench.history.difference import Difference
from workbench.history.revision import Entry
from workbench.report.outcomes import NO_ROWS, Flags, flags_of
from workbench.steps.gaps import Impute
from workbench.table.applicability import not_applicable
from workbench.table.arrays import Ints, Mask
from workbench.table.column import Column
from workbench.table.parts import data_columns, is_synthetic
from workbench.table.table import Table

DEFINITIONS = {
    "Completeness": "Cells that hold a value, of all cells where one applies. Marks and codes "
    "for missing, such as N/A or -999, count as empty.",
    "Accuracy": "Values that are valid: not of the wrong type, out of range, misspelt or out of "
    "place. Whether a valid value is also true cannot be told from the table alone.",
    "Consistency": "Values that are written like the rest of their column and agree with the "
    "other columns and the rules.",
    "Uniqueness": "Rows that do not repeat another record, exactly or nearly. For an identifier "
    "column, values that do not repeat an earlier one.",
    "Believability": "Values that were recorded or corrected, and neither imputed nor part of a "
    "synthetic row. Read it together with the note on the source.",
    "Interpretability": "Columns that have a description in the data dictionary.",
}
_INVALID: tuple[Kind, ...] = ("type", "range", "spelling", "structure", "outlier")
_INCONSISTENT: tuple[Kind, ...] = ("format", "consistency")


@dataclass(frozen=True)
class Share:
    good: int = 0
    total: int = 0

    def __add__(self, other: Share) -> Share:
        return Share(self.good + other.good, self.total + other.total)

    @property
    def lacking(self) -> int:
        return self.total - self.good

    @property
    def percent(self) -> float:
        return 100 * self.good / self.total if self.total else 0.0

    def __str__(self) -> str:
        """Rounded down, so that only a flawless result reads 100%."""
        if not self.total:
            return "–"
        return "100%" if self.good == self.total else f"{1000 * self.good // self.total / 10:.1f}%"


@dataclass(frozen=True)
class Quality:
    overall: dict[str, Share]
    by_column: dict[str, dict[str, Share]]
    imputed_cells: int
    synthetic_rows: int


def measured(table: Table, findings: Iterable[Finding], imputed: Mapping[str, Ints]) -> Quality:
    """What is only `possible` may well be right, so it counts against no measure."""
    findings = [finding for finding in findings if finding.is_at_least("likely")]
    flags, synthetic = flags_of(findings), is_synthetic(table)
    by_column, imputed_cells = {}, 0
    for column in progress.track(data_columns(table)):
        filled = ~column.missing & ~_flagged(table, column, flags, ("gap",))
        estimated = _at(table, imputed.get(column.id, NO_ROWS)) & filled
        imputed_cells += int(estimated.sum())
        by_column[column.id] = {
            "Completeness": _share(filled, filled | _applies(table, column)),
            "Accuracy": _share(~_flagged(table, column, flags, _INVALID), filled),
            "Consistency": _share(~_flagged(table, column, flags, _INCONSISTENT), filled),
            "Uniqueness": _unrepeated(column),
            "Believability": _share(~estimated & ~synthetic, filled),
            "Interpretability": Share(bool(column.meaning.description.strip()), 1),
        }
    overall = {
        name: sum((shares[name] for shares in by_column.values()), Share()) for name in DEFINITIONS
    }
    overall["Uniqueness"] = Share(len(table) - _repeats(findings), len(table))
    return Quality(overall, by_column, imputed_cells, int(synthetic.sum()))


def follow_imputed(imputed: dict[str, Ints], entry: Entry, difference: Difference) -> None:
    """Add the rows that a step imputed, by column id. A new column inherits from those it read."""
    before, ids = difference.before, difference.after.rows.ids
    if isinstance(entry.step, Impute):
        for cells in difference.changed:
            known = imputed.get(cells.after.id, NO_ROWS)
            imputed[cells.after.id] = np.concatenate([known, ids[cells.after_positions]])
    elif difference.columns_added:
        read = [imputed.get(before[name].id, NO_ROWS) for name in entry.step.reads()]
        inherited = np.concatenate([NO_ROWS, *read])
        imputed |= {column.id: inherited for column in difference.columns_added}


def _share(good: Mask, among: Mask) -> Share:
    return Share(int(np.count_nonzero(good & among)), int(np.count_nonzero(among)))


def _at(table: Table, ids: Ints) -> Mask:
    marked = np.zeros(len(table), bool)
    marked[table.rows.positions(ids)] = True
    return marked


def _flagged(table: Table, column: Column, flags: Flags, kinds: Iterable[Kind]) -> Mask:
    return _at(table, np.concatenate([flags.get((kind, column.id), NO_ROWS) for kind in kinds]))


def _applies(table: Table, column: Column) -> Mask:
    # The condition fails once a column that it names is gone.
    with suppress(WorkbenchError):
        return ~not_applicable(table, column)
    return np.ones(len(table), bool)


def _unrepeated(column: Column) -> Share:
    if column.meaning.role != "identifier":
        return Share()
    counts = column.counts[~column.distinct_missing]
    return Share(len(counts), int(counts.sum()))


def _repeats(findings: Iterable[Finding]) -> int:
    """The rows in groups of duplicates, but for the first of each group."""
    repeats = [NO_ROWS]
    for part in (p for f in findings if f.kind in DUPLICATE_KINDS for p in f.flagged):
        if part.rows is not None and part.groups is not None:
            repeats.append(np.delete(part.rows, np.unique(part.groups, return_index=True)[1]))
    return len(np.unique(np.concatenate(repeats)))
