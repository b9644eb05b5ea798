"""The check for serial dates, which a spreadsheet writes as a count of days."""

from collections.abc import Iterator

from workbench.cleaning.flagging import Problem
from workbench.cleaning.formats.date_checks import SPREADSHEET_DAY_ZERO
from workbench.compute.distribution import Distribution
from workbench.engine.check import column_check
from workbench.engine.finding import Finding
from workbench.table.column import Column
from workbench.table.column_names import name_words
from workbench.table.formulas.formula import column_reference
from workbench.table.table import Table
from workbench.transform.computed_values import ComputeColumn

# These serial dates span the years 1927 to 2064.
EARLIEST, LATEST = 10_000, 60_000
_DATE_WORDS = {"date", "day", "time", "datetime", "timestamp", "dob", "born", "birthday", "datum"}


@column_check("format")
def date_serials(table: Table, column: Column) -> Iterator[Finding]:
    words = name_words(column.name)
    if column.meaning.type != "number" or _DATE_WORDS.isdisjoint(words):
        return
    numbers = Distribution.of(column)
    if not numbers.size or numbers.minimum < EARLIEST or numbers.maximum > LATEST:
        return
    day = SPREADSHEET_DAY_ZERO + int(numbers.minimum)
    reason = f"A spreadsheet counts days so: {int(numbers.minimum)} would be {day}."
    formula = f'date("{SPREADSHEET_DAY_ZERO}") + {column_reference(column.name)}'
    offer = ComputeColumn(name=f"{column.name}_as_date", formula=formula)
    yield from Problem("format", "possible", "Dates written as numbers", reason).in_column(
        column, offer
    )
