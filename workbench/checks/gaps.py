"""Cells with no value."""

from collections.abc import Iterator

from workbench.checks.check import column_check
from workbench.checks.finding import Finding, Flagged
from workbench.steps.gaps import Impute
from workbench.table.column import Column
from workbench.table.table import Table
from workbench.wording import listed, quoted

# Past this share of gaps, a column may well be optional.
OPTIONAL_SHARE = 0.5


@column_check("gap")
def gaps(table: Table, column: Column) -> Iterator[Finding]:
    missing = column.distinct_missing
    if not missing.any():
        return
    count = int(column.counts[missing].sum())
    optional = count > OPTIONAL_SHARE * len(table)
    marks = [mark for mark in column.distinct_tidy.filter(missing).unique().to_pylist() if mark]
    marked = f" ({listed(map(quoted, marks), joiner='or')} stands for one)" if marks else ""
    fillable = count < len(table) and not optional and column.meaning.role != "identifier"
    method = "median" if column.meaning.is_quantity else "mode"
    yield Finding(
        "gap",
        "possible" if optional else "sure",
        title="Mostly empty" if optional else "Missing values",
        reason=f"No value here{marked}; {len(table) - count:,} of {len(table):,} rows have one.",
        flagged=(Flagged.of_values(table, column, missing),),
        offer=Impute(columns=(column.name,), method=method) if fillable else None,
    )
