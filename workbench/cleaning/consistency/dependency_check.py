"""The check for violations of functional dependencies, and for gaps that they can fill."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa

from workbench.cleaning.consistency.functional_dependencies.discovery import (
    discover_dependencies,
    suspects,
)
from workbench.cleaning.consistency.functional_dependencies.screening import STRONG
from workbench.cleaning.consistency.functional_dependencies.votes import Votes
from workbench.cleaning.flagging import corrected
from workbench.cleaning.rules.row_rules import DependencyRule
from workbench.compute.cache import cached_latest
from workbench.compute.categories import repeats_itself
from workbench.compute.column_search import MAX_COLUMNS, REACH
from workbench.compute.excerpts import cut_short
from workbench.engine.check import table_check
from workbench.engine.finding import Confidence, Finding, Flagged, Kind
from workbench.engine.fix import Replacing
from workbench.engine.scorer import (
    LIKELY,
    PROBABLE,
    Candidates,
    remembered_probabilities,
    suspected,
    tempered,
    with_the_faint,
)
from workbench.table.arrays import NO_TEXT, Array, Floats, joined, texts
from workbench.table.table import Table
from workbench.wording import counted, listed

NEARLY_EXACT, MANY_VOTES, MANY_VALUES = 0.05, 8, 5


@table_check("consistency", "gap", pace="slow")
def dependencies(table: Table) -> list[Finding]:
    # Only dates and columns of recurring values bear on it, so it outlasts edits to the others.
    read = [c for c in table.columns if repeats_itself(c) or c.meaning.type == "date"]
    key = table.rows.token, *(c.id for c in table.columns), *(c.token for c in read)
    return cached_latest("dependency findings", read, key, lambda: list(_findings(table)))


def _findings(table: Table) -> Iterator[Finding]:
    repairs, found, unverified = discover_dependencies(table)
    for candidates, alike in suspects(table, found):
        chance = _weighed(table, candidates)
        parts = np.split(chance, np.cumsum([len(votes) for votes in alike]))
        repairs += [votes.adding({"p": p}) for votes, p in zip(alike, parts, strict=False)]
    for votes in _unexplained(repairs):
        # A gap that hides a value is still filled wrongly as often as such votes are wrong.
        if votes.fills and not votes.source:
            votes = votes.adding({"p": np.minimum(votes.cells["p"], votes.cells["accuracy"])})
        for confidence, claimed in with_the_faint(votes.cells["p"]):
            if claimed.any():
                yield _finding(table, votes.taken(claimed), confidence)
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


def _weighed(table: Table, candidates: Candidates) -> Floats:
    """Score the cells. A clear vote under an all but exact rule bears a doubt out."""
    found = {name: np.asarray(each) for name, each in candidates.evidence.items()}
    column = candidates.column
    chance = remembered_probabilities("votes", candidates, case=found["is_gap"].any())
    # Two places may share a name, though not a code.
    enough = MANY_VOTES * np.where(found["key_codes"] > 0.5, 1, 2)
    outvoted = (found["agreeing"] >= enough) & (found["own_to_winner"] <= 0.25)
    outvoted &= found["error_ratio"] <= NEARLY_EXACT
    outvoted &= ~found["is_key"] & ~found["is_gap"] & (found["target_codes"] <= found["key_codes"])
    # Several exceptions with one value have a cause, unless it is a typo.
    values = column.codes[candidates.positions][outvoted & (found["distance"] > 0.5)]
    has_a_cause = len(values) >= 3 and values.min() == values.max()
    # The outcome that a model is to predict is never corrected with confidence.
    if has_a_cause or column.meaning.role == "target":
        return chance.clip(max=PROBABLE)
    # Exceptions that are the first or last of their groups may be changes over time.
    is_dated = any(other.meaning.type == "date" for other in table.columns)
    is_change = is_dated & (found["mean_at_an_end"] >= 0.5)
    # Ratings, votes and verdicts mostly follow one another, and differ with good reason.
    is_tendency = (found["winners"] < MANY_VALUES) | (found["repeats_key"] >= 0.5)
    # A value that is neither a typo nor another group's may be a further answer.
    is_new = ~found["established"] & (found["distance"] > 0.4)
    is_new |= (found["mean_established"] < 0.5) & (found["mean_distance"] > 0.6)
    is_new &= ~found["target_is_quantity"] & ~found["is_gap"]
    return tempered(suspected(chance, outvoted), is_tendency | is_new | is_change)


def _unexplained(repairs: list[Votes]) -> Iterator[Votes]:
    """Leave out a mere doubt about one side of a conflict whose other side is likely wrong."""
    wrong = defaultdict(list)
    for votes in repairs:
        wrong[votes.suspect].append(votes.cells["row"][votes.cells["p"] >= LIKELY])
    for votes in repairs:
        sides = {votes.target, *votes.key.parts} - {votes.suspect}
        rows = np.concatenate([votes.cells["row"][:0], *(r for side in sides for r in wrong[side])])
        yield votes.taken((votes.cells["p"] >= LIKELY) | ~np.isin(votes.cells["row"], rows))


def _finding(table: Table, votes: Votes, confidence: Confidence) -> Finding:
    column, key, cells = votes.target.column, listed(votes.key.names), votes.cells
    suspect, is_key = votes.suspect.column, votes.suspect is not votes.target
    suggestions = pa.repeat(NO_TEXT, len(votes)) if is_key else votes.target.text(cells["winner"])
    flagged, steps = corrected(table, suspect, cells["row"], suggestions, _reasons(votes))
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
        title = f"Disagrees with {column.name if is_key else key}"
        reason = f"Rows with the same {key} mostly have the same {column.name}."
    # A dependency that holds for some keys only would make a poor rule.
    holds = votes.source or cells["strength"][0] >= STRONG
    rule = DependencyRule(columns=votes.key.names, determines=column.name) if holds else None
    kind: Kind = "gap" if votes.fills else "consistency"
    # Weighed sources tell a clear vote from a close one, but measure no probability.
    flagged = flagged if votes.source else replace(flagged, probabilities=cells["p"])
    fix = Replacing(*steps) if steps else None
    return Finding(kind, confidence, title, reason, (flagged,), fix, rule=rule)


def _reasons(votes: Votes) -> Array:
    """Write a sentence for each cell, such as: 212 other rows with zip 35233 say “Birmingham”."""
    counts, index = np.unique(votes.cells["agreeing"], return_inverse=True)
    rows = texts([counted(count, "other row") for count in counts.tolist()]).take(index)
    verb = texts([" says “" if count == 1 else " say “" for count in counts]).take(index)
    key: list[Array | str] = []
    for part in votes.key.parts:
        lead = " and " if key else " with "
        key += [f"{lead}{part.column.name} ", cut_short(part.text(part.at(votes.cells["row"])))]
    end = "”, and their sources are the more reliable." if votes.source else "”."
    if votes.suspect is not votes.target:
        end = f"” in {votes.target.column.name}, so this row may belong under another key."
    return joined(rows, *key, verb, cut_short(votes.target.text(votes.cells["winner"])), end)
