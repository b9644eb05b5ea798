"""Detection of total and subtotal rows, which hold the sums or means of other rows."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from workbench.table.arrays import Floats, Ints, matches, may_hold, same
from workbench.table.column import Column
from workbench.table.remarks import PLAIN_TOTAL_LABEL, TOTAL_LABEL, Remark, RemarkKind
from workbench.table.table import Table

FOOT_ROWS = 60
# Above this many rows, a few non-records cannot sway a column's inferred type.
SWAYED_ROWS = 1_000

_LABEL_COLUMNS = 3
# A column with more distinct values than this is searched only if its last rows have a total.
_MAX_LABELS = 100_000
# More labels than this are the table's own vocabulary, so only its last rows are judged.
_MAX_TOTALS = 20_000
# No firm or category goes by these names.
_ONLY_A_TOTAL = r"(?i)^\s*(grand |sub-? ?)total|^\s*zwischensumme|^\s*sous-total"
_TOLERANCE = 1e-3
_MEAN_LABEL = (
    r"(?i)^\s*((overall |grand )?(average|avg\.?|mean)|mittelwert|durchschnitt|moyenne|promedio"
    r"|m[eé]dia|gemiddelde|среднее|平均)[\s:]*$"
)
# Average is also a grade, whose figure may by chance be the mean of a few others.
_MIN_AVERAGED = 6


@dataclass(frozen=True)
class _Candidate:
    """A row that may be a total. Each array has an entry for each column of the table."""

    row: int
    # The id of the column with its label, or with its first number if it has no label.
    column: str
    is_labelled: bool
    # Its label is just `Total`, as against `Total Fitness` or `North total`.
    is_plain: bool
    # It has a cell before its label, as a record for all sexes or all ages would.
    is_keyed: bool
    numbers: Floats
    # The `ColumnSums.sums` of the rows above it.
    above: Floats
    is_mean: bool = False


@dataclass(frozen=True)
class ColumnSums:
    """The statistics that identify totals. Those of a table's partitions add up to the table's."""

    candidates: Sequence[_Candidate]
    # For each column, without the candidates: its sum, its count of non-zeros, and of all numbers.
    sums: Floats
    largest: Floats

    @classmethod
    def of(cls, table: Table) -> ColumnSums:
        candidates = _candidates(table)
        places = table.rows.find(candidate.row for candidate in candidates)
        own = np.full((len(places), len(table.columns)), np.nan)
        running = np.zeros((len(places) + 1, 3, len(table.columns)))
        largest = np.full(len(table.columns), -np.inf)
        for at, column in enumerate(table.columns if len(table) else ()):
            if column.meaning.type == "number" or len(table) <= SWAYED_ROWS:
                numbers = column.numbers
                numbers[~np.isfinite(numbers)] = np.nan
                own[:, at], numbers[places] = numbers[places], np.nan
                largest[at] = np.fmax.reduce(numbers, initial=-np.inf)
                is_given = ~np.isnan(numbers)
                terms = np.nan_to_num(numbers, copy=False)
                with np.errstate(over="ignore", invalid="ignore"):
                    for kind, along in enumerate((terms, terms != 0, is_given)):
                        running[:, kind, at] = np.cumsum(along)[np.append(places, [-1])]
        tallied = zip(candidates, own, running, strict=False)
        return cls([replace(s, numbers=n, above=a) for s, n, a in tallied], running[-1], largest)

    def __add__(self, below: ColumnSums) -> ColumnSums:
        later = (replace(each, above=each.above + self.sums) for each in below.candidates)
        largest = np.maximum(self.largest, below.largest)
        return ColumnSums([*self.candidates, *later], self.sums + below.sums, largest)

    def remarks(self, last_row: int) -> Iterator[Remark]:
        """Yield remarks on the totals. `last_row` is the id of the last row above any footnotes."""
        if not _may_have_totals(self.candidates, last_row):
            return
        rows: dict[tuple[RemarkKind, str], list[int]] = {}
        with np.errstate(over="ignore", invalid="ignore"):
            strengths = self._strengths(last_row)
        # Among other subtotals, that of a group of one or two rows is no coincidence.
        enough = 2 if sum(strength == 2 for strength in strengths) < 3 else 1
        judged = list(zip(self.candidates, strengths, strict=True))
        # Where one record lacks its label, so may another that equals a sum by chance.
        are_bare_sums = all(strength for candidate, strength in judged if not candidate.is_labelled)
        for candidate, strength in judged:
            is_closing = candidate.row == last_row and candidate.is_plain
            kind: RemarkKind = "labelled_total"
            if strength >= enough and (candidate.is_labelled or are_bare_sums):
                kind = "totals_row"
            elif not candidate.is_labelled or candidate.is_mean:
                continue
            elif is_closing and (candidate.numbers > self.largest).any():
                kind = "closing_total"
            rows.setdefault((kind, candidate.column), []).append(candidate.row)
        for (kind, column), ids in rows.items():
            yield Remark(kind=kind, column=column, rows=tuple(ids))

    def _strengths(self, last_row: int) -> list[int]:
        """Rate each candidate: 0 if it is no sum, 1 if it may be one by chance, otherwise 2."""
        # Where a sum may begin: at the top, or below an earlier total that is not yet summed up.
        starts, depth = np.zeros((len(self.candidates) + 1, *self.sums.shape)), 1
        records, strengths = np.zeros_like(self.sums), []
        for candidate in self.candidates:
            here = candidate.above + records
            if self._covers_all(candidate, self.sums + records):
                strengths.append(2)
                continue
            level, strength = _best_stretch(candidate, here - starts[depth - 1 : depth], last_row)
            level += depth - 1
            if not strength:
                level, strength = _best_stretch(candidate, here - starts[:depth], last_row)
            strengths.append(strength)
            if strength or candidate.is_plain:
                depth = level + 2 if strength else depth + 1
                starts[depth - 1] = here
            else:
                terms = np.nan_to_num(candidate.numbers)
                records += (terms, terms != 0, ~np.isnan(candidate.numbers))
        return strengths

    def _covers_all(self, candidate: _Candidate, whole: Floats) -> bool:
        """Whether it holds the means of all rows, below them, or their sums, above them."""
        given = ~np.isnan(candidate.numbers)
        numbers, (sums, terms, counts) = candidate.numbers[given], whole[:, given]
        if candidate.is_mean:
            is_below = np.array_equal(candidate.above[2], self.sums[2])
            if not is_below or not counts.all() or counts.sum() < _MIN_AVERAGED:
                return False
            # A mean is rounded to as many decimals as it shows.
            halves = [np.where(numbers.round(n) == numbers, 0.5001 / 10**n, 0) for n in range(7)]
            margin = np.maximum(np.max(halves, axis=0), 1e-6 * np.abs(numbers))
            return bool((np.abs(sums / counts - numbers) <= margin).all())
        is_leading = candidate.is_plain and not candidate.is_keyed and not candidate.above[2].any()
        return bool(is_leading and terms.sum() >= 4 and np.allclose(sums, numbers, _TOLERANCE, 0))


def find_totals(table: Table, last_row: int) -> Iterator[Remark]:
    if _may_have_totals(_candidates(table), last_row):
        yield from ColumnSums.of(table).remarks(last_row)


def _may_have_totals(candidates: Sequence[_Candidate], last_row: int) -> bool:
    return any(candidate.is_labelled or candidate.row == last_row for candidate in candidates)


def _best_stretch(candidate: _Candidate, stretches: Floats, last_row: int) -> tuple[int, int]:
    """Return the stretch of rows whose sum best matches the candidate, and the match's strength."""
    numbers, is_last = candidate.numbers, candidate.row == last_row
    given = np.nan_to_num(numbers) != 0
    agreeing = given & (np.abs(stretches[:, 0] - numbers) <= _TOLERANCE * np.abs(numbers))
    terms = (stretches[:, 1] * agreeing).sum(axis=1)
    best = int(terms.argmax())
    # A total may hold a mean or a share beside its sums, but a row with no label may not.
    needed = 1 if candidate.is_plain or is_last else given.sum() / 2
    needed = needed if candidate.is_labelled else given.sum()
    if candidate.is_mean or not terms[best]:
        return best, 0
    if agreeing[best].sum() < needed or (candidate.is_keyed and not is_last):
        return best, 0
    is_beyond_chance = terms[best] >= (2 if candidate.is_plain else 4)
    return best, 2 if is_beyond_chance else 1


def _candidates(table: Table) -> list[_Candidate]:
    found: dict[int, _Candidate] = {}
    nothing = np.empty(0)
    for at, column in enumerate(table.columns[:_LABEL_COLUMNS]):
        # The labels take long to search, and a list of names has nothing to add up.
        others = (other for other in table.columns if other is not column)
        if not any(map(_may_have_digits, others)) or not len(rows := _labelled(column)):
            continue
        labels = column.text_at(rows)
        has_number, has_text, is_keyed = np.zeros((3, len(rows)), bool)
        for place, other in enumerate(table.columns):
            if other is not column:
                text = other.text_at(rows)
                says = ~matches(text, r"(?i)^\s*(n/?a|all|-*)\s*$")
                # A value that every row has, such as the currency, is no sign of a record.
                if len(usual := other.text_at(np.arange(min(len(table), FOOT_ROWS))).unique()) == 1:
                    says &= ~same(text, usual[0].as_py())
                has_number |= matches(text, r"\d")
                has_text |= says & matches(text, r"^\D*\pL\D*$")
                is_keyed |= says & (place < at)
        is_certain, is_plain = matches(labels, _ONLY_A_TOTAL), matches(labels, PLAIN_TOTAL_LABEL)
        is_mean = matches(labels, _MEAN_LABEL)
        # A row with other text too may be that of a firm named Total.
        for n in np.flatnonzero(has_number & (is_certain | ~has_text)):
            row = int(table.rows.ids[rows[n]])
            plain, keyed = bool(is_plain[n] or is_certain[n]), is_keyed[n] and not is_certain[n]
            found.setdefault(
                rows[n],
                _Candidate(row, column.id, True, plain, keyed, nothing, nothing, is_mean[n]),
            )
    for place, column in _bare_numbers(table):
        row = int(table.rows.ids[place])
        found.setdefault(place, _Candidate(row, column.id, False, False, False, nothing, nothing))
    return [found[place] for place in sorted(found)]


def _may_have_digits(column: Column) -> bool:
    return not column.cells.is_text or may_hold(column.distinct, b"0123456789")


def _labelled(column: Column) -> Ints:
    if not column.cells.is_text:
        return np.empty(0, np.int64)
    foot = np.arange(max(0, len(column) - FOOT_ROWS), len(column))
    labels = column.text_at(foot)
    means = foot[matches(labels, _MEAN_LABEL)]
    # A label that recurs is a category.
    means = means[column.counts[column.codes[means]] == 1]
    foot = np.union1d(foot[matches(labels, TOTAL_LABEL)], means)
    if len(column.distinct) > _MAX_LABELS and not len(foot):
        return foot
    rows = column.rows_with(matches(column.distinct, TOTAL_LABEL))
    return np.union1d(rows, means) if len(rows) <= _MAX_TOTALS else foot


def _bare_numbers(table: Table) -> Iterator[tuple[int, Column]]:
    """Yield each row of only numbers and no first cell, with the column of its first number."""
    first, *others = table.columns
    if not first.cells.is_text and not first.cells.values.null_count:
        return
    rows = first.rows_with(same(first.distinct, ""))
    for column in others if len(rows) else ():
        if column.meaning.type != "number":
            rows = rows[same(column.text_at(rows), "")]
    for column in others if len(rows) <= _MAX_TOTALS else ():
        if not len(rows):
            return
        is_filled = ~same(column.text_at(rows), "")
        yield from ((int(row), column) for row in rows[is_filled])
        rows = rows[~is_filled]
