import csv
import datetime as dt
import json
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from openpyxl.comments import Comment
from openpyxl.formatting.rule import Rule
from openpyxl.styles.differential import DifferentialStyle
from openpyxl.styles.numbers import NumberFormat

import workbench
from tests.engine.test_step_contract import COLUMNS, EXAMPLES
from workbench.project.verifying import verify

ONE_OF_EACH = {example["step"]: example for example in EXAMPLES}
FORMATS = ["csv", "tsv", "xlsx", "parquet", "jsonl"]
ORDERS = """\
id,city,mass,price,placed,note
007, Rome,67 kg,2.50,19/07/2031,=SUM(A1)
008,Oslo,70 kg,N/A,20/07/2031,"two
lines"
008,Oslo,70 kg,N/A,20/07/2031,"two
lines"
009,Lyon,,"1,200.25",21/07/2031,'=B2
010,Rome,81 kg,4,22/07/2031,N/A
"""


def exported(project, folder, ending, exact=False):
    output, ledger = folder / f"out.{ending}", folder / "ledger.csv"
    project.export(output, exact)
    project.export_ledger(ledger, exact)
    return project.source.path, ledger, output


@pytest.fixture
def orders(open_text):
    project = open_text(ORDERS)
    project.apply({"step": "trim", "columns": ["city"]})
    project.apply({"step": "remove_duplicates"})
    project.apply({"step": "impute", "columns": ["mass"], "method": "median", "flag": True})
    project.apply({"step": "edit_cell", "row": 4, "column": "note", "after": "''=C3"})
    project.apply({"step": "rename_column", "column": "city", "name": "=town()"})
    return project


def another(value):
    if isinstance(value, dt.date):
        return value + dt.timedelta(days=1)
    return value + ("1" if isinstance(value, str) else 1)


def alter(path, row, place):
    """Change one cell with another library; a gap gets the first row's value."""

    def changed(values):
        return values[0] if values[row] is None else another(values[row])

    if path.suffix == ".xlsx":
        book = openpyxl.load_workbook(path)
        cells = [line[place] for line in book.active.iter_rows(min_row=2)]
        cells[row].value = changed([cell.value for cell in cells])
        cells[row].data_type = "s" if isinstance(cells[row].value, str) else cells[row].data_type
        book.save(path)
    elif path.suffix == ".parquet":
        table = pq.read_table(path)
        values = table[place].to_pylist()
        values[row] = changed(values)
        field = table.field(place)
        pq.write_table(table.set_column(place, field, pa.array(values, field.type)), path)
    elif path.suffix == ".jsonl":
        records = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
        key = list(records[0])[place]
        records[row][key] = changed([record[key] for record in records])
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
    else:
        dialect = "excel" if path.suffix == ".csv" else "excel-tab"
        with path.open(newline="") as file:
            lines = list(csv.reader(file, dialect))
        lines[row + 1][place] += "1"
        with path.open("w", newline="") as file:
            csv.writer(file, dialect).writerows(lines)


@pytest.mark.parametrize("ending", FORMATS)
def test_any_single_altered_cell_fails_and_is_named(orders, tmp_path, ending):
    files = exported(orders, tmp_path, ending)
    assert verify(*files)
    output, original = files[2], files[2].read_bytes()
    for row, row_id in (1, 2), (2, 4):
        for place, name in enumerate(orders.table.names):
            output.write_bytes(original)
            alter(output, row, place)
            result = verify(*files)
            assert not result
            assert f"Row {row + 1} of the output (id {row_id})" in result.message
            assert name in result.message


def test_an_exact_ledger_verifies(orders, tmp_path):
    assert verify(*exported(orders, tmp_path, "csv", exact=True))


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        (0, " Rome", " Roma", "says that row 1 of “city” was “ Rome”, but it was “ Roma”"),
        (0, "81 kg", "18 kg", "has “81 kg” in “mass”, where source and ledger give “18 kg”"),
        (1, "008,Oslo", "008,Bern", "Step 2 of the ledger says that row 3 was"),
        (1, "2,row_removed,3", "2,row_removed,9", "names row 9, which is not there"),
        (2, "010,Rome,81 kg,0,4,22/07/2031,N/A\n", "", "has 3 rows; source and ledger give 4"),
        (2, "Lyon", "Ly,on", "too many or too few cells"),
        (2, "price", "cost", "Column 5 of the output is “cost”"),
    ],
)
def test_a_change_to_any_of_the_files_is_named(orders, tmp_path, file, old, new, cause):
    files = exported(orders, tmp_path, "csv")
    files[file].write_bytes(files[file].read_bytes().replace(old.encode(), new.encode()))
    result = verify(*files)
    assert not result
    assert cause in result.message


@pytest.mark.parametrize("step", ONE_OF_EACH)
def test_every_kind_of_step_verifies(step, open_text, tmp_path):
    rows = zip(*([name, *cells.split("|")] for name, cells in COLUMNS.items()), strict=True)
    project = open_text("".join('"' + '","'.join(row) + '"\n' for row in rows))
    project.apply(ONE_OF_EACH[step])
    result = verify(*exported(project, tmp_path, "parquet"))
    assert result, result.message


@pytest.mark.parametrize("ending", FORMATS)
def test_a_typed_source_verifies(tmp_path, ending):
    moment = dt.datetime(2031, 2, 9, 10, 30, 0, 500_000)
    columns = {
        "small": pa.array([0.1, 1e-7, None], pa.float32()),
        "long": [2**60, -1, None],
        "exact": [Decimal("1.50"), Decimal("2.00"), None],
        "fine": [Decimal("12345678901234567.891"), Decimal("1.5"), None],
        "zero": [-0.0, 7.0, 0.5],
        "moment": pa.array([moment, dt.datetime(2031, 1, 1), None], pa.timestamp("ms")),
        "zoned": pa.array([moment, moment, None], pa.timestamp("us", "Europe/Rome")),
        "clock": [moment.time(), dt.time(1), None],
        "span": [dt.timedelta(hours=30), dt.timedelta(seconds=1.5), None],
        "flag": [True, False, None],
        " code": ["007", " ", None],
    }
    pq.write_table(pa.table(columns), tmp_path / "in.parquet")
    result = verify(*exported(workbench.open(tmp_path / "in.parquet"), tmp_path, ending))
    assert result, result.message


@pytest.mark.parametrize("ending", FORMATS)
def test_the_ledger_carries_the_reading_options(open_text, tmp_path, ending):
    project = open_text("a;b\n1,234;x\n2,345;y\n", header=False, header_row=2, decimal=",")
    project.apply({"step": "scale", "columns": ["column_1"], "method": "z_score"})
    result = verify(*exported(project, tmp_path, ending))
    assert result, result.message
    assert project.ledger().step.tolist()[0] == 0


@pytest.mark.parametrize(
    ("ledger", "cause"),
    [
        ("a,b\n1,2\n", "is not a ledger"),
        ("step,action,row,column,before,after,reason\n1,burnt,1,,,,\n", "unknown action"),
        ("step,action,row,column,before,after,reason\n1,changed,,id,,,\n", "has no row"),
        ("step,action,row,column,before,after,reason\n0,meaning_changed,,,,[,\n", "JSON"),
    ],
)
def test_a_bad_ledger_is_bad_input(orders, tmp_path, ledger, cause):
    files = exported(orders, tmp_path, "csv")
    files[1].write_text(ledger, "utf-8")
    with pytest.raises(workbench.WorkbenchError, match=cause):
        verify(*files)


def restyled(address, code):
    return lambda sheet: setattr(sheet[address], "number_format", code)


def hidden(dimensions, key):
    return lambda sheet: setattr(getattr(sheet, dimensions)[key], "hidden", True)


def conditionally_in_pounds(sheet):
    style = DifferentialStyle(numFmt=NumberFormat(200, '0" lb"'))
    sheet.conditional_formatting.add("C2:C5", Rule("expression", formula=["TRUE"], dxf=style))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (restyled("C3", '0" lb"'), '(id 2) shows “mass” in the format “0" lb"”'),
        (restyled("C2", "General"), "shows “mass”"),
        (restyled("E2", '0" kg"'), "shows “price”"),
        (restyled("E2", '"$"General'), "shows “price”"),
        (restyled("E2", "0%"), "shows “price”"),
        (restyled("E2", "0"), "shows “price”"),
        (restyled("E2", "#,##0,"), "shows “price”"),
        (restyled("E2", ";;;"), "shows “price”"),
        (restyled("F2", "yyyy-dd-mm"), "shows “placed”"),
        (restyled("B2", '@" (closed)"'), "has the format"),
        (conditionally_in_pounds, "has the format"),
        (hidden("row_dimensions", 3), "Row 3 of the output's sheet is hidden"),
        (hidden("column_dimensions", "B"), "Column 2 of the output's sheet is hidden"),
        (lambda sheet: sheet.parent.create_sheet("Extra").append([1]), "“Data” and “Extra”"),
        (lambda sheet: setattr(sheet.parent.create_sheet(), "sheet_state", "veryHidden"), "sheets"),
        (lambda sheet: setattr(sheet["C2"], "comment", Comment("in lb", "")), "notes or pictures"),
    ],
)
def test_a_workbook_that_shows_something_else_fails(orders, tmp_path, change, cause):
    files = exported(orders, tmp_path, "xlsx")
    book = openpyxl.load_workbook(files[2])
    book.save(files[2])
    assert verify(*files)
    change(book.active)
    book.save(files[2])
    result = verify(*files)
    assert not result
    assert cause in result.message


@pytest.mark.parametrize("changed", ["source", "output"])
def test_a_currency_that_only_a_format_holds_must_stay(tmp_path, changed):
    book = openpyxl.Workbook()
    for line in (["item", "cost"], ["desk", 120.5], ["lamp", 35]):
        book.active.append(line)

    def save(book, path, currency):
        for address in ("B2", "B3"):
            book.active[address].number_format = f"#,##0.00 [${currency}]"
        book.save(path)

    save(book, tmp_path / "in.xlsx", "EUR")
    files = exported(workbench.open(tmp_path / "in.xlsx"), tmp_path, "xlsx")
    assert verify(*files)
    path = files[0 if changed == "source" else 2]
    save(openpyxl.load_workbook(path), path, "CHF")
    assert not verify(*files)


@pytest.mark.parametrize("ending", FORMATS)
@pytest.mark.parametrize(
    "number",
    [
        "12345678901234567.89",
        "3.14159265358979323846",
        "0.30000000000000004",
        "0.00000000123456789012345",
    ],
)
def test_long_decimals_verify_to_their_last_digit(open_text, tmp_path, ending, number):
    files = exported(open_text(f"n,x\n1,{number}\n2,1.5\n"), tmp_path, ending)
    result = verify(*files)
    assert result, result.message
    files[0].write_text(files[0].read_text("utf-8").replace(number, f"{number[:-1]}1"))
    assert not verify(*files)
