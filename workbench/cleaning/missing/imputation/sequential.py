"""Imputation along a sequence: last observation carried forward (LOCF), and interpolation."""

import numpy as np
import pyarrow.compute as pc

from workbench.cleaning.missing.imputation.simple import require_numbers
from workbench.compute.categories import distinct_keys
from workbench.compute.grouping import sorted_set
from workbench.compute.matrices import distinct_amounts, has_amounts
from workbench.compute.periods import period_days
from workbench.compute.sorting import sort_order
from workbench.engine.computed_columns import fit_for_cells, with_numbers
from workbench.engine.group_fitting import may_be_target, refuse_target
from workbench.errors import WorkbenchError
from workbench.table.arrays import Floats, Ints, Mask
from workbench.table.column import Column
from workbench.table.dates import NOMINAL_YEARS
from workbench.table.table import Table
from workbench.table.train_test import SPLIT_ID, is_test, leaky_ids


def filled_in_sequence(
    table: Table,
    column: Column,
    gaps: Mask,
    interpolates: bool,
    order_by: Column | None,
    by: Column | None,
    longest_gap: int | None,
) -> Column:
    refuse_target([order_by, by], "order or group the rows")
    if order_by is None and SPLIT_ID in table.by_id and table.sorted_by & leaky_ids(table):
        raise WorkbenchError(
            "The rows are sorted by the target, so their neighbours would give each row's "
            "answer away. Choose another column to order them by."
        )
    if interpolates:
        require_numbers(column, "cannot be interpolated")
    test, filled = is_test(table), column
    test_by = None if by is None or may_be_target(table, by) else by
    # Training rows see only one another. Test rows see every row.
    for wanted, seen, groups in ((gaps & ~test, ~test, by), (gaps & test, test | True, test_by)):
        if not wanted.any():
            continue
        sequence = OrderedRows(seen, order_by, groups)
        if interpolates:
            rows, numbers = sequence.interpolated(column.numbers, wanted, longest_gap)
            filled = with_numbers(filled, rows, fit_for_cells(numbers))
        else:
            rows, origins = sequence.carried(~column.missing, wanted, longest_gap)
            filled = filled.with_cells(filled.cells.replaced(rows, column.cells.values_at(origins)))
    return filled


def edge_rows(table: Table, order_by: Column | None, longest_gap: int | None) -> Ints:
    """Return the rows that can bear on another partition: the first and last with a
    value, and enough at either end to tell a gap that is too long."""
    order = OrderedRows(np.ones(len(table), bool), order_by, None).positions
    ends = (longest_gap or 0) + 1
    picked = [order[:ends], order[-ends:]]
    for column in table.columns:
        known = order[~column.missing[order]]
        picked += [known[:1], known[-1:]]
    return sorted_set(*picked)


class OrderedRows:
    """Rows in order, one group after another. The arrays have one item per position."""

    def __init__(self, taken: Mask, order_by: Column | None, by: Column | None) -> None:
        """Order and group the rows, leaving out those that lack a value to order or group by."""
        positions: Ints = np.arange(len(taken))
        amounts = None
        if order_by is not None:
            order_by.require_century(for_order_only=True)
            positions, taken = sort_order(order_by), taken & ~order_by.missing
            if (days := period_days(order_by)) is not None:
                # Months such as “Apr 2031” do not follow the alphabet.
                positions = np.argsort(days[order_by.codes], kind="stable")
            if order_by.meaning.type == "date" and order_by.date_parts.no_century.any():
                order_by = order_by.with_meaning(years=NOMINAL_YEARS)
            if has_amounts(order_by):
                amounts = distinct_amounts(order_by)[order_by.codes]
                taken = taken & ~np.isnan(amounts)
        positions = positions[taken[positions]]
        groups = np.zeros(len(positions), np.int64)
        if by is not None:
            keys = pc.dictionary_encode(distinct_keys(by)).indices.fill_null(-1).to_numpy()
            groups = keys[by.codes[positions]]
            order = np.argsort(groups, kind="stable")[np.count_nonzero(groups < 0) :]
            positions, groups = positions[order], groups[order]
        self.positions, self.groups = positions, groups
        # Each row's coordinate is its number or date, or else its rank in the order.
        self.coordinates = (
            np.arange(float(len(positions))) if amounts is None else amounts[positions]
        )

    def carried(self, known: Mask, wanted: Mask, longest: int | None) -> tuple[Ints, Ints]:
        """Return the wanted rows that can be filled, and the row that each one copies."""
        gaps, before, _ = self._around(known, wanted, longest)
        return self.positions[gaps], self.positions[before]

    def interpolated(
        self, numbers: Floats, wanted: Mask, longest: int | None
    ) -> tuple[Ints, Floats]:
        """Return the wanted rows that lie between two numbers, and their interpolated values."""
        gaps, before, after = self._around(np.isfinite(numbers), wanted, longest)
        gaps, before, after = (part[after >= 0] for part in (gaps, before, after))
        start, stop, here = (self.coordinates[part] / 2 for part in (before, after, gaps))
        share = np.divide(here - start, stop - start, np.full(len(gaps), 0.5), where=stop > start)
        first, last = numbers[self.positions[before]], numbers[self.positions[after]]
        return self.positions[gaps], first * (1 - share) + last * share

    def _around(self, known: Mask, wanted: Mask, longest: int | None) -> tuple[Ints, Ints, Ints]:
        """Return the gaps that follow a known row of their group, that row, and the next or -1."""
        gaps = np.flatnonzero(wanted[self.positions])
        marks = np.concatenate([[-1], np.flatnonzero(known[self.positions]), [len(self.groups)]])
        following = np.searchsorted(marks, gaps)
        before, after = marks[following - 1], marks[following]
        start, stop = np.searchsorted(self.groups, [self.groups[gaps], self.groups[gaps] + 1])
        usable = before >= start
        if longest is not None:
            usable &= np.minimum(after, stop) - before - 1 <= longest
        return gaps[usable], before[usable], np.where(after < stop, after, -1)[usable]
