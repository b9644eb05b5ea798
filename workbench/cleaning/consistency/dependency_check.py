"""The check for violations of functional dependencies, and for gaps that they can fill."""

from collections.abc import Iterator

import numpy as np

from workbench.cleaning.consistency.functional_dependencies.discovery import discover_dependencies
from workbench.cleaning.consistency.functional_dependencies.votes import Votes
from workbench.cleaning.flagging import corrected
from workbench.cleaning.rules.row_rules import DependencyRule
from workbench.compute.column_search import MAX_COLUMNS, REACH
from workbench.compute.excerpts import cut_short
from workbench.engine.check import table_check
from workbench.engine.finding import Confidence, Finding, Flagged, Kind
from workbench.engine.fix import Replacing
from workbench.table.arrays import Array, joined, texts
from workbench.table.table import Table
from workbench.wording import counted, listed


@table_check("consistency", "gap", pace="slow")
def dependencies(table: Table) -> Iterator[Finding]:
    repairs, unverified = discover_dependencies(table)
    for votes in repairs:
        if votes.likely.any():
            yield _finding(table, votes.taken(votes.likely), "likely")
        if not votes.likely.all():
            yield _finding(table, votes.taken(~votes.likely), "possible")
    left_out = []
    if len(table.columns) > MAX_COLUMNS:
        left_out.append(
            f"With {len(table.columns):,} columns, each was compared with only about {REACH} "
            "on either side."
        )
    if unverified:
        names = dict.fromkeys(candidate.target.column.name for candidate in unverified)
        count = counted(len(unverified), "likely dependency", "likely dependencies")
        left_out.append(f"{count} went unchecked, in {listed(names)}.")
    if left_out:
        first = unverified[0].target.column if unverified else table.columns[0]
        reason = " ".join([*left_out, "Keep fewer columns, or write a rule, to check the rest."])
        flagged = (Flagged(first.id, None),)
        yield Finding("consistency", "possible", "Not all columns compared", reason, flagged)


def _finding(table: Table, votes: Votes, confidence: Confidence) -> Finding:
    column, key = votes.target.column, listed(votes.key.names)
    suggestions = votes.target.text(votes.winners)
    flagged, steps = corrected(table, column, votes.positions, suggestions, _reasons(votes))
    if votes.fills:
        title = f"Gaps that {key} can fill"
        reason = f"Other rows with the same {key} say what {column.name} is."
    elif votes.source:
        title = "Sources disagree"
        reason = (
            f"Rows with the same {key} differ in {column.name}. Each {votes.source.column.name} "
            "counts by how reliable it proves, and those that copy one another share a vote."
        )
    else:
        title = f"Disagrees with {key}"
        reason = f"Rows with the same {key} nearly always have the same {column.name}."
    rule = DependencyRule(columns=votes.key.names, determines=column.name) if votes.holds else None
    kind: Kind = "gap" if votes.fills else "consistency"
    return Finding(kind, confidence, title, reason, (flagged,), Replacing(*steps), rule=rule)


def _reasons(votes: Votes) -> Array:
    """Write a sentence for each cell, such as: 212 other rows with zip 35233 say “Birmingham”."""
    counts, index = np.unique(votes.agreeing, return_inverse=True)
    rows = texts([counted(count, "other row") for count in counts.tolist()]).take(index)
    verb = texts([" says “" if count == 1 else " say “" for count in counts]).take(index)
    key: list[Array | str] = []
    for part in votes.key.parts:
        lead = " and " if key else " with "
        key += [f"{lead}{part.column.name} ", cut_short(part.text(part.at(votes.positions)))]
    end = "”, and their sources are the more reliable." if votes.source else "”."
    return joined(rows, *key, verb, cut_short(votes.target.text(votes.winners)), end)
