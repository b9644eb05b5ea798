"""Data quality dimensions. Each is a plain share, and they are never added into a score."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from workbench import progress
from workbench.engine.finding import Kind
from workbench.engine.verdicts import DUPLICATE_KINDS
from workbench.errors import WorkbenchError
from workbench.history.difference import Difference
from workbench.history.revision import Entry
from workbench.report.outcomes import NO_ROWS, Scan, Scans, flagged_rows
from workbench.table.applicability import not_applicable
from workbench.table.arrays import Ints, Mask
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.table.train_test import data_columns, is_synthetic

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
        """Write the percentage rounded down, so that only a flawless result reads 100%."""
        if not self.total:
            return "–"
        return "100%" if self.good == self.total else f"{1000 * self.good // self.total / 10:.1f}%"


@dataclass(frozen=True)
class Quality:
    overall: dict[str, Share]
    by_column: dict[str, dict[str, Share]]
    imputed_cells: int
    synthetic_rows: int


def compared(scans: Scans, imputed: Mapping[str, Ints], result: Table) -> tuple[Quality, Quality]:
    """Measure the quality before and after, over the same cells.

    So deleting, adding or aggregating improves nothing. Each column is taken as it last stood.
    """
    source, end = scans.source.table, scans.end.table
    deleted = {id for id, departure in scans.departures.columns.items() if departure.is_deletion}
    shared = [column.id for column in data_columns(source) if column.id not in deleted]
    # Duplicates and totals were removed to fix the table, so they count in its earlier state.
    surplus = np.concatenate([NO_ROWS, *scans.surplus_rows.values()])
    rows = end.rows.ids[source.rows.find(end.rows.ids) >= 0]
    rows_before = np.concatenate([rows, surplus])
    before, after = {}, {}
    for id in progress.track(shared):
        before[id] = _column_shares(scans.source, id, rows_before)
        last = scans.last(id)
        after[id] = before[id] if last is scans.source else _column_shares(last, id, rows)
    overall_before, overall_after = (
        {name: sum((each[name] for each in shares.values()), Share()) for name in DEFINITIONS}
        for shares in (before, after)
    )
    overall_before["Uniqueness"] = _unrepeated_rows(scans.source, rows_before)
    overall_after["Uniqueness"] = _unrepeated_rows(scans.end, rows)

    # Imputed and synthetic values count in every column, even one that the source did not have.
    synthetic, imputed_cells, by_column = is_synthetic(end), 0, {}
    for column in progress.track(data_columns(end)):
        filled = _filled(scans.end, column)
        estimated = _at(end, imputed.get(column.id, NO_ROWS)) & filled
        imputed_cells += int(estimated.sum())
        shares = after.get(column.id) or _column_shares(scans.end, column.id, end.rows.ids)
        by_column[column.id] = shares | {
            "Believability": _share(~estimated & ~synthetic, filled),
            "Interpretability": _described(column),
        }
    overall_after["Believability"] = sum((s["Believability"] for s in by_column.values()), Share())
    overall_after["Interpretability"] = sum(map(_described, data_columns(result)), Share())
    return (
        Quality(overall_before, before, 0, 0),
        Quality(overall_after, by_column, imputed_cells, int(synthetic.sum())),
    )


def follow_imputed(imputed: dict[str, Ints], entry: Entry, difference: Difference) -> None:
    """Add the rows that a step imputed, by column id. A new column inherits from those it read."""
    before, ids = difference.before, difference.after.rows.ids
    if entry.step.operation == "imputation":
        for cells in difference.changed:
            known = imputed.get(cells.after.id, NO_ROWS)
            imputed[cells.after.id] = np.concatenate([known, ids[cells.after_positions]])
    elif difference.columns_added:
        read = [imputed.get(before[name].id, NO_ROWS) for name in entry.step.reads()]
        inherited = np.concatenate([NO_ROWS, *read])
        imputed |= {column.id: inherited for column in difference.columns_added}


def _column_shares(scan: Scan, id: str, rows: Ints) -> dict[str, Share]:
    """Measure each dimension of one column, over the rows with these ids."""
    column, among = scan.table.by_id[id], _at(scan.table, rows)
    filled = _filled(scan, column) & among
    return {
        "Completeness": _share(filled, filled | (_applies(scan.table, column) & among)),
        "Accuracy": _share(~_flagged(scan, column, _INVALID), filled),
        "Consistency": _share(~_flagged(scan, column, _INCONSISTENT), filled),
        "Uniqueness": _unrepeated(column, among),
        "Believability": _share(filled, filled),
        "Interpretability": _described(column),
    }


def _described(column: Column) -> Share:
    return Share(bool(column.meaning.description.strip()), 1)


def _filled(scan: Scan, column: Column) -> Mask:
    return ~column.missing & ~_flagged(scan, column, ("gap",))


def _share(good: Mask, among: Mask) -> Share:
    return Share(int(np.count_nonzero(good & among)), int(np.count_nonzero(among)))


def _at(table: Table, ids: Ints) -> Mask:
    marked = np.zeros(len(table), bool)
    marked[table.rows.positions(ids)] = True
    return marked


def _flagged(scan: Scan, column: Column, kinds: tuple[Kind, ...]) -> Mask:
    """Mark the cells with these kinds of problem. Merely `possible` ones do not count."""
    parts = scan.stages["dismissed"].get(column.id, [])
    counting = ((f, part) for f, part in parts if f.kind in kinds and f.is_at_least("likely"))
    return _at(scan.table, flagged_rows(counting))


def _applies(table: Table, column: Column) -> Mask:
    # The condition fails once a column that it names is gone.
    with suppress(WorkbenchError):
        return ~not_applicable(table, column)
    return np.ones(len(table), bool)


def _unrepeated(column: Column, among: Mask) -> Share:
    if column.meaning.role != "identifier":
        return Share()
    counts = np.bincount(column.codes[among & ~column.missing])
    return Share(int(np.count_nonzero(counts)), int(counts.sum()))


def _unrepeated_rows(scan: Scan, rows: Ints) -> Share:
    """Return the share of these rows that are not later members of a group of duplicates."""
    among, repeats = _at(scan.table, rows), [NO_ROWS]
    found = (f for f in scan.undismissed if f.kind in DUPLICATE_KINDS and f.is_at_least("likely"))
    for part in (part for finding in found for part in finding.flagged):
        if part.rows is not None and part.groups is not None:
            kept = among[scan.table.rows.find(part.rows)]
            firsts = np.unique(part.groups[kept], return_index=True)[1]
            repeats.append(np.delete(part.rows[kept], firsts))
    return _share(~_at(scan.table, np.concatenate(repeats)), among)
