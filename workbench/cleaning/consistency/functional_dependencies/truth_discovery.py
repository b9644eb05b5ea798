"""Truth discovery, for tables in which several sources contradict each other about entities.

A majority vote fails there, because poor sources copy each other. So copies share one vote, and
each source's vote is weighted by its accuracy, which is estimated iteratively.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from workbench import progress
from workbench.cleaning.consistency.functional_dependencies.contingency import Contingency
from workbench.cleaning.consistency.functional_dependencies.screening import Dependency, Determinant
from workbench.cleaning.consistency.functional_dependencies.votes import Votes
from workbench.compute.grouping import NO_GROUP, ColumnGrouping, commonest
from workbench.compute.sampling import sample_rows
from workbench.engine.scorer import LIKELY
from workbench.table.arrays import Floats, Ints
from workbench.table.cells import Cells

MIN_SOURCES, MAX_SOURCES = 4, 100
MIN_ENTITIES = 15
MAX_CLAIMS = 2_000_000
ENTITIES_COMPARED = 2_000
ROUNDS = 8
# The winner must outweigh the runner-up by this much to be suggested.
MIN_MARGIN = 1.2


@dataclass(frozen=True)
class _Claims:
    """The sources' claims about one column, as matrices of entities by sources."""

    tally: Contingency
    options: Ints  # 0 where a source makes no claim
    # An independent claim in the usual format is worth 1, and each of n copies is worth 1/n.
    worth: Floats


def discover_truth(found: list[Dependency], columns: list[ColumnGrouping]) -> list[Votes]:
    by_key: dict[Determinant, list[Dependency]] = {}
    for candidate in found:
        # Shops really do charge different prices, and judges give different marks.
        if candidate.target.chance < 0.1 and not candidate.target.column.meaning.is_quantity:
            by_key.setdefault(candidate.key, []).append(candidate)
    for key, alike in sorted(by_key.items(), key=lambda item: -len(item[1])):
        disputed = sum(candidate.strength < 0.7 for candidate in alike)
        if len(key.parts) > 1 or len(alike) < 2 or not disputed:
            continue
        source = _source_column(key.parts[0], columns, [c.target for c in alike])
        if source and (votes := _weigh(key, source, [c.target for c in alike])):
            return votes
    return []


def _source_column(
    entities: ColumnGrouping, columns: list[ColumnGrouping], targets: list[ColumnGrouping]
) -> ColumnGrouping | None:
    """Find the column that names the sources: each of its values occurs about once per entity."""
    if len(entities) < MIN_ENTITIES or entities.counts.mean() < MIN_SOURCES:
        return None
    for labels in columns:
        few = MIN_SOURCES <= len(labels) <= MAX_SOURCES
        if not few or labels.column.meaning.type != "text" or labels in (entities, *targets):
            continue
        if entities.counts.max() > 2 * len(labels) or len(entities) * len(labels) > MAX_CLAIMS:
            continue
        pairs = (entities.of_rows.astype(np.int64) + 1) * (len(labels) + 1) + labels.of_rows + 1
        if np.count_nonzero(np.bincount(pairs)) >= 0.97 * len(pairs):
            return labels
    return None


def _weigh(key: Determinant, source: ColumnGrouping, targets: list[ColumnGrouping]) -> list[Votes]:
    grouping = key.grouping()
    entities, who = grouping.of_rows, source.of_rows
    placed = np.flatnonzero((entities != NO_GROUP) & (who != NO_GROUP))
    claims = []
    for target in targets:
        tally = Contingency(grouping, target)
        options = np.zeros((len(grouping), len(source)), np.int64)
        options[entities[placed], who[placed]] = tally.option_of_row[placed]
        claims.append(_Claims(tally, options, _independence(options) * _typicality(tally)[options]))
    made = sum((r.options > 0).sum(axis=0) for r in claims)
    trust = np.full(len(source), 0.7)
    for _ in range(ROUNDS):
        progress.report()
        weights = [_weights(r, trust) for r in claims]
        right = [_sides_with_outcome(r, w) for r, w in zip(claims, weights, strict=True)]
        trust = (np.sum([hits.sum(axis=0) for hits in right], axis=0) + 5) / (made + 10)
    if not _sources_differ(trust, np.asarray(made)):
        return []
    votes = [_outcome(key, source, r, _weights(r, trust)) for r in claims]
    return [v for both in votes for v in both if len(v)]


def _independence(options: Ints) -> Floats:
    """Discount each claim for copying, which shows as agreement on disputed values."""
    sources = range(options.shape[1])
    some = options[sample_rows(len(options), ENTITIES_COMPARED)]
    said = some > 0
    backing = np.bincount(some.ravel())[some]
    disputed = said & (backing < 0.8 * said.sum(axis=1, keepdims=True))
    alike = np.stack([((some == some[:, [s]]) & disputed[:, [s]]).sum(axis=0) for s in sources])
    both = disputed.T.astype(np.float64) @ said
    copying = (np.minimum(alike / (both + 1), (alike / (both + 1)).T)) ** 4
    np.fill_diagonal(copying, 1)
    copies: Floats = np.stack([(options == options[:, [s]]) @ copying[s] for s in sources], axis=1)
    return 1 / copies


def _typicality(tally: Contingency) -> Floats:
    """Weight each option by its format: one written unlike the rest is seldom right."""
    target = tally.target
    shapes = pc.replace_substring_regex(target.text(), r"\pL[\pL ]*", "a")
    shape = Cells.of(pc.replace_substring_regex(shapes, r"\d+", "9")).codes
    rows = np.bincount(shape, target.counts)
    return np.where(rows[shape[tally.value]] >= 0.2 * rows.max(), 1, 0.1)


def _weights(claims: _Claims, trust: Floats) -> Floats:
    """Sum the claims for each option, each weighted by the odds that its source is right."""
    each = claims.worth * trust / (1 - trust)
    weights = np.bincount(claims.options.ravel(), each.ravel(), len(claims.tally.group))
    weights[0] = 0
    return np.asarray(weights, np.float64)


def _sides_with_outcome(claims: _Claims, weights: Floats) -> Ints:
    best = commonest(claims.tally.group, weights)[:-1]
    return np.asarray((claims.options == best[:, None]) & (claims.options > 0), np.int64)


def _sources_differ(trust: Floats, made: Ints) -> bool:
    """Whether the accuracies of the sources differ by more than chance would explain."""
    proven = made >= 30
    if proven.sum() < MIN_SOURCES:
        return False
    trust, made = trust[proven], made[proven]
    luck = (trust.mean() * (1 - trust.mean()) / made).mean()
    return bool(trust.max() >= 0.85 and np.ptp(trust) >= 0.25 and trust.var() >= 4 * luck)


def _outcome(
    key: Determinant, source: ColumnGrouping, claims: _Claims, weights: Floats
) -> tuple[Votes, Votes]:
    tally = claims.tally
    best = commonest(tally.group, weights)
    rivals = weights.copy()
    rivals[best] = 0
    clear = weights[best] >= MIN_MARGIN * rivals[commonest(tally.group, rivals)]
    groups, column = tally.groups, tally.target.column
    decided = (groups != NO_GROUP) & (weights[best] > 0)[groups]
    differing = decided & (tally.values != NO_GROUP) & (tally.option_of_row != best[groups])

    def votes(rows: Ints, fills: bool) -> Votes:
        won = best[groups[rows]]
        # The loser of a close vote is wrong about half the time.
        odds = np.where(clear[groups[rows]], LIKELY, 0.5)
        cells = {"row": rows, "winner": tally.value[won], "agreeing": tally.votes[won], "p": odds}
        return Votes(key, tally.target, tally.target, cells, fills, source)

    gaps = decided & clear[groups] & column.missing
    return votes(np.flatnonzero(differing), False), votes(np.flatnonzero(gaps), True)
