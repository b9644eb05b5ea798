import csv
import datetime as dt
import decimal
import hashlib
import io
import json

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.io.support import read, rows_of, workbook
from workbench.errors import WorkbenchError
from workbench.io.delimited.writer import write_batches
from workbench.io.formula_guard import unescaped
from workbench.io.read_back import read_output
from workbench.io.reading import read_frame
from workbench.io.workbooks import xlsx_writer
from workbench.io.writing import WRITABLE_FORMATS, write_table
from workbench.project.project import Project

AWKWARD = st.lists(
    st.sampled_from([*"a1 ,;\t|\"'\\\n\r\0\x1bé😀=+@(<&", "_x000D_", "_x0041", "\ufffe"]),
    max_size=5,
).map("".join)


@pytest.fixture
def write(tmp_path):
    def write(source, suffix, table=None, **options):
        table = source.table if table is None else table
        return write_table(table, tmp_path / f"out{suffix}", source, **options)

    return write


def reread(written):
    return read(written.path.read_bytes(), written.path.name)


def sheet_cells(written):
    return list(openpyxl.load_workbook(written.path).active.iter_rows(min_row=2))


def parquet_source(table):
    content = io.BytesIO()
    pq.write_table(table, content)
    return read(content.getvalue(), "in.parquet")


@settings(max_examples=30)
@given(st.lists(st.tuples(AWKWARD, AWKWARD), min_size=1, max_size=5), st.sampled_from(",;\t"))
def test_open_then_export_keeps_every_cells_text(write, cells, separator):
    rows = [["id", "x", "y"], *([str(n), *pair] for n, pair in enumerate(cells))]
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    written = write(read(text.getvalue(), encoding="utf-8"), ".csv", exact=True)
    assert written.path.read_bytes() == text.getvalue().encode()


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet", ".jsonl"])
@settings(max_examples=8)
@given(st.lists(AWKWARD, min_size=8, max_size=8))
def test_text_survives_typed_formats(write, suffix, cells):
    source = parquet_source(pa.table({"note": [f"{c}z{c}" for c in cells]}))
    assert rows_of(reread(write(source, suffix))) == rows_of(source)


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet", ".jsonl"])
def test_numbers_survive_typed_formats_to_the_last_digit(write, suffix):
    numbers = [0.1 + 0.2, 1e-300, -1.7976931348623157e308, 123456789.12345679, None]
    source = parquet_source(pa.table({"id": range(5), "x": numbers}))
    column = reread(write(source, suffix)).table["x"]
    assert column.cells.values.take(column.codes).to_pylist() == numbers


@pytest.mark.parametrize(
    ("encoding", "marked"), [("utf-8", 0), ("utf-8-sig", 1), ("utf-16", 1), ("cp1252", 1)]
)
def test_csv_goes_out_as_it_came_but_in_utf8(write, encoding, marked):
    text = "name;kg\r\nMüller;1,50\r\n"
    written = write(read(text.encode(encoding)), ".csv")
    assert written.path.read_bytes() == text.encode("utf-8-sig" if marked else "utf-8")
    assert written.sha256 == hashlib.sha256(written.path.read_bytes()).hexdigest()


def test_tsv_has_tabs_and_a_lone_gap_stays_a_row(write):
    assert write(read("a,b\n1,2\n"), ".TSV").path.read_text("utf-8") == "a\tb\n1\t2\n"
    assert write(read("a\tb\n1\t2\n", "in.tsv"), ".csv").path.read_text("utf-8") == "a,b\n1,2\n"
    assert write(read('a\nx\n""\n'), ".csv").path.read_text("utf-8") == 'a\nx\n""\n'


FORMULAS = ["=A1", " =1+1", "+SUM(A1)", "-2+MAX(1,2)", "@sum(A1)", "-1+cmd|' /c x'!A0"]
HARMLESS = ["-5", "-1e5", "+44 (0)20 7946 0000", "+1(555)0100", "@ana", "- see (a)", "=", "'=A1"]


def test_formulas_get_an_apostrophe_and_nothing_else_does(write):
    source = read_frame(pd.DataFrame({"=name": FORMULAS + HARMLESS}))
    written = write(source, ".csv")
    wanted = [["'=name"], *([f"'{cell}"] for cell in FORMULAS), *([cell] for cell in HARMLESS)]
    assert list(csv.reader(written.path.read_text("utf-8").splitlines())) == wanted
    assert rows_of(written.table) == wanted
    assert written.notes[0].startswith("7 cells")
    exact = write(source, ".csv", exact=True)
    assert (exact.table, exact.notes) == (source.table, ())
    assert "\n=A1\n" in exact.path.read_text("utf-8")


def test_an_unaltered_table_is_the_very_same(write):
    source = read("a,b\n-1,@ana\n")
    assert write(source, ".csv").table is source.table


@given(st.lists(st.text("'=+A(", max_size=5) | st.sampled_from(FORMULAS), min_size=1))
def test_the_guard_in_a_listing_can_be_undone(cells):
    batch, file = pa.record_batch({"before": cells}), io.BytesIO()
    write_batches(file, batch.schema, [batch])
    written = [cell for (cell,) in csv.reader(file.getvalue().decode().splitlines())][1:]
    assert not set(written) & set(FORMULAS)
    assert unescaped(pa.array(written)).to_pylist() == cells


ORDERS = (
    "zip,parcel,qty,price,day,at,either,size\n"
    '00731,9100000000000000011,1,"$1,200.50",2031-04-07,2031-04-07T09:30:00+02:00,04/07/2031,1\n'
    "04402,9100000000000000012,n/a,$3,2031-04-08,2031-04-08T09:30:00+02:00,05/07/2031,2\n"
    + "04402,9100000000000000013,3,$3,,,05/07/2031,3\n" * 7
    + "04402,9100000000000000014,3,$3,,,05/07/2031,big\n"
)


def test_parquet_gets_real_types_and_says_what_stayed_text(write):
    written = write(read(ORDERS), ".parquet")
    first, second = pq.read_table(written.path).to_pylist()[:2]
    assert first == {
        "zip": "00731",
        "parcel": "9100000000000000011",
        "qty": 1,
        "price": 1200.5,
        "day": dt.date(2031, 4, 7),
        "at": dt.datetime.fromisoformat("2031-04-07T09:30:00+02:00"),
        "either": "04/07/2031",
        "size": "1",
    }
    assert (first["at"].hour, second["qty"]) == (9, None)
    notes = " ".join(written.notes)
    assert "“either” went out as text: its day order is not settled." in notes
    assert "“size” went out as text: 1 cell will not convert to a number, such as “big”." in notes
    assert "“price” ($) went out as numbers" in notes
    assert "1 cell marked as missing (“n/a”) went out empty." in notes


def test_json_lines_get_real_types(write):
    first, second = map(
        json.loads, write(read(ORDERS), ".jsonl").path.read_text("utf-8").split("\n")[:2]
    )
    assert list(first.values())[:6] == [
        *("00731", "9100000000000000011", 1, 1200.5),
        *("2031-04-07", "2031-04-07T09:30:00+02:00"),
    ]
    assert second["qty"] is None


def test_xlsx_gets_real_types(write):
    written = write(read(ORDERS), ".xlsx")
    first, second = sheet_cells(written)[:2]
    assert [cell.value for cell in first][:6] == [
        *("00731", "9100000000000000011", 1, 1200.5),
        *(dt.datetime(2031, 4, 7), "2031-04-07T09:30:00+02:00"),
    ]
    assert (second[2].value, first[3].number_format) == (None, '"$"General')
    assert "“at” went out as text: a spreadsheet has no time zones." in written.notes


@pytest.mark.parametrize("name", ["<r>a</r>", "<si>", " a ", "_x0041_", "a\x01"])
def test_xlsx_keeps_a_name_that_looks_like_its_own_markup(write, name):
    written = write(read_frame(pd.DataFrame({name: ["b", None, "c"], "n": list("cde")})), ".xlsx")
    output = read_output(written.path, read("a\n"))
    assert output.names == [name, "n"]
    assert [cells.to_pylist() for cells in output.columns] == [["b", None, "c"], list("cde")]


def test_nothing_in_xlsx_becomes_a_formula_or_a_link(write):
    cells = ["=1+1", "{=A1}", "https://example.org", "#N/A!"]
    written = write(read_frame(pd.DataFrame({"=x": cells})), ".xlsx")
    got = [cell for (cell,) in openpyxl.load_workbook(written.path).active]
    assert [(c.value, c.data_type, c.hyperlink) for c in got] == [
        (cell, "s", None) for cell in ["=x", *cells]
    ]


TYPED = pa.table(
    {
        "small": pa.array([1, None], pa.int8()),
        "huge": pa.array([2**64 - 1, 0], pa.uint64()),
        "single": pa.array([0.1, float("inf")], pa.float32()),
        "exact": pa.array([decimal.Decimal("1.10"), None], pa.decimal128(9, 2)),
        "flag": [True, None],
        "day": [dt.date(1850, 1, 1), None],
        "zoned": pa.array([1, None], pa.timestamp("ns", "Asia/Tokyo")),
        "fine": pa.array([10**9 + 1, None], pa.timestamp("ns")),
        "time": [dt.time(9, 30), None],
        "span": [dt.timedelta(hours=30), None],
        "digits": ["12", "13"],
        "iso": ["2031-04-07", "2031-04-08"],
        "mass": ["67 kg", "70 kg"],
        "gaps": ["", None],
    }
)


def test_untouched_parquet_cells_keep_their_value_and_type(write):
    assert pq.read_table(write(parquet_source(TYPED), ".parquet").path).equals(TYPED)


def test_what_xlsx_cannot_hold_goes_out_as_text(write):
    source = parquet_source(TYPED)
    written = write(source, ".xlsx")
    told = {name for name in TYPED.column_names if any(f"“{name}”" in n for n in written.notes)}
    assert told == {"huge", "single", "day", "zoned", "fine", "iso", "mass"}
    wanted = rows_of(source)
    wanted[1][3] = "1.1"
    assert rows_of(reread(written)) == wanted


def test_a_sheets_text_stays_text_until_it_is_converted(write):
    rows = [["ref", "qty", "mass"], ["A", "12", "67 kg"], ["B", "13", "70 kg"], ["C", "9", "1 kg"]]
    project = Project(read(workbook(Data=rows), "in.xlsx"))

    def first_row():
        written = write(project.source, ".xlsx", project.table)
        return [cell.value for cell in sheet_cells(written)[0]]

    project.apply({"step": "edit_cell", "row": 2, "column": "mass", "after": "71 kg"})
    assert first_row() == ["A", "12", "67 kg"]
    project.accept("likely")
    assert first_row()[1] == 12


def test_a_table_that_does_not_fit_xlsx_is_refused_before_writing(write, tmp_path, monkeypatch):
    with pytest.raises(WorkbenchError, match="“note” in row 2 is longer than the 32,767"):
        write(read(f"id,note\n1,a\n2,{'😀' * 16_384}\n"), ".xlsx")
    monkeypatch.setattr(xlsx_writer, "MAX_ROWS", 1)
    with pytest.raises(WorkbenchError, match="it has 2 rows"):
        write(read("id\n1\n2\n"), ".xlsx")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("suffix", sorted(set(WRITABLE_FORMATS) - {".jsonl", ".json"}))
def test_a_table_without_rows_keeps_its_names(write, suffix):
    assert rows_of(reread(write(read("a,b\n"), suffix))) == [["a", "b"]]


def test_a_bad_destination_is_named(tmp_path):
    source = read("a,b\n1,2\n")
    with pytest.raises(WorkbenchError, match=r"end it in \.csv"):
        write_table(source.table, tmp_path / "out.doc", source)
    with pytest.raises(WorkbenchError, match="Cannot write"):
        write_table(source.table, tmp_path / "gone" / "out.xlsx", source)
