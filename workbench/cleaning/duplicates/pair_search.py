"""The search of one table for pairs of rows that may be one record, and its upkeep.

Searching a large table takes seconds. After a small change the last search is brought up to date
instead: pairs with a removed row are dropped, and only the edited rows look for partners again.
"""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from workbench import progress
from workbench.cleaning.duplicates.isolated_pairs import capped_if_isolated
from workbench.cleaning.duplicates.related_records import odds_of_one_record
from workbench.compute.cache import cached_latest
from workbench.compute.chunking import batches
from workbench.compute.grouping import sorted_set
from workbench.compute.threads import map_columns, side_by_side
from workbench.engine.scorer import POSSIBLE
from workbench.linkage.blocking import CandidatePairs, candidate_pairs, candidates_of
from workbench.linkage.comparison_vectors import SIMILAR
from workbench.linkage.fellegi_sunter import DISSIMILAR, PAIRS_AT_ONCE, FellegiSunter, RecordPairs
from workbench.linkage.match_fields import MatchField
from workbench.table.arrays import Floats, Ints, Mask
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.table import Rows, Table

# Whatever else agrees, a pair needs this much similarity.
MIN_SIMILARITY = 0.3
LOW_AGREEMENT = 0.4
# A value that more of the rows hold than this is a class, and names nothing.
MAX_NAME_SHARE = 0.07
# A smaller table is always searched afresh, so its findings do not depend on what came before.
ROWS_WORTH_UPKEEP = 50_000
# A search is kept up through so many edited rows at once, and until this share of its rows has
# been edited or removed. Beyond that, the frequencies that it has learned are too old.
MOST_EDITED, MOST_CHANGED_SHARE = 200, 0.02


@dataclass(frozen=True, eq=False)
class _Search:
    """Its positions are those of the table that was searched, whatever has been removed since."""

    model: FellegiSunter
    takes_part: Mask
    # Every candidate, and the indices and comparisons of those that may match.
    left: Ints
    right: Ints
    plausible: Ints
    pairs: RecordPairs
    changed_rows: int = 0

    @classmethod
    def of(cls, fields: Sequence[MatchField], rows: Ints) -> _Search:
        size = len(fields[0].distinct_of_rows)
        with progress.part(0, 0.7):
            # The fields' words are indexed first, or each thread would do it.
            map_columns(lambda field: field.kind == "words" and field.words, size, fields)
            found, model = side_by_side(
                size,
                lambda: candidate_pairs(_by_information(fields), rows),
                lambda: FellegiSunter(fields, rows),
            )
        with progress.part(0.7, 1):
            return cls(model, _marks(rows, size), found.left, found.right, *_compared(model, found))

    def updated(self, fields: Sequence[MatchField], takes_part: Mask, edited: Ints) -> _Search:
        model, stands = copy(self.model), takes_part.copy()
        model.fields, stands[edited] = fields, False
        kept = stands[self.left] & stands[self.right]
        again = ~kept & takes_part[self.left] & takes_part[self.right]
        known = self.left[again], self.right[again]
        found = candidates_of(edited, _by_information(fields), takes_part, known)
        (plausible, pairs), is_still = _compared(model, found), kept[self.plausible]
        places = np.cumsum(kept)[self.plausible[is_still]] - 1
        return _Search(
            model,
            takes_part,
            np.append(self.left[kept], found.left),
            np.append(self.right[kept], found.right),
            np.append(places, plausible + kept.sum()),
            RecordPairs.joined([self.pairs[is_still], pairs]),
            self.changed_rows + int((self.takes_part & ~stands).sum()),
        )

    @cached_property
    def scored(self) -> tuple[Ints, Ints, Floats]:
        model, left, right = self.model, self.left, self.right
        alike = (odds := model.fit(self.pairs)) > np.log(POSSIBLE / (1 - POSSIBLE))
        every, pairs = np.zeros(len(left)), self.pairs[alike]
        odds = odds_of_one_record(model, pairs, odds[alike])
        odds = capped_if_isolated(model.fields, pairs, odds)
        every[self.plausible[alike]] = 1 / (1 + np.exp(-odds))
        # Pairs that were ruled out still count against joining two groups, if both rows are in one.
        matched = np.zeros(len(self.takes_part), bool)
        matched[left[every >= POSSIBLE]] = matched[right[every >= POSSIBLE]] = True
        kept = matched[left] & matched[right]
        return left[kept], right[kept], every[kept]


@dataclass(frozen=True)
class _Kept:
    search: _Search
    # The rows that the search's positions stand for, and the ids of its fields' columns.
    rows: Rows
    column_ids: tuple[str, ...]
    # The positions of the rows that the table still has.
    places: Ints


_latest: WeakKeyDictionary[Table, _Kept] = WeakKeyDictionary()


def scored_pairs(table: Table, columns: Sequence[Column], rows: Ints) -> tuple[Ints, Ints, Floats]:
    """Return pairs of the positions `rows`, and the probability that each is one record."""
    # Another thread may be replacing the latest search.
    earlier = [(before, _latest.get(before)) for ref in _latest.keyrefs() if (before := ref())]
    updates = (_updated(kept, before, table, columns, rows) for before, kept in earlier if kept)
    if not (kept := next(filter(None, updates), None)):
        ids = tuple(column.id for column in columns)
        kept = _Kept(
            _searched(columns, rows), table.rows, ids, np.arange(len(table), dtype=np.int32)
        )
    if len(table) >= ROWS_WORTH_UPKEEP:
        _latest.clear()
        _latest[table] = kept
    *ends, scores = kept.search.scored
    left, right = np.sort([table.rows.find(kept.rows.ids[end]) for end in ends], axis=0)
    return left, right, scores


def _searched(columns: Sequence[Column], rows: Ints) -> _Search:
    with progress.part(0, 0.3):
        fields = map_columns(MatchField.of, len(rows), columns)
        digests = map_columns(lambda field: field.digest, len(rows), fields)
    content = (hashlib.sha256(rows.data).digest(), *digests)
    with progress.part(0.3, 1):
        # Most fixes only change formats, which leaves the normalised fields as they were.
        return cached_latest("matches", columns, content, lambda: _Search.of(fields, rows))


def _updated(
    kept: _Kept, before: Table, table: Table, columns: Sequence[Column], rows: Ints
) -> _Kept | None:
    """Bring the search of `before` up to date, unless too much is different."""
    search, meanings = kept.search, {column.id: column.meaning for column in columns}
    if meanings != {id: before.by_id[id].meaning for id in kept.column_ids}:
        return None
    pairs = [(before.by_id[id].cells, table.by_id[id].cells) for id in kept.column_ids]
    places = kept.rows.find(table.rows.ids)
    if places.min() < 0 or not all(old.shares_storage(new) for old, new in pairs):
        return None
    takes_part = _marks(places[rows], len(kept.rows))
    # A row that comes back, or is no longer a copy, has to find its partners too.
    is_back = (takes_part & ~search.takes_part) | ~_marks(kept.places, len(kept.rows))
    back = np.flatnonzero(is_back[places])
    by_field = [sorted_set(back, new.edited_since(old)) for old, new in pairs]
    edited = places[sorted_set(*by_field)]
    changed = search.changed_rows + len(edited) + (search.takes_part & ~takes_part).sum()
    if len(edited) > MOST_EDITED or changed > MOST_CHANGED_SHARE * len(table):
        return None

    def refreshed(field: MatchField, id: str, at: Ints) -> MatchField:
        if not len(at):
            return field
        column = table.by_id[id]
        return field.edited(places[at], column.with_cells(Cells.of(column.cells.values_at(at))))

    fields = list(map(refreshed, search.model.fields, kept.column_ids, by_field))
    search = search.updated(fields, takes_part, edited[takes_part[edited]])
    return replace(kept, search=search, places=places)


def _compared(model: FellegiSunter, found: CandidatePairs) -> tuple[Ints, RecordPairs]:
    """Compare the candidates, and return the indices and comparisons of those that may match. The
    best come first, so comparing stops once a batch agrees in little and has no similar pair."""
    kept, parts = [], []
    names = [field.is_name for field in model.fields]
    for batch in batches(len(found.left), PAIRS_AT_ONCE):
        pairs = RecordPairs.of(model.fields, found.left[batch], found.right[batch])
        share_a_name = (pairs.levels[names] <= SIMILAR) & (pairs.shares[names] < MAX_NAME_SHARE)
        similarity = model.similarity(pairs.levels) * share_a_name.any(axis=0)
        kept.append(similarity > MIN_SIMILARITY)
        parts.append(pairs[kept[-1]])
        agreement = found.agreement[batch].min(initial=1)
        if agreement < LOW_AGREEMENT and not (similarity > DISSIMILAR).any():
            break
    return np.flatnonzero(np.concatenate(kept)), RecordPairs.joined(parts)


def _by_information(fields: Sequence[MatchField]) -> list[MatchField]:
    return sorted(fields, key=lambda field: -field.information * field.coverage)


def _marks(positions: Ints, size: int) -> Mask:
    marks = np.zeros(size, bool)
    marks[positions] = True
    return marks
