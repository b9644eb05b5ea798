"""Evidence that a cell repeats another row's value by mistake, where most rows have their own."""

from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc
from numpy.typing import ArrayLike

from workbench import progress
from workbench.compute.column_search import MAX_COLUMNS, nearest
from workbench.compute.grouping import Grouping, sorted_set
from workbench.compute.sampling import at_most
from workbench.compute.text_patterns import lengths, without
from workbench.engine.scorer import Candidates
from workbench.table.arrays import Floats, Ints, Mask, same
from workbench.table.column import Column
from workbench.table.table import Table

MIN_ROWS = 8
# With a third of its cells overwritten, a key still has more lone values than this.
MIN_LONE = 0.3
MAX_CANDIDATES = 5_000
NEAREST_COLUMNS = 24
SAMPLE_ROWS = 2_000


def repeated_cells(table: Table) -> Iterator[Candidates]:
    for place, column in enumerate(progress.track(table.columns)):
        is_key = place == 0 or column.meaning.role == "identifier"
        if len(table.columns) == 1 or (len(table.columns) > MAX_COLUMNS and not is_key):
            continue
        shared = (column.counts > 1) & ~column.distinct_missing
        count, filled = column.counts[shared].sum(), len(column) - column.missing_count
        most = min((1 - MIN_LONE) * filled, max(MAX_CANDIDATES, is_key * filled / 15))
        if filled < MIN_ROWS or not 0 < count <= most or column.meaning.rescaled:
            continue
        rows = column.rows_with(shared)
        others = nearest(table.columns, place, MAX_COLUMNS if is_key else NEAREST_COLUMNS)
        # Exact copies of a row are left to the checks for duplicates.
        if len(rows := rows[differences(column, rows, others).any(axis=1)]):
            evidence = _of_column(column, rows) | _of_order(column, rows)
            evidence |= _of_twins(column, rows, others) | {"is_first": place == 0}
            yield Candidates(column, evidence, positions=rows)


def differences(column: Column, rows: Ints, others: list[Column]) -> Mask:
    """For each row, mark the other columns in which the rows with its value differ by more than
    spaces and letter case."""
    wanted = np.zeros(len(column.counts), bool)
    wanted[column.codes[rows]] = True
    holders = column.rows_with(wanted)
    groups = Grouping.of(column.codes[holders])
    differs = []
    for other in progress.track(others):
        text = pc.utf8_lower(pc.utf8_trim_whitespace(other.text_at(holders)))
        differs.append(np.bincount(groups.of_rows, ~same(text, text.take(groups.twins))) > 0)
    return np.transpose(differs)[groups.of_rows[np.searchsorted(holders, rows)]]


def _of_column(column: Column, rows: Ints) -> dict[str, ArrayLike]:
    """Measure how surprising a repeat is, in this column and of this value."""
    counts, own = column.counts[~column.distinct_missing], column.codes[rows]
    some = np.concatenate([own, at_most(np.flatnonzero(~column.distinct_missing), 200)])
    text = column.distinct.take(some)
    # Round numbers are shared by accident, as short words are.
    size = lengths(without(text, r"^[0.-]+|[0.]+$") if column.meaning.type == "number" else text)
    repeated = np.count_nonzero(counts > 1)
    return {
        "is_identifier": column.meaning.role == "identifier",
        "is_number": column.meaning.type == "number",
        "is_date": column.meaning.type == "date",
        "count": column.counts[own],
        "lone_values": len(counts) - repeated,
        "lone_share": (len(counts) - repeated) / counts.sum(),
        "repeated_values": repeated,
        "repeated_share": repeated / len(counts),
        "pairs_share": np.count_nonzero(counts == 2) / repeated,
        # By chance, or by Zipf's law, many values occur twice for each that occurs more often.
        "piling": np.log(((counts > 2).sum() + 0.5) * len(counts) / (repeated + 1) ** 2),
        "length": size[: len(rows)],
        "length_to_usual": size[: len(rows)] / max(1, np.median(size[len(rows) :])),
        "digits": lengths(without(text, r"\D")).mean() / lengths(text).mean(),
        "length_spread": size[len(rows) :].std() / max(1, size[len(rows) :].mean()),
    }


def _of_order(column: Column, rows: Ints) -> dict[str, ArrayLike]:
    """Measure how well each value lies between the nearest cells that are not suspected."""
    trusted = ~column.missing
    trusted[rows] = False
    anchors = np.flatnonzero(trusted) if trusted.sum() > 1 else rows
    after = np.searchsorted(anchors, rows)
    sides = anchors.take([after - 1, after], mode="clip")
    codes = [column.codes[each] for each in (rows, *sides, anchors[:SAMPLE_ROWS])]
    involved = sorted_set(*codes)
    spacing = np.full(len(involved), np.nan)
    if column.meaning.type == "text":
        text = column.distinct.take(involved)
        # Of numbered names, r9 comes before r10.
        text = pc.utf8_lpad(text, 20, "0") if column.meaning.role == "identifier" else text
        order = np.asarray(pc.sort_indices(text))
    else:
        is_date = column.meaning.type == "date"
        read = (column.distinct_moments if is_date else column.distinct_numbers)[involved]
        order = read.argsort()
        with np.errstate(all="ignore"):
            gaps = np.diff(read[order].astype(float), append=np.nan)
            spacing[order] = gaps / gaps[gaps > 0].min(initial=np.inf)
    rank = order.argsort()
    own, above, below, sample = (rank[np.searchsorted(involved, each)] for each in codes)
    moves = np.diff(sample)
    moves = moves[moves != 0] if moves.any() else np.ones(1)
    distance = np.minimum(np.abs(own - above), np.abs(own - below))
    between = (own - above) * (below - own) >= 0
    repeats = column.counts[involved[order]] > 1
    return {
        "sortedness": abs(np.sign(moves).mean()),
        "between": between,
        "distance": distance / np.median(np.abs(moves)),
        "farther_than_twin": (distance + 1) / (_least(distance, codes[0]) + 1),
        "twin_between": _least(~between * 1, codes[0]) == 0,
        "spacing": spacing[order][own],
        "usual_spacing": np.median(np.nan_to_num(spacing, nan=0, posinf=0)),
        "crowding": repeats.take(own + np.array([[-2], [-1], [1], [2]]), mode="wrap").mean(axis=0),
    }


def _of_twins(column: Column, rows: Ints, others: list[Column]) -> dict[str, ArrayLike]:
    """Measure what else the rows with one value share, since a real repeat has a cause."""
    twins = Grouping.of(column.codes[rows], rows).twins
    agree = np.stack([c.codes[rows] == c.codes[twins] for c in others])
    shares = np.stack([c.counts[c.codes[rows]] / len(c) for c in others])
    surprise = (agree * -np.log(shares) + (~agree) * np.log(1.01 - shares)).sum(axis=0)
    by_chance = shares.mean(axis=1)
    dated = np.array([c.meaning.type == "date" for c in others])
    return {
        "comes_first": twins > rows,
        "rows_apart": np.abs(twins - rows),
        "mean_adjacent": (np.abs(twins - rows) <= 2).mean(),
        "agreement": agree.mean(axis=0),
        "surprise": surprise,
        "mean_surprise": surprise.mean(),
        "most_shared": ((agree.mean(axis=1) - by_chance) / (1.01 - by_chance)).max(),
        "other_date": (~agree[dated]).any(axis=0) if dated.any() else np.nan,
    }


def _least(amounts: Ints, codes: Ints) -> Floats:
    """Return, for each cell, the least amount among the cells with its code."""
    groups = Grouping.of(codes)
    least = np.full(len(groups), np.inf)
    np.minimum.at(least, groups.of_rows, amounts)
    return least[groups.of_rows]
