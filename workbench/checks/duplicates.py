"""Rows that are exactly alike."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from workbench.analysis.grouping import repeats
from workbench.checks.check import table_check
from workbench.checks.finding import Finding, Flagged
from workbench.steps.rows import RemoveDuplicates
from workbench.table.arrays import joined
from workbench.table.table import Table
from workbench.wording import counted


@table_check("duplicate")
def exact_duplicates(table: Table) -> Iterator[Finding]:
    found = repeats(table.columns, np.arange(len(table)))
    if not len(found.positions):
        return
    ids, first = table.rows.ids[found.positions], table.rows.ids[found.firsts[found.groups]]
    last = np.zeros(len(ids), np.int64)
    np.maximum.at(last, found.groups, ids)
    twin = pa.array(np.where(ids == first, last[found.groups], first)).cast(pa.string())
    surplus = len(found.all_but_first())
    # Without a key, two customers may well have given the same answers.
    has_key = any(
        column.meaning.role == "identifier" and len(column.counts) + surplus >= 0.99 * len(table)
        for column in table.columns
    )
    yield Finding(
        "duplicate",
        "sure" if has_key else "likely",
        title="Repeated rows",
        reason=f"{counted(surplus, 'row repeats', 'rows repeat')} an earlier one in every column.",
        flagged=(
            Flagged(
                None,
                ids,
                reasons=joined("The same as row ", twin, " in every column."),
                groups=found.groups,
            ),
        ),
        fix=(RemoveDuplicates(),),
    )
