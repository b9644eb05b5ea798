"""What every kind of workbook must get right, though the library does not tell it."""

import re
from struct import pack

import pytest

from tests.io.support import read, refusal, rows_of
from tests.io.workbooks.workbook_files import cells_of, container, ods, ods_row, xls, xlsb, xlsx

each_kind = pytest.mark.parametrize("make", [xlsx, xls, xlsb])
DAY, MOMENT = "yyyy-mm-dd", "d mmm yyyy hh:mm"


def column(data):
    return [row[1] for row in rows_of(read(data, "book.xlsx"))[1:]]


def under_a_header(*cells):
    return cells_of(["item", "value"], *(["bolt", cell] for cell in cells))


def ods_column(*cells, **more):
    return ods(ods_row("item", "value") + "".join(ods_row("bolt", c) for c in cells), **more)


def number(value, style="", kind="float"):
    return f'office:value-type="{kind}" office:value="{value}" table:style-name="{style}"'


@each_kind
def test_dates_before_1900(make):
    days = [(serial, DAY) for serial in (36_925, 36_926, -18_198, -1, 0, 1, 59, 61)]
    assert column(make(under_a_header(*days))) == [
        *("2001-02-03", "2001-02-04", "1850-03-04", "1899-12-29", "1899-12-30"),
        *("1900-01-01", "1900-02-28", "1900-03-01"),
    ]
    assert column(make(under_a_header((-0.75, MOMENT)))) == ["1899-12-29 06:00:00"]


@each_kind
def test_dates_before_1904_and_negative_times_in_that_calendar(make):
    days = under_a_header(*((serial, DAY) for serial in (1, 2, 0, -1, -19_660)))
    expected = ["1904-01-02", "1904-01-03", "1904-01-01", "1903-12-31", "1850-03-04"]
    assert column(make(days, is_1904=True)) == expected
    times = under_a_header((0.5, "h:mm"), (0.75, "h:mm"), (-0.25, "h:mm"))
    assert column(make(times, is_1904=True)) == ["12:00:00", "18:00:00", "-6:00:00"]


def test_libreoffice_counts_no_29_february_1900():
    days = under_a_header(*((serial, DAY) for serial in (1, 2, 60, 61)))
    assert column(xls(days, user="Calc")) == [
        "1899-12-31",
        "1900-01-01",
        "1900-02-28",
        "1900-03-01",
    ]


@each_kind
def test_codes_and_currencies(make):
    assert column(make(under_a_header((482, "00000"), (7, "00000")))) == ["00482", "00007"]
    costs = under_a_header((4.5, "0.00 [$€-407]"), (-12, '"£"#,##0'), (3, "[$CHF] 0"))
    assert column(make(costs)) == ["4.5 €", "-£12", "3 CHF"]


@each_kind
def test_hidden_rows_and_columns_are_read_and_named(make):
    cells = cells_of(["item", "cost", "qty"], *([f"part {n}", n, n] for n in range(6)))
    data = make(cells, hidden_rows=[3, 5], hidden_columns=[1, 7])
    source = read(data, "a.xlsx")
    assert (len(source.table), source.table.names) == (6, ["item", "cost", "qty"])
    assert source.doubts == (
        "The table includes 2 hidden rows in the sheet “Data”: row 4 and row 6.",
        "The table includes 1 hidden column in the sheet “Data”: “cost”.",
    )
    assert read(data, "a.xlsx", cell_range="C1:C3").doubts == ()


@pytest.mark.parametrize(
    ("make", "far", "named"),
    [
        (xlsx, (1_048_575, 16_383), "row 1048576 or column XFD"),
        (xlsx, (99_999, 449), "row 100000 or column QH"),
        (xlsb, (999_999, 99), "row 1000000 or column CV"),
        (xls, (65_535, 255), "row 65536 or column IV"),
    ],
)
def test_a_far_cell_is_refused_and_named(make, far, named):
    assert named in refusal(make(under_a_header(1, 2, 3) | {far: "x"}), "a.xlsx")


def test_a_far_cell_that_only_has_a_format_is_no_cell():
    assert column(xlsx(under_a_header(1, 2) | {(1_048_575, 16_383): ("", "0.00")})) == ["1", "2"]


def test_a_far_cell_in_another_sheet_is_no_obstacle():
    def more(book, _):
        book.add_worksheet("Far").write(1_048_575, 16_383, "x")

    assert column(xlsx(under_a_header(1, 2), more=more)) == ["1", "2"]


def test_a_far_cell_in_ods():
    rows = ods_row("item", "qty") + ods_row("bolt", number(4))
    rows += ods_row('table:style-name="a"', attributes='table:number-rows-repeated="999997"')
    margin = 'table:number-columns-repeated="99"'
    assert column(ods(rows + ods_row(margin, 'table:style-name="b"'))) == ["4"]
    assert "row 1000000 or column CV" in refusal(ods(rows + ods_row(margin, "x")), "a.ods")


@pytest.mark.parametrize(
    "data",
    [
        xls(under_a_header(1), has_password=True),
        container("EncryptedPackage", b"scrambled"),
        ods("", manifest="<manifest:file-entry><manifest:encryption-data/></manifest:file-entry>"),
    ],
    ids=["xls", "xlsx", "ods"],
)
def test_a_password_is_named_as_the_cause(data):
    assert refusal(data, "a.xlsx") == "Cannot read a.xlsx: it is protected by a password."


def test_an_xls_file_whose_sectors_run_in_a_circle_is_refused():
    data = bytearray(container("Workbook", b"scrambled"))
    # The chain of its small sectors starts at sector 2, which follows itself.
    data[60:68], data[520:524] = pack("<ii", 2, 1), pack("<i", 2)
    assert "damaged" in refusal(bytes(data), "a.xls")


def test_formats_in_ods():
    def style(name, kind, parts):
        return (
            f'<number:{kind}-style style:name="N{name}">{parts}</number:{kind}-style><style:style '
            f'style:name="{name}" style:family="table-cell" style:data-style-name="N{name}"/>'
        )

    dash = '<number:embedded-text number:position="2">-</number:embedded-text>'
    cents = '<number:number number:decimal-places="2" number:min-integer-digits="1"/>'
    styles = style("id", "number", f'<number:number number:min-integer-digits="5">{dash}')
    styles = styles.replace(dash, f"{dash}</number:number>")
    styles += style("yen", "currency", f"<number:currency-symbol>¥</number:currency-symbol>{cents}")
    styles += style("part", "percentage", f"{cents}<number:text>%</number:text>")
    codes = [number(n, "id") for n in (482, 483, 7)]
    assert column(ods_column(*codes, number(9), styles=styles)) == [
        "004-82",
        "004-83",
        "000-07",
        "9",
    ]
    francs = number(3, kind="currency") + ' office:currency="CHF"'
    assert column(ods_column(number(5, "yen"), francs, styles=styles)) == ["¥5", "3 CHF"]
    columns = '<table:table-column/><table:table-column table:default-cell-style-name="part"/>'
    share = 'office:value-type="percentage" office:value="0.25"'
    source = read(ods_column(share, styles=styles, columns=columns), "a.ods")
    assert (rows_of(source)[1], source.number_formats) == (["bolt", "0.25"], {"c2": "0.00%"})


def test_dates_and_durations_in_ods():
    days = (
        f'office:value-type="date" office:date-value="{d}"' for d in ("1850-03-04", "1620-05-06")
    )
    assert column(ods_column(*days)) == ["1850-03-04", "1620-05-06"]
    spans = (
        f'office:value-type="time" office:time-value="{s}M00S"' for s in ("PT30H15", "-PT2H00")
    )
    assert column(ods_column(*spans)) == ["30:15:00", "-2:00:00"]


def test_hidden_cells_and_formulas_in_ods_with_groups_of_rows():
    row = ods_row("bolt", number(4), 'table:formula="of:=1+1"')
    rows = (
        ods_row("item", "qty", "sum")
        + f"<table:table-row-group>{row * 2}</table:table-row-group>" * 3
    )
    rows += ods_row("nut", number(5), attributes='table:visibility="filter"') * 2
    columns = '<table:table-column/><table:table-column table:visibility="collapse"/>'
    doubts = " ".join(read(ods(rows, columns=columns), "a.ods").doubts)
    assert re.search("read as empty: 6 cells.* row 8 and row 9.* hidden column.*“qty”", doubts)
