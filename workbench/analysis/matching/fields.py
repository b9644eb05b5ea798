"""Columns made ready for comparing, and the choice of those worth comparing."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.analysis.column_kinds import sample_of
from workbench.analysis.matching.clusters import components
from workbench.analysis.matching.standard import spelled_out, squashed
from workbench.analysis.matching.words import Words
from workbench.table.arrays import Array, Floats, Ints, matches, same, to_floats
from workbench.table.column import Column

# Words may be reordered or abbreviated, a code mistyped, an amount rounded; a label is just equal.
Nature = Literal["words", "code", "amount", "label"]

MOST_FIELDS = 20
LONGEST_COMPARED = 200
FEWEST_NAMES = 300
# A value that no other row holds counts as held by this much of one.
LONE_VALUE = 0.15


@dataclass(frozen=True, eq=False)
class Field:
    column: Column
    nature: Nature
    # Along the rows, in the alphabetical order of `keys`; -1 for a gap.
    codes: Ints
    # Along the distinct standardised values.
    keys: Array
    spelled: Array
    numbers: Floats

    @classmethod
    def of(cls, column: Column) -> Field:
        spelled = spelled_out(column)
        keys = squashed(spelled)
        ranks = np.asarray(pc.rank(keys, tiebreaker="dense"), np.int32) - 1
        ranks -= same(keys, "").any()
        examples = np.zeros(ranks.max(initial=-1) + 1, np.int64)
        examples[ranks[ranks >= 0]] = np.flatnonzero(ranks >= 0)
        nature = nature_of(column)
        return cls(
            column,
            nature,
            ranks[column.codes],
            _cut(keys.take(examples)),
            _cut(spelled.take(examples)),
            column.distinct_numbers[examples] if nature == "amount" else np.empty(0),
        )

    @cached_property
    def shares(self) -> Floats:
        """For each value, the share of the other rows that hold it too. The last is for gaps."""
        counts = np.bincount(self.codes[self.codes >= 0], minlength=len(self.keys))
        # A name is rarer than a small table can show.
        rows = max(counts.sum(), len(self.codes) / 2, FEWEST_NAMES * self.is_name)
        return np.append(np.maximum(counts - 1, LONE_VALUE) / rows, 1.0)

    @cached_property
    def information(self) -> float:
        """How surprising it is, on average, that two rows agree here; in nats."""
        shares = self.shares[self.codes[self.codes >= 0]]
        least = 1 / max(len(self.codes), FEWEST_NAMES * self.is_name)
        return float(-np.log(shares.clip(min=least)).mean()) if len(shares) else 0.0

    @cached_property
    def is_name(self) -> bool:
        return names_things(self.column)

    @cached_property
    def forgives_slips(self) -> bool:
        """One digit off is a slip in a phone number, but another date, quarter or amount."""
        is_long = self.is_name and _mean_length(self.keys) >= 9
        return self.nature == "words" or (is_long and not self.column.meaning.is_quantity)

    @cached_property
    def words(self) -> Words:
        return Words(self.spelled)


def describing(columns: Sequence[Column]) -> list[Column]:
    """The columns that say something about a record, as opposed to tagging the entry."""
    return [c for c in columns if _is_used(c) and not is_tag(c)]


def worth_comparing(columns: Sequence[Column]) -> list[Column]:
    """As many as are affordable, in the table's order."""
    columns = [c for c in columns if _is_used(c) and not (is_tag(c) and _is_serial(c))]
    ranked = sorted(columns, key=lambda column: (not names_things(column), -len(column.counts)))
    return [column for column in columns if column in ranked[:MOST_FIELDS]]


def families(fields: Sequence[Field], sample: Ints) -> list[tuple[Ints, Ints]]:
    """The fields in sets of wholes and their parts, as a full name holds a given name and a
    surname. Most sets are one part with no whole."""
    keys = [f.keys.take(pa.array(f.codes[sample], mask=f.codes[sample] < 0)) for f in fields]
    values = [key.to_pylist() for key in keys]
    holds = np.zeros((len(fields),) * 2, bool)
    for whole, part in permutations(range(len(fields)), 2):
        if fields[whole].nature == "words" or keys[whole].equals(keys[part]):
            inside = [b in a for a, b in zip(values[whole], values[part], strict=True) if a and b]
            if len(inside) > 20 and np.mean(inside) >= 0.6 and fields[part].nature != "label":
                holds[whole, part] = not holds[part, whole]
    family, is_whole = components(len(fields), *np.nonzero(holds)), holds.any(axis=1)
    return [
        (np.flatnonzero((family == each) & is_whole), np.flatnonzero((family == each) & ~is_whole))
        for each in np.unique(family)
    ]


def is_key(column: Column, copies: Ints) -> bool:
    """Whether the column tells rows apart, and has a value in each of these copies of rows."""
    if column.meaning.role != "identifier" or column.distinct_missing[column.codes[copies]].any():
        return False
    # An id that most rows repeat belongs to something else, such as the customer of an order.
    return len(column.counts) >= max(len(copies), 0.99 * len(column) - len(copies))


def is_tag(column: Column) -> bool:
    """Perhaps given out afresh to each entry, so that a record entered twice has two."""
    distinct = len(column.counts) / len(column)
    if distinct < 0.9 or column.meaning.type == "date":
        return False
    if column.meaning.role == "identifier" or _is_serial(column):
        return True
    # A long number, or one with colons, may be the time of an event.
    is_token = _share_matching(_sample(column), r"^[^\s:]{6,}$") > 0.9
    is_code = nature_of(column) == "code" and not column.meaning.is_quantity
    return distinct >= 0.97 and is_token and is_code


def names_things(column: Column) -> bool:
    """Whether a value points to one thing or a few, as a name, an address or a phone does."""
    nature, counts = nature_of(column), column.counts[~column.distinct_missing]
    if nature not in ("words", "code") or column.meaning.type == "date":
        return False
    varied = len(counts) >= min(
        50, 0.4 * len(column), 1.3 * len(column) ** 0.5
    ) and counts.sum() >= 0.3 * len(column)
    # A code with colons is a time.
    is_long = _share_matching(_sample(column), r"^[^:]{7,}$") >= 0.5
    return bool(varied and (nature == "words" or is_long))


def nature_of(column: Column) -> Nature:
    return column.cells.derived(("nature", column.meaning), lambda: _nature(column))


def _nature(column: Column) -> Nature:
    sample = _sample(column)
    if column.meaning.type == "date":
        return "code"
    if column.meaning.is_quantity:
        # Postcodes and dates such as 20310704 pass for numbers, but all have one width.
        widths = np.asarray(pc.utf8_length(sample))[matches(sample, r"^\d{4,}$")]
        if np.bincount(widths, minlength=1).max() <= 0.9 * len(sample):
            return "amount"
    if _mean_length(sample) < 3:
        return "label"
    lettered, numbered = r"\pL{3}|\p{Lo}", r"^[^\s@]*\d\d[^\s@]*$"
    if _share_matching(sample, lettered) >= 0.5 > _share_matching(sample, numbered):
        return "words"
    # Neighbouring serial numbers differ in one digit without being slips.
    return "label" if _is_serial(column) else "code"


def _is_used(column: Column) -> bool:
    return len(column.counts) > 1 and column.meaning.role != "ignored"


def _is_serial(column: Column) -> bool:
    """Whole numbers that run on with few holes, perhaps after a prefix."""
    sample = _sample(column)
    if (
        _share_matching(sample, r"^[^\s:]*\d$") < 0.95
        or _share_matching(sample, r"\d[.,]\d+$") > 0.5
    ):
        return False
    parts = pc.extract_regex(sample, r"^(?P<prefix>.*?)(?P<number>\d{1,15})$").drop_null()
    if len(parts) < 3 or len(parts.field("prefix").unique()) > 3:
        return False
    low, high = np.quantile(to_floats(parts.field("number")), [0.1, 0.9])
    return bool(0 < high - low <= 3 * len(column.counts))


def _sample(column: Column) -> Array:
    return column.cells.derived(("matching sample", column.meaning), lambda: sample_of(column))


def _share_matching(text: Array, pattern: str) -> float:
    return float(matches(text, pattern).sum() / max(1, len(text)))


def _mean_length(text: Array) -> float:
    return float(pc.mean(pc.binary_length(text)).as_py() or 0)


def _cut(text: Array) -> Array:
    too_long = (pc.max(pc.binary_length(text)).as_py() or 0) > LONGEST_COMPARED
    return pc.utf8_slice_codeunits(text, 0, LONGEST_COMPARED) if too_long else text
