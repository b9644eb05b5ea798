"""The profile of a delivery: the statistics that a later one is compared with."""

from __future__ import annotations

import zlib
from collections.abc import Collection, Mapping
from typing import Annotated, Self

import numpy as np
import pyarrow.compute as pc
from pydantic import BeforeValidator, Field, PlainSerializer, model_validator

from workbench import progress
from workbench.compute.categories import labels_of
from workbench.compute.grouping import ColumnGrouping
from workbench.compute.sampling import at_most
from workbench.declarations import Declared
from workbench.table.arrays import Array, Floats, Ints, Mask
from workbench.table.column import Column
from workbench.table.dates import day_order_of
from workbench.table.inference.sample import commonest_text
from workbench.table.keys import value_keys
from workbench.table.meaning import ValueType
from workbench.table.missing_markers import ALL_MARKERS, spellings_of
from workbench.table.table import Table
from workbench.table.text import case_folded, value_shapes

SAMPLE_ROWS = 20_000
MAX_CATEGORIES = 500
# Numbers with no more different values than this may be codes, and so are categories too.
MAX_CODES = 12
MAX_SLICES = 20
# Amounts are summarised by group for so many columns of each kind, from the left.
MAX_GROUPINGS, MAX_GROUPS, MAX_AMOUNTS = 8, 60, 20

# In JSON a series is one string, so that it takes one line of a recipe.
Series = Annotated[
    tuple[float, ...],
    BeforeValidator(lambda given: given.split() if isinstance(given, str) else given),
    PlainSerializer(lambda series: " ".join(f"{x:.12g}" for x in series), when_used="json"),
]
Share = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=0)]
# The design effect: how many rows tell as much as one, because neighbouring rows are alike.
Clustering = Annotated[float, Field(ge=1)]


class Categories(Declared):
    """A column's categories, each known by a checksum of its text."""

    checksums: Series
    counts: Series
    # The rows whose category is not listed, or occurs once. So many may be expected to be new.
    rare: Count = 0
    clustering: Clustering = 1
    # The usual shape of values with digits, such as A-9. Such labels may be counting something.
    shape: str = ""
    names: tuple[str, ...] = ()

    @model_validator(mode="after")
    def _aligned(self) -> Self:
        lengths = {len(self.checksums), len(self.counts), len(self.names or self.counts)}
        if len(lengths) > 1 or min(self.counts, default=0) < 1:
            raise ValueError("its categories and their counts do not agree")
        return self

    @classmethod
    def of(cls, column: Column, fewest: int) -> Categories | None:
        if not (labels := categorised(column)) or not (listed := labels.counts >= fewest).any():
            return None
        of_rows = labels.of_rows[labels.of_rows >= 0]
        repeats = np.mean(of_rows[1:] == of_rows[:-1]) if len(of_rows) > 1 else 0
        likeness = (repeats - labels.chance) / (1 - labels.chance) if len(labels) > 1 else 0
        return cls(
            checksums=tuple(checksums_of(labels)[listed].tolist()),
            counts=tuple(labels.counts[listed].tolist()),
            rare=int(labels.counts[labels.counts < max(2, fewest)].sum()),
            clustering=_design_effect(float(likeness)),
            shape=numbered_shape(labels.text(), labels.counts),
            names=tuple(labels.names) if fewest == 1 else (),
        )

    def places_of(self, labels: ColumnGrouping) -> Ints:
        """Return each label's index among these categories, or -1."""
        places = {checksum: place for place, checksum in enumerate(self.checksums)}
        return np.array([places.get(each, -1) for each in checksums_of(labels).tolist()], int)


class GroupSizes(Declared):
    """The logarithms of an amount in each category of another column. A count may be 0."""

    counts: Series
    means: Series
    deviations: Series

    @classmethod
    def of(cls, numbers: Floats, groups: Ints, length: int, fewest: int = 1) -> GroupSizes:
        usable = np.isfinite(numbers) & (numbers != 0) & (groups >= 0)
        logs, groups = np.log(np.abs(numbers[usable])), groups[usable]
        counts = np.bincount(groups, minlength=length)
        means = np.bincount(groups, logs, length) / np.maximum(counts, 1)
        squares = np.bincount(groups, (logs - means[groups]) ** 2, length)
        deviations = np.sqrt(squares / np.maximum(counts - 1, 1))
        parts = {"counts": counts, "means": means, "deviations": deviations}
        return cls.from_parameters(
            {name: np.where(counts >= fewest, v, 0).round(2).tolist() for name, v in parts.items()}
        )


class Numbers(Declared):
    """The distribution of a column's numbers. Zeros are only counted."""

    count: Annotated[int, Field(ge=1)]
    zeros: Count = 0
    # The rounded means of equal slices of the sorted numbers, and the shares below and up to each.
    cuts: Series
    below: Series
    up_to: Series
    # The mean logarithm of the middle half of their magnitudes.
    size: float
    # The share that lies beyond the fences of `lie_far`.
    far: Share = 0
    clustering: Clustering = 1
    # The rank correlation with the rows' order.
    trend: float = 0
    is_whole: bool = False
    # The numbers are whole and nearly fill their range, each once, as serial numbers do.
    is_serial: bool = False
    by_group: dict[str, GroupSizes] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _aligned(self) -> Self:
        if not len(self.cuts) == len(self.below) == len(self.up_to) > 0:
            raise ValueError("its cuts and their shares do not agree")
        return self

    @classmethod
    def of(cls, column: Column, fewest: int = 1) -> Numbers | None:
        numbers = nonzero(column.numbers)
        if len(numbers) < 2 * fewest - 1:
            return None
        ordered, is_whole = np.sort(numbers), bool((numbers == np.rint(numbers)).all())
        slices = np.array_split(ordered, min(MAX_SLICES, len(ordered) // fewest))
        cuts = np.array([float(f"{part.mean():.{6 if fewest > 1 else 12}g}") for part in slices])
        below, up_to = shares_at(cuts, ordered)
        ranks = np.searchsorted(ordered, numbers) + np.searchsorted(ordered, numbers, "right")
        different = np.count_nonzero(np.diff(ordered)) + 1
        made = cls(
            count=len(numbers),
            zeros=int((column.numbers == 0).sum()),
            cuts=tuple(cuts.tolist()),
            below=tuple(below.round(3).tolist()),
            up_to=tuple(up_to.round(3).tolist()),
            size=round(size_of(numbers), 3),
            clustering=_design_effect(_correlation(ranks[1:], ranks[:-1])),
            trend=round(_correlation(ranks, np.arange(len(ranks))), 2),
            is_whole=is_whole,
            is_serial=is_whole and different >= max(0.98 * len(numbers), np.ptp(ordered) / 4, 5),
        )
        return made.changed(far=round(float(made.lie_far(numbers).mean()), 4))

    @property
    def median(self) -> float:
        return float(np.median(self.cuts))

    def lie_far(self, numbers: Floats) -> Mask:
        """Mark the numbers that lie several times the width of these beyond them."""
        low, high = self.cuts[0], self.cuts[-1]
        reach = 3 * (high - low or abs(high))
        return np.asarray((numbers != 0) & ((numbers < low - reach) | (numbers > high + reach)))


class ColumnProfile(Declared):
    type: ValueType = "text"
    gaps: Count = 0
    gap_clustering: Clustering = 1
    # The shares of its values that read as numbers and as dates.
    numeric: Share = 0
    dated: Share = 0
    unit: str = ""
    date_order: str = ""
    categories: Categories | None = None
    numbers: Numbers | None = None

    @classmethod
    def outline(cls, column: Column, sample: Column) -> ColumnProfile:
        """Describe a column by its type and gaps, which tell nothing of any value."""
        meaning, filled = column.meaning, np.where(sample.distinct_missing, 0, sample.counts)
        dates, missing = sample.date_parts, column.missing

        def share(marked: Mask) -> float:
            return round(float(filled[marked].sum() / max(1, filled.sum())), 3)

        return cls(
            type=meaning.type,
            gaps=column.missing_count,
            gap_clustering=_design_effect(_correlation(missing[1:], missing[:-1])),
            numeric=share(sample.number_parts.is_number | np.isfinite(sample.distinct_numbers)),
            dated=share(dates.is_date | dates.ambiguous),
            unit=meaning.unit if meaning.type == "number" else "",
            date_order=(meaning.date_order and day_order_of(meaning.date_format)) or "",
        )


class Profile(Declared):
    name: str = ""
    rows: Count
    columns: dict[str, ColumnProfile]

    @model_validator(mode="after")
    def _aligned(self) -> Self:
        for column in self.columns.values():
            if column.gaps > self.rows:
                raise ValueError("it has more gaps than rows")
            for name, sizes in (column.numbers.by_group if column.numbers else {}).items():
                known = name in self.columns and self.columns[name].categories
                if not known or {len(series) for _, series in sizes} != {len(known.counts)}:
                    raise ValueError("its groups and their amounts do not agree")
        return self

    @classmethod
    def of(
        cls, table: Table, name: str = "", fewest: int = 1, private: Collection[str] = ()
    ) -> Profile:
        """Profile a table. With `fewest` above 1 no category is named, and every figure rests on
        at least that many rows. The `private` columns get only an outline."""
        table = with_every_marker(table)
        sample = sampled(table)
        shown = [column for column in table.columns if column.name not in private]
        categories = {c.name: Categories.of(c, fewest) for c in progress.track(shown)}
        groupings = {
            name: (groups_in(sample[name], known), len(known.counts))
            for name, known in categories.items()
            if known and 2 <= len(known.counts) <= MAX_GROUPS
        }
        by_type = sorted(groupings, key=lambda name: table[name].meaning.is_quantity)
        amounts = [sample[c.name] for c in shown if c.meaning.is_quantity]
        numbers = {column.name: Numbers.of(column, fewest) for column in progress.track(amounts)}
        for column in [c for c in amounts if not categories[c.name]][:MAX_AMOUNTS]:
            if (whole := numbers[column.name]) and not whole.is_serial:
                by_group = {
                    by: GroupSizes.of(column.numbers, *groupings[by], fewest)
                    for by in by_type[:MAX_GROUPINGS]
                }
                numbers[column.name] = whole.changed(by_group=by_group)
        columns = {
            c.name: ColumnProfile.outline(c, sample[c.name]).changed(
                categories=categories.get(c.name), numbers=numbers.get(c.name)
            )
            for c in progress.track(table.columns)
        }
        return cls(name=name, rows=len(table), columns=columns)

    def renamed(self, names: Mapping[str, str]) -> Profile:
        """Return the same profile for columns that have new names."""

        def moved(column: ColumnProfile) -> ColumnProfile:
            if not (numbers := column.numbers):
                return column
            by_group = {names.get(by, by): sizes for by, sizes in numbers.by_group.items()}
            return column.changed(numbers=numbers.changed(by_group=by_group))

        return self.changed(columns={names.get(n, n): moved(c) for n, c in self.columns.items()})


def with_every_marker(table: Table) -> Table:
    """Take `--` and the like for gaps in any column. Inference may do so in only one delivery."""
    return table.with_columns(
        c.with_meaning(
            missing=tuple(sorted({*c.meaning.missing, *spellings_of(c.cells, ALL_MARKERS)}))
        )
        for c in table.columns
    )


def sampled(table: Table) -> Table:
    if len(table) <= SAMPLE_ROWS:
        return table
    return table.select(at_most(np.arange(len(table)), SAMPLE_ROWS))


def categorised(column: Column) -> ColumnGrouping | None:
    """Return the column's labels, if it is one of categories."""
    most = min(MAX_CODES, len(column) // 3) if column.meaning.is_quantity else MAX_CATEGORIES
    if column.meaning.role == "identifier":
        most = MAX_GROUPS
    if column.meaning.type == "date" or len(column.counts) > 4 * most:
        return None
    # Such is a stack's column of files, which gains a value every month.
    if column.meaning.role == "ignored":
        return None
    return labels if 0 < len(labels := labels_of(column)) <= most else None


def groups_in(column: Column, known: Categories) -> Ints:
    """Return each row's index among the known categories, or -1."""
    labels = labels_of(column)
    return np.append(known.places_of(labels), [-1])[labels.of_rows]


def checksums_of(labels: ColumnGrouping) -> Ints:
    keys = case_folded(value_keys(labels.column).take(labels.usual))
    return np.fromiter(map(zlib.crc32, keys.cast("binary").to_pylist()), np.int64, len(keys))


def numbered_shape(text: Array, counts: Ints) -> str:
    shape = commonest_text(pc.replace_substring_regex(value_shapes(text), "9+", "9"), counts)
    return shape if "9" in shape else ""


def nonzero(numbers: Floats) -> Floats:
    # Sums of the very largest floats would overflow.
    return np.compress((np.abs(numbers) < 1e150) & (numbers != 0), numbers)


def size_of(numbers: Floats) -> float:
    logs = np.sort(np.log(np.abs(numbers)))
    return float(logs[len(logs) // 4 : len(logs) - len(logs) // 4].mean())


def shares_at(cuts: Floats, ordered: Floats) -> tuple[Floats, Floats]:
    """Return the shares of sorted numbers below each cut and up to it, ignoring rounding noise."""
    noise = 1e-11 * np.abs(cuts)
    below, up_to = np.searchsorted(ordered, [cuts - noise, cuts + noise]) / len(ordered)
    return below, up_to


def _correlation(first: Ints | Mask, second: Ints | Mask) -> float:
    if len(first) < 3 or first.min() == first.max() or second.min() == second.max():
        return 0.0
    return float(np.corrcoef(first, second)[0, 1])


def _design_effect(autocorrelation: float) -> float:
    """Give the design effect of a first-order autoregression."""
    likeness = min(max(autocorrelation, 0), 0.9999)
    return round((1 + likeness) / (1 - likeness), 1)
