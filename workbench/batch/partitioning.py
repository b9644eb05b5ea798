"""Which steps can run in parts, and which rows must meet for each to give the right answer."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Literal

import numpy as np
import pyarrow as pa

from workbench.batch.partitions import Placed
from workbench.cleaning.duplicates.merge_rows import MergeRows
from workbench.cleaning.missing.imputation.impute import IN_SEQUENCE, Impute
from workbench.cleaning.missing.imputation.sequential import OrderedRows
from workbench.cleaning.outliers.treatment import TreatOutliers
from workbench.compute.categories import distinct_keys
from workbench.compute.grouping import rows_with_full_key
from workbench.compute.periods import period_starts
from workbench.compute.sorting import sort_order
from workbench.engine.step import Step
from workbench.errors import WorkbenchError
from workbench.recipes.recipe import RecipeStep
from workbench.table.arrays import Array, Ints, as_text
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.keys import as_keys
from workbench.table.row_ids import text_origins
from workbench.table.table import Table
from workbench.transform.edits import CorrectCells, EditCell
from workbench.transform.filtering import SortRows
from workbench.transform.joins.join import Join
from workbench.transform.reshaping import Aggregate
from workbench.transform.rows import DeleteRows, RemoveDuplicates

Way = Literal["rows", "full_join", "regroup", "sort", "aggregate"]


def way_of(step: Step) -> Way | None:
    if isinstance(step, Impute) and step.method in IN_SEQUENCE:
        return "regroup" if step.method == "carry_forward" else None
    if isinstance(step, RemoveDuplicates | MergeRows):
        return "regroup"
    if isinstance(step, SortRows):
        return "sort"
    if isinstance(step, Aggregate):
        return "aggregate"
    if isinstance(step, Join) and step.keep == "both":
        return "full_join"
    if isinstance(step, EditCell | CorrectCells | DeleteRows | TreatOutliers):
        return "rows"
    return "rows" if step.reach == "row" and step.replay_reach() in ("row", "file") else None


def refuse_unfit(steps: Mapping[int, RecipeStep], same_rows: bool) -> None:
    faults = []
    for number, item in steps.items():
        step, way = item.step, way_of(item.step)
        name = f"Step {number}, {step.id} ({step.describe()}),"
        if way is None or step.splits or (same_rows and _is_for_these_rows(item)):
            faults.append(f"{name} needs the whole table at once.")
        elif way == "rows" and step.learns and item.learned is None:
            faults.append(f"{name} has learned nothing yet: fit it with clean --save-recipe.")
    if faults:
        raise WorkbenchError(f"This recipe cannot run as a batch. {' '.join(faults)}")


def within(step: Step, table: Table) -> Step | None:
    """A step that insists on the rows that it names, with only those that are in this part."""
    if isinstance(step, EditCell | MergeRows):
        named = [step.row] if isinstance(step, EditCell) else step.rows
        return step if len(table.rows.positions(named)) else None
    return step.limited_to(table.rows.ids) if isinstance(step, CorrectCells | DeleteRows) else step


def ordering_columns(step: Step) -> tuple[str, ...]:
    """Those by which rows are dealt into ranges, if they are."""
    if isinstance(step, Impute):
        return (step.order_by,) if step.order_by and not step.by else ()
    return step.reads() if isinstance(step, SortRows) else ()


def order_of(step: Step, rows: Placed) -> Ints:
    """The rows' positions, in the step's own order."""
    if isinstance(step, Impute):
        return sort_order(rows.table[str(step.order_by)])
    return step.apply(rows.numbered, {}).rows.ids - 1


def is_one_sequence(step: Step) -> bool:
    """Whether any row may take its value from any other, so that piles must see their
    neighbours' edges."""
    return isinstance(step, Impute) and not step.by


def edges_of(step: Step, table: Table) -> Ints:
    """The rows that can bear on another pile: the first and last with a value, and enough at
    either end to tell a gap that is too long."""
    assert isinstance(step, Impute)
    order_by = table[step.order_by] if step.order_by else None
    order = OrderedRows.of(np.ones(len(table), bool), order_by, None).positions
    ends = (step.longest_gap or 0) + 1
    picked = [order[:ends], order[-ends:]]
    for column in table.only(step.columns).columns:
        known = order[~column.missing[order]]
        picked += [known[:1], known[-1:]]
    return np.unique(np.concatenate(picked))


def keys_of(step: Step, rows: Placed) -> Ints:
    """A number for each row, alike for all that must meet. One that need meet none keeps its
    place for a number, which spreads such rows evenly."""
    table, bound = rows.table, np.arange(len(rows.table))
    if isinstance(step, MergeRows):
        columns, bound = [], table.rows.positions(step.rows)
    elif isinstance(step, RemoveDuplicates):
        key = table.only(step.columns).columns
        columns = [(as_keys(c, c.distinct), c.codes) for c in key or table.columns]
        bound = rows_with_full_key(key) if key else bound
    elif isinstance(step, Aggregate):
        columns = [(_group_names(c, step), c.codes) for c in table.only(step.by).columns]
    else:
        assert isinstance(step, Impute)
        by = table[str(step.by)]
        columns, bound = [(distinct_keys(by), by.codes)], np.flatnonzero(~by.missing)
    mixed = np.zeros(len(table), np.int64)
    for text, codes in columns:
        mixed = mixed * 1_000_003 + text_origins(text.fill_null(""))[codes]
    keys = rows.places.copy()
    keys[bound] = mixed[bound]
    return keys


def hourly_columns(step: Step) -> tuple[str, ...]:
    return step.by if isinstance(step, Aggregate) and step.period == "hour" else ()


def _group_names(column: Column, step: Aggregate) -> Array:
    """Values that sort alike meet too, so that their groups keep the order they came in."""
    if column.meaning.type != "date":
        return distinct_keys(column)
    if step.period:
        starts = Cells.of(as_text(period_starts(column, step.period)))
        return as_keys(column.with_cells(starts), starts.text).take(starts.codes)
    return as_text(pa.array(column.distinct_moments, from_pandas=True))


def _is_for_these_rows(item: RecipeStep) -> bool:
    """What was learned per class holds only for the very table that it was learned from, which
    no part can recognise."""
    return '"only_for_rows": "' in json.dumps(item.learned)
