"""Simple imputation by a median, mean, mode or constant, overall or per group."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

import numpy as np
import pyarrow as pa
from typing_extensions import TypedDict

from workbench.compute.categories import distinct_places, group_names, row_places
from workbench.compute.distribution import GroupedDistribution
from workbench.engine.computed_columns import with_numbers
from workbench.engine.group_fitting import by_group
from workbench.engine.step import unless_quantity
from workbench.errors import WorkbenchError
from workbench.table.arrays import Ints, texts
from workbench.table.column import Column
from workbench.table.numbers import in_convention, parse_numbers, rounded
from workbench.table.table import Table
from workbench.wording import quoted

Statistic = Literal["median", "mean", "mode"]
Fill = str | float


class FillValues(TypedDict, total=False):
    """A column's overall statistic, under that statistic's name, and the same for each group."""

    median: Fill
    mean: Fill
    mode: Fill
    groups: dict[str, Fill]
    only_for_rows: str


def fit_statistic(statistic: Statistic, table: Table, column: Column, by: str | None) -> FillValues:
    if statistic != "mode" and not (statistic == "median" and has_order(column)):
        require_numbers(column, f"has no {statistic}")
    if not (overall := _statistics(statistic, column)):
        raise no_values(column)
    fitted = FillValues()
    fitted[statistic] = overall[0]
    if by is None:
        return fitted
    names = group_names(table[by])
    fills = _statistics(statistic, column, row_places(table[by], names))
    return {**fitted, **by_group(table, by, {names[place]: fill for place, fill in fills.items()})}


def with_fills(column: Column, rows: Ints, fills: Sequence[Fill], choice: Ints) -> Column:
    """Give each row the fill that its index in `choice` selects, where -1 is the last."""
    if isinstance(fills[0], str):
        values = pa.array(fills, pa.string()).take(choice % len(fills))
        return column.with_cells(column.cells.replaced(rows, values)).with_fills_at(rows)
    return with_numbers(column, rows, np.array(fills, float)[choice]).with_fills_at(rows)


def with_constant(column: Column, rows: Ints, value: str) -> Column:
    return with_fills(column, rows, [_as_written(value, column)], 0 * rows)


def is_amount(column: Column) -> bool:
    """Whether a number between two of its values is as good a value as they are."""
    return not unless_quantity(column) and column.meaning.attribute in ("interval", "ratio")


def has_order(column: Column) -> bool:
    return bool(column.meaning.levels) and bool(unless_quantity(column))


def no_values(column: Column) -> WorkbenchError:
    return WorkbenchError(f"{quoted(column.name)} has no values to learn from.")


def require_numbers(column: Column, lack: str) -> None:
    """Refuse a column without numbers. `lack` completes the sentence, as in `has no mean`."""
    if column.distinct_missing.all():
        raise no_values(column)
    if refusal := unless_quantity(column):
        raise WorkbenchError(
            f"{quoted(column.name)} {lack}: {refusal}. Fill it with the commonest value instead."
        )


def spellings(column: Column, categories: Sequence[str]) -> list[str]:
    """Return the commonest way in which each category is written."""
    places = distinct_places(column, categories)
    return list(_commonest(column, places, np.arange(len(places)), column.counts).values())


def _as_written(value: str, column: Column) -> Fill:
    """Write a bare number with the column's decimal mark, thousands marks and unit."""
    if not unless_quantity(column):
        for decimal in (column.meaning.decimal or ".", "."):
            parts = parse_numbers(texts([value]), decimal)
            if parts.in_unit("")[0] and np.isfinite(parts.values[0]):
                if column.cells.is_text:
                    return str(in_convention(parts.plain, column.meaning)[0].as_py())
                return value if abs(parts.values[0]) >= 2**53 else float(parts.values[0])
    return value


def _statistics(
    statistic: Statistic, column: Column, places: Ints | None = None
) -> Mapping[int, Fill]:
    """Compute the statistic of each group that has a value. `places` gives each row's group, or -1
    for none; without it, all rows are group 0."""
    if statistic == "mode":
        return _modes(column, places)
    levels, numbers = column.meaning.levels, column.distinct_numbers
    if has_order(column):
        ranks = distinct_places(column, levels)
        numbers = np.where(ranks < 0, np.nan, ranks)
    if places is None:
        each = GroupedDistribution.of(numbers, np.zeros(len(numbers), np.int64), column.counts)
    else:
        each = GroupedDistribution.of(numbers[column.codes], places)
    fills: Iterable[Fill]
    if has_order(column):
        fills = (levels[int(rank)] for rank in each.at_share(0.5))
    elif statistic == "median" and not is_amount(column):
        # Halfway between two ranks, or between yes and no, is no value of the column.
        fills = each.at_share(0.5).tolist()
    else:
        fills = map(rounded, (each.mean if statistic == "mean" else each.median).tolist())
    return dict(zip(each.groups.tolist(), fills, strict=True))


def _modes(column: Column, places: Ints | None) -> dict[int, str]:
    width = len(column.counts)
    if places is None:
        return _commonest(column, np.zeros(width, np.int64), np.arange(width), column.counts)
    pairs, counts = np.unique(places.astype(np.int64) * width + column.codes, return_counts=True)
    return _commonest(column, pairs // width, pairs % width, counts)


def _commonest(column: Column, groups: Ints, codes: Ints, counts: Ints) -> dict[int, str]:
    """Return each group's mode. A tie goes to the smallest, so row order does not matter."""
    merits = [counts.astype(float)]
    if column.meaning.type == "number":
        merits.append(np.nan_to_num(-column.distinct_numbers[codes], nan=-np.inf))
    left = np.flatnonzero((groups >= 0) & ~column.distinct_missing[codes])
    for merit in merits:
        best = np.full(groups.max(initial=0) + 1, -np.inf)
        np.maximum.at(best, groups[left], merit[left])
        left = left[merit[left] == best[groups[left]]]
    tied = pa.table({"group": groups[left], "text": column.distinct.take(codes[left])})
    found = tied.group_by("group", use_threads=False).aggregate([("text", "min")]).sort_by("group")
    return dict(zip(found["group"].to_pylist(), found["text_min"].to_pylist(), strict=True))
