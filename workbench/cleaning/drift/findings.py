"""The findings of kind `drift`, which compare a delivery with an earlier one."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from workbench import progress
from workbench.cleaning.drift.category_shifts import category_shifts
from workbench.cleaning.drift.number_shifts import NumberComparison
from workbench.cleaning.drift.profile import (
    Categories,
    ColumnProfile,
    Profile,
    sampled,
    with_every_marker,
)
from workbench.cleaning.drift.significance import (
    Shift,
    confidence_in,
    shares_compared,
    surprise_of_shares,
)
from workbench.engine.finding import CONFIDENCES, Finding, Flagged
from workbench.table.arrays import Mask, same
from workbench.table.table import Table
from workbench.transform.key_matching import match_names
from workbench.wording import quoted

# These are changes in a share of the rows.
MODERATE, LARGE = 0.1, 0.2
_ORDERS = {"dmy": "the day first", "mdy": "the month first"}


def drift_findings(table: Table, earlier: Table | Profile) -> list[Finding]:
    """Compare a table with an earlier one. Columns go by name, whatever its case and spacing."""
    profile = earlier if isinstance(earlier, Profile) else Profile.of(earlier)
    names = match_names(profile.columns, table.names)
    found = list(_column_changes(table, profile, names))
    table = with_every_marker(table)
    profile, sample = profile.renamed(names), sampled(table)
    shared = [name for name in table.names if name in profile.columns and len(table)]
    groupings = {name: known for name in shared if (known := profile.columns[name].categories)}
    for name in progress.track(shared):
        for shift in _shifts(table, sample, name, profile, groupings):
            found.append(_finding(table, name, shift))
    return sorted(found, key=lambda finding: CONFIDENCES.index(finding.confidence))


def still_present(findings: list[Finding], delivery: Table, table: Table) -> list[Finding]:
    """Narrow a delivery's findings to the columns and the unchanged cells that steps have left."""

    def left(part: Flagged) -> Mask:
        if part.column not in table.by_id or part.rows is None:
            return np.full(len(part), part.column is None or part.column in table.by_id)
        places = table.rows.find(part.rows)
        kept = places >= 0
        was = delivery.by_id[part.column].text_at(delivery.rows.find(part.rows[kept]))
        kept[kept] = same(was, table.by_id[part.column].text_at(places[kept]))
        return kept

    narrowed = (f.narrowed(list(map(left, f.flagged)), False) for f in findings)
    return list(filter(None, narrowed))


def _finding(table: Table, name: str, shift: Shift) -> Finding:
    rows = None if shift.rows is None else table.rows.ids[shift.rows]
    flagged = (Flagged(table[name].id, rows),)
    # Each sort of drift counts as a check, so that a verdict on one leaves the others open.
    check = "drift " + shift.title.lower()
    return Finding("drift", shift.confidence, shift.title, shift.reason, flagged, check=check)


def _column_changes(table: Table, earlier: Profile, names: Mapping[str, str]) -> Iterator[Finding]:
    for name in earlier.columns:
        if name not in names:
            reason = f"The earlier delivery had a column {quoted(name)}, and this one has not."
            vanished = Finding("drift", "sure", "Vanished column", reason, (Flagged(None, None),))
            yield replace(vanished, absent_column=name, check=f"drift vanished column {name}")
        elif names[name] != name:
            reason = f"In the earlier delivery it was called {quoted(name)}."
            yield _finding(table, names[name], Shift("possible", "Renamed column", reason))
    for name in table.names:
        if name not in names.values():
            reason = f"The earlier delivery had no column {quoted(name)}."
            yield _finding(table, name, Shift("sure", "New column", reason))


def _shifts(
    table: Table, sample: Table, name: str, earlier: Profile, groupings: Mapping[str, Categories]
) -> Iterator[Shift]:
    column, before = table[name], earlier.columns[name]
    now = ColumnProfile.outline(column, sample[name])
    filled = earlier.rows - before.gaps, len(table) - now.gaps
    if earlier.rows and (gaps := _gap_shift(before, earlier.rows, now, len(table))):
        yield gaps
    # A profile of no rows may still know the types.
    if not filled[1] or not (filled[0] or before.numeric or before.dated):
        return
    if form := _type_shift(before, now, *filled):
        yield form
        if form.confidence == "likely":
            return
    if before.numbers and now.type == "number":
        numbers = NumberComparison(table, sample, name, before.numbers)
        if numbers.is_sequence():
            return
        if shift := numbers.shift(groupings):
            yield shift
            return
    if before.categories:
        yield from category_shifts(column, before.categories, filled[0])


def _gap_shift(
    before: ColumnProfile, rows_before: int, now: ColumnProfile, rows: int
) -> Shift | None:
    was, share = before.gaps / rows_before, now.gaps / rows
    # A column that was nearly always filled has changed more than the shares say.
    rise = (share - was) * (2 if share > 10 * was else 1)
    surprise = surprise_of_shares(before.gaps, rows_before, now.gaps, rows)
    confidence = confidence_in(surprise, before.gap_clustering, rise >= LARGE)
    if not confidence or -3 * MODERATE < rise < MODERATE:
        return None
    reason = shares_compared(share, "are gaps", was, of="cells")
    return Shift(confidence, "More gaps" if rise > 0 else "Fewer gaps", reason)


def _type_shift(
    before: ColumnProfile, now: ColumnProfile, filled_before: int, filled: int
) -> Shift | None:
    forms = (("date", before.dated, now.dated), ("number", before.numeric, now.numeric))
    for form, was, share in forms:
        change = abs(share - was)
        if form not in (before.type, filled_before and now.type) or change < MODERATE:
            continue
        surprise = surprise_of_shares(was * filled_before, filled_before, share * filled, filled)
        if confidence := "likely" if change > 0.9 else confidence_in(surprise, 1, change >= LARGE):
            return Shift(confidence, "Another type", shares_compared(share, f"are {form}s", was))
    if before.type == now.type == "number" and before.unit != now.unit:
        units = [f"in {unit}" if unit else "without a unit" for unit in (now.unit, before.unit)]
        reason = "The numbers are written {}, and in the earlier delivery {}.".format(*units)
        return Shift("likely" if before.unit and now.unit else "possible", "Another unit", reason)
    if {before.date_order, now.date_order} == set(_ORDERS):
        orders = _ORDERS[now.date_order], _ORDERS[before.date_order]
        reason = "The dates have {}, and in the earlier delivery had {}.".format(*orders)
        return Shift("likely", "Another order of day and month", reason)
    return None
