import datetime as dt

import pyarrow as pa
import pytest
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from tests.io.support import read, refusal, remarks_of, rows_of, workbook
from workbench import progress
from workbench.errors import CancelledError
from workbench.io.options import ReadOptions
from workbench.io.reading import read_data
from workbench.io.workbooks import cells as sheet_cells

STOCK = [["item", "qty"], ["bolt", 40], ["nut", 15]]
ROWS = [["item", "qty"], ["bolt", "40"], ["nut", "15"]]


def sheet(rows, prepare=None, **options):
    return read(workbook(prepare, Data=rows), "book.xlsx", **options)


@pytest.mark.parametrize("epoch", [None, CALENDAR_MAC_1904])
def test_cells_keep_their_types(epoch):
    cells = {
        "code": ("00482", pa.string(), "00482"),
        "whole": (12, pa.int64(), "12"),
        "part": (0.1, pa.float64(), "0.1"),
        "day": (dt.date(2031, 4, 7), pa.date32(), "2031-04-07"),
        "moment": (dt.datetime(2031, 4, 7, 9, 30), pa.timestamp("us"), "2031-04-07 09:30:00"),
        "time": (dt.time(9, 30), pa.time64("us"), "09:30:00"),
        "span": (dt.timedelta(hours=30, seconds=5), pa.duration("us"), "30:00:05"),
        "flag": (True, pa.bool_(), "true"),
    }
    values, types, texts = zip(*cells.values(), strict=True)
    source = sheet([list(cells), values], epoch and (lambda book: setattr(book, "epoch", epoch)))
    assert rows_of(source) == [list(cells), list(texts)]
    assert tuple(column.cells.type for column in source.table.columns) == types


def test_a_mixed_column_is_text_that_still_reads_as_numbers():
    source = sheet([["id", "kg"], *enumerate([1.234, 2, "#DIV/0!", 4, 5, 6, 7, 8, "1,5"])])
    assert [row[1] for row in rows_of(source)[1:4]] == ["1.234", "2", "#DIV/0!"]
    assert source.table["kg"].numbers[0] == 1.234
    assert remarks_of(source) == {"error_cell": [3]}


@pytest.mark.parametrize("at_once", [1, 2, 3])
def test_a_long_sheet_reads_as_a_short_one_would(monkeypatch, at_once):
    day, noon = dt.date(2031, 4, 7), dt.datetime(2031, 4, 7, 12)
    columns = {
        "late": [None, None, None, 1, 2.5],
        "mixed": [day, noon, 1.5, None, "soon"],
        "moments": [day, day, None, noon, day],
        "errors": [1, 2, 3, True, "#N/A"],
    }
    rows = [list(columns), *zip(*columns.values(), strict=True)]
    short = sheet(rows)
    monkeypatch.setattr(sheet_cells, "OBJECTS_AT_ONCE", at_once)
    long = sheet(rows)
    assert rows_of(long) == rows_of(short)
    assert rows_of(long)[1] == ["", "2031-04-07", "2031-04-07 00:00:00", "1"]
    assert [c.meaning for c in long.table.columns] == [c.meaning for c in short.table.columns]


def test_a_number_formatted_with_leading_zeros_is_a_code():
    def formatted(book):
        for cell, code in {"A2": "00000", "A3": "00000", "B2": r"000\-00", "B3": "000-00"}.items():
            book["Data"][cell].number_format = code
        book["Data"]["C2"].number_format = "0.00"

    rows = [["zip", "ref", "kg"], [482, 7, 1], [90210, 123456, 2]]
    source = read(workbook(formatted, Other=STOCK, Data=rows), "a.xlsx", sheets="Data")
    assert rows_of(source)[1:] == [["00482", "000-07", "1"], ["90210", "1234-56", "2"]]


def test_titles_and_margins_are_skipped_and_accounted_for():
    rows = [[], [None, "Stock"], [], *([None, *row] for row in [*STOCK[:2], [], STOCK[2]])]
    source = sheet(rows)
    assert rows_of(source) == ROWS
    assert source.account == (
        "sheet “Data”",
        "header in row 4",
        "1 title row skipped",
        "3 empty rows skipped",
        "1 empty column skipped",
    )
    assert rows_of(sheet([*[[]] * 700, *STOCK])) == ROWS


@pytest.mark.parametrize("options", [{"cell_range": "b2:$C$4"}, {"cell_range": "B2:C"}])
def test_a_range_can_be_chosen(options):
    assert rows_of(sheet([list("wxyz"), *([1, *row, 2] for row in STOCK)], **options)) == ROWS


def test_a_bad_range_is_refused():
    data = workbook(Data=STOCK)
    assert "no values there" in refusal(data, "a.xlsx", cell_range="F9:G12")
    assert "top left" in refusal(data, "a.xlsx", cell_range="B3:A1")


def test_the_first_real_table_is_read_and_the_others_are_named():
    data = workbook(
        lambda book: setattr(book["Old"], "sheet_state", "hidden"),
        Cover=[["Stock"]],
        Notes=[["by", "Ana"], ["on", "Monday"]],
        Old=[["a", "b"], [1, 2]],
        March=STOCK,
    )
    source = read(data, "a.xlsx")
    assert (rows_of(source), source.sheets) == (ROWS, ("Cover", "Notes", "Old", "March"))
    assert "also has “Cover” and “Notes”" in source.doubts[0]
    assert read(data, "a.xlsx", sheets="old").table.names == ["a", "b"]
    assert "no sheet “May”" in refusal(data, "a.xlsx", sheets="May")


def test_sheets_are_stacked_by_column_name():
    april = [["April"], ["Qty", "item", "bay"], [2.5, "rod", "A"]]
    data = workbook(March=[*STOCK, ["Total", 55]], April=april)
    source = read(data, "a.xlsx", sheets=["March", "April"])
    assert rows_of(source)[0] == ["item", "qty", "bay", "sheet"]
    assert rows_of(source)[3:] == [["Total", "55", "", "March"], ["rod", "2.5", "A", "April"]]
    assert source.table["qty"].cells.type == pa.float64()
    assert remarks_of(source) == {"totals_row": [3]}
    assert "Not every sheet has “bay”" in source.doubts[0]


def test_formulas_without_results_are_a_doubt():
    assert "without their results" in sheet([*STOCK, ["pin", "=B2+B3"]]).doubts[0]
    data = workbook(Data=STOCK, Sums=[["all", "=1+2"]])
    assert read(data, "a.xlsx", sheets="Data").doubts == ()


def test_reading_a_sheet_can_be_cancelled_at_any_point():
    data, reports = workbook(Data=STOCK), []
    with progress.watched_by(reports.append):
        read(data, "a.xlsx")
    for allowed in range(len(reports) // 2):
        left = list(range(allowed))

        def watch(_, left=left):
            if not left:
                raise CancelledError
            left.pop()

        with progress.watched_by(watch), pytest.raises(CancelledError):
            read(data, "a.xlsx")


def test_a_preview_holds_the_first_rows():
    assert rows_of(read_data(workbook(Data=STOCK), "a.xlsx", ReadOptions(), 1)) == ROWS[:2]
