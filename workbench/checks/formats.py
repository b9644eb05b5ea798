"""Values that are written differently from the rest of their column."""

from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc

from workbench.checks.check import column_check
from workbench.checks.finding import Finding, Flagged
from workbench.steps.dates import StandardiseDates
from workbench.steps.edits import ReplaceValues
from workbench.steps.numbers import StandardiseNumbers
from workbench.steps.text import Trim
from workbench.table.arrays import same
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.table import Table


@column_check("format")
def spaces(table: Table, column: Column) -> Iterator[Finding]:
    if not column.cells.is_text:
        return
    untidy = ~same(column.distinct, column.distinct_tidy)
    yield Finding(
        "format",
        "sure",
        title="Stray spaces",
        reason="It has stray spaces or invisible characters, so it matches no tidy copy of itself.",
        flagged=(Flagged.of_values(table, column, untidy, column.distinct_tidy),),
        fix=(Trim(columns=(column.name,)),),
        shared_cause="spaces",
    )


@column_check("format")
def letter_case(table: Table, column: Column) -> Iterator[Finding]:
    if column.meaning.type != "text":
        return
    tidy = column.distinct_tidy
    folded = Cells.of(pc.utf8_lower(tidy)).codes
    commonest_last = np.argsort(column.counts, kind="stable")
    leader = np.zeros(len(folded), np.int64)
    leader[folded[commonest_last]] = commonest_last
    usual = tidy.take(leader[folded])
    odd = ~same(tidy, usual) & ~column.distinct_missing
    if odd.any():
        old, new = (text.filter(odd).to_pylist() for text in (column.distinct, usual))
        yield Finding(
            "format",
            "likely",
            title="Mixed letter case",
            reason="Other rows have the same value in another letter case.",
            flagged=(Flagged.of_values(table, column, odd, usual),),
            fix=(ReplaceValues(columns=(column.name,), mapping=dict(zip(old, new, strict=True))),),
        )


@column_check("format", "type")
def date_formats(table: Table, column: Column) -> Iterator[Finding]:
    if column.meaning.type != "date" or not column.cells.is_text:
        return
    parts, name = column.date_parts, (column.name,)
    yield Finding(
        "type",
        "sure",
        title="Not a date",
        reason="The other rows hold dates, and this is none.",
        flagged=(
            Flagged.of_values(
                table, column, ~parts.is_date & ~parts.ambiguous & ~column.distinct_missing
            ),
        ),
    )
    if parts.ambiguous.any():
        yield Finding(
            "format",
            "likely",
            title="Day or month first?",
            reason="This could be day first or month first, and no other row settles it.",
            flagged=(Flagged.of_values(table, column, parts.ambiguous),),
            offer=StandardiseDates(columns=name),
        )
    elif len(parts.layout.filter(parts.is_date).unique()) > 1:
        step = StandardiseDates(columns=name, format=column.meaning.date_format)
        written = step.rewrite(column)
        odd = parts.is_date & ~same(written, column.distinct_tidy)
        yield Finding(
            "format",
            "likely",
            title="Mixed date formats",
            reason=f"Most dates in this column are written as {step.format}.",
            flagged=(Flagged.of_values(table, column, odd, written),),
            fix=(step,),
        )


@column_check("format", "type")
def number_formats(table: Table, column: Column) -> Iterator[Finding]:
    meaning = column.meaning
    if meaning.type != "number" or not column.cells.is_text or meaning.decimal is None:
        return
    step = StandardiseNumbers(columns=(column.name,))
    plain = step.rewrite(column)
    converts = np.asarray(plain.is_valid())
    yield Finding(
        "type",
        "sure",
        title="Text among numbers",
        reason="The other rows hold numbers, and this cannot be read as one of them.",
        flagged=(Flagged.of_values(table, column, ~converts & ~column.distinct_missing),),
    )
    if not meaning.unit:
        yield Finding(
            "format",
            "sure",
            title="Numbers written as text",
            reason="Other programs read this as text, because of its thousands marks or sign.",
            flagged=(
                Flagged.of_values(
                    table, column, converts & ~same(plain, column.distinct_tidy), plain
                ),
            ),
            fix=(step,),
        )
