"""The fields of record linkage: which columns to compare, and their normalised values."""

from __future__ import annotations

import hashlib
import re
from bisect import bisect_left
from collections.abc import Sequence
from copy import copy
from functools import cached_property
from itertools import permutations
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench import progress
from workbench.compute.cache import cached_per_column
from workbench.compute.chunking import alphabetical_ranks
from workbench.compute.column_kinds import sample_of
from workbench.compute.grouping import totals
from workbench.linkage.clustering import connected_components
from workbench.linkage.normalisation import is_exact, normalised, without_spaces
from workbench.linkage.token_weights import TokenIndex
from workbench.table.arrays import (
    Array,
    Floats,
    Ints,
    among_sorted,
    as_text,
    concatenated_bytes,
    matches,
    overlaid,
    to_floats,
)
from workbench.table.column import Column
from workbench.table.column_names import name_words

# Words may be reordered or abbreviated, a code mistyped and an amount rounded. Labels must match.
FieldKind = Literal["words", "code", "amount", "label"]
# A contact is a phone number, an email or the like. A source says which list a row came from.
Role = Literal["name", "address", "contact", "date", "amount", "category", "source", "surrogate"]

# These names mark a record's own number. Two records may share a part or telephone number.
_RECORD_NUMBER = re.compile(
    r"(order|invoice|ticket|receipt|booking|transaction|record|case|claim|serial|employee|customer"
    r"|patient|student|member|bestell|auftrags|rechnungs|kunden|personal)"
    r" ?(no|nr|num|number|nummer|ref|reference)|invoice|ticket|receipt"
)
_SOURCE = re.compile(
    r"\b(source|src|origin|provenance|data ?set|database|list|file|filename|sheet|system|feed"
    r"|quelle|fuente|fonte|bron)\b"
)
MAX_FIELDS = 20
LONGEST_COMPARED = 200
MIN_NAMES = 300
# A value that no other row holds gets this pseudo-count, so that its frequency is not zero.
PSEUDO_COUNT = 0.15
# Among this many values no trigram is rare. If they have more words than that, on average, they
# are prose, and are told apart by their words alone.
_MANY_VALUES, _PROSE = 20_000, 10


class MatchField:
    """A column's normalised values, coded in alphabetical or numeric order, with -1 for a gap. A
    field is cached with its cells, so it adds no per-row array and does not refer back to them."""

    def __init__(self, column: Column) -> None:
        self.kind = field_kind(column)
        self.is_name = is_identifying(column)
        self.role = _role(column)
        # `ranks` gives the code of each of the column's distinct values. The other two are indexed
        # by code. The codes of text come first, then those of amounts.
        self.ranks, self.spelled, self._numbers = _coded(column, self.kind)
        self._count(column.codes, column.counts)

    def _count(self, distinct_of_rows: Ints, counts: Ints) -> None:
        self.distinct_of_rows, rows = distinct_of_rows, len(distinct_of_rows)
        self._counts = totals(self.ranks + 1, counts, 1)[1:].astype(np.int32)
        # A name is rarer than a small table can show.
        fewest = MIN_NAMES * self.is_name
        self._others = max(int(self._counts.sum()), 1, fewest)
        progress.report()

        # `information` is the mean surprisal, in nats, of two rows agreeing in this field.
        shares = self.shares(np.arange(len(self))).clip(min=1 / max(rows, fewest))
        self.information = (
            float(-np.average(np.log(shares), weights=self._counts)) if len(self) else 0.0
        )
        # Only the pairs in which both rows have a value can agree.
        self.coverage = float(self._counts.sum() / rows) ** 2

    @staticmethod
    @cached_per_column
    def of(column: Column) -> MatchField:
        return MatchField(column)

    def among(self, rows: Ints) -> MatchField:
        """Return the field of only these rows. A code may then be in no row."""
        field, distinct = copy(self), self.distinct_of_rows[rows]
        field._count(distinct, np.bincount(distinct, minlength=len(self.ranks)))
        return field

    def edited(self, rows: Ints, values: Column) -> MatchField:
        """Return the field with these values in a few rows. A code may then be in no row."""
        ranks, spelled, numbers = _coded(values, self.kind)
        texts, amounts = len(self.spelled), self._numbers[1:]

        def key(code: int) -> str:
            return str(self.spelled[code].as_py()).replace(" ", "")

        # Each value's place in the order of the codes, and whether it is new there.
        keys = without_spaces(spelled).to_pylist()
        at = [bisect_left(range(texts), each, key=key) for each in keys]
        are_new = [to == texts or key(to) != each for to, each in zip(at, keys, strict=True)]
        places = np.append(at, np.searchsorted(amounts, numbers[1:]) + texts).astype(np.int64)
        is_new = np.append(are_new, ~among_sorted(numbers[1:], amounts)).astype(bool)
        codes = np.append(places + np.cumsum(is_new) - is_new, [-1])[ranks]
        if not is_new.any() and np.array_equal(codes[values.codes], self.codes_at(rows)):
            return self

        field = copy(self)
        order = np.insert(np.arange(len(self)), places[is_new], len(self) + np.arange(is_new.sum()))
        moved = np.append(np.flatnonzero(order < len(self)), [-1])
        field.ranks = np.append(moved[self.ranks], codes).astype(np.int32)
        field._numbers = np.append([np.nan], np.union1d(amounts, numbers[1:]))
        if len(added := spelled.filter(is_new[: len(spelled)])):
            order = order[: texts + len(added)]
            order[order >= texts] -= len(self) - texts
            field.spelled = pa.concat_arrays([self.spelled, added]).take(order)
            if self.kind == "words":
                field.words = self.words.extended(added, order)
        vars(field).pop("digest", None)
        distinct = self.distinct_of_rows.copy()
        distinct[rows] = values.codes + len(self.ranks)
        field._count(distinct, np.bincount(distinct, minlength=len(field.ranks)))
        return field

    def __len__(self) -> int:
        """Return the number of codes."""
        return len(self._counts)

    def codes_at(self, rows: Ints) -> Ints:
        return self.ranks.take(self.distinct_of_rows[rows])

    def keys(self, codes: Ints) -> Array:
        """Return the text to compare for each code, which is null for a gap. Amounts have none."""
        wanted = pa.array(codes, mask=codes < 0)
        if len(codes) > len(self.spelled):
            return without_spaces(self.spelled).take(wanted)
        return without_spaces(self.spelled.take(wanted))

    def written_at(self, rows: Ints) -> Array:
        """Return the keys of these rows, with amounts written as text too."""
        codes = self.codes_at(rows)
        is_amount = codes >= len(self.spelled)
        keys = self.keys(np.where(is_amount, -1, codes))
        return overlaid(keys, is_amount, as_text(pa.array(self.amounts(codes[is_amount]))))

    def amounts(self, codes: Ints) -> Floats:
        """Return the amount of each code, or NaN where the value is not a number."""
        return self._numbers.take(np.maximum(codes - len(self.spelled) + 1, 0))

    def shares(self, codes: Ints) -> Floats:
        """Return the share of the other rows that hold each value too, or 1 for a gap."""
        shares = np.ones(len(codes))
        filled = codes >= 0
        shares[filled] = np.maximum(self._counts[codes[filled]] - 1, PSEUDO_COUNT) / self._others
        return shares

    @cached_property
    def digest(self) -> bytes:
        """A hash that is equal for fields that compare alike, as a column does after trimming."""
        traits = self.kind, self.is_name, self.role
        digest = hashlib.sha256(repr(traits).encode())
        codes, lengths = self.ranks.take(self.distinct_of_rows), pc.binary_length(self.spelled)
        for part in (codes, self._numbers, np.asarray(lengths), concatenated_bytes(self.spelled)):
            progress.report()
            digest.update(part.data if isinstance(part, np.ndarray) else part)
        return digest.digest()

    @cached_property
    def words(self) -> TokenIndex:
        return TokenIndex(self.spelled)


class UnpackedField(MatchField):
    """A field that spends memory to save time, for work that visits each row many times."""

    def __init__(self, field: MatchField) -> None:
        vars(self).update(vars(field))
        self.codes = field.ranks.take(field.distinct_of_rows)
        self.lengths: Ints = np.asarray(pc.utf8_length(field.spelled))
        self._shares = field.shares(np.append(np.arange(len(field)), -1))
        self.compact = without_spaces(self.spelled)
        self.has_many_values = self.kind == "words" and len(self) > _MANY_VALUES
        spaces = len(concatenated_bytes(self.spelled)) - len(concatenated_bytes(self.compact))
        self.is_prose = self.has_many_values and spaces / len(self) + 1 > _PROSE

    def index_words(self) -> None:
        """Before Python 3.12, the cached property is made for only one field at a time."""
        if self.kind == "words":
            self.words = TokenIndex(self.spelled)

    def codes_at(self, rows: Ints) -> Ints:
        return self.codes.take(rows)

    def keys(self, codes: Ints) -> Array:
        return self.compact.take(
            pa.array(codes, mask=codes < 0) if codes.min(initial=0) < 0 else codes
        )

    def shares(self, codes: Ints) -> Floats:
        return self._shares.take(codes)


def _coded(column: Column, kind: FieldKind) -> tuple[Ints, Array, Floats]:
    """Return each distinct value's code, the text of each code, and the amounts after a NaN."""
    # Amounts that parse as numbers need no text.
    amounts = np.zeros(len(column.counts), bool)
    if kind == "amount":
        amounts = is_exact(column.distinct_numbers)
    parsed = column.distinct_numbers[amounts] if amounts.any() else np.empty(0)
    numbers, by_size = np.unique(parsed, return_inverse=True)
    progress.report()
    worded = np.flatnonzero(~amounts & ~column.distinct_missing)
    spelled = normalised(column, worded, LONGEST_COMPARED)
    by_alphabet = alphabetical_ranks(without_spaces(spelled))
    examples = np.zeros(by_alphabet.max(initial=-1) + 1, np.int64)
    examples[by_alphabet] = np.arange(len(worded))
    progress.report()
    ranks = np.full(len(amounts), -1, np.int32)
    ranks[worded], ranks[amounts] = by_alphabet, by_size + len(examples)
    return ranks, spelled.take(examples), np.append([np.nan], numbers)


def descriptive_columns(columns: Sequence[Column]) -> list[Column]:
    """Return the columns that describe a record, leaving out surrogate keys."""
    return [c for c in progress.track(columns) if _is_used(c) and not is_surrogate(c)]


def columns_to_compare(columns: Sequence[Column]) -> list[Column]:
    """Choose the columns to compare, preferring names and then high cardinality, in table order."""
    names: list[Column] = []
    others: list[Column] = []
    for column in sorted(filter(_is_used, columns), key=lambda column: -len(column.counts)):
        progress.report()
        if not is_row_number(column):
            (names if is_identifying(column) else others).append(column)
        if len(names) == MAX_FIELDS:
            break
    chosen = {*(names + others)[:MAX_FIELDS]}
    return [column for column in columns if column in chosen]


def families(fields: Sequence[MatchField], sample: Ints) -> list[tuple[Ints, Ints]]:
    """Group the fields into wholes and their parts, as a full name contains a surname. Most groups
    are a single part with no whole."""
    keys = [field.written_at(sample) for field in fields]
    values = [key.to_pylist() for key in keys]
    holds = np.zeros((len(fields),) * 2, bool)
    for whole, part in permutations(range(len(fields)), 2):
        if fields[whole].kind == "words" or keys[whole].equals(keys[part]):
            inside = [b in a for a, b in zip(values[whole], values[part], strict=True) if a and b]
            if len(inside) > 20 and np.mean(inside) >= 0.6 and fields[part].kind != "label":
                holds[whole, part] = not holds[part, whole]
    family, is_whole = connected_components(len(fields), *np.nonzero(holds)), holds.any(axis=1)
    return [
        (np.flatnonzero((family == each) & is_whole), np.flatnonzero((family == each) & ~is_whole))
        for each in np.unique(family)
    ]


def is_key(column: Column, copies: Ints) -> bool:
    """Whether the column tells rows apart, and has a value in each of these copies of rows."""
    is_numbered = _RECORD_NUMBER.fullmatch(" ".join(name_words(column.name)))
    is_id = column.meaning.role == "identifier" or is_numbered
    if not is_id or column.distinct_missing[column.codes[copies]].any():
        return False
    # An id that most rows repeat belongs to something else, such as the customer of an order.
    return len(column.counts) >= max(len(copies), 0.99 * len(column) - len(copies))


@cached_per_column
def is_surrogate(column: Column) -> bool:
    """Whether values may be issued afresh to each entry, so that a record entered twice has two."""
    distinct = len(column.counts) / len(column)
    if distinct < 0.9 or column.meaning.type == "date":
        return False
    if column.meaning.role == "identifier" or _is_serial(column):
        return True
    # A long number, or one with colons, may be the time of an event.
    is_token = _share_matching(sample_of(column), r"^[^\s:]{6,}$") > 0.9
    is_code = field_kind(column) == "code" and not column.meaning.is_quantity
    return distinct >= 0.97 and is_token and is_code


def is_row_number(column: Column) -> bool:
    return is_surrogate(column) and _is_serial(column)


@cached_per_column
def is_identifying(column: Column) -> bool:
    """Whether a value points to one thing or a few, as a name, an address or a phone does."""
    kind, counts = field_kind(column), column.counts[~column.distinct_missing]
    if kind not in ("words", "code") or column.meaning.type == "date":
        return False
    varied = len(counts) >= min(
        50, 0.4 * len(column), 1.3 * len(column) ** 0.5
    ) and counts.sum() >= 0.3 * len(column)
    # A code with colons is a time.
    is_long = _share_matching(sample_of(column), r"^[^:]{7,}$") >= 0.5
    return bool(varied and (kind == "words" or is_long))


@cached_per_column
def field_kind(column: Column) -> FieldKind:
    sample = sample_of(column)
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
    # Neighbouring serial numbers differ in one digit without being typos.
    return "label" if _is_serial(column) else "code"


def _role(column: Column) -> Role:
    if column.meaning.type == "date":
        return "date"
    if is_surrogate(column):
        return "surrogate"
    sample = sample_of(column)
    if is_identifying(column):
        if _share_matching(sample, r"^\d+\S* \pL") > 0.7:
            return "address"
        is_contact = field_kind(column) == "code" or _share_matching(sample, r"^\S+@") > 0.7
        return "contact" if is_contact else "name"
    if column.meaning.is_quantity:
        return "amount"
    is_named = _SOURCE.search(" ".join(name_words(column.name)))
    return "source" if is_named or _share_matching(sample, r"\.[a-z]{3,4}$") == 1 else "category"


def _is_used(column: Column) -> bool:
    return len(column.counts) > 1 and column.meaning.role != "ignored"


@cached_per_column
def _is_serial(column: Column) -> bool:
    """Whether the values are nearly consecutive whole numbers, perhaps after a prefix."""
    sample = sample_of(column)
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


def _share_matching(text: Array, pattern: str) -> float:
    return float(matches(text, pattern).sum() / max(1, len(text)))


def _mean_length(text: Array) -> float:
    return float(pc.mean(pc.binary_length(text)).as_py() or 0)
