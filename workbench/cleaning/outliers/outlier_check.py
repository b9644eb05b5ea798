"""The check for outliers and misplaced decimal points, by category where one sets the scale."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa

from workbench import progress
from workbench.cleaning.explanatory_columns import neighbours, possible_strata, stratifying_column
from workbench.cleaning.flagging import corrected
from workbench.cleaning.missing.sentinels import real_numbers, sentinel_values
from workbench.cleaning.outliers.treatment import TreatOutliers
from workbench.cleaning.outliers.univariate import (
    MIN_VALUES,
    bulk_of,
    outlier_fences,
    tukey_k,
)
from workbench.compute.cache import cached_latest
from workbench.compute.distribution import Distribution
from workbench.engine.check import table_check
from workbench.engine.finding import Finding, Flagged
from workbench.engine.fix import Replacing
from workbench.engine.step import Step, unless_quantity
from workbench.table.arrays import Floats, Ints, texts
from workbench.table.column import Column
from workbench.table.numbers import write_numbers
from workbench.table.table import Table
from workbench.wording import figure, quoted

MAX_PLACES = 6
_SHIFTS = np.array([shift for shift in range(-MAX_PLACES, MAX_PLACES + 1) if shift])


@dataclass(frozen=True)
class _Peers:
    """Rows whose numbers are compared with one another."""

    numbers: Distribution
    positions: Ints | None = None  # None for all rows
    where: str = ""  # such as " where currency is “JPY”"


@table_check("range", "outlier")
def outliers(table: Table) -> Iterator[Finding]:
    for place, column in enumerate(progress.track(table.columns)):
        if not unless_quantity(column) and len(column.counts) >= 3:
            others = possible_strata(neighbours(table, place))
            find = partial(_outliers_in, table, column, others)
            key = (table.rows.token, *(read.token for read in (column, *others)))
            yield from cached_latest("outliers", [column], key, find)


def _outliers_in(table: Table, column: Column, others: list[Column]) -> list[Finding]:
    if real_numbers(column).size < MIN_VALUES:
        return []
    numbers = column.distinct_numbers
    if codes := sentinel_values(column):
        numbers = np.where(np.isin(numbers, codes), np.nan, numbers)
    with np.errstate(over="ignore", invalid="ignore"):
        groups = _peers(column, numbers, stratifying_column(column, numbers, others))
        misplaced = _misplaced_points(table, column, numbers, groups)
        return [*misplaced, *_far_values(table, column, numbers, groups)]


def _peers(column: Column, numbers: Floats, category: Column | None) -> list[_Peers]:
    if category is None:
        return [_Peers(real_numbers(column))]
    order = np.argsort(category.codes.astype(np.int8), kind="stable")
    groups = []
    for code, positions in enumerate(np.split(order, np.cumsum(category.counts)[:-1])):
        if len(positions) >= MIN_VALUES and not category.distinct_missing[code]:
            values = numbers[column.codes[positions]]
            where = f" where {category.name} is {quoted(category.distinct_tidy[code].as_py())}"
            spread = Distribution.of_numbers(values)
            groups.append(_Peers(spread, positions, where))
    return groups


def _rows_outside(column: Column, numbers: Floats, peers: _Peers, low: float, high: float) -> Ints:
    if not peers.numbers.size or (low <= peers.numbers.minimum and peers.numbers.maximum <= high):
        return np.empty(0, np.int64)
    if peers.positions is None:
        return column.rows_with((numbers < low) | (numbers > high))
    values = numbers[column.codes[peers.positions]]
    return peers.positions[(values < low) | (values > high)]


def _flagged(table: Table, column: Column, parts: list[tuple[Ints, str]]) -> tuple[Ints, Flagged]:
    positions = np.concatenate([rows for rows, _ in parts])
    index = np.repeat(np.arange(len(parts), dtype=np.int32), [len(rows) for rows, _ in parts])
    reasons = pa.DictionaryArray.from_arrays(index, texts([reason for _, reason in parts]))
    return positions, Flagged(column.id, table.rows.ids[positions], reasons=reasons)


def _far_values(
    table: Table, column: Column, numbers: Floats, groups: list[_Peers]
) -> Iterator[Finding]:
    parts, reach = [], tukey_k(real_numbers(column).size)
    for peers in groups:
        # A small group's quartiles lie close together by chance, so its fences stand further out.
        fences = outlier_fences(peers.numbers, reach if peers.positions is None else reach + 1.5)
        rows = _rows_outside(column, numbers, peers, fences.low, fences.high)
        # Zero means "none", however large the rest are.
        if peers.numbers.size and peers.numbers.at_share(0.02) == 0:
            rows = rows[numbers[column.codes[rows]] != 0]
        if len(rows):
            lower, upper = map(figure, peers.numbers.quartiles())
            if lower == upper:
                lower, upper = figure(fences.low), figure(fences.high)
                evidence = f"nearly all that are not 0 lie below {upper}"
            else:
                evidence = f"half of them lie between {lower} and {upper}"
            parts.append((rows, f"Far from the other values{peers.where}: {evidence}."))
    if not parts:
        return
    positions, flagged = _flagged(table, column, parts)
    offer: Step | None = None
    lower_quartile, upper_quartile = Distribution.of(column).quartiles()
    if groups[0].positions is None and lower_quartile < upper_quartile:
        offer = TreatOutliers(columns=(column.name,), threshold=reach)
        offer = offer.limited_to(table.rows.ids[positions])
    yield Finding("outlier", "possible", "Far from the rest", parts[0][1], (flagged,), offer=offer)


def _misplaced_points(
    table: Table, column: Column, numbers: Floats, groups: list[_Peers]
) -> Iterator[Finding]:
    if column.meaning.rescaled:
        return
    parts, mended = [], []
    for peers in groups:
        bulk = bulk_of(peers.numbers)
        detached = peers.numbers.values[bulk.outside(peers.numbers.values)]
        if not (detached > 0).any() or bulk.low == bulk.high:
            continue
        rows = _rows_outside(column, numbers, peers, bulk.low, bulk.high)
        rows = rows[numbers[column.codes[rows]] > 0]
        if column.cells.is_text:
            # Moving the point of a 9M would only drop its letter.
            rows = rows[~column.number_parts.abbreviated[column.codes[rows]]]
        inside = ~bulk.outside(peers.numbers.values)
        usual = Distribution(peers.numbers.values[inside], peers.numbers.counts[inside])
        shifted = _shifted(numbers[column.codes[rows]], usual)
        # If most detached values are not misplaced points, they form a tail that these belong to.
        if np.isfinite(shifted).sum() * 2 >= max(1, len(rows)):
            reason = (
                f"The other values{peers.where} run from {figure(bulk.low)} to "
                f"{figure(bulk.high)}, and this fits them with its decimal point moved."
            )
            parts.append((rows[np.isfinite(shifted)], reason))
            mended.append(shifted[np.isfinite(shifted)])
    if not parts:
        return
    positions, flagged = _flagged(table, column, parts)
    right = write_numbers(np.concatenate(mended), column.meaning)
    flagged, steps = corrected(table, column, positions, right, flagged.reasons)
    yield Finding(
        "range", "likely", "Slipped decimal point", parts[0][1], (flagged,), Replacing(*steps)
    )


def _last_places(values: Floats) -> Ints:
    """Return the power of ten of each number's last nonzero digit: 2 for 1200, -1 for 6.1."""
    top = np.floor(np.log10(values)).astype(np.int64)
    digits = np.rint(values / 10.0 ** (top - 11)).astype(np.int64)
    return np.asarray(top - 11 + sum(digits % 10**zeros == 0 for zeros in range(1, 13)))


def _shifted(values: Floats, usual: Distribution) -> Floats:
    """Scale each value by the power of ten that makes it typical in size and in precision. The
    result is NaN where none does, or where its precision is already like the others'."""
    sample = usual.grouped.at_share(np.linspace(0, 1, min(usual.size, 200)))
    places, own = _last_places(sample), _last_places(values)
    candidates = values[:, None] * 10.0**_SHIFTS
    fits = (candidates >= usual.minimum * 0.9) & (candidates <= usual.maximum * 1.1)
    fits &= own[:, None] + _SHIFTS >= places.min()
    distance = np.where(fits, np.abs(np.log(candidates / usual.median)), np.inf)
    shift = _SHIFTS[distance.argmin(axis=1)]
    # A true extreme has the same precision as the rest. An error has too many decimals, or too few.
    unlike = np.where(shift > 0, own < places.min(), own > np.quantile(places, 0.7))
    narrow = usual.maximum < 30 * usual.minimum and usual.size >= (20 if places.min() >= 0 else 9)
    # Large amounts are often round by nature, so trailing zeros count only in a tight column.
    unlike &= (shift > 0) | (own <= 0) | ((usual.maximum < 4 * usual.minimum) & (places.min() <= 0))
    # One division of whole numbers gives the float nearest to the decimal result.
    digits, place = np.rint(values / 10.0**own), own + shift
    exact = digits * 10.0 ** place.clip(min=0) / 10.0 ** (-place).clip(min=0)
    return np.where(fits.any(axis=1) & unlike & narrow, exact, np.nan)
