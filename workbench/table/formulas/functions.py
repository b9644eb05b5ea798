"""The functions that a formula may call. Each works on whole Arrow arrays."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.table.arrays import Array
from workbench.table.formulas.arithmetic import ceil, floor, on_numbers, rounded, subtract
from workbench.table.search import contains, fits_whole
from workbench.table.text import composed, recased, tidied

# A "constant" is text typed in the formula itself. A "date" is an instant if it has an offset; a
# "clock" is the day and time as they are written.
Kind = Literal["number", "text", "date", "clock", "condition", "constant", "any"]

MICROSECONDS_PER_DAY = 86_400 * 10**6


@dataclass(frozen=True)
class Function:
    signature: str
    help: str
    takes: tuple[Kind, ...]
    run: Callable[..., Array]
    optional: int = 0

    @property
    def name(self) -> str:
        return self.signature.partition("(")[0]


def days_between(start: Array, end: Array) -> Array:
    span = pc.subtract(end.cast(pa.int64()), start.cast(pa.int64()))
    return pc.divide(pc.cast(span, pa.float64(), safe=False), MICROSECONDS_PER_DAY)


def _years_between(start: Array, end: Array) -> Array:
    def stamp(moment: Array) -> Array:
        month = pc.add(pc.multiply(pc.year(moment), 100), pc.month(moment))
        return pc.add(pc.multiply(month, 100), pc.day(moment))

    return pc.divide(pc.subtract(stamp(end), stamp(start)), 10_000)


def _near(left: Array, right: Array, tolerance: Array) -> Array:
    return pc.less_equal(pc.abs(on_numbers(subtract)(left, right)), tolerance)


def _length(text: Array) -> Array:
    return pc.utf8_length(composed(text))


def _as_it_is(values: Array) -> Array:
    return values


_NUMBER: tuple[Kind, ...] = ("number",)
_TEXT: tuple[Kind, ...] = ("text",)
_DATE: tuple[Kind, ...] = ("date",)
_CLOCK: tuple[Kind, ...] = ("clock",)
_SEARCH: tuple[Kind, ...] = ("text", "constant")

FUNCTIONS = {
    function.name: function
    for function in (
        Function("abs(x)", "x without its sign", _NUMBER, pc.abs),
        Function(
            "round(x, digits)",
            "x rounded, halves away from zero",
            _NUMBER * 2,
            on_numbers(rounded),
            1,
        ),
        Function("floor(x)", "x rounded down", _NUMBER, on_numbers(floor)),
        Function("ceil(x)", "x rounded up", _NUMBER, on_numbers(ceil)),
        Function("sqrt(x)", "the square root", _NUMBER, on_numbers(np.sqrt)),
        Function("log(x)", "the natural logarithm", _NUMBER, on_numbers(np.log)),
        Function("min(x, y)", "the smaller number", _NUMBER * 2, on_numbers(np.minimum)),
        Function("max(x, y)", "the larger number", _NUMBER * 2, on_numbers(np.maximum)),
        Function("near(x, y, by)", "whether x and y differ by at most this", _NUMBER * 3, _near),
        Function("number(column)", "a column of text, read as numbers", _NUMBER, _as_it_is),
        Function("text(x)", "a number or a date as text", _TEXT, _as_it_is),
        Function("length(text)", "the number of characters", _TEXT, _length),
        Function("lower(text)", "the text in lower case", _TEXT, partial(recased, case="lower")),
        Function("upper(text)", "the text in upper case", _TEXT, partial(recased, case="upper")),
        Function("trim(text)", "the text without stray spaces", _TEXT, tidied),
        Function('contains(text, "part")', "whether the part occurs", _SEARCH, contains),
        Function(
            'starts_with(text, "part")',
            "whether it starts so",
            _SEARCH,
            partial(contains, place="start"),
        ),
        Function(
            'ends_with(text, "part")', "whether it ends so", _SEARCH, partial(contains, place="end")
        ),
        Function('matches(text, "pattern")', "whether all of it fits", _SEARCH, fits_whole),
        Function("date(text)", "the text as a date", _DATE, _as_it_is),
        Function("year(date)", "the year", _CLOCK, pc.year),
        Function("month(date)", "the month, 1 to 12", _CLOCK, pc.month),
        Function("day(date)", "the day of the month", _CLOCK, pc.day),
        Function(
            "weekday(date)",
            "1 for Monday to 7 for Sunday",
            _CLOCK,
            lambda date: pc.day_of_week(date, count_from_zero=False),
        ),
        Function("days_between(start, end)", "days from start to end", _DATE * 2, days_between),
        Function(
            "years_between(start, end)", "whole years, as in an age", _CLOCK * 2, _years_between
        ),
        Function("is_missing(column)", "whether the cell is a gap", ("any",), pc.is_null),
    )
}
