"""Previews of where the gaps are, whether they are MCAR, and what imputation or deletion does."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from workbench import progress
from workbench.cleaning.missing.deletion import DeleteIncompleteRows, DeleteSparseColumns
from workbench.cleaning.missing.imputation.impute import IN_SEQUENCE, STATISTICS, FillMethod, Impute
from workbench.cleaning.missing.imputation.simple import is_amount
from workbench.cleaning.missing.missingness import (
    MAX_COLUMNS,
    MAX_ROWS,
    GroupShare,
    associations,
    can_tell,
)
from workbench.compute.categories import categories_of, distinct_keys, row_places
from workbench.compute.distribution import Distribution
from workbench.compute.matrices import varying
from workbench.compute.plot_summaries import LARGEST
from workbench.compute.sampling import at_most
from workbench.compute.training_rows import training_rows
from workbench.engine.computed_columns import with_numbers
from workbench.engine.group_fitting import may_be_target
from workbench.engine.step import Step
from workbench.errors import WorkbenchError
from workbench.table.applicability import imputable_cells
from workbench.table.arrays import Floats, Ints, same
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.table.train_test import data_columns
from workbench.wording import listed

STRIP_PARTS = 60
MAX_HIDDEN = 1_000
MAX_LINES = 6


@dataclass(frozen=True)
class ColumnGaps:
    id: str
    name: str
    # This counts training and test rows together.
    count: int
    share: float
    # The share of gaps in each stretch of rows, from the first to the last.
    strip: tuple[float, ...]


@dataclass(frozen=True)
class GapMap:
    """The gaps in all rows. Those of test rows need filling too, and their places leak nothing."""

    columns: list[ColumnGaps]
    complete_rows: int
    rows: int


@dataclass(frozen=True)
class MissingnessPattern:
    sentence: str
    groups: list[GroupShare]


@dataclass(frozen=True, eq=False)
class ImputationPreview:
    step: Impute
    gaps: int
    filled: int
    # The value that all gaps are filled with, if it is the same for all.
    value: str | None
    # Numbers get a histogram: its edges, and the counts before and after.
    bars: tuple[Floats, Floats, Floats] | None
    figures: list[tuple[str, float, float]]
    # Categories get each one's share before and after.
    shares: list[tuple[str, float, float]]


@dataclass(frozen=True)
class DeletionCost:
    step: Step
    unit: Literal["row", "column"]
    # How many go, and of how many.
    lost: int
    total: int
    # The share that each group would lose, or each column's share of gaps.
    losses: list[GroupShare]


def gap_map(table: Table) -> GapMap:
    starts = np.unique(np.linspace(0, len(table), STRIP_PARTS, endpoint=False).astype(int))
    sizes, incomplete, found = np.diff(starts, append=len(table)), np.zeros(len(table), bool), []
    for column in progress.track(data_columns(table)):
        if column.distinct_missing.any() and (gaps := imputable_cells(table, column)).any():
            incomplete |= gaps
            counts = np.add.reduceat(gaps, starts, dtype=np.int64)
            count, strip = int(counts.sum()), tuple((counts / sizes).tolist())
            found.append(ColumnGaps(column.id, column.name, count, count / len(table), strip))
    found.sort(key=lambda each: -each.count)
    return GapMap(found, int(np.count_nonzero(~incomplete)), len(table))


def pattern(table: Table, name: str) -> MissingnessPattern:
    rows = training_rows(table)
    column = rows[name]
    gaps = imputable_cells(rows, column)
    others = [other for other in data_columns(rows) if other is not column]
    real = [link for link in associations(gaps, others) if link.is_significant]
    if not real and not can_tell(gaps):
        few = "gaps" if 2 * np.count_nonzero(gaps) < len(gaps) else "values"
        return MissingnessPattern(f"Too few {few} to tell whether they are random.", [])
    basis = f" (From a sample of {MAX_ROWS:,} rows.)" * (len(rows) > MAX_ROWS)
    basis += f" (From the first {MAX_COLUMNS} columns.)" * (len(others) > MAX_COLUMNS)
    if not real:
        doubt = "They may still depend on the missing values themselves."
        return MissingnessPattern(
            f"The gaps look random: no column predicts them. {doubt}{basis}", []
        )
    names = listed((link.column for link in real), 3)
    sentence = f"The gaps are not random. They go with {names}.{basis}"
    return MissingnessPattern(sentence, [real[0].groups[0], real[0].groups[-1]])


def filling(table: Table, step: Impute) -> ImputationPreview:
    """Compare the step's first column before and after imputation, in the training rows."""
    rows = training_rows(table)
    before = rows[step.columns[0]]
    learned = step.fit(rows)
    after = step.apply(rows, learned)[before.name]
    gaps = imputable_cells(rows, before)
    filled = np.flatnonzero(gaps & ~after.missing)
    is_one = len(filled) and (after.codes[filled] == after.codes[filled[0]]).all()
    value = after.text_at(filled[:1])[0].as_py() if is_one else None
    outcome = step, int(np.count_nonzero(gaps)), len(filled), value
    known, whole = (Distribution.of(c) if is_amount(before) else None for c in (before, after))
    if not known or not whole or not known.size or np.abs(whole.values[[0, -1]]).max() > LARGEST:
        return ImputationPreview(*outcome, None, [], _shares(before, after))
    edges, counts = whole.histogram()
    old_counts = np.histogram(known.values, edges, weights=known.counts)[0].astype(float)
    figures = [("Mean", known.mean, whole.mean), ("Deviation", known.deviation, whole.deviation)]
    figures += _correlations(rows, before, after)
    return ImputationPreview(*outcome, (edges, old_counts, counts), figures, [])


def ranking(table: Table, step: Impute) -> list[tuple[FillMethod, float]]:
    """Rank the methods, best first, by their error on known values that are hidden from them. The
    error is the RMSE for numbers, and the share that is wrong for categories."""
    rows = training_rows(table)
    column = rows[step.columns[0]]
    known = np.flatnonzero(np.isfinite(column.numbers) if is_amount(column) else ~column.missing)
    if len(known) < 10:
        return []
    hidden = at_most(known, min(len(known) // 5, MAX_HIDDEN), step.seed)
    masked = rows.replacing(with_numbers(column, hidden, np.full(len(hidden), np.nan)))
    trial = step.changed(columns=(column.name,), rows=tuple(rows.rows.ids[hidden].tolist()))
    # Later rows will have no target to be grouped by, so it must not flatter a method here.
    by = None if step.by is None or may_be_target(rows, rows[step.by]) else step.by
    errors = []
    for method in progress.track([m for m in Impute.methods_for(column) if m != "constant"]):
        trial = trial.changed(method=method, by=by if method in STATISTICS + IN_SEQUENCE else None)
        try:
            with progress.part(0, 0):
                guessed = trial.apply(masked, trial.fit(masked))[column.name]
        except WorkbenchError:
            continue
        if (error := _error(column, guessed, hidden)) is not None:
            errors.append((method, error))
    return sorted(errors, key=lambda each: each[1])


def cost_in_columns(table: Table, step: DeleteSparseColumns) -> DeletionCost:
    rows = training_rows(table)
    names = step.fit(rows)["columns"]
    shares = [GroupShare(name, float(imputable_cells(rows, rows[name]).mean())) for name in names]
    shares.sort(key=lambda each: -each.share)
    return DeletionCost(
        step, "column", len(names), len(data_columns(table)), shares[: 3 * MAX_LINES]
    )


def cost_in_rows(table: Table, step: DeleteIncompleteRows) -> DeletionCost:
    rows, count = training_rows(table), int(np.count_nonzero(step.incomplete_rows(table)))
    judged = [c for c in data_columns(rows) if c.name not in step.columns]
    found = associations(step.incomplete_rows(rows), judged, with_gaps=False)
    tops = [link.groups[0] for link in found if link.is_significant]
    worst = [group for group in tops if group.share > count / len(table)]
    worst.sort(key=lambda group: -group.share)
    return DeletionCost(step, "row", count, len(table), worst[:MAX_LINES])


def _error(truth: Column, guessed: Column, hidden: Ints) -> float | None:
    """Measure the error in the hidden cells. Return None if most of them were left empty."""
    guesses = guessed.with_cells(guessed.cells.select(hidden))
    if 2 * np.count_nonzero(filled := ~guesses.missing) < len(hidden):
        return None
    if is_amount(truth):
        misses = Distribution.of_numbers(guesses.numbers - truth.numbers[hidden])
        return float(np.hypot(misses.mean, misses.deviation)) if misses.size else None
    right = distinct_keys(truth).take(truth.codes[hidden])
    return 1 - float(same(distinct_keys(guesses).take(guesses.codes), right)[filled].mean())


def _shares(before: Column, after: Column) -> list[tuple[str, float, float]]:
    old, new = categories_of(before), categories_of(after)
    common = new.commonest(MAX_LINES)
    places = row_places(before, common.names)
    counts = np.bincount(places + 1, minlength=len(common) + 1)[1:]
    was, now = counts / max(old.counts.sum(), 1), common.counts / max(new.counts.sum(), 1)
    return list(zip(common.names, was.tolist(), now.tolist(), strict=True))


def _correlations(rows: Table, before: Column, after: Column) -> list[tuple[str, float, float]]:
    """Return the column's three strongest correlations, before and after imputation."""
    sample = at_most(np.arange(len(rows)), MAX_ROWS)
    old, new = before.numbers[sample], after.numbers[sample]
    others = [c for c in data_columns(rows) if c.meaning.is_quantity and c is not before]
    lines = []
    for other in progress.track(others[:MAX_COLUMNS]):
        numbers = other.distinct_numbers[other.codes[sample]]
        was, now = _correlation(old, numbers), _correlation(new, numbers)
        if np.isfinite(was + now):
            lines.append((f"r with {other.name}", round(was, 3), round(now, 3)))
    return sorted(lines, key=lambda line: -abs(line[1]))[:3]


def _correlation(x: Floats, y: Floats) -> float:
    both = np.isfinite(x) & np.isfinite(y)
    if both.sum() <= 2 or not varying(np.column_stack([x[both], y[both]])).all():
        return np.nan
    with np.errstate(all="ignore"):
        return float(np.corrcoef(x[both], y[both])[0, 1])
