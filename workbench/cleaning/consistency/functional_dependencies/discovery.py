"""Discovery of approximate functional dependencies, such as zip -> city, and repair by vote."""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal

import numpy as np
import pyarrow.compute as pc

from workbench import progress
from workbench.cleaning.consistency.functional_dependencies.contingency import Contingency
from workbench.cleaning.consistency.functional_dependencies.legitimate_exceptions import (
    changed_over_time,
    exempt_rows,
    forms_subgroup,
    near_amounts,
    off_by_one,
    shared_exceptions,
)
from workbench.cleaning.consistency.functional_dependencies.screening import (
    STRONG,
    Dependency,
    Determinant,
    candidate_dependencies,
)
from workbench.cleaning.consistency.functional_dependencies.truth_discovery import discover_truth
from workbench.cleaning.consistency.functional_dependencies.validation import (
    evenly_scattered,
    exception_rate,
    favours_the_mode,
    reliable_groups,
)
from workbench.cleaning.consistency.functional_dependencies.votes import (
    Votes,
    discount_wrong_keys,
    one_repair_per_cell,
)
from workbench.cleaning.spelling.clustering import misspellings
from workbench.compute.cache import cached_latest
from workbench.compute.categories import labels_of, repeats_itself
from workbench.compute.grouping import NO_GROUP, ColumnGrouping
from workbench.table.arrays import Ints, Mask
from workbench.table.table import Table
from workbench.table.train_test import is_gap_flag

# Verifying a candidate costs the table's rows plus a fixed overhead, counted in rows too.
ROW_BUDGET = 60_000_000
OVERHEAD_ROWS = 30_000

Outcome = Literal["fails", "holds", "open"]


def discover_dependencies(table: Table) -> tuple[list[Votes], list[Dependency]]:
    """Return the repairs, and the strong candidates that the budget left unverified."""
    recorded = [column for column in table.columns if not is_gap_flag(column)]
    columns = [labels_of(c) for c in progress.track(recorded) if repeats_itself(c)]
    found = candidate_dependencies([labels for labels in columns if len(labels) > 1])
    affordable = max(10, ROW_BUDGET // (len(table) + OVERHEAD_ROWS))
    weighed = discover_truth(found[:affordable], columns)
    by_target: dict[ColumnGrouping, list[Dependency]] = {}
    for candidate in found[:affordable]:
        if all(votes.target is not candidate.target for votes in weighed):
            by_target.setdefault(candidate.target, []).append(candidate)
    votes = [v for alike in progress.track(by_target.values()) for v in _vote(table, alike)]
    unverified = [candidate for candidate in found[affordable:] if candidate.strength >= STRONG]
    return [*weighed, *one_repair_per_cell(discount_wrong_keys(votes))], unverified


def _vote(table: Table, alike: list[Dependency]) -> list[Votes]:
    """Verify the candidates for one dependent column, and gather their repairs and fills."""
    target, none = alike[0].target, np.empty(0, np.int64)
    has_gaps = target.column.distinct_missing.any()
    if not has_gaps and all(_cached_outcome(table, each) != "open" for each in alike):
        holding = (each for each in alike if _cached_outcome(table, each) == "holds")
        return [Votes.uncontested(each.key, target, none, none, none) for each in holding]
    fills, held, loose = [], [], []
    for candidate in alike:
        progress.report()
        tally = Contingency(candidate.key.grouping(), candidate.target)
        exceptions = exception_rate(tally, len(candidate.key.parts), len(table.columns))
        if exceptions is not None:
            held.append((candidate.key, tally, exceptions))
        else:
            loose.append(tally)
        if has_gaps:
            fills.append(_fills(table, candidate, tally, exceptions))

    def confirmed(rows: Ints) -> Mask:
        found = np.zeros(len(rows), bool)
        for _, tally, _ in held:
            option = tally.option_of_row[rows]
            found |= ~tally.dissents[option] & (tally.votes[option] >= 2)
        return found

    dissents = [_violations(table, *dependency, confirmed) for dependency in held]
    for tally in loose:
        dissents = [replace(v, likely=v.likely & ~_backed(tally, v)) for v in dissents]
    return [*dissents, *(votes for votes in fills if len(votes))]


def _cached_outcome(table: Table, candidate: Dependency) -> Outcome:
    """Classify a candidate as failing, holding without violations, or still open. This depends only
    on the candidate's own columns, so it is cached with them."""
    key, target, width = candidate.key, candidate.target, len(table.columns)

    def judge() -> Outcome:
        tally = Contingency(key.grouping(), target)
        if exception_rate(tally, len(key.parts), width) is None:
            return "fails"
        return "open" if _outvoted(tally).any() else "holds"

    # The sample already shows exceptions, so counting them here would be work done twice.
    if STRONG <= candidate.strength < 0.999:
        return "open"
    name = ("dependency", *(part.column.id for part in key.parts))
    content = (width, *(labels.column.token for labels in (target, *key.parts)))
    return cached_latest(name, [target.column], content, judge)


def _outvoted(tally: Contingency) -> Mask:
    top = tally.top[tally.group]
    clear: Mask = (top >= 2 * tally.votes) & (top >= 0.6 * tally.valid_votes[tally.group])
    return tally.dissents & clear


def _backed(tally: Contingency, against: Votes) -> Mask:
    """Mark the accused cells that agree with their group under a key that holds only loosely."""
    option = tally.option_of_row[against.positions]
    votes, usual = tally.votes[option], tally.target.counts[tally.value[option]]
    agreed = (votes >= 3 + 0.02 * against.agreeing) & (
        votes >= 0.7 * tally.size[tally.group[option]]
    )
    return np.asarray(agreed & (usual < 0.4 * len(tally.groups)))


def _violations(
    table: Table,
    key: Determinant,
    tally: Contingency,
    exceptions: float,
    confirmed: Callable[[Ints], Mask],
) -> Votes:
    target = tally.target
    rows = tally.rows_of(_outvoted(tally))
    intended = ~tally.garbled[tally.option_of_row[rows]]
    involved = [target.column, *(part.column for part in key.parts)]
    excused = confirmed(rows) | forms_subgroup(table, key, tally, rows)
    excused |= exempt_rows(table, involved, rows, tally.option_of_row > 0)
    # If many exceptions prove to be real, such as towns that share a name, so may the others be.
    has_real_exceptions = excused[intended].sum() >= max(2, 0.5 * intended.sum())
    conflicting = rows[intended & tally.established[tally.values[rows]]]
    rows, intended = rows[~excused], intended[~excused]

    options = tally.option_of_row[rows]
    groups, values = tally.group[options], tally.value[options]
    own, top = tally.votes[options], tally.top[groups]
    # Errors scatter, so a value that recurs in a group far more than they would is intended.
    share = np.maximum(target.counts[values] / len(table), 1 / len(target))
    isolated = own <= 3 + 3 * tally.valid_votes[groups] * exceptions * share
    isolated &= (top >= 3 * own) & (top >= 0.7 * tally.valid_votes[groups])
    is_error = isolated & (not has_real_exceptions and _is_binding(tally, exceptions))
    is_error &= ~near_amounts(tally, options) & ~shared_exceptions(tally, options)
    # A value found under one key only may be a finer detail: a small town's second zip.
    local = intended & (target.counts[values] == own) & (not target.column.meaning.is_quantity)
    coarser = np.count_nonzero(tally.established) < 0.8 * np.count_nonzero(tally.top > 1)
    local &= ~((coarser | key.outranks(target) | tally.resembles[options]) & (top >= 8 * own))
    # Where one value fills most rows, each rare one loses every vote, right or not.
    if target.chance > 0.5:
        local |= intended & ~tally.established[values] & ~tally.resembles[options]
    return Votes(
        key,
        target,
        rows,
        tally.winner[groups],
        top,
        likely=~intended | (is_error & ~changed_over_time(table, tally, rows, intended)),
        needs_second_key=local,
        is_plausible=intended & tally.established[values],
        conflicting=conflicting,
    )


def _is_binding(tally: Contingency, exceptions: float) -> bool:
    """Whether the dependency is a rule whose violations are errors, and not a mere correlation."""
    if np.count_nonzero(tally.top > 1) < 3 or tally.size.max() > 0.8 * tally.size.sum():
        return False
    # A key may merely favour one of two values, and a short table cannot show that it is a rule.
    if len(tally.target) == 2 and exceptions > 0.025:
        return False
    if exceptions > 0.02 and evenly_scattered(tally) is False:
        return False
    if favours_the_mode(tally):
        return False
    # The outcome that a model is to predict is never corrected.
    return tally.target.column.meaning.role != "target" and not off_by_one(tally)


def _fills(
    table: Table, candidate: Dependency, tally: Contingency, exceptions: float | None
) -> Votes:
    column, top = candidate.target.column, tally.top
    if exceptions is not None:
        one_is_enough = exceptions <= 0.02 and np.count_nonzero(top > 1) >= 20
        usual = candidate.target.counts[tally.winner] > 1
        decided = top >= 0.75 * tally.valid_votes
        decided &= (top > 1) | ((top == 1) & one_is_enough & usual)
    elif candidate.strength >= 0.6 and candidate.target.chance < 0.5:
        decided = reliable_groups(tally) & (not column.meaning.is_quantity)
    else:
        decided = np.zeros(len(top), bool)
    gaps = column.rows_with(column.distinct_missing) if decided.any() else top[:0]
    groups = _respelt_groups(table, candidate.key, tally, gaps)
    known = (groups != NO_GROUP) & decided[groups]
    gaps, groups = gaps[known], groups[known]
    votes = Votes.uncontested(
        candidate.key, candidate.target, gaps, tally.winner[groups], top[groups]
    )
    return replace(votes, fills=True, holds=exceptions is not None)


def _respelt_groups(table: Table, key: Determinant, tally: Contingency, rows: Ints) -> Ints:
    """Return each row's group, moving a row with a misspelt key to that of the right spelling."""
    groups, labels = tally.groups[rows], key.parts[0]
    if len(key.parts) > 1 or not (tally.size[groups] == 0).any():
        return groups
    found = misspellings(labels.column, table)
    right = np.asarray(pc.index_in(found.suggestions, labels.column.distinct_tidy).fill_null(-1))
    usable = found.likely & (right >= 0)
    intended = labels.of_distinct.copy()
    intended[found.distinct[usable]] = labels.of_distinct[right[usable]]
    return intended[labels.column.codes[rows]]
