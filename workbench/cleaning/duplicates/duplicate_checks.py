"""The checks for duplicate rows: exact ones, ones equal after normalisation, and near ones."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa

from workbench import progress
from workbench.cleaning.duplicates.coincidence import are_coincidence, look_copied, pairs_within
from workbench.cleaning.duplicates.match_reasons import match_reasons
from workbench.cleaning.duplicates.record_linkage import Matches, match_records, searched_columns
from workbench.compute.grouping import Grouping, repeats
from workbench.engine.check import table_check
from workbench.engine.finding import Confidence, Finding, Flagged
from workbench.engine.fix import Replacing, Restating
from workbench.engine.rule import Rule
from workbench.engine.scorer import LIKELY
from workbench.linkage.match_fields import is_key
from workbench.linkage.normalisation import normalised_repeats
from workbench.table.arrays import Floats, Ints, as_text, joined
from workbench.table.table import Table
from workbench.transform.rows import DeleteRows, RemoveDuplicates
from workbench.wording import counted, listed

# With more copies than both of these limits, equal rows may be normal for the table.
MAX_ACCIDENTS = 20
MAX_ACCIDENTAL_SHARE = 0.1


@table_check("duplicate")
def exact_duplicates(table: Table) -> Iterator[Finding]:
    found = repeats(table.columns, _filled_rows(table))
    surplus = len(found.all_but_first())
    if not surplus or not (confidence := _confidence(table, found)):
        return
    reason = f"{counted(surplus, 'row repeats', 'rows repeat')} an earlier one in every column"
    by_chance = confidence == "possible"
    twin = as_text(pa.array(table.rows.ids[found.twins]))
    doubt = ", which may be chance in a table like this." if by_chance else "."
    reasons = joined("The same as row ", twin, " in every column", doubt)
    rows = table.rows.ids[found.positions]
    # Without an id, equal rows may be two purchases or two items, however unlikely by chance.
    removal = Restating if confidence == "sure" else Replacing
    yield Finding(
        "duplicate",
        confidence,
        title="Repeated rows",
        reason=reason + doubt,
        flagged=(Flagged(None, rows, reasons=reasons, groups=found.of_rows),),
        fix=None if by_chance else removal(RemoveDuplicates()),
        offer=RemoveDuplicates() if by_chance else None,
    )


@table_check("duplicate", pace="slow")
def standardised_duplicates(table: Table) -> Iterator[Finding]:
    alike = normalised_repeats(table.columns, _filled_rows(table))
    if not len(alike.positions):
        return
    original = repeats(table.columns, alike.positions).originals(len(table))
    first = alike.firsts[alike.of_rows]
    respelt = original[alike.positions] != first
    if not respelt.any() or not (confidence := _confidence(table, alike)):
        return
    other = np.full(len(alike), -1)
    other[alike.of_rows[respelt]] = alike.positions[respelt]
    kept = other[alike.of_rows] >= 0
    found = Grouping.of(alike.of_rows[kept], alike.positions[kept])
    surplus = counted(len(found.all_but_first()), "row repeats", "rows repeat")
    reason = f"{surplus} an earlier one, apart from letter case, spaces, punctuation or format."
    partners = np.where(respelt, first, other[alike.of_rows])[kept]
    # Rows that are written differently are never surely copies.
    confidence = "likely" if confidence == "sure" else confidence
    yield _alike_rows(
        table, found, partners, confidence, "Repeated rows, written differently", reason
    )


@table_check("near_duplicate", pace="slowest")
def near_duplicates(table: Table) -> Iterator[Finding]:
    matching = match_records(table)
    likely, weak, compared = matching.groups(), matching.runners_up(), matching.compared
    yield from near_duplicate_findings(table, likely, compared, "likely", likely.scores)
    # A strong pair is among the weak ones when the rest of a group spoke against it.
    capped = weak.scores.clip(max=LIKELY - 0.01)
    yield from near_duplicate_findings(table, weak, compared, "possible", capped)


def what_was_searched(table: Table, rules: Iterable[Rule]) -> str:
    """Say how far the search went, for a table in which no duplicate is reported."""
    equal = len(normalised_repeats(table.columns, _filled_rows(table)).all_but_first())
    repeating = f"{counted(equal, 'row repeats', 'rows repeat')} an earlier one, which chance "
    exact = repeating + "explains or you have accepted. " if equal else "No two rows are equal. "
    chosen = [rule.reads() for rule in rules if rule.kind == "near_duplicate"]
    names = [name for some in chosen if all(n in table for n in some) for name in some]
    if names := names or [column.name for column in searched_columns(table)]:
        return f"{exact}Similar rows were looked for by {listed(dict.fromkeys(names))}."
    return f"{exact}Similar rows were not looked for, as there are no names or codes to go by."


def near_duplicate_findings(
    table: Table,
    found: Matches,
    compared: tuple[str, ...],
    confidence: Confidence = "likely",
    probabilities: Floats | None = None,
) -> Iterator[Finding]:
    if len(found.positions):
        weak = confidence == "possible"
        title = "Similar rows" if weak else "Records entered more than once"
        reason = (
            f"{len(found.positions):,} rows {'may' if weak else 'seem to'} be only "
            f"{counted(len(found), 'record')}, judging by {listed(compared)}."
        )
        yield _alike_rows(table, found, found.partners, confidence, title, reason, probabilities)


def _alike_rows(
    table: Table,
    found: Grouping,
    partners: Ints,
    confidence: Confidence,
    title: str,
    reason: str,
    probabilities: Floats | None = None,
) -> Finding:
    """Report rows that differ. Removing one loses something, so that is offered and is no fix."""
    gaps = sum(c.distinct_missing[c.codes[found.positions]] for c in progress.track(table.columns))
    fullest = found.first_among(np.argsort(gaps, kind="stable"))
    rows = table.rows.ids[found.positions]
    reasons = match_reasons(table, found.positions, partners)
    return Finding(
        "near_duplicate" if isinstance(found, Matches) else "duplicate",
        confidence,
        title,
        reason,
        flagged=(
            Flagged(None, rows, reasons=reasons, groups=found.of_rows, probabilities=probabilities),
        ),
        offer=DeleteRows.model_construct(rows=tuple(np.delete(rows, fullest).tolist())),
    )


def _confidence(table: Table, found: Grouping) -> Confidence | None:
    """Judge whether equal rows are copies: without a key, two customers may just answer alike."""
    surplus, sizes = found.all_but_first(), found.counts
    is_routine = len(surplus) > max(MAX_ACCIDENTS, MAX_ACCIDENTAL_SHARE * len(table))
    if len(table.columns) > 1 and any(is_key(column, surplus) for column in table.columns):
        # Routine copies may count things, as a line for each item of a shipment does.
        is_pasted_again = len(found.positions) == len(table) and sizes.min() == sizes.max()
        return "likely" if is_routine and not is_pasted_again else "sure"
    if not are_coincidence(table.columns, pairs_within(sizes)):
        return "likely" if look_copied(table.columns, found) else "possible"
    return None if is_routine else "possible"


def _filled_rows(table: Table) -> Ints:
    """Return the rows that hold something. Empty rows are not duplicates of each other."""
    rows: Ints = np.arange(len(table))
    if not all(column.distinct_missing.any() for column in table.columns):
        return rows
    empty = rows
    for column in progress.track(table.columns):
        empty = empty[column.distinct_missing[column.codes[empty]]]
    return np.delete(rows, empty)
