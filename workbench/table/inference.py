"""Working out what each column of a new table means."""

import re
from collections import Counter
from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench import progress
from workbench.compute.threads import for_each_column
from workbench.table.arrays import (
    Array,
    Ints,
    Mask,
    among,
    joined,
    matches,
    may_hold,
    same,
    to_mask,
)
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.dates import DATE_PATTERN, split_at_clock, split_dates, years_of
from workbench.table.meaning import DateOrder, DecimalMark, Meaning, Years
from workbench.table.missing_markers import MARKS_AMONG_VALUES, marks_in, with_marks_of_the_table
from workbench.table.numbers import EITHER_MARK, NumberParts, split_numbers
from workbench.table.table import Rows, Table
from workbench.table.text import shaped, tidied
from workbench.table.units import FEET_AND_INCHES, Unit, known_unit, unit_before_remark, unit_of

# The type is judged on this many rows from all over the table; conventions on every row.
SAMPLE_ROWS = 5_000
TYPE_SHARE = 0.85
# Dates are hard to mistake for anything else, and so are many numbers beside a few words.
CLEAR_TYPE_SHARE = 0.6
# Years that spread wider than this come near to the same two digits in another century.
WIDEST_YEARS = 50

_PLAIN_NUMBER = r"^-?\d+(\.\d+)?$"
_SPACED_THOUSANDS = r"\d{1,3}(['’\p{Zs}]\d{3})+"
_KEY_WORDS = {"id", "key", "index", "uuid", "guid"}
_CODE_WORDS = {"zip", "zipcode", "postcode", "postal", "phone", "fax", "code", "isbn", "ssn"}
_DOTTED_CODE_WORDS = {"version", "ver", "firmware", "icd", "icd9", "clause", "telephone", "tel"}
_PEOPLE = """first last full given family middle maiden nick surname forename firstname lastname
    fullname author authors patient customer client employee student person contact member owner
    player doctor teacher user username pupil manager supervisor guest applicant athlete vorname
    nachname familienname nom prénom prenom nombre apellido apellidos nome cognome sobrenome naam
    voornaam achternaam"""
_PEOPLE_BY_ROLE = r"(\w+ed|sold|paid|written) by|(reports|assigned) to"


def build_table(columns: Mapping[str, Array], decimal: DecimalMark | None = ".") -> Table:
    """A source table. `decimal` is assumed where no value in the table settles the mark."""
    rows = len(next(iter(columns.values()), ()))
    with progress.part(0, 0.5):
        cells = for_each_column(Cells.of, rows, columns.values())
    with progress.part(0.5, 0.6):
        marks = for_each_column(_decimal_mark, rows, cells)
    if len(settled := set(marks) - {None}) == 1:
        decimal = settled.pop()
    with progress.part(0.6, 1):
        decimals = [mark or decimal for mark in marks]
        meanings = for_each_column(infer_meaning, rows, columns, cells, decimals)
    meanings = with_marks_of_the_table(list(columns), cells, meanings)
    parts = enumerate(zip(columns, cells, meanings, strict=True), start=1)
    built = tuple(Column(*part, id=f"c{number}") for number, part in parts)
    return Table(built, Rows.numbered(rows))


def name_words(name: str) -> list[str]:
    """`PassengerId` and `passenger_id` both give passenger, id."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def names_people(name: str) -> bool:
    words = name_words(name)
    if words in (["name"], ["names"]) or re.fullmatch(_PEOPLE_BY_ROLE, " ".join(words)):
        return True
    return not set(_PEOPLE.split()).isdisjoint(words) and (len(words) == 1 or "name" in words)


def infer_meaning(name: str, cells: Cells, decimal: DecimalMark | None = ".") -> Meaning:
    sample = _sample(cells)
    text, counts = _without(*sample, MARKS_AMONG_VALUES)
    if _is_typed_number(cells):
        meaning = Meaning(type="number")
    elif _are_named_codes(name, text, counts) or _are_lists(text):
        meaning = Meaning()
    elif decimal != "," and len(text) and matches(text, _PLAIN_NUMBER).all():
        meaning = Meaning() if _are_codes(text, counts) else _plain_meaning(cells, decimal)
    elif not _mostly(matches(text, r"\d"), counts, CLEAR_TYPE_SHARE):
        meaning = Meaning()
    elif _mostly(matches(text, DATE_PATTERN), counts, CLEAR_TYPE_SHARE):
        meaning = date_meaning(cells)
    else:
        meaning = _number_meaning(cells, text, counts, decimal) or Meaning()
    marks = marks_in(cells, meaning.type)
    # Null is a surname too.
    marks = tuple(mark for mark in marks if mark != "Null" or not names_people(name))
    meaning = meaning.changed(missing=marks)
    if meaning.type == "text":
        text, counts = _without(*sample, meaning.missing)
    return _with_use(meaning, name, text, counts)


def date_meaning(cells: Cells) -> Meaning:
    numeric = cells.text.filter(matches(cells.text, r"^\D{0,12}\d{1,2}[-/.]\d"))
    order = _date_order(split_at_clock(numeric)[0].unique()) if len(numeric) else None
    text, counts = _sample(cells)
    sample = split_dates(text, order)
    layouts = sample.layout
    may_be_short = sample.short_year.any() or matches(numeric, r"[-/.]\d\d?[-/.]\d\d$").any()
    layout = _commonest(layouts, counts * to_mask(layouts.is_valid())) or "YYYY-MM-DD"
    written = text.filter(same(layouts, layout))
    if layout.startswith("A"):
        zeros = matches(written, r"^0|^\d+\D0").sum()
        padded = zeros >= matches(written, r"^\d\D|^\d+\D\d\D").sum()
        day, month = ("DD", "MM") if padded else ("D", "M")
        first, second = (month, day) if order == "mdy" else (day, month)
        layout = layout.replace("A", first).replace("B", second)
    elif "MMM" in layout:
        written = split_at_clock(written)[0]
        if "DD" not in layout and matches(written, r"(^|\D)0\d\D").any():
            layout = layout.replace("D", "DD")
        if matches(written, "(?i)uary|march|april|june|july|august|ber").any():
            layout = layout.replace("MMM", "MMMM")
    years = _years(cells.text, order) if may_be_short else None
    return Meaning(
        type="date", attribute="interval", date_order=order, date_format=layout, years=years
    )


def _years(text: Array, order: DateOrder | None) -> Years | None:
    """The span of the four-digit years, if it is narrow and every two-digit year falls in it."""
    if not matches(text, r"\d{4}").any():
        return None
    text = split_at_clock(text)[0].unique()
    parts = split_dates(text, order or "dmy")
    if order is None:
        parts = max(parts, split_dates(text, "mdy"), key=lambda each: each.is_date.sum())
    years = years_of(parts.nominal_days)
    full, short = years[parts.is_date & ~parts.short_year], years[parts.no_century]
    if not len(full) or not len(short) or (span := np.ptp(full)) > WIDEST_YEARS:
        return None
    first = int(full.min())
    return (first, first + int(span)) if ((short - first) % 100 <= span).all() else None


def _date_order(text: Array) -> DateOrder | None:
    """The order that the values settle. 19.07.2031 says nothing about 04/07/2031."""
    unordered = split_dates(text, None)
    as_dmy, as_mdy = (split_dates(text, order).is_date for order in ("dmy", "mdy"))
    layouts = unordered.layout
    doubtful = layouts.filter(unordered.ambiguous) if unordered.ambiguous.any() else layouts
    orders: set[DateOrder | None] = set()
    for layout in doubtful.drop_null().unique().to_pylist():
        alike = same(layouts, layout)
        dmy, mdy = (alike & as_dmy & ~as_mdy).sum(), (alike & as_mdy & ~as_dmy).sum()
        # A few slips among many agreeing values are errors, not a second convention.
        orders.add("dmy" if dmy > 20 * mdy else "mdy" if mdy > 20 * dmy else None)
    return orders.pop() if len(orders) == 1 else None


def _decimal_mark(cells: Cells) -> DecimalMark | None:
    """The mark that a column's own values settle."""
    if not cells.is_text:
        return None
    text, counts = _without(*_sample(cells), MARKS_AMONG_VALUES)
    if counts[matches(text, r"^\D{0,5}\d[\d.,'’\p{Zs}]*\D{0,12}$")].sum() * 2 <= counts.sum():
        return None

    def evidence(mark: str, other: str) -> int:
        number = rf"\d*{mark}(\d\d?|\d{{4,}})|(0|\d{{4,}}){mark}\d+"
        grouped = rf"\d{{1,3}}({other}\d{{3}})+{mark}\d+|\d{{1,3}}({other}\d{{3}}){{2,}}"
        grouped += rf"|{_SPACED_THOUSANDS}{mark}\d+"
        pattern = rf"^[^\d.,]{{0,5}}({number}|{grouped})([^\d.,]\D{{0,11}})?$"
        return int(cells.counts[matches(cells.text, pattern)].sum())

    if not may_hold(cells.text, b","):
        pointed = rf"^-?\d*\.(\d\d?|\d{{4,}})$|^-?(0|{_SPACED_THOUSANDS})\.\d"
        return "." if matches(text, pointed).any() else None
    if _are_lists(text):
        return None
    point, comma = evidence(r"\.", ","), evidence(",", r"\.")
    return None if point == comma == 0 else "." if point >= comma else ","


def _plain_meaning(cells: Cells, decimal: DecimalMark | None) -> Meaning:
    if decimal is None and not matches(cells.text, EITHER_MARK).any():
        decimal = "."
    return Meaning(type="number", decimal=decimal)


def _number_meaning(
    cells: Cells, text: Array, counts: Ints, decimal: DecimalMark | None
) -> Meaning | None:
    if _are_codes(text, counts):
        return None
    has_digits = matches(text, r"\d")
    parts = split_numbers(text, decimal or ".")
    numeric = parts.is_number & _has_fitting_unit(parts, counts)
    fits = numeric | matches(text, r"^-?\d[\d.,]*$") & ~matches(text, r"\.\d{1,2}\.|,\d,")
    beside_words = numeric.sum() >= 10 and _mostly(fits[has_digits], counts[has_digits])
    if not numeric.any() or not (beside_words or _mostly(fits, counts)):
        return None
    if _are_lettered_codes(text.filter(has_digits & ~fits)):
        return None
    weights = counts * numeric
    prefix, suffix = _usual_unit(parts, weights)
    if not prefix:
        suffix = _letter_as_unit(text, parts, weights) or suffix
    grouped, large = counts[parts.grouped].sum(), counts[np.abs(parts.values) >= 1000].sum()
    thousands = ""
    if grouped and grouped * 2 > large:
        example = text.filter(parts.grouped)[0].as_py()
        thousands = re.findall(r"\d(\D)\d{3}", example)[0]
    meaning = _plain_meaning(cells, decimal)
    return meaning.changed(thousands=thousands, prefix=prefix, suffix=suffix)


def _letter_as_unit(text: Array, parts: NumberParts, weights: Ints) -> str:
    """300K in most cells may be kelvin, and 3M months, unless smaller amounts lead up to them."""
    lettered, plain = (weights > 0) & parts.abbreviated, (weights > 0) & ~parts.abbreviated
    if weights[lettered].sum() <= weights[plain].sum():
        return ""
    endings = pc.replace_substring_regex(text.filter(lettered), r"^.*\d", "").unique().to_pylist()
    sizes = np.abs(parts.values)
    apart = not plain.any() or sizes[lettered].min() > 100 * sizes[plain].max() > 0
    return str(endings[0]) if apart and endings in (["K"], ["M"]) else ""


def _has_fitting_unit(parts: NumberParts, counts: Ints) -> Mask:
    """No unit, a known one, or a word that most of many numbers share: `12 patients`."""
    spellings, codes = parts.units
    fitting = np.array([bool(not s or known_unit(s) or unit_before_remark(s)) for s in spellings])
    usual = spellings[int(np.bincount(codes, counts).argmax())]
    if usual and not known_unit(usual) and not usual.istitle() and " " not in usual:
        alike = parts.in_unit(usual)
        if (alike & matches(parts.suffix, "^ ")).sum() >= 8:
            return np.asarray(fitting[codes] | alike)
    return np.asarray(fitting[codes])


def _usual_unit(parts: NumberParts, weights: Ints) -> tuple[str, str]:
    """How the unit that most numbers are in is most often written, before and after them."""
    spellings, codes = parts.units
    units = [unit_before_remark(spelling) or unit_of(spelling) for spelling in spellings]
    rows = np.bincount(codes, weights, len(units))
    if rows[0] * 2 > rows.sum():
        return "", ""
    totals: Counter[Unit] = Counter()
    for unit, count in zip(units[1:], rows[1:], strict=True):
        totals[unit] += int(count)
    usual = totals.most_common(1)[0][0]
    weights = weights * np.array([unit == usual for unit in units])[codes]
    prefix, suffix = _commonest(joined(parts.prefix, "|", parts.suffix), weights).split("|", 1)
    return prefix, " in" if suffix == FEET_AND_INCHES else suffix


def _are_lettered_codes(misfits: Array) -> bool:
    """C5361 and C5374 among 5362 and 5363 show that all are codes. Typos have no one shape."""
    lettered = misfits.filter(matches(misfits, r"^[A-Z]+-?\d+$|^\d+[A-Z]$"))
    if len(lettered) < 5:
        return False
    shapes = pc.replace_substring_regex(shaped(lettered), "9+", "9")
    return bool(Cells.of(shapes).counts.max() > 0.6 * len(misfits))


def _are_codes(text: Array, counts: Ints) -> bool:
    """Digits that a number type would damage: 00731, 12E3, 1980s, +44, a 19-digit id."""
    damaged = matches(text, r"^0\d+$|^\d{16,}$|^\+\d{9,}$")
    same_width = len(pc.unique(pc.utf8_length(text))) == 1
    if damaged.any() and (same_width or counts[damaged].sum() > 0.02 * counts.sum()):
        return True
    # Changes in a quantity would go down as well as up.
    if len(text) and matches(text, r"^\+\d+$").all():
        return True
    return bool(counts[matches(text, r"^\d+E\d+$|^(1[5-9]|20)\d0s$")].sum() * 2 > counts.sum())


def _are_named_codes(name: str, text: Array, counts: Ints) -> bool:
    """Version 1.10 is not version 1.1, and the spaces in a phone number mark no thousands."""
    words = [word for word in name_words(name) if word not in ("number", "no", "nr")]
    if not words or words[-1] not in _CODE_WORDS | _DOTTED_CODE_WORDS | {"id"}:
        return False
    # 12.0 is how some programs write a whole number.
    punctuated = matches(text, r"^\d+\.(\d\d+|[1-9]|\d+\.\d+)$|^\d+( \d+)+$|^\+\d+$")
    return bool(counts[punctuated].sum() > 0.2 * counts.sum())


def _are_lists(text: Array) -> bool:
    """Ticked answers (2, 1,3 and 2,4) or rooms (104 and 101,102) in rising order. Among amounts,
    the digits after a comma neither always rise nor keep to the range of those before it."""
    if not may_hold(text, b","):
        return False
    if not any(matches(text, rf"^\d{{{width}}}(,\d{{{width}}})*$").all() for width in (1, 3)):
        return False
    lists = [value.split(",") for value in text.to_pylist()]
    later = {item for items in lists for item in items[1:]}
    alone = [items[0] for items in lists if len(items) == 1]
    # Amounts would not leap from many of three digits to a few of six.
    leap = len(alone) >= 20 and len(alone[0]) == 3
    if not alone or len(later) < (1 if leap else 3):
        return False
    rising = all(items == sorted(set(items)) for items in lists)
    return rising and int(max(later)) <= 1 + max(int(items[0]) for items in lists)


def _with_use(meaning: Meaning, name: str, text: Array, counts: Ints) -> Meaning:
    """Add the attribute type and the role."""
    words = name_words(name) or [""]
    whole = words[-1] in _KEY_WORDS | _CODE_WORDS and not matches(text, r"\d[.,]\d").any()
    if words[-1] in _KEY_WORDS and whole and meaning.type != "date":
        is_key = words[-1] != "index" or (len(text) == counts.sum() and len(words) == 1)
        if is_key:
            return meaning.changed(role="identifier", attribute="nominal")
    if meaning.type == "text":
        return meaning.changed(attribute="symmetric_binary") if len(text) == 2 else meaning
    if meaning.type == "date":
        return meaning
    if words[-1] in _CODE_WORDS and whole:
        return meaning
    if set(text.slice(0, 3).to_pylist()) == {"0", "1"}:
        return meaning.changed(attribute="symmetric_binary")
    signed = counts[to_mask(pc.starts_with(text, "-"))].sum() > 0.05 * counts.sum()
    return meaning.changed(attribute="interval" if signed or "year" in words else "ratio")


def _sample(cells: Cells) -> tuple[Array, Ints]:
    """Tidy distinct values and their counts, from all rows or from a fixed sample of them."""
    return cells.cached("sample", lambda: _sampled(cells))


def _sampled(cells: Cells) -> tuple[Array, Ints]:
    if len(cells.values) > SAMPLE_ROWS:
        positions = np.random.default_rng(0).integers(0, len(cells), SAMPLE_ROWS)
        cells = Cells.of(cells.text_at(np.unique(positions)))
    tidy = Cells.of(tidied(cells.text))
    return tidy.values, np.bincount(tidy.codes, cells.counts, len(tidy.values)).astype(np.int64)


def _without(text: Array, counts: Ints, marks: tuple[str, ...]) -> tuple[Array, Ints]:
    filled = ~among(pc.utf8_lower(text), ("", *map(str.lower, marks)))
    return text.filter(filled), counts[filled]


def _mostly(fits: Mask, counts: Ints, share: float = TYPE_SHARE) -> bool:
    total, misfits = counts.sum(), counts[~fits].sum()
    return bool(total and misfits <= max((1 - share) * total, total >= 4))


def _commonest(text: Array, counts: Ints) -> str:
    if not counts.any():
        return ""
    cells = Cells.of(text)
    return str(cells.text[int(np.bincount(cells.codes, counts).argmax())].as_py())


def _is_typed_number(cells: Cells) -> bool:
    kinds = (pa.types.is_floating, pa.types.is_integer, pa.types.is_decimal)
    return any(is_kind(cells.type) for is_kind in kinds)
