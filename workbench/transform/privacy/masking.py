"""Steps that mask personal data, by pseudonymisation or by random perturbation.

The seed is on record, so alone it must not give the random numbers away: anyone could then take
the noise off again. They come from the seed together with a hash of the very values being hidden,
which only someone who holds those values can work out.
"""

import hashlib
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Annotated, ClassVar, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field

from workbench import progress
from workbench.compute.cache import cached_per_table
from workbench.compute.grouping import Grouping
from workbench.compute.periods import local_moments, unless_dates
from workbench.compute.rounding import rounded_to
from workbench.declarations import ChoiceLabels, Input
from workbench.engine.computed_columns import with_numbers
from workbench.engine.partitioning import Partitioning, WholeTable
from workbench.engine.step import ColumnsStep, Learned, Step, unless_quantity
from workbench.errors import WorkbenchError
from workbench.table.arrays import Floats, Ints, concatenated_bytes, joined, same
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.dates import day_order_of, write_days
from workbench.table.meaning import ISO_DATE, Meaning
from workbench.table.table import Table
from workbench.table.text import composed
from workbench.table.train_test import is_test
from workbench.wording import counted, figure, quoted

ID_DIGITS = 6

Seed = Annotated[
    int,
    Field(title="Seed", description="It repeats the result, and cannot be used to undo it.", ge=0),
]


class _Hiding(ColumnsStep):
    hides_values: ClassVar[bool] = True

    def partitioning(self) -> Partitioning:
        return WholeTable()

    @property
    def is_columnwise(self) -> bool:
        return False


class Pseudonymise(_Hiding):
    """Replace names or other identifiers with arbitrary ids. A value gets the same id wherever it
    occurs in the chosen columns."""

    id = "pseudonymise"
    title = "Replace with arbitrary ids"
    icon = "incognito"
    menu = ("Clean", "Privacy")
    search_terms = ("anonymise", "mask")

    prefix: str = Field("ID-", title="Ids start with", description="A number follows.")
    seed: Seed = 0

    def apply(self, table: Table, learned: Learned) -> Table:
        columns = self.chosen(table)
        values = Cells.of(
            pa.concat_arrays([composed(column.distinct_tidy) for column in progress.track(columns)])
        )
        codes = np.split(values.codes, np.cumsum([len(column.counts) for column in columns])[:-1])
        numbers = np.zeros(len(values.values), np.int64)
        for rows in _parts(table):
            seen = [
                c[column.codes[rows]][~column.missing[rows]]
                for c, column in zip(codes, columns, strict=True)
            ]
            new = np.asarray(pa.array(np.concatenate(seen)).unique())
            new = new[numbers[new] == 0]
            order = _generator(self, columns, rows).permutation(len(new))
            numbers[new] = numbers.max(initial=0) + 1 + order
        ids = joined(self.prefix, pc.utf8_lpad(pa.array(numbers).cast(pa.string()), ID_DIGITS, "0"))
        return table.replacing(
            *(
                Column(
                    column.name,
                    column.cells.mapped(pc.if_else(column.distinct_missing, "", ids.take(own))),
                    Meaning(role="identifier", description=column.meaning.description),
                    column.id,
                )
                for own, column in zip(codes, columns, strict=True)
            )
        )

    def describe(self) -> str:
        return f"Replaced {self._subject} with arbitrary ids"


class _Perturbing(_Hiding):
    """A base for steps that add noise. A value that cannot be moved is emptied, lest it leak."""

    @abstractmethod
    def _moved(self, table: Table) -> Iterator[tuple[Column, Ints]]:
        """Yield each chosen column with its new values, and the positions of those values."""

    def apply(self, table: Table, learned: Learned) -> Table:
        return table.replacing(*self._hidden(table)[0])

    def notes(self, table: Table) -> list[str]:
        count = self._hidden(table)[1]
        return [f"{counted(count, 'value')} cannot be moved, and will be emptied."] * bool(count)

    @cached_per_table
    def _hidden(self, table: Table) -> tuple[list[Column], int]:
        """Return the new columns, and how many of their cells were emptied."""
        columns, emptied = [], 0
        for old, (new, moved) in zip(self.chosen(table), self._moved(table), strict=True):
            is_exposed = ~old.missing
            # A new value may be written as the old one was, if the column's type is coarse.
            is_exposed[moved] = same(old.text_at(moved), new.text_at(moved))
            rows = np.flatnonzero(is_exposed)
            blanks = pa.repeat("", len(rows))
            columns.append(new.with_cells(new.cells.replaced(rows, blanks)).with_meaning(levels=()))
            emptied += len(rows)
        return columns, emptied


class PerturbNumbers(_Perturbing):
    """Move each number up or down at random, so that it cannot be looked up. Totals and means
    stay about the same. A cell that holds no number is emptied."""

    id = "perturb_numbers"
    title = "Perturb numbers"
    icon = "blur"
    menu = ("Clean", "Privacy")

    amount: float = Field(
        5,
        title="By up to",
        description="In either direction, and at least by 1 in the last digit.",
        gt=0,
    )
    measure: Annotated[
        Literal["percent", "units"],
        ChoiceLabels({"percent": "Percent of each value", "units": "The column's own units"}),
    ] = Field(
        "percent", title="Measured in", description="0 moves by a percentage of a typical value."
    )
    seed: Seed = 0

    @classmethod
    def refusal(cls, column: Column) -> str | None:
        return unless_quantity(column)

    @property
    def learns(self) -> bool:
        return False

    def fit(self, table: Table) -> Learned:
        for column in self.chosen(table):
            numbers = column.numbers[np.isfinite(column.numbers)]
            half_a_digit = 0.5 * 10.0 ** -_decimals(numbers)
            if (np.abs(self._widths(numbers)) <= half_a_digit).sum() > len(numbers) / 2:
                raise WorkbenchError(
                    f"Most of {quoted(column.name)} would round back to what it was. Allow more."
                )
        return {}

    def describe(self) -> str:
        percent = "%" * (self.measure == "percent")
        return f"Moved {self._subject} at random by up to {figure(self.amount)}{percent}"

    def _moved(self, table: Table) -> Iterator[tuple[Column, Ints]]:
        for column in progress.track(self.chosen(table)):
            old, new = column.numbers, column.numbers.copy()
            for rows in _parts(table):
                draws = _generator(self, [column], rows).uniform(-1, 1, len(rows))
                with np.errstate(all="ignore"):
                    new[rows] = self._perturbed(old[rows], draws)
            rows = np.flatnonzero(np.isfinite(new) & (new != old))
            yield with_numbers(column, rows, new[rows]), rows

    def _perturbed(self, numbers: Floats, draws: Floats) -> Floats:
        noise = self._widths(numbers) * draws
        if self.measure == "percent" and not (numbers < 0).any():
            noise = np.where(numbers == 0, np.abs(noise), noise)
        # Finer digits than the column's would show the noise apart from the value.
        decimals = _decimals(numbers)
        moved = rounded_to(numbers + noise, decimals)
        nudged = rounded_to(numbers + np.copysign(10.0**-decimals, noise), decimals)
        return np.where(moved == numbers, nudged, moved)

    def _widths(self, numbers: Floats) -> Floats:
        """Return how far each number may move."""
        if self.measure == "units":
            return np.full(len(numbers), float(self.amount))
        if (is_zero := numbers == 0).any() and (others := np.isfinite(numbers) & ~is_zero).any():
            numbers = np.where(is_zero, np.median(np.abs(numbers[others])), numbers)
        return numbers * (self.amount / 100)


class PerturbDates(_Perturbing):
    """Move dates by a random number of days. The dates in a row move together, so the time
    between them stays true. A cell that holds no date is emptied."""

    id = "perturb_dates"
    title = "Perturb dates"
    icon = "calendar-question-outline"
    menu = ("Clean", "Privacy")

    days: int = Field(
        30,
        title="By up to this many days",
        description="Either way, and never by none.",
        ge=1,
        le=36_500,
    )
    per: Annotated[str | None, Input("column"), ChoiceLabels({None: "Each row"})] = Field(
        None,
        title="One shift for",
        description="Choose a person's id to move all their rows alike.",
    )
    seed: Seed = 0

    @classmethod
    def refusal(cls, column: Column) -> str | None:
        return unless_dates(column)

    def reads(self) -> tuple[str, ...]:
        return (*self.columns, *filter(None, [self.per]))

    def _moved(self, table: Table) -> Iterator[tuple[Column, Ints]]:
        columns = self.chosen(table)
        owners: Ints = np.arange(len(table))
        if self.per:
            person = table[self.per]
            owners = np.where(person.missing, owners + len(person.counts), person.codes)
        people = Grouping.of(owners)
        shifts = np.zeros(len(people), np.int64)
        for rows in _parts(table):
            new = np.asarray(pa.array(people.of_rows[rows]).unique())
            new = new[shifts[new] == 0]
            drawn = _generator(self, columns, rows).integers(-self.days, self.days, len(new))
            shifts[new] = drawn + (drawn >= 0)
        return (_shifted(c, shifts[people.of_rows]) for c in progress.track(columns))

    def describe(self) -> str:
        per = f", alike for each {self.per}" if self.per else ""
        return f"Moved {self._subject} at random by up to {counted(self.days, 'day')}{per}"


def _parts(table: Table) -> Iterator[Ints]:
    """Yield the training rows and then the test rows, so that no test value affects the former."""
    test = is_test(table)
    return (rows for rows in (np.flatnonzero(~test), np.flatnonzero(test)) if len(rows))


def _generator(step: Step, columns: Sequence[Column], rows: Ints) -> np.random.Generator:
    # The parameters are hashed too: the same noise at two amounts would give the values away.
    secret = hashlib.sha256(step.model_dump_json().encode())
    for column in columns:
        secret.update(column.name.encode())
        secret.update(concatenated_bytes(joined(column.text_at(rows), "\x1f")))
    return np.random.default_rng(int.from_bytes(secret.digest()))


def _decimals(numbers: Floats) -> int:
    """Return the number of decimal places that is enough for nearly all the numbers."""
    some = numbers[np.isfinite(numbers)]
    some = some[:: len(some) // 10_000 + 1]
    fits = (n for n in range(15) if (rounded_to(some, n) == some).sum() >= 0.95 * len(some))
    return next(fits, 15)


def _shifted(column: Column, shifts: Ints) -> tuple[Column, Ints]:
    days = local_moments(column).astype("datetime64[D]")[column.codes]
    rows = np.flatnonzero(~np.isnat(days))
    days = days[rows] + shifts[rows].astype("timedelta64[D]")
    if len(days) and (
        days.min() < np.datetime64("0001-01-01") or days.max() > np.datetime64("9999-12-31")
    ):
        raise WorkbenchError(f"That would move a date in {quoted(column.name)} off the calendar.")
    meaning = column.meaning
    is_clear = column.cells.is_text and day_order_of(meaning.date_format) in (
        None,
        meaning.date_order,
    )
    written = write_days(days, meaning.date_format if is_clear else ISO_DATE)
    text = joined(written, column.date_parts.clock.take(column.codes[rows]))
    return column.with_cells(column.cells.replaced(rows, text)), rows
