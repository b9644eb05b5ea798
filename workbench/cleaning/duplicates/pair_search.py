"""The search of one table for pairs of rows that may be one record, and its upkeep.

Searching a large table takes seconds. After a small change the last search is brought up to date
instead: pairs with a removed row are dropped, and only the edited rows look for partners again.
"""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from workbench import progress
from workbench.cleaning.duplicates.isolated_pairs import capped_if_isolated
from workbench.cleaning.duplicates.related_records import odds_of_one_record
from workbench.compute.cache import cached_latest
from workbench.compute.chunking import batches
from workbench.compute.grouping import sorted_set
from workbench.compute.threads import side_by_side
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
    """Its positions are those of the table that was searched, whatever has been removed since. It
    holds no fields, which are large and would outlive their columns."""

    model: FellegiSunter
    takes_part: Mask
    # Every candidate, and the indices and comparisons of those that may match.
    left: Ints
    right: Ints
    plausible: Ints
    pairs: RecordPairs
    # The probability that each candidate is one record.
    scores: Floats

    @classmethod
    def of(cls, fields: Sequence[MatchField], rows: Ints) -> _Search:
        size = len(fields[0].distinct_of_rows)
        with progress.part(0, 0.7):
            # The fields' words are indexed first, or each thread would do it.
            _indexes = [field.words for field in fields if field.kind == "words"]
            found, model = side_by_side(
                size,
                lambda: candidate_pairs(_by_information(fields), rows),
                lambda: FellegiSunter(fields, rows),
            )
        with progress.part(0.7, 1):
            compared = _compared(model, found)
        return cls._scored(model, _marks(rows, size), found.left, found.right, *compared)

    def updated(self, fields: Sequence[MatchField], takes_part: Mask, edited: Ints) -> _Search:
        model, stands = self.model.on(fields), takes_part.copy()
        stands[edited] = False
        kept = stands[self.left] & stands[self.right]
        again = ~kept & takes_part[self.left] & takes_part[self.right]
        known = self.left[again], self.right[again]
        found = candidates_of(edited, _by_information(fields), takes_part, known)
        (plausible, pairs), is_still = _compared(model, found), kept[self.plausible]
        places = np.cumsum(kept)[self.plausible[is_still]] - 1
        return self._scored(
            model,
            takes_part,
            np.append(self.left[kept], found.left),
            np.append(self.right[kept], found.right),
            np.append(places, plausible + kept.sum()),
            RecordPairs.joined([self.pairs[is_still], pairs]),
        )

    @classmethod
    def _scored(
        cls,
        model: FellegiSunter,
        takes_part: Mask,
        left: Ints,
        right: Ints,
        plausible: Ints,
        pairs: RecordPairs,
    ) -> _Search:
        alike = (odds := model.fit(pairs)) > np.log(POSSIBLE / (1 - POSSIBLE))
        scores, close = np.zeros(len(left)), pairs[alike]
        odds = capped_if_isolated(
            model.fields, close, odds_of_one_record(model, close, odds[alike])
        )
        scores[plausible[alike]] = 1 / (1 + np.exp(-odds))
        return cls(model.on(()), takes_part, left, right, plausible, pairs, scores)


@dataclass(frozen=True)
class _Kept:
    """A search, with what it takes to bring it up to date."""

    search: _Search
    # By column id.
    fields: dict[str, MatchField]
    # The rows that the search's positions stand for, and the positions of those that are left.
    rows: Rows
    places: Ints
    changed_rows: int = 0


_latest: WeakKeyDictionary[Table, _Kept] = WeakKeyDictionary()


def scored_pairs(table: Table, columns: Sequence[Column], rows: Ints) -> tuple[Ints, Ints, Floats]:
    """Return pairs of the positions `rows`, and the probability that each is one record."""
    is_large = len(table) >= ROWS_WORTH_UPKEEP
    kept = _from_latest(table, columns, rows) if is_large else None
    kept = kept or _searched(table, columns, rows)
    if is_large:
        _latest.clear()
        _latest[table] = kept
    left, right, scores = kept.search.left, kept.search.right, kept.search.scores
    # Pairs that were ruled out still count against joining two groups, if both rows are in one.
    matched = _marks(np.append(left[scores >= POSSIBLE], right[scores >= POSSIBLE]), len(kept.rows))
    wanted = matched[left] & matched[right]
    ends = [table.rows.find(kept.rows.ids[end[wanted]]) for end in (left, right)]
    return np.minimum(*ends), np.maximum(*ends), scores[wanted]


def _searched(table: Table, columns: Sequence[Column], rows: Ints) -> _Kept:
    with progress.part(0, 0.3):
        # Making two fields at once would raise the peak of memory by a tenth.
        fields = [MatchField.of(column) for column in progress.track(columns)]
        content = (hashlib.sha256(rows.data).digest(), *(field.digest for field in fields))
    with progress.part(0.3, 1):
        # Most fixes only change formats, which leaves the normalised fields as they were.
        search = cached_latest("matches", columns, content, lambda: _Search.of(fields, rows))
    by_id = {column.id: field for column, field in zip(columns, fields, strict=True)}
    return _Kept(search, by_id, table.rows, np.arange(len(table), dtype=np.int32))


def _from_latest(table: Table, columns: Sequence[Column], rows: Ints) -> _Kept | None:
    # Another thread may be replacing the latest search.
    for reference in _latest.keyrefs():
        if (before := reference()) is not None and (kept := _latest.get(before)):
            if updated := _updated(kept, before, table, columns, rows):
                return updated
            # Its fields make room for those of a new search.
            _latest.pop(before, None)
    return None


def _updated(
    kept: _Kept, before: Table, table: Table, columns: Sequence[Column], rows: Ints
) -> _Kept | None:
    """Bring the search of `before` up to date, unless too much is different."""
    search, meanings = kept.search, {column.id: column.meaning for column in columns}
    if meanings != {id: before.by_id[id].meaning for id in kept.fields}:
        return None
    pairs = [(before.by_id[id].cells, table.by_id[id].cells) for id in kept.fields]
    places = kept.rows.find(table.rows.ids)
    if places.min() < 0 or not all(old.shares_storage(new) for old, new in pairs):
        return None
    takes_part = _marks(places[rows], len(kept.rows))
    # A row that comes back, or is no longer a copy, has to find its partners too.
    is_back = (takes_part & ~search.takes_part) | ~_marks(kept.places, len(kept.rows))
    back = np.flatnonzero(is_back[places])
    by_field = [sorted_set(back, new.edited_since(old)) for old, new in pairs]
    edited = places[sorted_set(*by_field)]
    changed = kept.changed_rows + len(edited) + (search.takes_part & ~takes_part).sum()
    if len(edited) > MOST_EDITED or changed > MOST_CHANGED_SHARE * len(table):
        return None

    fields = dict(kept.fields)
    for id, at in zip(fields, by_field, strict=True):
        if len(at):
            column = table.by_id[id]
            values = column.with_cells(Cells.of(column.cells.values_at(at)))
            fields[id] = fields[id].edited(places[at], values)
    search = search.updated(list(fields.values()), takes_part, edited[takes_part[edited]])
    return _Kept(search, fields, kept.rows, places, int(changed))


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
