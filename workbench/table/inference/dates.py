"""Inferring how a column writes dates: the order of day and month, the format and the century."""

import numpy as np

from workbench.table.arrays import Array, Ints, matches, may_hold, same, to_mask
from workbench.table.cells import Cells
from workbench.table.dates import DATE_PATTERN, parse_dates, split_at_clock, years_of
from workbench.table.foreign_dates import may_be_foreign_dates
from workbench.table.inference.sample import commonest_text, mostly, sample_values
from workbench.table.meaning import ISO_DATE, DateOrder, Meaning, Years

# Years that spread wider than this come near to the same two digits in another century.
WIDEST_YEARS = 50
# Some languages spell most of their months as English does.
_FOREIGN_SHARE = 0.2
# Every date has this, in any language, and it is far quicker to compile than a date's pattern.
_YEAR_AND_DAY = r"\d{4}\D+\d|\d\D+\d\d"


def are_dates(text: Array, counts: Ints, share: float) -> bool:
    """Whether this share of the values are dates. Other languages are tried only if need be."""
    if not mostly(matches(text, _YEAR_AND_DAY), counts, share):
        return False
    found = matches(text, DATE_PATTERN)
    if mostly(found, counts, share):
        return True
    days = split_at_clock(text)[0] if may_hold(text, b":") else text
    if not mostly(found | may_be_foreign_dates(days), counts, share):
        return False
    return mostly(found | parse_dates(text, None).is_date, counts, share)


def date_meaning(cells: Cells) -> Meaning:
    numeric = cells.text.filter(matches(cells.text, r"^\D{0,12}\d{1,2}([-/.]|\. )\d"))
    order = _date_order(split_at_clock(numeric)[0].unique()) if len(numeric) else None
    text, counts = sample_values(cells)
    sample = parse_dates(text, order)
    layouts = sample.layout
    may_be_short = sample.short_year.any() or matches(numeric, r"[-/.]\d\d?[-/.]\d\d$").any()
    layout = commonest_text(layouts, counts * to_mask(layouts.is_valid())) or "YYYY-MM-DD"
    written = text.filter(same(layouts, layout))
    if layout.startswith("A"):
        zeros = matches(written, r"^0|^\d+\D0").sum()
        padded = zeros >= matches(written, r"^\d\D|^\d+\D\d\D").sum()
        day, month = ("DD", "MM") if padded else ("D", "M")
        first, second = (month, day) if order == "mdy" else (day, month)
        layout = layout.replace("A", first).replace("B", second)
    elif "MMM" in layout and (~matches(written, DATE_PATTERN)).mean() > _FOREIGN_SHARE:
        # Months are written in English alone, which would not suit the column.
        layout = ISO_DATE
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
    """Give the span of the four-digit years if it is narrow and holds every two-digit year."""
    if not matches(text, r"\d{4}").any():
        return None
    text = split_at_clock(text)[0].unique()
    parts = parse_dates(text, order or "dmy")
    if order is None:
        parts = max(parts, parse_dates(text, "mdy"), key=lambda each: each.is_date.sum())
    years = years_of(parts.nominal_days)
    full, short = years[parts.is_date & ~parts.short_year], years[parts.no_century]
    if not len(full) or not len(short) or (span := np.ptp(full)) > WIDEST_YEARS:
        return None
    first = int(full.min())
    return (first, first + int(span)) if ((short - first) % 100 <= span).all() else None


def _date_order(text: Array) -> DateOrder | None:
    """Find the order of day and month. 19.07.2031 says nothing about 04/07/2031."""
    unordered = parse_dates(text, None)
    as_dmy, as_mdy = (parse_dates(text, order).is_date for order in ("dmy", "mdy"))
    layouts = unordered.layout
    doubtful = layouts.filter(unordered.ambiguous) if unordered.ambiguous.any() else layouts
    orders: set[DateOrder | None] = set()
    for layout in doubtful.drop_null().unique().to_pylist():
        alike = same(layouts, layout)
        dmy, mdy = (alike & as_dmy & ~as_mdy).sum(), (alike & as_mdy & ~as_dmy).sum()
        # A few slips among many agreeing values are errors, not a second convention.
        orders.add("dmy" if dmy > 20 * mdy else "mdy" if mdy > 20 * dmy else None)
    return orders.pop() if len(orders) == 1 else None
