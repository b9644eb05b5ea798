"""Number formats and formulas in xlsx, however its XML is spelt."""

import random
import re

import pyarrow as pa
import pytest

from tests.io.support import read, refusal, rows_of, workbook
from tests.io.workbooks.workbook_files import cells_of, with_xml, xlsx
from workbench.io.workbooks import row_layouts

EUR, CHF = "#,##0.00\\ [$EUR]", "#,##0.00\\ [$CHF]"


def book(*cells, **more):
    return xlsx(cells_of(["item", "value"], *(["bolt", cell] for cell in cells)), **more)


def column(data, **options):
    return [row[1] for row in rows_of(read(data, "book.xlsx", **options))[1:]]


def prefixed(xml):
    return re.sub(r"<(/?)(?=\w)", r"<\1x:", xml).replace('xmlns="', 'xmlns:x="')


SPELLINGS = {
    "usual": lambda xml: xml,
    "prefixed": prefixed,
    "reordered": lambda xml: re.sub(r'<c (r="\w+")([^>/]*)', r"<c\2 \1", xml),
    "single quotes": lambda xml: xml.replace('"', "'"),
    "spaced": lambda xml: re.sub(r"<(c|row|/row)\b", r"\n  <\1", xml).replace(' s="', '\ts = "'),
    "no addresses": lambda xml: re.sub(r' r="\w+"', "", xml),
    "commented": lambda xml: xml.replace("</row>", '</row><!-- <c r="ZZZ999999"><v>1</v></c> -->'),
}
each_spelling = pytest.mark.parametrize("spelt", SPELLINGS.values(), ids=SPELLINGS)


@pytest.mark.parametrize(
    ("code", "number", "shown"),
    [
        ("00000;-00000;00000;@", 0, "00000"),
        ("00000;-00000", -42, "-00042"),
        ("00000;[Red]00000", -42, "-00042"),
        ("00000;@", 42, "00042"),
        ('00000;;"none"', 0, "0"),
        ("[$-409][Blue]00000_)", 42, "00042"),
        ('"ID-"0000', 42, "ID-0042"),
        ('000"/"00" A"', 1234, "012/34 A"),
        (r"000\.000\.000\-00", 1234567890, "012.345.678-90"),
        ("[<=99999]00000;00000-0000", 2134, "02134"),
        ("[<=99999]00000;00000-0000", 21341234, "02134-1234"),
        ('0#" "##" "##" "##" "##', 612345678, "06 12 34 56 78"),
        ("#000", 12345, "12345"),
        ("00000", 1.5, "1.5"),
        ("000.00", 7, "7"),
        ("#,##0", 7, "7"),
        ("00%", 7, "7"),
        ("00E+00", 7, "7"),
    ],
)
def test_zero_padding(code, number, shown):
    assert column(book((number, code))) == [shown]


@pytest.mark.parametrize(
    ("cells", "shown"),
    [
        ([(0.5, EUR), (120, CHF), 7, None], ["0.5 EUR", "120 CHF", "7", ""]),
        ([(-3, 7), (4, "[$£-809]#,##0.00")], ["-$3", "£4"]),
        ([(3, 44), (4, '_-* #,##0 "zł"_-')], ["$3", "4 zł"]),
        ([(70.25, '0" kg"'), (154, '0.0" lb"')], ["70.25 kg", "154 lb"]),
        ([(0.07, "0%"), (15, '"$"0')], ["7%", "$15"]),
        ([(0.07, "0%"), "8%"], ["7%", "8%"]),
        ([(5, EUR), "120 CHF"], ["5 EUR", "120 CHF"]),
        ([(2500, '"$"0,"K"'), (9, "0 €")], ["$2500", "9 €"]),
        ([(5, "[$€-407]0"), (6, '0.00 "€"'), 7, "unknown"], ["5", "6", "7", "unknown"]),
        ([(5, '+0" kg";-0'), (6, '0.0" kg"')], ["5", "6"]),
        ([(2500, '0,"K"'), (2_500_000, '0,,"M"')], ["2500", "2500000"]),
    ],
)
def test_numbers_get_their_units_only_where_a_column_has_several(cells, shown):
    assert column(book(*cells)) == shown


def test_several_units_are_told_of():
    source = read(book((1, EUR), (2, CHF)), "costs.xlsx")
    assert (source.name, source.number_formats) == ("costs.xlsx", {})
    assert "“value” show EUR and CHF" in source.doubts[0]


def test_stacked_sheets_in_two_currencies():
    def formatted(book):
        book["Bern"]["B2"].number_format, book["Rome"]["B2"].number_format = CHF, EUR

    rows = [["item", "cost"], ["bolt", 4]]
    data = workbook(formatted, Bern=rows, Rome=rows)
    assert column(data, sheets=["Bern", "Rome"]) == ["4 CHF", "4 EUR"]
    assert read(data, "a.xlsx", sheets="Rome").table["cost"].cells.type == pa.int64()


@each_spelling
def test_the_spelling_of_the_xml_makes_no_difference(spelt):
    rows = [[(n, "0000"), (n, CHF if n == 3 else EUR), f"=A{n + 1}*2"] for n in range(1, 5)]
    data = xlsx(cells_of(["id", "cost", "twice"], *rows), hidden_rows=[2])
    source = read(with_xml(data, spelt), "a.xlsx")
    assert rows_of(source)[2:4] == [["0002", "2 EUR", ""], ["0003", "3 CHF", ""]]
    assert "read as empty: 4 cells" in source.doubts[0]
    assert "row 3" in source.doubts[1]


@each_spelling
def test_formulas_with_no_result_at_all(spelt):
    data = workbook(Data=[["a", "b"], [1, "=A2"], [2, "=A3"], [3, 9]])
    source = read(with_xml(data, spelt), "a.xlsx")
    assert rows_of(source)[1:] == [["1", ""], ["2", ""], ["3", "9"]]
    assert "read as empty: 2 cells" in source.doubts[0]


def test_a_placeholder_is_no_value_in_an_array_or_a_date_either():
    def more(_, sheet):
        sheet.write_array_formula("B5:B7", "{=A1:A3}")

    assert column(book(0, ("=TODAY()", "yyyy-mm-dd"), "=1+1", 1, 1, 1, 0, more=more)) == [
        *("0", "", "", "", "", "", "0")
    ]


def test_a_zero_among_given_results_stays_and_is_doubted():
    def more(_, sheet):
        for row, result in enumerate([5, 0], start=1):
            sheet.write_formula(row, 1, "=1+1", None, result)

    source = read(book(1, 1, more=more), "a.xlsx")
    assert [row[1] for row in rows_of(source)[1:]] == ["5", "0"]
    assert "never have been calculated: 1 cell" in source.doubts[0]


def test_a_zero_that_a_spreadsheet_calculated_is_a_value():
    def as_calculated(book):
        book.calculation.fullCalcOnLoad = False

    data = workbook(as_calculated, Data=[["a", "b"], [1, "=A2-A2"], [2, "=A3-A3"]])
    data = with_xml(data, lambda xml: re.sub(r"<v ?/>|<v></v>", "<v>0</v>", xml))
    assert column(data) == ["0", "0"]
    assert read(data, "a.xlsx").doubts == ()
    signed = '<fileVersion appName="Calc"/><workbookPr'
    resaved = with_xml(data, lambda xml: xml.replace("<workbookPr", signed), "xl/workbook.xml")
    assert column(resaved) == ["0", "0"]
    assert "never have been calculated: 2 cells" in read(resaved, "a.xlsx").doubts[0]


@pytest.mark.parametrize(
    ("saved", "shown"),
    [
        ("0.30000000000000004 434.99999999999994 2.5", "0.3 435 2.5"),
        ("0.30000000000000004 0.12345678901234568", None),
        ("3.141592653589793 0.3333333333333333", None),
        ("1 2 9007199254740993 -1234567890123456789 1234567890123456", None),
        ("1 2.5 123456789012345678901234", None),
    ],
)
def test_no_digit_is_lost_or_invented(saved, shown):
    numbers = saved.split()
    data = book(*range(100, 100 + len(numbers)))
    data = with_xml(data, lambda x: re.sub(r">10(\d)<", lambda m: f">{numbers[int(m[1])]}<", x))
    assert column(data) == (shown or saved).split()


def test_a_far_cell_is_found_whatever_the_sheet_declares():
    data = xlsx(cells_of(["a", "b"], [1, 2]) | {(999_999, 999): 1})
    data = with_xml(data, lambda xml: prefixed(xml.replace("A1:ALL1000000", "A1:B2")))
    assert "stray cells" in refusal(data, "a.xlsx")


@pytest.mark.parametrize("seed", range(6))
def test_rows_that_were_not_parsed_read_as_those_that_were(monkeypatch, seed):
    chance = random.Random(seed)
    kinds = ["0000", EUR, CHF, "General", "yyyy-mm-dd", "0%"]
    usual = chance.sample(kinds, 4)
    cells = cells_of(["a", "b", "c", "d"]) | {
        (row, place): (
            chance.choices([chance.randrange(99), -2.5, "arrow>", "=1=2"], [30, 1, 1, 1])[0],
            code if chance.random() < 0.95 else chance.choice(kinds),
        )
        for row in range(1, 200)
        for place, code in enumerate(usual)
        if row % 37 and chance.random() < 0.95
    }
    data = xlsx(cells, hidden_rows=chance.sample(range(1, 200), 3))
    monkeypatch.setattr(row_layouts, "_BYTES_AT_ONCE", chance.randrange(500, 9_000))
    quick = read(data, "a.xlsx")
    monkeypatch.setattr(row_layouts, "_rows", lambda xml, _: [(xml, b"")])
    slow = read(data, "a.xlsx")
    assert (rows_of(quick), quick.doubts) == (rows_of(slow), slow.doubts)
