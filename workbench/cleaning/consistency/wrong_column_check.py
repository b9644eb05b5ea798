"""The check for misfielded values: those in the wrong column, or joined to a neighbour's."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench import progress
from workbench.cleaning.flagging import corrected
from workbench.compute.categories import labels_of, repeats_itself
from workbench.compute.column_search import nearest
from workbench.compute.excerpts import cut_short
from workbench.compute.grouping import NO_GROUP, ColumnGrouping
from workbench.engine.check import table_check
from workbench.engine.finding import Confidence, Finding, Flagged
from workbench.engine.fix import Replacing
from workbench.table.arrays import Array, Ints, Mask, among, joined, matches, same, to_mask
from workbench.table.column import Column
from workbench.table.table import Table

NEAREST_COLUMNS = 30
NEAREST_FOR_RUN_ONS = 4
MAX_VALUES = 50_000
# A value's home is a column in which it is this many times as common.
HOME_RATIO = 8
_GENERIC_VALUES = ("other", "others", "unknown", "none", "yes", "no", "all", "mixed", "various")


@table_check("consistency", pace="slow")
def wrong_column(table: Table) -> Iterator[Finding]:
    columns = [c for c in table.columns if c.meaning.type == "text" and c.cells.is_text]
    labelled = [labels_of(c) for c in columns if repeats_itself(c) and len(c.counts) <= MAX_VALUES]
    misfielded = _misfielded_rows(labelled)
    for (here, home), rows in misfielded.items():
        yield from _misplaced(table, here, home, rows, misfielded.get((home, here), rows[:0]))
    for home in progress.track(labelled):
        gaps = home.column.rows_with(home.column.distinct_missing)
        if 0 < len(gaps) < len(table) / 2:
            for column in nearest(columns, columns.index(home.column), NEAREST_FOR_RUN_ONS):
                yield from _run_on(table, column, home, gaps[:MAX_VALUES])


def _misfielded_rows(
    labelled: list[ColumnGrouping],
) -> dict[tuple[ColumnGrouping, ColumnGrouping], Ints]:
    """Map each pair of columns to the rows in which the first holds a value of the second."""
    if len(labelled) < 2:
        return {}
    text = pa.concat_arrays([pc.utf8_lower(c.text()) for c in labelled])
    encoded = text.dictionary_encode()
    word, words = np.asarray(encoded.indices), encoded.dictionary
    distinctive = matches(words, r"\pL\pL") & ~among(words, _GENERIC_VALUES)
    sizes = list(map(len, labelled))
    counts = np.concatenate([labels.counts for labels in labelled])
    most = np.zeros(len(words), np.int64)
    np.maximum.at(most, word, counts)
    ends = np.cumsum(sizes)[:-1]
    word_lists = dict(zip(labelled, np.split(word, ends), strict=True))
    found = {}
    for place, here in enumerate(progress.track(labelled)):
        own = word_lists[here]
        rare = here.counts <= max(2, 0.01 * here.counts.sum())
        suspect = rare & distinctive[own] & (most[own] >= HOME_RATIO * here.counts)
        for home in nearest(labelled, place, NEAREST_COLUMNS) if suspect.any() else ():
            _, mine, theirs = np.intersect1d(own, word_lists[home], True, return_indices=True)
            foreign = suspect[mine] & (home.counts[theirs] >= HOME_RATIO * here.counts[mine])
            # Columns that draw on one list, such as origin and destination, share their values.
            ours = here.counts[mine] >= HOME_RATIO * home.counts[theirs]
            shared = (~foreign & ~ours & distinctive[own[mine]]).any()
            if foreign.any() and not shared:
                marked = np.zeros(len(here) + 1, bool)
                marked[mine[foreign]] = True
                rows = here.column.rows_with(marked[here.of_distinct])
                if len(rows) <= max(2, 0.1 * (here.counts.sum() - here.counts.max())):
                    found[here, home] = rows
                    suspect[mine[foreign]] = False
    return found


def _misplaced(
    table: Table, here: ColumnGrouping, home: ColumnGrouping, rows: Ints, back: Ints
) -> Iterator[Finding]:
    column, other = here.column, home.column
    swapped = np.isin(rows, back)
    if swapped.any() and table.columns.index(column) < table.columns.index(other):
        both = rows[swapped]
        reason = f"{column.name} and {other.name} each hold a value that is usual in the other."
        new = {column: home.text(home.at(both)), other: here.text(here.at(both))}
        yield _moved(table, both, new, "Swapped columns", reason)
    rows = rows[~swapped]
    # Among many names, one may well be a namesake: the city of Luxembourg, a Mr Thomas.
    is_closed_set = np.count_nonzero(here.counts == 1) - len(rows) <= max(1, 0.02 * len(column))
    reason = f"This value is rare in {column.name} and usual in {other.name}."
    title = f"Belongs in {other.name}"
    is_closed_set = (
        is_closed_set
        and swapped.sum() == len(back)
        and here.counts[here.at(rows)].max(initial=0) <= max(2, len(rows) / 2)
    )
    vacant = (home.at(rows) == NO_GROUP) & is_closed_set
    if vacant.any():
        moved = rows[vacant]
        new = {column: pa.repeat("", len(moved)), other: here.text(here.at(moved))}
        yield _moved(table, moved, new, title, f"{reason[:-1]}, which is empty here.")
    confidence: Confidence = "likely" if is_closed_set else "possible"
    flagged = Flagged(column.id, table.rows.ids[rows[~vacant]])
    yield Finding("consistency", confidence, title, reason, (flagged,))


def _run_on(table: Table, column: Column, home: ColumnGrouping, gaps: Ints) -> Iterator[Finding]:
    """Find values that end with what an empty neighbour should hold, as “Duluth MN” does."""
    usual = home.text(np.flatnonzero(home.counts > 1))

    def parted(rows: Ints) -> tuple[Mask, Array, Array]:
        text = column.distinct_tidy.take(column.codes[rows])
        parts = pc.extract_regex(
            text, r"^(?P<head>.*[^ ,;/-])(?: ?[,;/] ?| - | )(?P<tail>[^ ,;/]+)$"
        )
        tail = parts.field("tail")
        return among(tail, usual.to_pylist()) & ~same(tail, ""), parts.field("head"), tail

    # Taking the parts out is slow, so only the values that end in a usual one are tried.
    text = column.distinct_tidy.take(column.codes[gaps])
    endings = pc.replace_substring_regex(text, "(?s)^.*[ ,;/]", "")
    gaps = gaps[to_mask(pc.is_in(endings, usual))]
    if not len(gaps):
        return
    run_on, heads, tails = parted(gaps)
    if not run_on.any():
        return
    sample = np.arange(0, len(table), max(1, len(table) // 2_000))
    elsewhere = parted(sample[home.at(sample) != NO_GROUP])[0]
    if elsewhere.sum() > 0.01 * len(elsewhere):
        return
    known_head = among(heads, column.distinct_tidy.slice(0, MAX_VALUES).to_pylist())
    if (run_on & known_head).sum() < 0.5 * run_on.sum():
        return
    rows, tails = gaps[run_on], tails.filter(run_on)
    other = home.column
    reason = f"{column.name} ends with a value of {other.name}, which is empty."
    reasons = joined(
        f"{column.name} ends with “", cut_short(tails), f"”, and {other.name} is empty."
    )
    new = {column: heads.filter(run_on), other: tails}
    yield _moved(table, rows, new, f"Run together with {other.name}", reason, reasons)


def _moved(
    table: Table,
    rows: Ints,
    new: dict[Column, Array],
    title: str,
    reason: str,
    reasons: Array | None = None,
) -> Finding:
    parts = [corrected(table, column, rows, text, reasons) for column, text in new.items()]
    fix = Replacing(*(step for _, steps in parts for step in steps))
    return Finding("consistency", "likely", title, reason, tuple(p for p, _ in parts), fix)
