"""The check for values that are misspellings or variants of a commoner value."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow as pa

from workbench import progress
from workbench.cleaning.flagging import value_mapping
from workbench.cleaning.spelling.clustering import Misspellings, misspellings
from workbench.cleaning.spelling.row_evidence import NEAREST_COLUMNS
from workbench.compute.cache import cached_latest
from workbench.compute.column_search import nearest
from workbench.compute.grouping import places_in
from workbench.engine.check import table_check
from workbench.engine.finding import Confidence, Finding, Flagged
from workbench.engine.fix import Replacing, Restating
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.wording import counted, listed, quoted, shortened

# More clusters than this in one column would bury the other findings, so they become one.
MAX_CLUSTERS = 8


@table_check("spelling", pace="slow")
def spelling(table: Table) -> Iterator[Finding]:
    for place, column in enumerate(progress.track(table.columns)):
        reads = [column, *nearest(table.columns, place, NEAREST_COLUMNS)]
        key = (table.rows.token, *(read.token for read in reads))
        yield from cached_latest("spelling", [column], key, partial(_misspelt, table, column))


def _misspelt(table: Table, column: Column) -> list[Finding]:
    found = misspellings(column, table)
    doubted = found.likely & ~found.clear
    return [
        *_findings(table, column, found.taken(np.flatnonzero(found.clear)), "likely"),
        *_findings(table, column, found.taken(np.flatnonzero(doubted)), "likely"),
        *_findings(table, column, found.taken(np.flatnonzero(~found.likely)), "possible"),
    ]


def _findings(
    table: Table, column: Column, found: Misspellings, confidence: Confidence
) -> Iterator[Finding]:
    def finding(some: Misspellings, title: str, reason: str) -> Finding:
        place = places_in(some.distinct, len(column.counts))
        along = pa.array(place, mask=place < 0)
        suggestions, reasons = some.suggestions.take(along), some.reasons.take(along)
        flagged = Flagged.of_values(table, column, place >= 0, suggestions, reasons)
        step = value_mapping(column, column.distinct.take(some.distinct), some.suggestions)
        fix = Restating(step) if some.clear.all() else Replacing(step)
        return Finding("spelling", confidence, title, reason, (flagged,), fix)

    if not len(found):
        return
    clusters = Cells.of(found.targets)
    count = len(clusters.values)
    if count > MAX_CLUSTERS:
        shown = np.unique(clusters.codes, return_index=True)[1][:2]
        old, new = found.variants.take(shown), found.targets.take(shown)
        pairs = zip(old.to_pylist(), new.to_pylist(), strict=True)
        examples = listed(f"{quoted(before)} for {quoted(after)}" for before, after in pairs)
        title = "Other spellings" if confidence == "likely" else "Similar spellings"
        title = "Misspellings" if found.clear.all() else title
        reason = f"{counted(count, 'value')} have rarer spellings too, such as {examples}."
        yield finding(found, title, reason)
        return
    for number, target in enumerate(clusters.values.to_pylist()):
        members = found.taken(np.flatnonzero(clusters.codes == number))
        lead = "Variants of" if confidence == "likely" else "Similar to"
        spellings = listed(map(quoted, members.variants.unique().to_pylist()))
        reason = (
            members.reasons[0].as_py()
            if len(members) == 1
            else f"{members.target_counts[0]:,} rows have {quoted(target)}; these have {spellings}."
        )
        title = f"{lead} {quoted(shortened(target, 30))}"
        yield finding(members, title, reason)
