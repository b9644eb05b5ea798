"""Votes among the rows that share a key, and the evidence that each gives against a cell."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from workbench import progress
from workbench.cleaning.consistency.functional_dependencies.contingency import Contingency
from workbench.cleaning.consistency.functional_dependencies.legitimate_exceptions import (
    outside,
    separation,
)
from workbench.cleaning.consistency.functional_dependencies.screening import (
    STRONG,
    Dependency,
    Determinant,
)
from workbench.compute.cache import cached_per_column
from workbench.compute.edit_distance import edit_distances
from workbench.compute.grouping import NO_GROUP, ColumnGrouping, renumbered, sorted_set, totals
from workbench.compute.sampling import at_most, sample_rows
from workbench.compute.text_patterns import lengths
from workbench.table.arrays import Floats, Ints, Mask, matches, same
from workbench.table.column import Column
from workbench.table.table import Table

# A key that errs more than this share as often as guessing the commonest value only backs others.
# Spoiling a third of a column comes to about a third.
MAX_ERROR_RATIO = 0.4
# A weak dependency with more exceptions than this is not worth the time that scoring them takes.
MAX_EXCEPTIONS = 5_000
SAMPLE_ROWS = 5_000


@dataclass(frozen=True, eq=False)
class Votes:
    """The rows whose `target` is outvoted by, or missing among, the others with their `key`."""

    key: Determinant
    target: ColumnGrouping
    # The column whose cells are suspected, which is the target or a part of the key.
    suspect: ColumnGrouping
    # Each array has an item per cell: `row`, the `winner`'s label, the rows `agreeing` on it,
    # the evidence, and once that is scored the probability `p`.
    cells: dict[str, NDArray[Any]]
    fills: bool = False  # the cells are gaps
    source: ColumnGrouping | None = None  # each row's source, if the sources were weighed

    def __len__(self) -> int:
        return len(self.cells["row"])

    def taken(self, kept: Mask) -> Votes:
        places = np.flatnonzero(kept)
        # Evidence that is the same for all cells stays a single number in memory.
        cells = {
            name: each.take(places) if each.strides[0] else each[: len(places)]
            for name, each in self.cells.items()
        }
        return replace(self, cells=cells)

    def adding(self, evidence: dict[str, ArrayLike]) -> Votes:
        more = {name: np.broadcast_to(each, len(self)) for name, each in evidence.items()}
        return replace(self, cells=self.cells | more)


class Poll:
    """One dependency, counted on all rows."""

    def __init__(self, dependency: Dependency) -> None:
        progress.report()
        self.key, self.target, self.strength = (
            dependency.key,
            dependency.target,
            dependency.strength,
        )
        self.tally = tally = Contingency(self.key.grouping(), self.target)
        agreed, rivals = tally.top > 1, tally.rivals.sum()
        self.won = totals(tally.winner[agreed], tally.top[agreed], len(self.target))
        self.error_ratio = (rivals + 0.5) / (self.won.sum() - self.won.max() + rivals + 1)
        self.outvoted = tally.rows_of(tally.votes < tally.top[tally.group])

    def proposed(self, fills: bool) -> Ints:
        """Return the outvoted rows, or else the gaps that the votes can fill."""
        column, tally = self.target.column, self.tally
        if self.error_ratio >= MAX_ERROR_RATIO or (fills and not column.missing_count):
            return self.outvoted[:0]
        if fills:
            gaps = column.rows_with(column.distinct_missing)
            return gaps[tally.accuracy[tally.groups[gaps]] >= STRONG]
        worthwhile = len(self.outvoted) <= MAX_EXCEPTIONS or self.strength >= STRONG
        return self.outvoted if worthwhile else self.outvoted[:0]

    def lead(self, rows: Ints) -> Floats:
        """Return how clearly the rest of each row's group contradicts it, from -1 to 1."""
        tally = self.tally
        groups, own = tally.groups[rows], tally.votes[tally.option_of_row[rows]]
        against = np.where(own < tally.top[groups], tally.top[groups], 0)
        margin = (against - (own - 1).clip(min=0)) / (tally.valid_votes[groups] + 1)
        return np.asarray(self.strength * margin)


def contested(table: Table, polls: Sequence[Poll], fills: bool) -> Iterator[Votes]:
    """Give each cell that some polls of one target contradict to the poll that does so best."""
    proposed = [poll.proposed(fills) for poll in polls]
    if not len(rows := sorted_set(*proposed)):
        return
    leads = np.stack([poll.lead(rows) for poll in polls])
    winners = np.stack([poll.tally.winner[poll.tally.groups[rows]] for poll in polls])
    allies = np.stack([((winners == own) * leads.clip(min=0)).sum(axis=0) for own in winners])
    merit = (leads + allies + 1) * np.stack([np.isin(rows, own) for own in proposed])
    # Of polls that do about as well the strongest is taken, so that the findings are few.
    chosen = (merit >= 0.93 * merit.max(axis=0)).argmax(axis=0)
    for place, poll in enumerate(polls):
        if (own := chosen == place).any():
            rest = np.arange(len(polls))[:, None] != place
            others, agree = leads[:, own] * rest, winners[:, own] == winners[place, own]
            yield Votes(poll.key, poll.target, poll.target, {"row": rows[own]}, fills).adding(
                {
                    "winner": winners[place, own],
                    "is_gap": fills,
                    "lead": leads[place, own],
                    "allies": allies[place, own] - leads[place, own],
                    "second_lead": (others * agree).max(axis=0),
                    "backing": -others.min(axis=0),
                    **_of_dependency(poll),
                    **_of_exceptions(table, poll, proposed[place], rows[own], fills),
                }
            )


def _of_dependency(poll: Poll) -> dict[str, ArrayLike]:
    """Tell a rule from a correlation, and from luck."""
    tally, target, key = poll.tally, poll.target, poll.key.parts[0].column
    agreed, tests = tally.top > 1, (tally.size - 1).clip(min=0).sum() + 1
    shares, some = target.counts / target.counts.sum(), sample_rows(len(key), 200)
    return {
        "strength": poll.strength,
        "coverage": tests / len(tally.groups),
        "exception_rate": (tally.size - tally.top).sum() / tests,
        "rival_rate": tally.rivals.sum() / tests,
        "error_ratio": poll.error_ratio,
        "surprise": -((tally.top[agreed] - 1) * np.log(shares[tally.winner[agreed]])).sum(),
        "groups": agreed.sum(),
        "winners": np.count_nonzero(poll.won),
        "winners_to_groups": np.count_nonzero(poll.won) / max(1, agreed.sum()),
        "chance": target.chance,
        # A column that mostly repeats its key, as a residence does a birthplace, need not always.
        "repeats_key": same(key.text_at(some), target.column.text_at(some)).mean(),
        "key_columns": len(poll.key.parts),
        "key_is_quantity": key.meaning.is_quantity,
        "key_codes": _share_of_codes(key),
        "target_is_quantity": target.column.meaning.is_quantity,
        "target_codes": _share_of_codes(target.column),
    }


def _of_exceptions(
    table: Table, poll: Poll, odd: Ints, rows: Ints, fills: bool
) -> dict[str, ArrayLike]:
    """Tell errors, which strike at random, from real exceptions, which have a pattern. `odd` holds
    all the poll's exceptions, and the evidence is for those that are in `rows`."""
    tally, target, column = poll.tally, poll.target, poll.target.column
    groups, values, mine = tally.groups[odd], tally.values[odd], np.searchsorted(odd, rows)
    winners, top = tally.winner[groups], tally.top[groups]
    struck = tally.groups[column.missing] if fills else groups
    struck = np.bincount(struck[struck != NO_GROUP], minlength=len(tally.top))
    size = tally.size + struck * fills
    tried = size > 2 - fills
    rate = (struck.sum() + 0.5) / (size[tried].sum() + 1)
    excess = (struck - rate * size) / np.sqrt(rate * size * max(0.05, 1 - rate) + 0.1)

    def recurrence(first: Ints, second: Ints) -> Ints:
        pairs = renumbered(first.astype(np.int64) * (len(target) + 1) + second)
        return np.bincount(pairs)[pairs]

    own, alike = recurrence(groups, values), recurrence(winners, values)
    share = np.where(fills, np.nan, target.counts[values] / target.counts.sum())
    with_value = np.bincount(values + 1)[values + 1]

    sound = tally.majority_rows(groups)
    both = np.concatenate([odd, at_most(sound, SAMPLE_ROWS)])
    is_odd, in_groups = np.arange(len(both)) < len(odd), tally.groups[both]
    weights = np.where(is_odd, 1, len(sound) / (len(both) - len(odd)))
    involved = [column, *(part.column for part in poll.key.parts)]
    kind, subgroup = separation(table, involved, both, is_odd, in_groups, weights)
    dates = [c for c in table.columns if c.meaning.type == "date" and c not in involved]
    days = dates[0].distinct_moments[dates[0].codes[both]] if dates else both
    patterns = {
        "established": tally.established[values] & (not fills),
        "distance": _distance(target, values, winners),
        "of_a_kind": kind - len(odd) / weights.sum(),
        "subgroup": subgroup,
        "at_an_end": outside(days.astype(float), is_odd, in_groups) - 2 / (top + 1),
        "to_commonest": (values == target.counts.argmax()) * 1.0,
    }
    each = patterns | {
        "agreeing": top,
        "own_votes": own,
        "own_to_winner": own / top,
        "winner_share": top / size[groups],
        "valid_share": top / tally.valid_votes[groups],
        "accuracy": tally.accuracy[groups],
        "group_excess": excess[groups],
        "pair_lift": alike / (np.bincount(winners)[winners] * share + 1),
        "value_elsewhere": np.where(fills, np.nan, target.counts[values] - own),
        "value_outvoted": with_value / (share * target.counts.sum()),
    }
    return {
        **{name: found[mine] for name, found in each.items()},
        **{f"mean_{name}": found.mean() for name, found in patterns.items()},
        "struck_rate": rate,
        "dispersion": np.square(excess[tried]).sum() / max(1, tried.sum()),
        "gap_share": column.missing_count / len(column),
    }


def _distance(target: ColumnGrouping, values: Ints, winners: Ints) -> Floats:
    """Return how far each value is from its winner, from 0 to 1: in rank, or else in spelling."""
    column = target.column
    if column.meaning.is_quantity or column.meaning.type == "date":
        read = column.distinct_numbers if column.meaning.is_quantity else column.distinct_moments
        ranks = read[target.usual].argsort().argsort()
        return np.asarray((np.abs(ranks[values] - ranks[winners]) - 1) / len(target))
    pairs, index = np.unique(values.clip(min=0) * np.int64(len(target)) + winners, False, True)
    own, right = map(target.text, np.divmod(pairs, len(target)))
    return np.asarray(edit_distances(own, right) / np.maximum(lengths(own), lengths(right)))[index]


@cached_per_column
def _share_of_codes(column: Column) -> float:
    return float(matches(column.distinct[:200], r"^\S*\d\S*$").mean())
