import csv
import hashlib
from pathlib import Path

import openpyxl
import pytest
from prov.model import ProvActivity, ProvDerivation, ProvDocument

import workbench
from workbench import progress
from workbench.errors import CancelledError
from workbench.project.project import Project
from workbench.project.verifying import verify

ORDERS = "row,city,price\nr1, Rome,10\nr2,Rome,\nr3,Oslo ,30\nr4,Oslo,x\nr5,Lyon,50\nr6,Lyon,60\n"


@pytest.fixture
def orders(open_text):
    project = open_text(ORDERS)
    project.apply({"step": "trim", "columns": ["city"], "rows": [1]})
    project.apply({"step": "edit_cell", "row": 1, "column": "price", "after": "11"})
    project.apply({"step": "edit_cell", "row": 5, "column": "price", "after": "55"})
    project.apply({"step": "delete_rows", "rows": [5]}, "A test order")
    return project


def lines(path):
    return list(csv.reader(path.read_text("utf-8").splitlines()))


def listing(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()} | {
        path.name: b"" for path in folder.iterdir() if path.is_dir()
    }


def test_the_usual_export_is_table_report_and_ledger(orders, tmp_path):
    exported = orders.export_all(tmp_path / "out.csv")
    assert [p.name for p in exported.paths] == ["out.csv", "out.report.html", "out.ledger.csv"]
    assert verify(orders.source.path, exported.companions["ledger"], tmp_path / "out.csv")
    report = exported.companions["report"].read_text("utf-8")
    assert "workbench verify table.csv out.ledger.csv out.csv" in report


def test_changed_and_removed_rows(orders, tmp_path):
    files = orders.export_all(tmp_path / "out.csv", ["changed", "removed"]).companions
    assert lines(files["changed"]) == [
        ["row_2", "changed", "row", "city", "price"],
        ["1", "city, price", "r1", "Rome", "11"],
    ]
    assert lines(files["removed"])[1:] == [["5", "4", "A test order", "r5", "Lyon", "50"]]


def test_the_workbook_colours_problem_cells_and_gives_reasons(orders, tmp_path):
    path = orders.export_all(tmp_path / "out.csv", ["marked"]).companions["marked"]
    book = openpyxl.load_workbook(path)
    sheet, key = book["Data"], {row[0].value: row[0].fill.fgColor.rgb for row in book["Key"]}
    assert [cell.value for cell in sheet["B"]] == ["city", "Rome", "Rome", "Oslo ", "Oslo", "Lyon"]
    assert sheet["B4"].fill.fgColor.rgb == key["Formats"]
    assert "Suggested: “Oslo”" in sheet["B4"].comment.text
    assert (sheet["C3"].value, sheet["C3"].fill.fgColor.rgb) == (None, key["Gaps"])
    assert (sheet["B2"].fill.fill_type, sheet["B2"].comment) == (None, None)


def test_prov_loads_and_chains_source_to_output(orders, tmp_path):
    path = orders.export_all(tmp_path / "out.csv", ["prov"]).companions["prov"]
    document = ProvDocument.deserialize(content=path.read_text("utf-8"), format="json")
    origins = {record.args[0]: record.args[1] for record in document.get_records(ProvDerivation)}
    chain = [document.get_record("job:output")[0]]
    while chain[-1].identifier in origins:
        chain += document.get_record(origins[chain[-1].identifier])
    assert len(chain) == len(orders.steps) + 3
    for entity, name in ((chain[0], "out.csv"), (chain[-1], "table.csv")):
        digest = hashlib.sha256((tmp_path / name).read_bytes()).hexdigest()
        assert entity.get_attribute("wb:sha256") == {digest}
    labels = [activity.label for activity in document.get_records(ProvActivity)]
    assert labels[1:-1] == [entry.step.describe() for entry in orders.steps]


@pytest.fixture
def earlier(orders, tmp_path):
    """The folder after an export, and a project that has moved on since."""
    orders.export_all(tmp_path / "out.csv", ["ledger", "changed"])
    orders.undo()
    return listing(tmp_path)


def test_a_failure_leaves_the_earlier_set(orders, earlier, tmp_path):
    paths = {"ledger": tmp_path / "out.ledger.csv", "recipe": tmp_path / "no" / "r.json"}
    with pytest.raises(workbench.WorkbenchError, match=r"Cannot write .*r\.json"):
        orders.export_all(tmp_path / "out.csv", paths)
    assert listing(tmp_path) == earlier


def test_cancelling_leaves_the_earlier_set(orders, earlier, tmp_path):
    def cancel_late(share):
        if share and share > 0.6:
            raise CancelledError

    with progress.watched_by(cancel_late), pytest.raises(CancelledError):
        orders.export_all(tmp_path / "out.csv", ["ledger", "changed"])
    assert listing(tmp_path) == earlier


@pytest.mark.parametrize("failing", range(7))
def test_a_file_that_will_not_move_leaves_the_earlier_set(
    orders, earlier, tmp_path, monkeypatch, failing
):
    """As when a spreadsheet holds one of the files open on Windows."""
    move, count = Path.replace, iter(range(100))

    def replace(path, target):
        if tmp_path in (path.parent, target.parent) and next(count) == failing:
            raise PermissionError(13, "Permission denied")
        return move(path, target)

    monkeypatch.setattr(Path, "replace", replace)
    with pytest.raises(workbench.WorkbenchError, match="Permission denied"):
        orders.export_all(tmp_path / "out.csv", ["ledger", "changed", "removed"])
    assert listing(tmp_path) == earlier


def test_files_left_from_an_earlier_export_are_named(orders, earlier, tmp_path):
    [note] = orders.export_all(tmp_path / "out.csv", ["ledger"]).notes
    assert note == "Left from an earlier export, and not renewed: out.changed.csv."


def test_an_unknown_companion_is_refused(orders, tmp_path):
    with pytest.raises(workbench.WorkbenchError, match="no file called “legder”"):
        orders.export_all(tmp_path / "out.csv", {"legder": tmp_path / "l.csv"})


def test_a_file_name_that_is_no_valid_text_stops_no_export(tmp_path):
    project = Project.of_bytes(b"a,b\n1,2\n", "caf\udce9.csv")
    exported = project.export_all(tmp_path / "out.csv", ["report", "recipe", "prov"])
    assert all(b"caf\\udce9" in path.read_bytes() for path in exported.companions.values())
