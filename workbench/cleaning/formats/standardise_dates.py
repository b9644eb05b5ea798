"""The step that writes all of a column's dates in one format."""

from typing import Annotated

import numpy as np
import pyarrow.compute as pc
from pydantic import Field, field_validator

from workbench.compute.excerpts import values_noted
from workbench.declarations import ChoiceLabels, Purpose
from workbench.engine.step import Learned, RewriteStep
from workbench.engine.step_parameters import EarliestYear
from workbench.errors import WorkbenchError
from workbench.table.arrays import NO_TEXT, Array, joined
from workbench.table.column import Column
from workbench.table.dates import (
    century_from,
    day_order_of,
    is_whole_format,
    rewritten_days,
    years_of,
)
from workbench.table.meaning import ISO_DATE, DateOrder
from workbench.table.table import Table
from workbench.wording import quoted

DAY_ORDERS = {
    None: "Only where the column settles it",
    "dmy": "Day first: 04/07 is 4 July",
    "mdy": "Month first: 04/07 is April 7",
}


class StandardiseDates(RewriteStep):
    """Write every date in one format. Impossible and ambiguous dates stay as they are, and a
    two-digit year gets no century unless you or the column's other dates settle it."""

    id = "standardise_dates"
    title = "Standardise dates"
    icon = "calendar-outline"
    menu = ("Clean", "Values")
    search_terms = ("date format", "DATEVALUE", "to date")

    order: Annotated[DateOrder | None, ChoiceLabels(DAY_ORDERS), Purpose("date_order")] = Field(
        None, title="Read as", description="How to read a date such as 04/07/2031."
    )
    earliest_year: EarliestYear = None
    format: str = Field(
        ISO_DATE,
        title="Write as",
        description="YYYY is the year, MM or M the month, MMM its name, and DD or D the day.",
    )

    @field_validator("order", mode="before")
    @classmethod
    def _year_first_needs_no_order(cls, order: object) -> object:
        return None if order == "ymd" else order

    @field_validator("format")
    @classmethod
    def _keeps_the_whole_date(cls, date_format: str) -> str:
        if not is_whole_format(date_format):
            raise ValueError("write the day, month and year once each, as in DD/MM/YYYY")
        return date_format

    @property
    def learns(self) -> bool:
        return False

    def converts(self) -> tuple[str, ...]:
        return self.columns

    def fit(self, table: Table) -> Learned:
        """Refuse a column in which no date could be written as asked."""
        for column in map(self.as_read, self.chosen(table)):
            if "YYYY" in self.format and np.isnat(column.date_parts.days).all():
                column.require_century()
        return {}

    def notes(self, table: Table) -> list[str]:
        columns = map(self.as_read, self.chosen(table)) if "YYYY" in self.format else ()
        return [
            note
            for c in columns
            for note in values_noted(
                c, c.date_parts.no_century, f"in {c.name} will have no century"
            )
        ]

    def rewrite(self, column: Column) -> Array:
        column = self.as_read(column)
        parts = column.date_parts
        if day_order_of(self.format) and parts.ambiguous.any():
            # Afterwards nobody could tell the converted dates from those that were left.
            example = column.distinct[int(parts.ambiguous.argmax())].as_py()
            raise WorkbenchError(
                f"{quoted(example)} in {column.name} could be day first or month first. "
                "Choose how to read it."
            )
        # Only ISO dates are joined to their time by a T.
        clock = parts.clock
        if self.format != ISO_DATE:
            clock = pc.replace_substring_regex(clock, "^T", " ")
        written = joined(rewritten_days(parts, self.format), clock)
        # A date that cannot get its four digits is touched only to follow a new day order.
        same_order = day_order_of(self.format) in (None, column.meaning.date_order)
        left = parts.no_century & (same_order and "YYYY" in self.format)
        return pc.if_else(column.distinct_missing | left, NO_TEXT, written)

    def settled(self, column: Column, before: Column) -> Column:
        before = self.as_read(before)
        if not before.date_parts.is_date.any():
            return column
        years = before.meaning.years
        if years and "YYYY" not in self.format:
            # A year that was cut to two digits must not be read back in another century.
            days = before.date_parts.days
            cut = years_of(days[~np.isnat(days)])
            years = years if ((cut >= years[0]) & (cut <= years[1])).all() else None
        order = day_order_of(self.format) or self.order or column.meaning.date_order
        return column.with_meaning(
            type="date",
            attribute="interval",
            date_order=order,
            date_format=self.format,
            years=years,
        )

    def apply(self, table: Table, learned: Learned) -> Table:
        for column in self.chosen(table) if self.rows is not None else ():
            if day_order_of(self.format) not in (None, column.meaning.date_order):
                raise WorkbenchError(
                    f"Writing some rows as {self.format} would mix day orders in {column.name}."
                )
        return super().apply(table, learned)

    def describe(self) -> str:
        return f"Wrote the dates in {self._subject} as {self.format}"

    def as_read(self, column: Column) -> Column:
        return column.with_meaning(
            date_order=self.order or column.meaning.date_order,
            years=century_from(self.earliest_year) or column.meaning.years,
        )
