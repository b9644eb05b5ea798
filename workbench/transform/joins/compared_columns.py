"""Which columns of two tables hold the same thing, for matching rows that share no key."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import pyarrow.compute as pc

from workbench import progress
from workbench.compute.cache import cached_per_column
from workbench.compute.threads import map_columns
from workbench.linkage.match_fields import MAX_FIELDS, field_kind, is_identifying, is_row_number
from workbench.linkage.normalisation import normalised
from workbench.table.arrays import Array, Ints, to_mask
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.meaning import Meaning
from workbench.table.row_ids import concat_cells, gather_cells
from workbench.table.table import Table
from workbench.table.train_test import data_columns
from workbench.transform.key_matching import conformed, match_names

SAMPLE_VALUES, SAMPLE_WORDS, SAMPLE_COLUMNS = 10_000, 300, 60
# Columns with unlike headings need this share of their words in common.
MIN_OVERLAP = 0.25
# A like heading counts for this much overlap.
HEADING = 0.2
MANY_VALUES = 50


@dataclass(frozen=True)
class Compared:
    """Columns that hold the same thing. Several on one side are read as one text, as a given name
    and a surname are against a full name."""

    here: tuple[Column, ...]
    there: tuple[Column, ...]

    @property
    def title(self) -> str:
        sides = (" + ".join(column.name for column in side) for side in (self.here, self.there))
        return " = ".join(dict.fromkeys(sides))

    def stacked(self, here: Ints, there: Ints) -> Column:
        """Make one column of these rows of this table, followed by those of the other."""
        top, bottom = _as_one(self.here, here), _as_one(self.there, there)
        meaning = top.meaning
        if meaning.type != bottom.meaning.type:
            meaning = Meaning(missing=meaning.missing)
        return Column(top.name, concat_cells(top.cells, conformed(bottom, top).cells), meaning)


def grouped(pairs: Sequence[tuple[Column, Column]]) -> list[Compared]:
    """Gather the pairs that have a column in common."""
    groups: list[Compared] = []
    for here, there in pairs:
        joining = [each for each in groups if here in each.here or there in each.there]
        ours = (*(column for each in joining for column in each.here), here)
        theirs = (*(column for each in joining for column in each.there), there)
        groups = [each for each in groups if each not in joining]
        groups.append(Compared(tuple(dict.fromkeys(ours)), tuple(dict.fromkeys(theirs))))
    return groups


def likely_pairs(table: Table, other: Table) -> list[tuple[Column, Column]]:
    """Pair columns by their words and their headings. There are none unless some hold names."""
    ours, theirs = map_columns(usable_columns, len(table), (table, other))
    twins = match_names((c.name for c in ours), (c.name for c in theirs))
    promise = {}
    for here, there in progress.track(list(product(ours, theirs))):
        overlap = _overlap(here, there)
        if twins.get(here.name) == there.name:
            promise[here, there] = overlap + HEADING
        elif overlap >= MIN_OVERLAP:
            promise[here, there] = overlap
    pairs: list[tuple[Column, Column]] = []
    for here, there in sorted(promise, key=lambda pair: -promise[pair]):
        beside_here = [mine for mine, its in pairs if its is there]
        beside_there = [its for mine, its in pairs if mine is here]
        if (
            not (beside_here or beside_there)
            or (not beside_there and _are_parts([*beside_here, here], there))
            or (not beside_here and _are_parts([*beside_there, there], here))
        ):
            pairs.append((here, there))
    names = [pair for pair in pairs if any(map(is_identifying, pair))]
    pairs = [*names, *(pair for pair in pairs if pair not in names)][:MAX_FIELDS] if names else []
    return sorted(pairs, key=lambda pair: (ours.index(pair[0]), theirs.index(pair[1])))


def usable_columns(table: Table) -> list[Column]:
    """A target is left out, so that what is brought to a row does not give its answer away. The
    columns' words are sampled now, as this may run beside the reading of the other table."""
    usable = [
        column
        for column in data_columns(table)[:SAMPLE_COLUMNS]
        if column.meaning.role not in ("ignored", "target")
        and not column.distinct_missing.all()
        and not is_row_number(column)
    ]
    map_columns(lambda column: _has_own_words(column) and _words(column), len(table), usable)
    return usable


def _overlap(here: Column, there: Column) -> float:
    """Return the share of one column's words that the other has, whichever way is greater. Amounts
    and short lists of options overlap by chance, so they have none."""
    pair = here, there
    is_varied = any(is_identifying(c) or len(c.counts) >= MANY_VALUES for c in pair)
    if not is_varied or not all(map(_has_own_words, pair)):
        return 0
    ours, theirs = _words(here), _words(there)
    shares = [
        # Looking the many up among the few builds only a small hash table.
        to_mask(pc.is_in(every, some)).sum() / len(some)
        for some, every in ((ours[:SAMPLE_WORDS], theirs), (theirs[:SAMPLE_WORDS], ours))
    ]
    return float(0.8 * max(shares) + 0.2 * min(shares))


def _has_own_words(column: Column) -> bool:
    return field_kind(column) in ("words", "code")


@cached_per_column
def _words(column: Column) -> Array:
    filled = np.flatnonzero(~column.distinct_missing)[:SAMPLE_VALUES]
    return pc.split_pattern(normalised(column, filled, 100), " ").flatten().unique()


def _are_parts(parts: Sequence[Column], whole: Column) -> bool:
    """Whether it takes the last of the parts to make them about as long as the whole."""
    if any(field_kind(column) != "words" for column in (*parts, whole)):
        return False
    lengths = [pc.mean(pc.binary_length(c.distinct)).as_py() for c in (*parts, whole)]
    return bool(sum(lengths[:-2]) < 0.75 * lengths[-1] < sum(lengths[:-1]) < 1.15 * lengths[-1])


def _as_one(columns: Sequence[Column], rows: Ints) -> Column:
    if len(columns) == 1:
        return columns[0].with_cells(gather_cells(columns[0].cells, rows))
    parts = (c.distinct_or_null.fill_null("").take(c.codes[rows]) for c in columns)
    text = pc.binary_join_element_wise(*parts, " ")
    return Column(columns[0].name, Cells.of(text), Meaning())
