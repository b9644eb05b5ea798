"""The functions that a formula may call. Each works on whole Arrow arrays."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.table.arrays import Array
from workbench.table.formulas import text_functions
from workbench.table.formulas.arithmetic import ceil, floor, on_numbers, rounded, subtract
from workbench.table.search import contains, fits_whole
from workbench.table.text import composed, recased, tidied

# A "constant" is text typed in the formula itself, and a "count" is a whole number typed there.
# A "numeral" is a number, or text to read as one. A "date" is an instant if it has an offset; a
# "clock" is the day and time as they are written.
Kind = Literal[
    "number", "numeral", "text", "date", "clock", "condition", "constant", "count", "any"
]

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
_CUT: tuple[Kind, ...] = ("text", "count")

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
        Function("number(text)", "the text as a number", ("numeral",), _as_it_is),
        Function("text(x)", "a number or a date as text", _TEXT, _as_it_is),
        Function("length(text)", "the number of characters", _TEXT, _length),
        Function("lower(text)", "the text in lower case", _TEXT, partial(recased, case="lower")),
        Function("upper(text)", "the text in upper case", _TEXT, partial(recased, case="upper")),
        Function("title(text)", "each word with a capital", _TEXT, partial(recased, case="title")),
        Function("trim(text)", "the text without stray spaces", _TEXT, tidied),
        Function(
            "left(text, n)",
            "the first n characters; with -n, all but the last n",
            _CUT,
            text_functions.left,
        ),
        Function(
            "right(text, n)",
            "the last n characters; with -n, all but the first n",
            _CUT,
            text_functions.right,
        ),
        Function(
            'part(text, "separator", n)',
            "the nth piece; -1 is the last",
            (*_SEARCH, "count"),
            text_functions.part,
        ),
        Function(
            'after(text, "separator")',
            "all after the first separator",
            _SEARCH,
            text_functions.after,
        ),
        Function(
            'before_last(text, "separator")',
            "all before the last separator",
            _SEARCH,
            text_functions.before_last,
        ),
        Function(
            'extract(text, "pattern")',
            "the first match, or its first brackets",
            _SEARCH,
            text_functions.extract,
        ),
        Function(
            'replace(text, "old", "new")',
            "the text with each old as new",
            (*_SEARCH, "constant"),
            text_functions.replace,
        ),
        Function(
            'replace_word(text, "old", "new")',
            "the same for whole words",
            (*_SEARCH, "constant"),
            partial(text_functions.replace, edge=r"\b"),
        ),
        Function("pad(text, width)", "the text with zeros in front", _CUT, text_functions.pad),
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
        Function(
            'is_date(text, "order")',
            "whether it is a date, read as dmy or mdy",
            _SEARCH,
            text_functions.is_date,
        ),
        Function(
            'format_date(date, "format")',
            "the date as text",
            ("clock", "constant"),
            text_functions.format_date,
        ),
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
