"""Discovery of approximate functional dependencies, such as zip -> city, and of the cells that
break them. Where a row breaks one, either the dependent cell or the key may be at fault."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from workbench import progress
from workbench.cleaning.consistency.functional_dependencies.screening import (
    STRONG,
    Dependency,
    candidate_dependencies,
)
from workbench.cleaning.consistency.functional_dependencies.sequences import sequence_evidence
from workbench.cleaning.consistency.functional_dependencies.truth_discovery import discover_truth
from workbench.cleaning.consistency.functional_dependencies.votes import Poll, Votes, contested
from workbench.compute.cache import cached_latest
from workbench.compute.categories import labels_of, repeats_itself
from workbench.compute.grouping import ColumnGrouping
from workbench.engine.scorer import Candidates
from workbench.table.arrays import Floats, Ints
from workbench.table.table import Table
from workbench.table.train_test import is_gap_flag

# Verifying a candidate costs the table's rows plus a fixed overhead, counted in rows too.
ROW_BUDGET = 60_000_000
OVERHEAD_ROWS = 30_000

# For each column, the rows that each of some dependencies contradicts, and how clearly.
Conflicts = dict[ColumnGrouping, list[tuple[Ints, Floats]]]


def discover_dependencies(table: Table) -> tuple[list[Votes], list[Dependency], list[Dependency]]:
    """Return the repairs by weighed sources, the other dependencies that the budget allows, and
    the strong ones that it does not."""
    recorded = [column for column in table.columns if not is_gap_flag(column)]
    columns = [labels_of(c) for c in progress.track(recorded) if repeats_itself(c)]
    found = candidate_dependencies([labels for labels in columns if len(labels) > 1])
    affordable = max(10, ROW_BUDGET // (len(table) + OVERHEAD_ROWS))
    weighed = discover_truth(found[:affordable], columns)
    rest = [d for d in found[:affordable] if all(v.target is not d.target for v in weighed)]
    return weighed, rest, [each for each in found[affordable:] if each.strength >= STRONG]


def suspects(table: Table, found: list[Dependency]) -> Iterator[tuple[Candidates, list[Votes]]]:
    """Yield each column's suspected cells, and apart from them its gaps, with their votes."""
    by_target: dict[ColumnGrouping, list[Dependency]] = defaultdict(list)
    reach: dict[ColumnGrouping, float] = defaultdict(float)
    for dependency in found:
        by_target[dependency.target].append(dependency)
        for part in dependency.key.parts:
            reach[part] += dependency.strength
    as_target: Conflicts = defaultdict(list)
    as_key: Conflicts = defaultdict(list)
    votes: list[Votes] = []
    for target, alike in progress.track(by_target.items()):
        polls = _polls(alike)
        votes += [v for fills in (False, True) for v in contested(table, polls, fills)]
        for poll in polls:
            leads = poll.lead(rows := poll.proposed(fills=False))
            as_target[target].append((rows, leads))
            # A typo says nothing against the key.
            for part in poll.key.parts:
                as_key[part].append((rows, leads * poll.tally.established[target.at(rows)]))

    by_column: dict[tuple[ColumnGrouping, bool], list[Votes]] = defaultdict(list)
    keys = (
        replace(v.taken(v.cells["established"]), suspect=part)
        for v in sorted(votes, key=lambda v: -v.cells["strength"][0])
        for part in v.key.parts
    )
    for v in [*votes, *keys]:
        alike_votes = by_column[v.suspect, v.fills]
        known = np.concatenate([v.cells["row"][:0], *(each.cells["row"] for each in alike_votes)])
        if not len(v := v.taken(~np.isin(v.cells["row"], known))):
            continue
        rows = v.cells["row"]
        # A wrong cell is outvoted by every key, and as a key it conflicts with all that it gives.
        other = v.target if v.suspect is not v.target else v.key.parts[0]
        own, theirs = (_summed(as_key[side], rows) for side in (v.suspect, other))
        blame, their_blame = (_summed(as_target[side], rows) for side in (v.suspect, other))
        evidence = {
            "is_key": v.suspect is not v.target,
            "conflicts": own,
            "conflicts_avoided": reach[v.suspect] - own,
            "other_blame": their_blame,
            "other_conflicts": theirs,
            "other_conflicts_avoided": reach[other] - theirs,
            "more_to_blame": blame + own - their_blame - theirs,
            **sequence_evidence(v.suspect.column, rows),
            "other_like_neighbours": sequence_evidence(other.column, rows)["like_neighbours"],
        }
        alike_votes.append(v.adding(evidence))
    for (suspect, _), alike_votes in by_column.items():
        if alike_votes:
            names = alike_votes[0].cells
            cells = {name: np.concatenate([v.cells[name] for v in alike_votes]) for name in names}
            rows, _ = cells.pop("row"), cells.pop("winner")
            yield Candidates(suspect.column, cells, positions=rows), alike_votes


def _polls(alike: list[Dependency]) -> list[Poll]:
    """Count the dependencies of one column, unless they are known to propose nothing. That depends
    only on their own columns, so it outlasts changes to the others."""
    polls: list[Poll] = []
    target = alike[0].target.column

    def count() -> bool:
        polls.extend(map(Poll, alike))
        return any(len(poll.proposed(fills)) for poll in polls for fills in (False, True))

    content = (target.token, *(tuple(p.column.token for p in each.key.parts) for each in alike))
    if cached_latest("dependencies", [target], content, count):
        return polls or list(map(Poll, alike))
    return []


def _summed(conflicts: list[tuple[Ints, Floats]], rows: Ints) -> Floats:
    total = np.zeros(len(rows))
    for places, leads in conflicts:
        if len(places):
            at = np.searchsorted(places, rows).clip(max=len(places) - 1)
            total += np.where(places[at] == rows, leads[at], 0)
    return total
