"""The checks for misspelt values, and for those that are unlike the rest of their column."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow as pa

from workbench import progress
from workbench.cleaning.flagging import value_mapping
from workbench.cleaning.spelling.clustering import Misspellings, misspellings, odd_values
from workbench.cleaning.spelling.detector import is_parsed
from workbench.cleaning.spelling.reasons import Cause
from workbench.cleaning.spelling.row_evidence import NEAREST_COLUMNS
from workbench.compute.cache import cached_latest
from workbench.compute.column_search import nearest
from workbench.compute.grouping import places_in
from workbench.engine.check import column_check, table_check
from workbench.engine.finding import Confidence, Finding, Flagged, Kind
from workbench.engine.fix import Replacing, Restating
from workbench.engine.scorer import FAINT, POSSIBLE, with_the_faint
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.wording import counted, listed, quoted, shortened

# More clusters than this in one column would bury the other findings, so they become one.
MAX_CLUSTERS = 8
# The kind of each finding that has no correction, and its title if likely and if possible.
_UNLIKE: dict[Cause, tuple[Kind, str, str]] = {
    Cause.OFF_PATTERN: ("format", "Off the pattern", "Unusual pattern"),
    Cause.OUTSIDE_SET: ("range", "Outside the set of values", "Rare values"),
    Cause.UNKNOWN_WORD: ("spelling", "Garbled words", "Unknown words"),
    Cause.CHARACTERS: ("spelling", "Stray characters", "Unusual characters"),
}


@table_check("spelling", pace="slow")
def spelling(table: Table) -> Iterator[Finding]:
    for place, column in enumerate(progress.track(table.columns)):
        reads = [column, *nearest(table.columns, place, NEAREST_COLUMNS)]
        key = (table.rows.token, *(read.token for read in reads))
        yield from cached_latest("spelling", [column], key, partial(_misspelt, table, column))


@column_check("range", pace="slow")
def categories(table: Table, column: Column) -> Iterator[Finding]:
    return unlike_the_rest(table, column, Cause.OUTSIDE_SET)


def unlike_the_rest(table: Table, column: Column, cause: Cause) -> Iterator[Finding]:
    """Report the odd values with this cause. Among amounts and dates, the type checks do."""
    if is_parsed(column) or not len(found := odd_values(column)):
        return
    kind, if_likely, if_possible = _UNLIKE[cause]
    for confidence, own in with_the_faint(found.probability):
        if len(some := found.taken(own & (found.causes == cause))):
            title = if_likely if confidence == "likely" else if_possible
            flagged = (_flagged(table, column, some),)
            yield Finding(kind, confidence, title, some.reasons[0].as_py(), flagged, vague=True)


def _misspelt(table: Table, column: Column) -> list[Finding]:
    if not len(odd_values(column)):
        return []
    found = misspellings(column, table, FAINT)
    faint = found.probability < POSSIBLE
    return [
        *_findings(table, column, found.taken(found.clear), "likely"),
        *_findings(table, column, found.taken(found.likely & ~found.clear), "likely"),
        *_findings(table, column, found.taken(~found.likely & ~faint), "possible"),
        *_findings(table, column, found.taken(faint), "possible"),
        *unlike_the_rest(table, column, Cause.UNKNOWN_WORD),
        *unlike_the_rest(table, column, Cause.CHARACTERS),
    ]


def _flagged(table: Table, column: Column, found: Misspellings) -> Flagged:
    place = places_in(found.distinct, len(column.counts))
    along = pa.array(place, mask=place < 0)
    suggestions = None if found.suggestions.null_count else found.suggestions.take(along)
    each = suggestions, found.reasons.take(along), found.probability[place]
    return Flagged.of_values(table, column, place >= 0, *each)


def _findings(
    table: Table, column: Column, found: Misspellings, confidence: Confidence
) -> Iterator[Finding]:
    def finding(some: Misspellings, title: str, reason: str) -> Finding:
        flagged = _flagged(table, column, some)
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
        members = found.taken(clusters.codes == number)
        lead = "Variants of" if confidence == "likely" else "Similar to"
        spellings = listed(map(quoted, members.variants.unique().to_pylist()))
        reason = (
            members.reasons[0].as_py()
            if len(members) == 1 or not members.target_counts[0]
            else f"{members.target_counts[0]:,} rows have {quoted(target)}; these have {spellings}."
        )
        title = f"{lead} {quoted(shortened(target, 30))}"
        yield finding(members, title, reason)
