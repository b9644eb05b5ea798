"""The detector of wrong numbers, which proposes cells with their evidence for the scorer."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from workbench.cleaning.explanatory_columns import neighbours, possible_strata, stratifying_column
from workbench.cleaning.flagging import rows_holding
from workbench.cleaning.outliers.bulk import Bulk, is_customary_code, magnitude
from workbench.cleaning.outliers.context import Peers, Series, furthest, row_evidence
from workbench.cleaning.semantic.known_ranges import (
    KnownRange,
    is_never_zero,
    known_range,
    may_be_negative,
)
from workbench.compute.cache import cached_latest
from workbench.compute.distribution import USUAL_THRESHOLD, Distribution
from workbench.engine.scorer import Candidates
from workbench.engine.step import unless_quantity
from workbench.table.arrays import Ints, Mask
from workbench.table.column import Column, is_encoded
from workbench.table.table import Table

MIN_NUMBERS = 4
MAX_VALUES = 20_000
MOST_GRADES = 10
# The scorer knows no longer columns than this, whose tails go much further.
LONG = 5_000
# A value in more cells than this is judged by this many of them.
CELLS_PER_VALUE = 3
FAR_SCORE = USUAL_THRESHOLD["robust_z"]


@dataclass(frozen=True, eq=False)
class Proposal:
    candidates: Candidates
    rows: Ints
    # The distinct values that are proposed wherever they are, and not only in `rows`.
    values: Mask
    bulk: Bulk
    peers: Peers
    # The range that the column's name implies, if most of its values lie in it.
    known: KnownRange | None

    @property
    def stands_alone(self) -> Mask:
        """Marks the one or two candidates beyond a wide gap, far out by ratio and by difference."""
        found = {name: np.asarray(each) for name, each in self.candidates.evidence.items()}
        is_far = np.minimum(found["score"], found["log_score"]) > FAR_SCORE
        return np.asarray(is_far & (found["gap"] > FAR_SCORE) & (found["beyond_gap"] <= 2))


def numeric_columns(table: Table) -> Iterator[tuple[Column, Column | None, list[Column]]]:
    """Yield each column of numbers, ids and codes too, with all that bears on it: the category that
    sets its scale, and the quantities nearby."""
    for place, column in enumerate(table.columns):
        is_typed = column.meaning.type == "number" and not is_encoded(column)
        if is_typed and column.meaning.decimal and len(column.counts) > 1:
            others = neighbours(table, place)
            category = _category_of(column, possible_strata(others))
            yield column, category, [other for other in others if not unless_quantity(other)]


@np.errstate(all="ignore")
def _category_of(column: Column, strata: list[Column]) -> Column | None:
    def token() -> int | None:
        found = stratifying_column(column, column.distinct_numbers, strata)
        return None if found is None else found.token

    by_token = {other.token: other for other in strata}
    chosen = cached_latest("stratum", [column], (column.token, *by_token), token)
    return None if chosen is None else by_token[chosen]


@np.errstate(all="ignore")
def proposal(column: Column, category: Column | None, quantities: list[Column]) -> Proposal | None:
    spread = Distribution.of(column)
    if spread.size < MIN_NUMBERS or spread.minimum == spread.maximum:
        return None
    bulk = Bulk(spread)
    known = _known_range(column, bulk)
    series, peers = Series(column, bulk), Peers(column, bulk, category)
    values = _unusual(column, bulk, known)
    by_context = np.append(series.proposed(), peers.proposed())
    rows = np.union1d(_some_cells(column, values), by_context)
    if not len(rows):
        return None
    numbers = column.distinct_numbers[column.codes[rows]]
    # A grade may bear the name of what it grades, and start at zero.
    is_measured = bulk.values[-1] > MOST_GRADES or bulk.places.at(0) < 0
    evidence = {
        **bulk.evidence(numbers),
        **series.evidence(rows),
        **row_evidence(column, quantities, rows, bulk.linear.score(numbers)),
        "peer_score": peers.scores(rows),
        "proposed_share": len(rows) / bulk.size,
        # Real extremes come in runs, and slips by themselves.
        "in_runs": values[column.codes[rows - 1]].mean()
        - rows_holding(column, values) / len(column),
        "is_label": not column.meaning.is_quantity,
        "out_of_range": known.excludes(numbers) if known else False,
        "never_zero": (numbers == 0) & (is_measured and is_never_zero(column.name)),
        "may_be_negative": (numbers < 0) & may_be_negative(column.name),
    }
    return Proposal(Candidates(column, evidence, positions=rows), rows, values, bulk, peers, known)


def _known_range(column: Column, bulk: Bulk) -> KnownRange | None:
    known = known_range(column.name + " percent" * (column.meaning.unit == "%"))
    middle = np.array([bulk.linear.at(0.2), bulk.linear.at(0.8)])
    return None if not known or column.meaning.rescaled or known.excludes(middle).any() else known


def _unusual(column: Column, bulk: Bulk, known: KnownRange | None) -> Mask:
    """Mark the distinct values that are far out, beside a near constant, or perhaps codes."""
    numbers, linear = column.distinct_numbers, bulk.linear
    reach = NormalDist().inv_cdf(1 - 0.1 / bulk.size)
    low, high = linear.centre - reach * linear.deviation, linear.centre + reach * linear.deviation
    if linear.centre > 0:
        # A long tail is judged by ratios.
        ratio = 10 ** (min(reach, 2.5 + reach / 4) * bulk.log.deviation)
        low, high = max(low, linear.centre / ratio), max(high, linear.centre * ratio)
    if bulk.size > LONG:
        low, high = bulk.end_of_tail(low), bulk.end_of_tail(high)
    marked = (numbers < low) | (numbers > high)
    # Less far out, a value must also have more decimals than the rest.
    out = np.flatnonzero(np.abs(numbers - linear.centre) > 2 * linear.deviation)
    digits = numbers[out] * 10.0 ** (1 - min(0, bulk.places.at(0)))
    marked[out] |= (np.abs(digits - np.rint(digits)) > 0.01) & (np.abs(digits) < 1e11)
    marked |= known.excludes(numbers) if known else False
    marked = numbers != bulk.mode if bulk.is_constant else marked
    places = np.flatnonzero(marked & np.isfinite(numbers))
    distances = np.nan_to_num(np.abs(magnitude(numbers[places]) - bulk.log.centre))
    marked = np.zeros(len(numbers), bool)
    marked[places[furthest(distances, -1, MAX_VALUES)]] = True
    if column.meaning.rescaled:
        # Scaled numbers hold no codes, so a spike is only the usual value.
        return np.asarray(marked & (numbers != bulk.mode))
    if len(bulk.values) > 3:
        ends = bulk.values[[0, -1]]
        is_odd = is_customary_code(ends) | (np.abs(linear.score(ends)) > reach) & (
            bulk.size <= LONG
        )
        is_odd[0] |= ends[0] < 0 <= bulk.values[1] or ends[0] == bulk.mode < 0
        for value in (*ends[is_odd], *[0] * bool(linear.at(0.05) >= 0)):
            marked |= numbers == value
    return marked


def _some_cells(column: Column, values: Mask) -> Ints:
    rows, counts = column.rows_with(values), column.counts[values]
    ranks = (counts[:, None] * (np.arange(CELLS_PER_VALUE) + 0.5) / CELLS_PER_VALUE).astype(int)
    order = np.argsort(column.codes[rows], kind="stable")
    return np.asarray(rows[order[ranks + (np.cumsum(counts) - counts)[:, None]].ravel()])
