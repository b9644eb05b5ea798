"""Dates in other languages: `3. März 2026`, `9 de abril de 2026`, `2026年4月9日`."""

import re
from collections import Counter

import pyarrow as pa
import pyarrow.compute as pc

from workbench.table.arrays import Array, Mask, joined, matches
from workbench.table.cells import Cells
from workbench.table.locales import DateWords, date_words, words_in

_WORDS = r"[^\d:@]"
_YEAR, _DAY = r"(1[5-9]|2[01])\d\d", r"([0-2]?\d|3[01])"
_LETTER = r"[^\x00-\x40\x5b-\x60\x7b-\x7f]"
_NAME = rf"{_WORDS}{{0,6}}{_LETTER}{{2}}{_WORDS}{{0,22}}"
_MARKS = rf"{_WORDS}{{1,8}}"
# Only values of these shapes are worth loading the languages for.
_SHAPE = (
    rf"^{_WORDS}{{0,16}}(?:{_DAY}{_NAME}{_YEAR}|{_DAY}[-/ ]{_LETTER}{{3,5}}\.?[-/ ]\d\d"
    rf"|{_DAY}, {_YEAR}|{_DAY}{_NAME}{_DAY},? {_YEAR}"
    rf"|{_YEAR}{_NAME}{_DAY}|{_YEAR}{_MARKS}{_DAY}{_MARKS}{_DAY}){_WORDS}{{0,20}}$"
)
_PARTS = r"^\D*(?P<first>\d+)\D+(?:(?P<middle>\d+)\D+)?(?P<last>\d+)\D*$"
# A year of days has under a hundred wordings. Many more are prose.
_MAX_WORDINGS = 2_000
_ORDINAL = re.compile(r"(?<=0)(er|º|°|st|nd|rd|th)\b")


def may_be_foreign_dates(text: Array) -> Mask:
    found = matches(text, _SHAPE)
    found[found] = matches(text.filter(found), _LETTER)
    return found


def translated_dates(text: Array, month_names: Array) -> Array:
    """Rewrite values that may be dates with these names of months; null where one is no date.

    Its day and year stay in their order, and keep a hyphen or a slash between them.
    """
    wordings = Cells.of(pc.replace_substring_regex(text, r"\d+", "0"))
    if len(wordings.values) > _MAX_WORDINGS:
        return pa.nulls(len(text), pa.string())
    words = [words_in(_ORDINAL.sub("", each)) for each in wordings.values.to_pylist()]
    named = pa.array(months_named(words), pa.int64()).take(wordings.codes)
    parts = pc.extract_regex(text, _PARTS)
    first, middle, last = (parts.field(name) for name in ("first", "middle", "last"))
    numbered = pc.utf8_lpad(middle, 1, "0").cast(pa.int64()).fill_null(0)
    # A month is given by its name or by its number, and never by both.
    month = pc.if_else(
        pc.equal(pc.min_element_wise(named, numbered), 0), pc.add(named, numbered), 0
    )
    is_month = pc.and_(pc.greater(month, 0), pc.less_equal(month, 12))
    name = month_names.take(
        pc.if_else(is_month, pc.subtract(month, 1), pa.scalar(None, pa.int64()))
    )
    mark = pc.extract_regex(text, r"^\d+(?P<mark>[-/]|)").field("mark")
    mark = pc.if_else(pc.equal(mark.fill_null(""), ""), " ", mark)
    return joined(first, mark, name, mark, last)


def months_named(wordings: list[list[str]]) -> list[int | None]:
    """Give the month that each list of words names, 0 if it names none, or None if it is no date.

    Languages disagree on a few names, such as `listopad`. Those that can read the most of the
    lists decide, and a name stays unread if even they disagree.
    """
    readings = [
        {each: month for each in date_words() if (month := _month(words, each)) is not None}
        for words in wordings
    ]
    reach = Counter(language for reading in readings for language in reading)
    months = []
    for reading in readings:
        best = max(map(reach.__getitem__, reading), default=0)
        said = {month for language, month in reading.items() if reach[language] == best}
        months.append(said.pop() if len(said) == 1 else None)
    return months


def _month(words: list[str], language: DateWords) -> int | None:
    """The last name counts, since the `mar` that starts a Spanish date is a Tuesday."""
    place = max((at for at, word in enumerate(words) if word in language.months), default=None)
    if not all(word in language.fillers for at, word in enumerate(words) if at != place):
        return None
    return 0 if place is None else language.months[words[place]]
