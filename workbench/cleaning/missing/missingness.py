"""Tests of whether gaps are missing completely at random (MCAR) or depend on other columns."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from workbench import progress
from workbench.compute.categories import categories_of
from workbench.compute.distribution import Distribution, bin_of, equal_frequency
from workbench.compute.matrices import distinct_amounts, has_amounts
from workbench.compute.sampling import at_most
from workbench.table.arrays import Ints, Mask
from workbench.table.column import Column
from workbench.table.train_test import is_gap_flag
from workbench.wording import figure, listed, shortened

MAX_ROWS = 50_000
MAX_COLUMNS = 200
MAX_GROUPS = 30
MIN_IN_GROUP = 5
# With fewer marked rows than this, or fewer others, finding no association shows nothing.
MIN_MARKED = 10
# This is the family-wise error rate: the chance of calling random gaps dependent on any column.
SIGNIFICANCE = 0.01
# Associations with a lower Cramér's V are significant in any large table, and do not matter.
MIN_CRAMERS_V = 0.1
# Few marked rows give a small V wherever they lie, so an odds ratio above this counts as well.
MIN_ODDS_RATIO = 2.0
# A sample that holds fewer marked rows than this could miss where they gather.
MIN_SAMPLED = 1_000


@dataclass(frozen=True)
class GroupShare:
    label: str  # "Sex: male"
    share: float


@dataclass(frozen=True)
class Association:
    column: str
    strength: float
    is_significant: bool
    # The group with the largest share of marked rows comes first.
    groups: list[GroupShare]


def can_tell(marked: Mask) -> bool:
    return MIN_MARKED <= int(marked.sum()) <= len(marked) - MIN_MARKED


def associations(
    marked: Mask, columns: Sequence[Column], with_gaps: bool = True
) -> list[Association]:
    """Test the marked rows against each column, and list the strongest association first. If
    `with_gaps`, a column's gaps are one more group."""
    rows = at_most(np.arange(len(marked)), MAX_ROWS)
    sampled, columns, found = marked[rows], columns[:MAX_COLUMNS], []
    is_scarce = np.count_nonzero(sampled) < MIN_SAMPLED
    for column in progress.track(columns):
        if column.meaning.role == "identifier" or is_gap_flag(column):
            continue
        sample, chance = column.with_cells(column.cells.select(rows)), SIGNIFICANCE / len(columns)
        searched = (marked, column) if is_scarce else (sampled, sample)
        overall = _chi_squared_test(sampled, sample, with_gaps, chance)
        subgroup = _subgroup_scan(*searched, with_gaps, chance)
        found += sorted(filter(None, (overall, subgroup)), key=_weakness)[:1]
    return sorted(found, key=_weakness)


def _weakness(link: Association) -> tuple[bool, float]:
    return not link.is_significant, -round(link.strength, 9)


def _chi_squared_test(
    marked: Mask, column: Column, with_gaps: bool, chance: float
) -> Association | None:
    """Run a chi-squared test against the column's categories or quartiles."""
    from scipy.special import chdtrc

    names, groups = _groups(column)
    sizes = np.bincount(groups, minlength=len(names))
    kept = np.flatnonzero(sizes[: len(names) - (not with_gaps)] >= MIN_IN_GROUP)
    hits, sizes = np.bincount(groups, marked, len(names))[kept], sizes[kept]
    # The few repeated values of a column of names say nothing about the table.
    if len(kept) < 2 or 2 * np.count_nonzero(groups >= len(names)) > len(marked):
        return None
    if not 0 < (overall := hits.sum() / sizes.sum()) < 1:
        return None
    shares = hits / sizes
    chi_squared = (sizes * (shares - overall) ** 2).sum() / (overall * (1 - overall))
    strength = float(np.sqrt(chi_squared / sizes.sum()))
    is_rare = can_tell(marked) and chdtrc(len(kept) - 1, chi_squared) < chance
    each = [
        GroupShare(f"{column.name}: {names[place]}", float(share))
        for place, share in zip(kept, shares, strict=True)
    ]
    each.sort(key=lambda group: -group.share)
    return Association(column.name, strength, bool(is_rare) and strength >= MIN_CRAMERS_V, each)


def _subgroup_scan(
    marked: Mask, column: Column, with_gaps: bool, chance: float
) -> Association | None:
    """Find the value or range where the marked rows gather beyond chance (a scan statistic).
    Quartiles and common categories are too coarse to show a few rows."""
    from scipy.special import xlogy

    def likelihood(hits: float, size: float) -> float:
        return float(xlogy(hits, hits / size) + xlogy(size - hits, 1 - hits / size))

    is_known = with_gaps | ~column.distinct_missing
    sizes = column.counts * is_known
    hits = np.bincount(column.codes[marked], minlength=len(sizes)) * is_known
    total, rows = int(hits.sum()), int(sizes.sum())
    if not 0 < total < rows:
        return None
    best, found = -np.log(chance), None
    for name, inside, choices in _subgroups(column, hits, sizes):
        hit, size = int(hits[inside].sum()), int(sizes[inside].sum())
        rest, others = total - hit, rows - size
        if hit * (others - rest) <= MIN_ODDS_RATIO * rest * (size - hit):
            continue
        # The likelihood ratio bounds the chance of a subgroup that is as full (Chernoff).
        surprise = likelihood(hit, size) + likelihood(rest, others) - likelihood(total, rows)
        if (surprise := surprise - math.log(choices)) > best:
            shares = hit / size, rest / others
            phi = (shares[0] - shares[1]) * np.sqrt(size / total * others / (rows - total))
            labels = f"{column.name}: {name}", f"{column.name}: all others"
            groups = list(map(GroupShare, labels, shares))
            best, found = surprise, Association(column.name, float(phi), True, groups)
    return found


def _subgroups(column: Column, hits: Ints, sizes: Ints) -> Iterator[tuple[str, Mask, int]]:
    """Yield sets of distinct values, each with a name and the number of sets it was picked from."""
    shares, is_gap = hits / sizes.clip(min=1), column.distinct_missing
    yield "a gap", is_gap, 1
    if not (hits := hits * ~is_gap).any():
        return
    fullest = int(np.argmax(hits * (shares - hits.sum() / sizes.sum())))
    name = shortened(column.distinct_tidy[fullest].as_py(), 30)
    yield name, (np.arange(len(hits)) == fullest) & ~is_gap, len(hits)
    if not has_amounts(column):
        # Any of the ways to pick so many categories would have done as well.
        if (count := np.count_nonzero(full := (shares > 0.5) & (hits > 1))) <= MAX_GROUPS:
            names = listed(column.distinct_tidy.filter(full).to_pylist(), 3, "or")
            yield shortened(names, 30), full, math.comb(len(hits), int(count))
        return
    amounts, total = distinct_amounts(column), int(hits.sum())
    if len((spread := Distribution.of_counts(amounts, hits)).values) < 2:
        return
    for share in (1, 0.9, 0.5):
        low, high = spread.at_share(1 - share), spread.at_share(share)
        yield f"up to {_written(column, high)}", amounts <= high, total
        yield f"from {_written(column, low)}", amounts >= low, total
        ends = spread.at_share(0.5 - share / 2), spread.at_share(0.5 + share / 2)
        name = " to ".join(_written(column, end) for end in ends)
        yield name, (amounts >= ends[0]) & (amounts <= ends[1]), total * len(hits)


def _written(column: Column, amount: float) -> str:
    return str(np.datetime64(int(amount), "D")) if column.meaning.type == "date" else figure(amount)


def _groups(column: Column) -> tuple[list[str], Ints]:
    """Return group names, the last for gaps, and each row's index, which is past them for none."""
    amounts = distinct_amounts(column) if has_amounts(column) else np.empty(0)
    if np.count_nonzero(~np.isnan(amounts)) > 10:
        spread = Distribution.of_counts(amounts, column.counts)
        cuts = np.unique(equal_frequency(spread, 4))
        ends = [_written(column, cut) for cut in cuts]
        middle = [f"{low} to {high}" for low, high in pairwise(ends)]
        names = [f"up to {ends[0]}", *middle, f"over {ends[-1]}"]
        places = np.where(np.isnan(amounts), -1, bin_of(amounts, cuts))[column.codes]
    else:
        common = categories_of(column).commonest(MAX_GROUPS, MIN_IN_GROUP)
        names, places = [shortened(name, 30) for name in common.names], common.of_rows
    places = np.where(column.missing, len(names), np.where(places < 0, len(names) + 1, places))
    return [*names, "a gap"], places
