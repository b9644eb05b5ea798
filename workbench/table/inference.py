"""Working out what each column of a new table means."""

import re
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench import progress
from workbench.table.arrays import Array, Ints, Mask, among, matches, same, to_mask
from workbench.table.cells import Cells
from workbench.table.column import Column
from workbench.table.dates import DATE_PATTERN, split_dates
from workbench.table.meaning import DateOrder, DecimalMark, Meaning
from workbench.table.numbers import split_numbers
from workbench.table.table import Rows, Table
from workbench.table.text import tidied

# The type is judged on this many rows from all over the table; conventions on every row.
SAMPLE_ROWS = 5_000
TYPE_SHARE = 0.85

# Marks that mean nothing else in any column, and those that do so among numbers and dates.
PLAIN_MARKS = ("n/a", "#n/a", "null", "(null)", "<null>", "<na>", "\\n", "?")
MARKS_AMONG_VALUES = (*PLAIN_MARKS, "na", "n.a.", "nan", "nat", "none", "nil", "-", "--", ".")

_UNITS = r"(?i)^(|%|\p{Sc}|[A-Z]{0,2}\p{Sc}|usd|eur|gbp|k|m|bn|kg|g|mg|lbs?|oz|[kcm]m|ml|l|°[cf])$"
_KEY_WORDS = {"id", "key", "index", "uuid", "guid"}
_CODE_WORDS = {"zip", "zipcode", "postcode", "postal", "phone", "fax", "code", "isbn", "ssn"}


def build_table(columns: Mapping[str, Array], decimal: DecimalMark | None = ".") -> Table:
    """A source table. `decimal` is assumed where no value in the table settles the mark."""
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        encoding = [pool.submit(Cells.of, values) for values in columns.values()]
        cells = [future.result() for future in progress.track(encoding)]
        marks = list(pool.map(_decimal_mark, cells))
        if len(settled := set(marks) - {None}) == 1:
            decimal = settled.pop()
        meanings = list(pool.map(infer_meaning, columns, cells, [m or decimal for m in marks]))
    parts = enumerate(zip(columns, cells, meanings, strict=True), start=1)
    built = tuple(Column(*part, id=f"c{number}") for number, part in parts)
    return Table(built, Rows.numbered(len(cells[0]) if cells else 0))


def name_words(name: str) -> list[str]:
    """`PassengerId` and `passenger_id` both give passenger, id."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def infer_meaning(name: str, cells: Cells, decimal: DecimalMark | None = ".") -> Meaning:
    text, counts = _sample(cells)
    filled = ~among(pc.utf8_lower(text), ("", *MARKS_AMONG_VALUES))
    text, counts = text.filter(filled), counts[filled]
    if _is_typed_number(cells):
        meaning = Meaning(type="number")
    elif _mostly(matches(text, DATE_PATTERN), counts):
        meaning = date_meaning(cells)
    else:
        meaning = _number_meaning(cells, text, counts, decimal) or Meaning()
    marks = PLAIN_MARKS if meaning.type == "text" else MARKS_AMONG_VALUES
    meaning = meaning.changed(missing=_marks_present(cells, marks))
    return _with_use(meaning, name, text, counts)


def date_meaning(cells: Cells) -> Meaning:
    numeric = cells.text.filter(matches(cells.text, r"^\s*\d{1,2}[-/.]\d"))
    order = _date_order(numeric)
    text, counts = _sample(cells)
    layouts = split_dates(text, order).layout
    layout = _commonest(layouts, counts * to_mask(layouts.is_valid())) or "YYYY-MM-DD"
    written = text.filter(same(layouts, layout))
    if layout.startswith("A"):
        padded = not matches(written, r"^\d\D|^\d+\D\d\D").any()
        day, month = ("DD", "MM") if padded else ("D", "M")
        first, second = (month, day) if order == "mdy" else (day, month)
        layout = layout.replace("A", first).replace("B", second)
    elif "MMM" in layout:
        if matches(written, r"(^|\D)0\d\D").any():
            layout = layout.replace("D", "DD")
        if matches(written, r"\pL{5}").any():
            layout = layout.replace("MMM", "MMMM")
    return Meaning(type="date", attribute="interval", date_order=order, date_format=layout)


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
        # A few slips among hundreds of agreeing values are errors, not a second convention.
        orders.add("dmy" if dmy > 20 * mdy else "mdy" if mdy > 20 * dmy else None)
    return orders.pop() if len(orders) == 1 else None


def _decimal_mark(cells: Cells) -> DecimalMark | None:
    """The mark that a column's own values settle."""
    if not cells.is_text:
        return None
    text, counts = _sample(cells)
    if counts[matches(text, r"^\D{0,5}\d[\d.,' ]*\D{0,12}$")].sum() * 2 < counts.sum():
        return None

    def evidence(mark: str, other: str) -> int:
        number = rf"\d*{mark}(\d\d?|\d{{4,}})|(0|\d{{4,}}){mark}\d+"
        grouped = rf"\d{{1,3}}({other}\d{{3}})+{mark}\d+|\d{{1,3}}({other}\d{{3}}){{2,}}"
        pattern = rf"^[^\d.,]{{0,5}}({number}|{grouped})([^\d.,]\D{{0,11}})?$"
        return int(cells.counts[matches(cells.text, pattern)].sum())

    if not pc.any(pc.match_substring(cells.text, ",")).as_py():
        return "." if matches(text, r"^-?\d*\.(\d\d?|\d{4,})$|^-?0\.\d").any() else None
    point, comma = evidence(r"\.", ","), evidence(",", r"\.")
    return None if point == comma == 0 else "." if point >= comma else ","


def _number_meaning(
    cells: Cells, text: Array, counts: Ints, decimal: DecimalMark | None
) -> Meaning | None:
    parts = split_numbers(text, decimal or ".")
    numeric = parts.is_number & matches(parts.unit, _UNITS)
    other = split_numbers(text, "," if decimal != "," else ".").in_unit("")
    if not _mostly(numeric | other, counts) or _are_codes(text, counts):
        return None
    weights = counts * numeric
    prefix, suffix = (_commonest(part, weights) for part in (parts.prefix, parts.suffix))
    grouped, large = counts[parts.grouped].sum(), counts[np.abs(parts.values) >= 1000].sum()
    thousands = ""
    if grouped and grouped * 2 > large:
        example = text.filter(parts.grouped)[0].as_py()
        thousands = re.findall(r"\d(\D)\d{3}", example)[0]
    if decimal is None and not matches(cells.text, r"\d,\d").any():
        decimal = "."
    return Meaning(
        type="number", decimal=decimal, thousands=thousands, prefix=prefix, suffix=suffix
    )


def _are_codes(text: Array, counts: Ints) -> bool:
    """Digits that a number type would damage: 00731, 12E3, +4420..., a 19-digit id."""
    damaged = matches(text, r"^0\d+$|^\d{16,}$|^\+\d{9,}$")
    same_width = len(pc.unique(pc.utf8_length(text))) == 1
    if damaged.any() and (same_width or counts[damaged].sum() > 0.02 * counts.sum()):
        return True
    return bool(counts[matches(text, r"^\d+E\d+$")].sum() * 2 > counts.sum())


def _with_use(meaning: Meaning, name: str, text: Array, counts: Ints) -> Meaning:
    """Add the attribute type and the role."""
    words = name_words(name) or [""]
    whole = not matches(text, r"\d[.,]\d").any()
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
    signed = counts[matches(text, "^-")].sum() > 0.05 * counts.sum()
    return meaning.changed(attribute="interval" if signed or "year" in words else "ratio")


def _sample(cells: Cells) -> tuple[Array, Ints]:
    """Tidy distinct values and their counts, from all rows or from a fixed sample of them."""
    if len(cells.values) > SAMPLE_ROWS:
        positions = np.random.default_rng(0).integers(0, len(cells), SAMPLE_ROWS)
        cells = Cells.of(cells.text_at(np.unique(positions)))
    tidy = Cells.of(tidied(cells.text))
    return tidy.values, np.bincount(tidy.codes, cells.counts, len(tidy.values)).astype(np.int64)


def _mostly(fits: Mask, counts: Ints) -> bool:
    total, misfits = counts.sum(), counts[~fits].sum()
    return bool(total and misfits <= max((1 - TYPE_SHARE) * total, total >= 4))


def _commonest(text: Array, counts: Ints) -> str:
    if not counts.any():
        return ""
    cells = Cells.of(text)
    return str(cells.text[int(np.bincount(cells.codes, counts).argmax())].as_py())


def _marks_present(cells: Cells, marks: tuple[str, ...]) -> tuple[str, ...]:
    if not cells.is_text:
        return ()
    short = pc.utf8_trim_whitespace(cells.text.filter(pc.less(pc.binary_length(cells.text), 10)))
    return tuple(sorted(short.filter(among(pc.ascii_lower(short), marks)).unique().to_pylist()))


def _is_typed_number(cells: Cells) -> bool:
    kinds = (pa.types.is_floating, pa.types.is_integer, pa.types.is_decimal)
    return any(is_kind(cells.type) for is_kind in kinds)
