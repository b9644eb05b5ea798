"""What an export keeps of a workbook: its formats, its digits and its other sheets."""

import openpyxl
import pytest

import workbench
from tests.io.support import workbook
from tests.io.workbooks.workbook_files import cells_of, container, xlsx
from workbench.errors import WorkbenchError
from workbench.project.verifying import verify

STOCK = [["item", "qty"], ["bolt", 40], ["nut", 15]]
MONEY = "#,##0.00\\ [$€-407];[Red]\\-#,##0.00\\ [$€-407]"


def second_row(path):
    return [(cell.value, cell.number_format) for cell in openpyxl.load_workbook(path).active[2]]


@pytest.fixture
def prices(tmp_path):
    rows = [[f"part {n} ", (n / 8, "0.0%"), (n * 3, MONEY)] for n in range(1, 6)]
    cells = cells_of(["item", "share", "cost"], *rows, ["rod", (1, "0.0%"), "N/A"])
    (tmp_path / "in.xlsx").write_bytes(xlsx(cells))
    return workbench.open(tmp_path / "in.xlsx")


def test_percent_and_currency_formats_are_kept_and_verified(prices, tmp_path):
    prices.accept("sure")
    prices.apply({"step": "rename_column", "column": "cost", "name": "price"})
    prices.save(tmp_path / "work.wbp")
    project = workbench.open(tmp_path / "work.wbp")
    done = project.export_all(tmp_path / "out.xlsx", ["ledger", "marked"])
    for path in (done.table.path, done.companions["marked"]):
        assert second_row(path)[1:] == [(0.125, "0.0%"), (3, MONEY)]
    assert verify(tmp_path / "in.xlsx", done.companions["ledger"], done.table.path)


def test_a_scaled_column_is_money_no_more(prices, tmp_path):
    prices.apply({"step": "scale", "columns": ["cost"]})
    prices.export(tmp_path / "out.xlsx")
    assert [code for _, code in second_row(tmp_path / "out.xlsx")[1:]] == ["0.0%", "General"]


def test_floats_go_out_with_every_digit(open_text, tmp_path):
    text = "noisy,fine,large\n0.30000000000000004,0.12345678901234568,123456789012345.67\n2,3,4\n"
    notes = " ".join(open_text(text).export(tmp_path / "out.xlsx").notes)
    assert "“noisy” and “fine” went out with every digit" in notes
    assert "“large” went out as text" in notes
    assert (
        workbench.open(tmp_path / "out.xlsx")
        .to_pandas(text=True)
        .to_csv(index=False, lineterminator="\n")
        == text
    )


@pytest.mark.parametrize("reading", [{}, {"sheets": "Costs"}, {"sheets": ["Stock", "Costs"]}])
def test_a_source_with_other_sheets_is_not_replaced(tmp_path, reading):
    (path := tmp_path / "in.xlsx").write_bytes(data := workbook(Stock=STOCK, Costs=STOCK))
    project = workbench.open(path, **reading)
    for export in (project.export, project.export_all):
        with pytest.raises(WorkbenchError, match="“Stock” and “Costs” would be lost"):
            export(path, replace_source=True)
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (data, [path])


def test_a_source_of_which_a_range_was_read_is_not_replaced(tmp_path):
    (path := tmp_path / "in.xlsx").write_bytes(data := workbook(Stock=STOCK))
    with pytest.raises(WorkbenchError, match="A1:B2"):
        workbench.open(path, cell_range="A1:B2").export(path, replace_source=True)
    assert path.read_bytes() == data
    workbench.open(path).export(path, replace_source=True)
    assert path.read_bytes() != data


@pytest.mark.parametrize(
    "data",
    [
        workbook(Data=STOCK, Key=STOCK),
        workbook(lambda book: setattr(book["Old"], "sheet_state", "hidden"), New=STOCK, Old=STOCK),
        container("EncryptedPackage", b"scrambled"),
    ],
    ids=["named like ours", "hidden", "password"],
)
def test_no_other_workbook_loses_sheets_either(open_text, tmp_path, data):
    project = open_text("a\n1\n")
    (path := tmp_path / "other.XLSX").write_bytes(data)
    for export in (project.export, project.export_findings, project.export_ledger):
        with pytest.raises(WorkbenchError, match="would be lost"):
            export(path)
    assert path.read_bytes() == data


def test_an_export_can_be_repeated(prices, tmp_path):
    first = prices.export_all(tmp_path / "out.xlsx", ["marked"])
    assert prices.export_all(tmp_path / "out.xlsx", ["marked"]).paths == first.paths
